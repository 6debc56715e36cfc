"""Is one more hidden unit needed? The largest of many score statistics, calibrated by sign flips.

Under the hypothesis the further unit's outgoing weight is zero, so its incoming weights are not
determined and no Wald test exists. But for any fixed choice of them there is a score test. We
try many and take the largest; flipping the signs of the contributions shows how large it gets
by chance.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from lecturelib._arrays import Array, Seed, whole_number
from lecturelib._errors import NotIdentifiedError
from lecturelib._runtime import tuned
from lecturelib.inference.inputs import separated
from lecturelib.inference.score import check_observations, contributions
from lecturelib.inference.wald import TestResult
from lecturelib.learning.results import Fit, checked_fit
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum
from lecturelib.learning.surgery import Draft, pilot
from lecturelib.network.backprop import Pass

DRAWS = 999


def _random_units(
    sample: Sample, null: Minimum, layer: int, count: int, rng: np.random.Generator
) -> Array:
    """Rows [w b] of units that bend inside the data.

    Among many inputs a random direction is rarely a useful one, so a third of the units read only
    two inputs, and a third point nearly where the existing neurons do.
    """
    o = pilot(sample, null.net).inputs[layer][:-1]
    usable = null.used if layer == 0 and null.used.any() else np.ones(len(o), dtype=bool)
    w = rng.standard_normal((count, len(o))) * usable / np.maximum(o.std(axis=1), 1e-8)
    ranks = np.argsort(np.argsort(rng.random(w.shape) + ~usable, axis=1), axis=1)
    w[::3] *= ranks[::3] < 2
    near = null.net.weights[layer][rng.integers(null.net.sizes[layer + 1], size=len(w[1::3]))]
    near = near / np.maximum((near @ o).std(axis=1, keepdims=True), 1e-8)
    w[1::3] = near + 0.3 * w[1::3] / np.sqrt(usable.sum())
    z = w @ o
    gain = rng.uniform(1.0, 3.0, count) * (2.0 if null.net.activation.name == "logistic" else 1.0)
    middle = np.sort(z, axis=1)[
        np.arange(count), (rng.uniform(0.1, 0.9, count) * o.shape[1]).astype(int)
    ]
    return np.column_stack([w, -middle]) * (gain / np.maximum(z.std(axis=1), 1e-8))[:, None]


def neuron_score(
    sample: Sample,
    null: Minimum,
    layers: list[int],
    rng: np.random.Generator,
    candidates: int | None = None,
    draws: int = DRAWS,
) -> TestResult:
    """Test for a further unit in any of ``layers``, given the best network without it."""
    check_observations(sample, null, 1)
    sizes, phi = null.net.sizes, null.net.activation
    trials = []
    for layer in layers:
        after = min(layer + 1, len(sizes) - 2)  # the layer that the new unit would feed
        inputs = int(null.used.sum()) if layer == 0 else sizes[layer]
        count = (candidates or min(max(100, 11 * inputs**2), 600)) * min(sizes[after + 1], 3)
        units = _random_units(sample, null, layer, count, rng)
        trials.append((layer, units, after, np.arange(count) % sizes[after + 1]))

    def directions(forward: Pass, deltas: list[Array]) -> Array:
        return np.vstack(
            [
                phi.value(units @ forward.inputs[layer][0]) * deltas[after][0, fed]
                for layer, units, after, fed in trials
            ]
        )

    q = sum(len(units) for _, units, _, _ in trials)
    total, spread, flipped = np.zeros(q), np.zeros(q), np.zeros((q, draws))
    implied = np.zeros(q)
    for part, U, Z in contributions(sample, null, directions, q):
        implied += 0.0 if Z is None else np.vecdot(Z, Z)
        bits = np.frombuffer(rng.bytes(-(-U.shape[1] * draws // 8)), dtype=np.uint8)
        signs = np.unpackbits(bits, count=U.shape[1] * draws).view(np.int8) * 2 - 1
        flipped += U.astype(np.float32) @ signs.astype(np.float32).reshape(-1, draws)
        total, spread = total + part, spread + np.vecdot(U, U)
    # The flips share this denominator, so it mutes the candidates whose variance is understated.
    spread = np.where(spread > 0, np.maximum(spread, (spread + implied) / 2), np.inf)
    statistic = float((total**2 / spread).max())
    larger = int(((flipped**2 / spread[:, None]).max(axis=0) >= statistic).sum())
    return TestResult(statistic, q, (larger + 1) / (draws + 1), "Test for a further unit")


def draws_for(level: float) -> int:
    """Enough sign flips for a p-value to resolve ``level``."""
    return max(DRAWS, int(10 / level) - 1)


@tuned()
def neuron_test(
    fit: Fit,
    layer: int | None = None,
    *,
    candidates: int | None = None,
    draws: int = DRAWS,
    groups: Any = None,
    rng: Seed = 0,
) -> TestResult:
    """Test that the network has enough hidden units: h against h + 1.

    A small p-value says that a further unit is needed. To ask whether a unit can go, test the
    network that lacks it. With no hidden layer, this tests a linear model against a curved one.
    The statistic is the largest (ΣU)²/ΣU² over random candidate units, and it allows noise of
    unequal variance. The network is first refitted from more starts, so that a poor local
    minimum is not mistaken for a missing unit.

    Parameters
    ----------
    fit : Fit
    layer : int, optional
        The hidden layer, from 0, that would gain the unit. By default, any of them.
    candidates : int, optional
        The number of random units tried for each neuron (up to three) that they could feed. By
        default 100 for up to three inputs, rising to 600 for eight or more.
    draws : int
        The number of sign flips. The smallest possible p-value is 1/(draws + 1).
    groups : array of shape (p,), optional
        Labels of groups of dependent rows, if :func:`fit` was not given them.
    rng : int or Generator
        Seeds the starts, the candidates and the flips. The default makes the test repeatable.

    Examples
    --------
    >>> X, y = ll.running_example("unequal").sample(500, rng=0)
    >>> [ll.neuron_test(ll.fit(X, y, hidden=[h], rng=0)).pvalue < 0.01 for h in (1, 2)]
    [True, False]
    """
    fit = checked_fit(fit, groups)
    sample, model, generator = fit._sample, fit._minimum, np.random.default_rng(rng)
    layers = list(range(max(len(model.net.sizes) - 2, 1)))
    if layer is not None and layer not in layers:
        raise ValueError(f"layer must be one of {layers} for {fit.net}; got {layer!r}")
    count = None if candidates is None else whole_number(candidates, "candidates")
    sizes = count, whole_number(draws, "draws")
    null = Draft(model.net, model.free).fitted(sample, generator, [model.net.params])
    if separated(sample, null):
        raise NotIdentifiedError(
            "the classes are separable by this network, so no residuals are left to test with; "
            "it needs no further unit to classify these rows"
        )
    return neuron_score(sample, null, layers if layer is None else [layer], generator, *sizes)
