"""Evidence from a refit: how much worse is the best network that obeys the hypothesis?"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from lecturelib._arrays import Array, Index
from lecturelib.learning.groups import observations, pooled
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum
from lecturelib.learning.solver import Objective, minimise
from lecturelib.network.derivatives import Total, evaluate
from lecturelib.network.symmetry import align


def loss_gain(sample: Sample, model: Minimum, null: Minimum) -> float:
    """(ΣD)²/ΣD², where D is an observation's loss under ``null`` less its loss under ``model``.

    If ``null`` suffices, this is about a quarter of the likelihood-ratio statistic, whatever the
    variance of the noise. So a χ² law makes a very cautious reference for it.
    """
    total, squares, loss = 0.0, 1e-300, sample.target.loss
    for rows, starts in observations(sample.rows, 2 * sum(model.net.sizes), sample.groups):
        x, y = sample.x[0][:, rows], sample.y[0][:, rows]
        before, after = (evaluate(fit.net, x, y, loss)[1].values() for fit in (null, model))
        gain = pooled(before - after, starts)
        total, squares = total + float(gain.sum()), squares + float(gain @ gain)
    return float(max(total, 0.0) ** 2 / squares) if null.risk > 1e-9 else 0.0


@dataclass(frozen=True)
class _OnPlane(Objective):
    """The objective at the parameters origin + basis z, as a function of z."""

    origin: Array = field(kw_only=True)
    basis: Array = field(kw_only=True)

    def __call__(
        self, theta: Array, members: Index | slice, exact: bool, also: Total | None = None
    ) -> list[Array]:
        value, g, *matrices = super().__call__(self.origin + theta @ self.basis.T, members, exact)
        return [value, g @ self.basis, *(self.basis.T @ M @ self.basis for M in matrices)]


def rise_ratio(sample: Sample, model: Minimum, S: Array, gap: Array) -> float:
    """The rise in risk when S θ must fall by ``gap``, over the rise that the Hessian foresees.

    S is in standard units. A refit that ends nearer to another symmetric copy of the fit has
    escaped the hypothesis by renaming its units. It says nothing, and the ratio is then 1.
    """
    net, free = model.net, np.flatnonzero(model.free)
    objective = Objective(net, sample.x, sample.y, sample.target.loss)
    A = objective(net.params[None], slice(None), exact=True)[-1][0][np.ix_(free, free)]
    Q, R = np.linalg.qr(S[:, free].T, mode="complete")
    across, along = Q[:, : len(S)], Q[:, len(S) :]
    distance = np.linalg.solve(R[: len(S)].T, gap)
    bent = np.linalg.solve(A, across)
    force = np.linalg.solve(across.T @ bent, distance)
    foreseen = float(distance @ force) / 2
    if foreseen < 1e-10 * model.risk:  # the true rise would be lost in rounding
        return 1.0

    origin, basis = net.params.copy(), np.zeros((len(net.params), along.shape[1]))
    origin[free] -= across @ distance
    basis[free] = along
    if not along.size:
        risks, ends = objective(origin[None], slice(None), exact=False)[0], origin[None]
    else:
        plane = _OnPlane(net, sample.x, sample.y, objective.loss, origin=origin, basis=basis)
        # One start is the nearest point of the plane, and one the parabola's lowest point there.
        starts = np.outer([0.0, -1.0], along.T @ bent @ force)
        found = minimise(plane, starts, np.ones(along.shape[1], dtype=bool), iterations=60)
        risks, ends = found.value, origin + found.theta @ basis.T
    faithful = (align(net._with(ends), net).params == ends).all(axis=1) & np.isfinite(risks)
    if not faithful.any():
        return 1.0
    return max(float(risks[faithful].min()) - model.risk, 0.0) / foreseen
