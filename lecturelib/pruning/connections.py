"""Drop connections one at a time, by Wald tests under Holm's rule."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecturelib._arrays import Array, Index
from lecturelib._errors import NotIdentifiedError
from lecturelib.inference.comparison import curvature
from lecturelib.inference.conditions import leverage_sandwich
from lecturelib.inference.score import PERFECT
from lecturelib.inference.weights import f_pvalue
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum, descend, polish, search_decay
from lecturelib.learning.surgery import Draft, without
from lecturelib.network.mlp import positions
from lecturelib.pruning.inputs import holm_levels
from lecturelib.pruning.record import Record

_Connection = tuple[int, int, int]  # layer, the neuron that it feeds, the column or unit it leaves


def _removable(sample: Sample, model: Minimum) -> dict[_Connection, Index]:
    """Each connection's weights; a factor's levels go together.

    The earlier stages found every unit and input to be needed, so none may lose its last
    connection. A softmax's weights stay too: they are contrasts with an arbitrary first class.
    """
    where, found = positions(model.net.sizes), {}
    for layer, places in enumerate(where[: -1 if model.net.output == "softmax" else None]):
        owner = sample.columns.owner if layer == 0 else np.arange(places.shape[1] - 1)
        free = model.free[places[:, :-1]]
        joined = free @ (owner[:, None] == np.unique(owner))
        spare = joined & (joined.sum(axis=0) > 1)
        if layer < len(where) - 1:
            spare &= joined.sum(axis=1, keepdims=True) > 1
        for to, source in np.argwhere(spare).tolist():
            found[layer, to, source] = places[to, :-1][free[to] & (owner == source)]
    return found


def _label(sample: Sample, model: Minimum, weights: Index) -> str:
    columns = sample.columns
    return model.net.param_names([columns.label(k) for k in columns.owner.tolist()])[weights[0]]


def refitted(sample: Sample, draft: Draft, decay: float) -> Minimum:
    """One run from ``draft``: under ``decay`` if there is one, and otherwise without if it can."""
    found = descend(
        sample, draft.net, draft.free, decay or search_decay(sample), opening=0, caution=0.3
    )
    return found if decay else polish(sample, found)


def _quadratic_form(theta: Array, C: NDArray[Any], weights: Index) -> float:
    return float(theta[weights] @ np.linalg.solve(C[np.ix_(weights, weights)], theta[weights]))


def drop_connections(record: Record, model: Minimum, alpha: float) -> Minimum:
    """Drop the least significant connection and refit, until all that remain are significant."""
    sample, dropped = record.sample, 0
    if len(model.net.sizes) > 2 and not model.net.activation.smooth:
        record.notes.append("Connections were kept untested: that needs a smooth activation.")
        return model
    proven: dict[_Connection, float] = {}
    while candidates := _removable(sample, model):
        try:
            exact = model.risk < PERFECT  # then weights are known up to rounding
            C = 1e-16 * np.eye(len(model.free)) if exact else leverage_sandwich(sample, model)
        except NotIdentifiedError as error:
            record.notes.append(f"The remaining connections were kept untested: {error}")
            break
        if model.decay:
            record.notes.append(
                "The weights run away without a small decay, so connections were tested at the "
                "penalised minimum, where their p-values are approximate."
            )
        theta = model.net.params
        wald = {key: _quadratic_form(theta, C, weights) for key, weights in candidates.items()}
        tested = f_pvalue(sample, model, list(wald.values()), list(map(len, candidates.values())))
        pvalues = {
            k: min(p, proven.get(k, 1.0)) for k, p in zip(wald, tested.tolist(), strict=True)
        }
        levels = holm_levels(pvalues, dropped, alpha)
        worst = max(pvalues, key=pvalues.__getitem__)
        if pvalues[worst] <= levels[worst]:
            for key, weights in candidates.items():
                record.decide(
                    model, _label(sample, model, weights), pvalues[key], levels[key], "keep"
                )
            break

        weights = candidates[worst]
        smaller = refitted(sample, without(model, weights), model.decay)
        # Wald's statistic trusts a parabola, which flatters the removal of a large weight in a
        # saturated unit. So we rescale it by the true rise in risk, and believe strong evidence.
        foreseen = _quadratic_form(theta, np.linalg.inv(curvature(sample, model)), weights) / 2
        actual = wald[worst] * max(smaller.risk - model.risk, 0.0) / max(foreseen, 1e-300)
        second = 10 * float(f_pvalue(sample, model, actual, len(weights)))
        if second <= alpha / (len(pvalues) + dropped):
            proven[worst] = second
            continue
        record.decide(
            smaller, _label(sample, model, weights), pvalues[worst], levels[worst], "drop"
        )
        model, dropped = smaller, dropped + 1
    return polish(sample, model) if model.decay else model
