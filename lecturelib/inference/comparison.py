"""Evidence from a refit: how much worse is the best network that obeys the hypothesis?"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lecturelib._arrays import Array, Index
from lecturelib.learning.groups import observations, pooled
from lecturelib.learning.sample import Sample
from lecturelib.learning.scaling import Scaling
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


def curvature(sample: Sample, model: Minimum) -> Array:
    """The Hessian of the objective, with the identity in place of the fixed parameters."""
    objective = Objective(model.net, sample.x, sample.y, sample.target.loss, model.decay)
    A = objective(model.net.params[None], slice(None), exact=True)[-1][0]
    return np.where(model.free[:, None] & model.free, A, np.eye(len(A)))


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


def constrained_rise(sample: Sample, model: Minimum, S: Array, gap: Array) -> tuple[float, Array]:
    """The rise in risk when S θ must fall by ``gap``, as a multiple ρ of a parabola's.

    It returns ρ and M = S Â⁻¹ Sᵀ; the parabola rises by ½ gapᵀ M⁻¹ gap. S is in standard units.
    A refit that ends nearer to another symmetric copy of the fit may have escaped the hypothesis
    by renaming its units. If that refit is the best, its small rise is not believed, but neither
    is a ratio above 1.
    """
    net, identity = model.net, np.eye(len(model.free))
    objective = Objective(net, sample.x, sample.y, sample.target.loss)
    # Nearness is judged for centred inputs, even where a box or a fixed bias left them uncentred.
    centred = partial(Scaling.of(sample.x[:, :-1], sample.y, net.output).to_standard, net.sizes)
    metric = np.linalg.qr(centred(identity[model.free]).T, mode="r")
    frame = identity[:, model.free] @ np.linalg.inv(metric)
    A = frame.T @ curvature(sample, model) @ frame
    S = S @ frame
    bent = np.linalg.solve(A, S.T)
    M = S @ bent
    force = np.linalg.solve(M, gap)
    foreseen = float(gap @ force) / 2
    if foreseen < 1e-10 * model.risk:  # the true rise would be lost in rounding
        return 1.0, M

    Q, R = np.linalg.qr(S.T, mode="complete")
    across, along = Q[:, : len(S)], Q[:, len(S) :]
    origin, basis = net.params - frame @ across @ np.linalg.solve(R[: len(S)].T, gap), frame @ along
    if not along.size:
        risks, ends = objective(origin[None], slice(None), exact=False)[0], origin[None]
    else:
        plane = _OnPlane(net, sample.x, sample.y, objective.loss, origin=origin, basis=basis)
        # One start is the nearest point of the plane, and one the parabola's lowest point there.
        starts = np.outer([0.0, -1.0], along.T @ bent @ force)
        found = minimise(plane, starts, np.ones(along.shape[1], dtype=bool), iterations=60)
        risks, ends = found.value, origin + found.theta @ basis.T
    ratios = np.maximum(risks - model.risk, 0.0) / foreseen
    if not np.isfinite(ratios).all():
        return 1.0, M
    ends, fitted = net._with(centred(ends)), net._with(centred(net.params[None])[0])
    faithful = np.abs(align(ends, fitted).params - ends.params).max(axis=1) < 1e-8
    ratio = ratios.min() if faithful[ratios.argmin()] else ratios[faithful].min(initial=1.0)
    return float(ratio), M
