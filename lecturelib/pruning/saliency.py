"""The classical pruning rules, as baselines. They rank weights but cannot say when to stop."""

from __future__ import annotations

import numpy as np

from lecturelib._arrays import Array, Index, whole_number
from lecturelib._errors import NotIdentifiedError
from lecturelib._progress import progress_bar
from lecturelib._runtime import tuned
from lecturelib.inference.comparison import curvature
from lecturelib.learning.results import Fit, checked_fit
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum
from lecturelib.learning.surgery import Draft, without, without_dead_units
from lecturelib.network.mlp import positions
from lecturelib.network.regularity import fault, regular
from lecturelib.pruning.connections import refitted
from lecturelib.pruning.record import Pruning, Record


def _saliencies(sample: Sample, model: Minimum, method: str) -> tuple[Array, Array]:
    """The saliencies in standard units, and in row i the way to move while removing weight i."""
    if method not in ("magnitude", "obd", "obs"):
        raise ValueError(f"method must be 'magnitude', 'obd' or 'obs'; got {method!r}")
    theta, alone = model.net.params, np.eye(len(model.free))
    if method == "magnitude":
        return np.abs(theta), alone
    A, unit = curvature(sample, model), sample.scaling.y_scale[0, 0] ** 2
    if method == "obd":
        return unit * A.diagonal() * theta**2 / 2, alone
    if not regular(A[None], 1e-13)[0]:
        what = fault(A, model.net.param_names(sample.columns.input_labels), 1e-13)
        raise NotIdentifiedError(f"the Hessian {what}; fit to convergence, or add weight_decay")
    inverse = np.linalg.inv(A)
    return unit * theta**2 / (2 * inverse.diagonal()), inverse / inverse.diagonal()[:, None]


def _connections(model: Minimum) -> Index:
    weights = np.concatenate([where[:, :-1].ravel() for where in positions(model.net.sizes)])
    return weights[model.free[weights]]


@tuned()
def saliencies(fit: Fit, method: str = "obs") -> Array:
    """How much each parameter of a fit matters, by one of three classical rules: shape (d,).

    With A the Hessian of the risk plus any penalty, on standardised data:

    - ``"magnitude"`` is abs(θ_i);
    - ``"obd"``, Optimal Brain Damage, is ½ A_ii θ_i², the rise in risk if nothing else moves;
    - ``"obs"``, Optimal Brain Surgeon, is ½ θ_i² / (A⁻¹)_ii, the rise if the rest adjust.

    Examples
    --------
    >>> X, y = ll.running_example().sample(100, rng=0)
    >>> full, rest = ll.fit(X, y, hidden=[]), ll.fit(X[:, 1:], y, hidden=[])
    >>> bool(np.isclose(ll.saliencies(full, "obs")[0], rest.risk - full.risk))
    True
    """
    fit = checked_fit(fit, None)
    return _saliencies(fit._sample, fit._minimum, method)[0] * fit.free


@tuned()
def prune_by_saliency(
    fit: Fit, keep: int, method: str = "obs", *, progress: bool = True
) -> Pruning:
    """Remove the connection of least saliency and refit, until at most ``keep`` are left.

    ``method`` is as in :func:`saliencies`. Biases stay, and a unit that loses all its inputs or
    outputs is removed with its other connections.

    Examples
    --------
    >>> X, y = ll.running_example().sample(500, rng=0)
    >>> ll.prune_by_saliency(ll.fit(X, y, hidden=[2], rng=0), keep=5).inputs
    [0, 1]
    """
    fit, keep = checked_fit(fit, None), whole_number(keep, "keep", 0)
    sample, model = fit._sample, fit._minimum
    with progress_bar("connections", max(len(_connections(model)) - keep, 0), progress) as advance:
        record = Record(sample, advance)
        while len(candidates := _connections(model)) > keep:
            values, moves = _saliencies(sample, model, method)
            least = candidates[values[candidates].argmin()]
            name = model.net.param_names(fit.input_names)[least]
            moved = model.net._with(model.net.params - model.net.params[least] * moves[least])
            draft = without(Draft(moved, model.free), np.array([least]))
            model = refitted(sample, without_dead_units(sample, draft), model.decay)
            record.add(model, removed=name, saliency=float(values[least]))
    return record.result(model)
