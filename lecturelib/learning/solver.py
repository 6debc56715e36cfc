"""A damped Newton method for a whole stack of networks at once.

Each member solves (M + μI) step = −g. M is the exact Hessian where that gives a positive
definite system, and the Gauss–Newton matrix elsewhere. The damping μ = τ‖g‖ vanishes at a
minimum, so the last steps converge quadratically; τ grows when a step disappoints and shrinks
when it does as predicted. A member leaves the stack as soon as it is finished.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy.linalg.lapack import dposv

from lecturelib._arrays import Array, Index, Mask
from lecturelib.network.blocks import average, take
from lecturelib.network.curvature import gauss_newton, remainder
from lecturelib.network.derivatives import Total, evaluate
from lecturelib.network.mlp import MLP, positions

TOLERANCE = 1e-9
"""Convergence: Newton's step promises less than this fraction of the objective (and
taking it squares that fraction) ..."""
_SHORT = 1e-4
"""... and is this short. Weights that run away have a vanishing gradient but keep moving."""


class Status(IntEnum):
    """Why a member stopped."""

    CONVERGED = 0
    STALLED = 1
    RAN_AWAY = 2
    OUT_OF_ITERATIONS = 3


def penalty(net: MLP, decay: float) -> Array:
    """λ for each parameter but the output biases, which only set the level of the predictions."""
    strengths = np.full(net.params.shape[-1], decay)
    strengths[positions(net.sizes)[-1][:, -1]] = 0.0
    return strengths


@dataclass(frozen=True)
class Objective:
    """R̂(θ) + ½λ‖θ‖² on data x (R or 1, n + 1, p) and y (R or 1, m, p)."""

    net: MLP  # gives the architecture
    x: Array
    y: Array
    loss: str
    decay: float = 0.0

    def __call__(
        self, theta: Array, members: Index | slice, exact: bool, also: Total | None = None
    ) -> list[Array]:
        """The value, the gradient, the Gauss–Newton matrix and, if ``exact``, the Hessian.

        The mean of ``also``, from the same forward pass, comes last.
        """

        def sums(nets: MLP, x: Array, y: Array) -> tuple[Array, ...]:
            forward, loss = evaluate(nets, x, y, self.loss)
            g, G = gauss_newton(forward, loss)
            H = [G + remainder(forward, loss.delta(), loss.bend())] if exact else []
            return loss.total(), g, G, *H, *([also(forward, loss)] if also else [])

        x, y, d = take(self.x, members), take(self.y, members), theta.shape[-1]
        value, g, *matrices = average(sums, self.net._with(theta), x, y, second_order=True)
        if self.decay:
            strengths = penalty(self.net, self.decay)
            pull = strengths * theta
            value, g = value + 0.5 * np.vecdot(pull, theta), g + pull
            for matrix in matrices[: 1 + exact]:
                matrix.reshape(len(theta), -1)[:, :: d + 1] += strengths
        return [value, g, *matrices]


@dataclass(frozen=True)
class Solution:
    """Where each member stopped."""

    theta: Array
    value: Array
    status: Index
    iterations: Index


def _solve(M: Array, g: Array, damping: Array, held: Mask) -> tuple[Array, Mask]:
    """Steps that leave ``held`` parameters alone, and whether M + μI was positive definite."""
    if held.any():
        M, damping = M * ~(held[:, :, None] | held[:, None, :]), damping + held
    else:
        M = M.copy()
    M.reshape(len(M), -1)[:, :: M.shape[-1] + 1] += damping
    # numpy's stacked Cholesky raises if any one member fails; LAPACK tells us which.
    solved = [dposv(matrix, vector, 1, 1) for matrix, vector in zip(M.mT, g, strict=True)]
    definite = np.array([info == 0 for _, _, info in solved])
    return np.where(definite[:, None], -np.array([step for _, step, _ in solved]), 0.0), definite


def minimise(
    objective: Objective,
    theta: Array,
    free: Mask,
    *,
    box: tuple[Array, Array] | None = None,
    iterations: int = 300,
    rough: float = 0.0,
    caution: float = 0.01,
    opening: int = 2,
    tolerance: float = TOLERANCE,
    limit: float = np.inf,
) -> Solution:
    """Minimise from each row of ``theta`` (R, d), moving only the ``free`` parameters.

    ``box`` holds lower and upper bounds, each (R, d). A search that need not converge may stop
    once a step promises less than the fraction ``rough``. ``caution`` is the first τ, the first
    ``opening`` steps use Gauss–Newton alone, and a parameter beyond ``limit`` has run away.
    """
    count = len(theta)
    stopped = np.full(count, Status.OUT_OF_ITERATIONS, dtype=np.intp)
    result = Solution(theta.copy(), np.empty(count), stopped, np.zeros(count, dtype=np.intp))
    live, tau = np.arange(count), np.full(count, caution)
    fixed = np.broadcast_to(~free, theta.shape)
    theta = theta if box is None else np.clip(theta, *box)
    value, g, *matrices = objective(theta, slice(None), exact=opening == 0)
    exact = np.full(count, opening == 0)  # whether matrices[-1] is this member's Hessian

    for iteration in range(iterations + 1):
        held = fixed[live]
        if box is not None:
            low, high = box[0][live], box[1][live]
            held = held | ((theta <= low) & (g > 0)) | ((theta >= high) & (g < 0))
        slope = np.where(held, 0.0, g)
        damping = (tau * np.sqrt(np.vecdot(slope, slope)) + 1e-14)[:, None]
        model = matrices[-1]
        step, definite = _solve(model, slope, damping, held)
        if not definite.all():
            bent = ~definite
            model = np.where(bent[:, None, None], matrices[0], model)
            step[bent], definite[bent] = _solve(model[bent], slope[bent], damping[bent], held[bent])
        promised = -0.5 * np.vecdot(slope, step)

        # Convergence is judged by the undamped step of the exact Hessian, which we then take.
        size = np.abs(value) + 1e-12
        converged = promised <= tolerance * size
        step[converged & ~exact] = 0.0  # wait there for the Hessian
        converged &= exact
        if converged.any():
            near = np.flatnonzero(converged)
            newton, minimum = _solve(matrices[-1][near], slope[near], np.zeros(1), held[near])
            gain = -0.5 * np.vecdot(slope[near], newton)
            minimum &= (gain <= tolerance * size[near]) & (np.abs(newton).max(axis=-1) <= _SHORT)
            converged[near] = minimum
            step[converged], promised[converged] = newton[minimum], gain[minimum]
        trial = theta + step if box is None else np.clip(theta + step, low, high)

        stalled = definite & (promised <= (rough or 1e-16) * size) & (exact | bool(rough))
        stalled |= ~np.isfinite(value) | (tau > 1e15)
        away = np.abs(theta).max(axis=-1) > limit
        done = converged | stalled | away | (iteration == iterations)
        if done.any():
            members = live[done]
            result.theta[members] = np.where(converged[:, None], trial, theta)[done]
            result.value[members] = np.maximum(value - promised * converged, 0.0)[done]
            result.status[members] = np.select(
                [away, converged, stalled],
                [Status.RAN_AWAY, Status.CONVERGED, Status.STALLED],
                Status.OUT_OF_ITERATIONS,
            )[done]
            result.iterations[members] = iteration
            if done.all():
                break
            live, tau, theta, trial, value, g, model, exact, *matrices = (
                array[~done]
                for array in (live, tau, theta, trial, value, g, model, exact, *matrices)
            )

        step = trial - theta
        predicted = -np.vecdot(step, g + 0.5 * (model @ step[..., None])[..., 0])
        second = iteration + 1 >= opening
        new = objective(trial, slice(None) if len(live) == count else live, exact=second)
        noise = 1e-15 * (value + np.sqrt(value)) + 1e-28  # a rise this small is rounding
        ratio = (value - new[0] + noise) / (predicted + noise)
        good = (ratio > 1e-4) & (new[0] <= value + noise) & np.isfinite(new[-1]).all(axis=(1, 2))
        tau = tau * np.where(good, np.maximum(1 / 3, 1 - (2 * np.minimum(ratio, 1) - 1) ** 3), 4.0)
        if not good.all():
            bad = ~good
            trial[bad] = theta[bad]
            for fresh, old in zip(new, (value, g, matrices[0], matrices[-1]), strict=False):
                fresh[bad] = old[bad]
        theta, exact = trial, exact | (good & second)
        value, g, *matrices = new
    return result
