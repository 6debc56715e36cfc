"""First-order training: gradient descent and mini-batch stochastic gradient descent."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, PerMember, Seed, positive, whole_number, with_ones
from lecturelib._runtime import tuned
from lecturelib.network.blocks import average, row_blocks
from lecturelib.network.derivatives import evaluate
from lecturelib.network.mlp import MLP
from lecturelib.network.shapes import checked_inputs, checked_targets, flattened, restored

Step = float | Callable[[int], float]
_EXPLODED = 1e8  # times the starting risk


@dataclass(frozen=True, repr=False, eq=False)
class History:
    """A run of :func:`gradient_descent` or :func:`sgd`.

    Attributes
    ----------
    net : MLP
        The last network.
    risks : ndarray of shape (T + 1, ...)
        The risk on all rows at the start, and after each of T iterations or epochs.
    path : MLP or None
        The stack of the T + 1 networks at those moments, unless ``keep_path`` was false.

    Examples
    --------
    >>> ll.gradient_descent(ll.MLP([[[0.0]]], [[0.0]]), [-1, 1], [-2, 2], step=2.5, iterations=3)
    History(MLP(1-1, linear output), risk from 2 to 22.78: diverging, shorten the step)
    """

    net: MLP
    risks: Array
    path: MLP | None

    @property
    def diverged(self) -> PerMember:
        """Whether the run ended with more than twice the risk that it began with."""
        return self.risks[-1] > 2 * self.risks[0] + 1e-12

    def __repr__(self) -> str:
        note = ": diverging, shorten the step" if np.any(self.diverged) else ""
        first, last = np.mean(self.risks[0]), np.mean(self.risks[-1])
        return f"History({self.net}, risk from {first:.4g} to {last:.4g}{note})"


class _Run:
    """The data and the record that both methods keep."""

    def __init__(
        self, net: MLP, X: ArrayLike, y: ArrayLike, loss: str, step: Step, keep_path: bool
    ) -> None:
        X = checked_inputs(net, X)
        Y = checked_targets(net, X, y, loss)
        self.lead, self.start, (self.x, self.y) = flattened(net, X, Y)
        self.loss, self.step = loss, step if callable(step) else positive(step, "step")
        self.risks: list[Array] = []
        self.path: list[Array] | None = [] if keep_path else None

    def step_at(self, t: int) -> float:
        return positive(self.step(t), f"step({t})") if callable(self.step) else self.step

    def visit(self, theta: Array, *, gradient: bool) -> Array:
        """Record the risk on all rows, and return it or the gradient there."""

        def sums(nets: MLP, x: Array, y: Array) -> tuple[Array, ...]:
            forward, at = evaluate(nets, with_ones(x), y, self.loss)
            if not gradient:
                return (at.total(),)
            return at.total(), forward.summed_gradient(forward.backward(at.delta()))

        means = average(sums, self.start._with(theta), self.x, self.y, second_order=False)
        self.risks.append(means[0])
        if not (means[0] <= _EXPLODED * (self.risks[0] + 1e-12)).all():
            raise ValueError(
                f"training diverged: the risk went from {self.risks[0].max():.3g} to "
                f"{np.nan_to_num(means[0], nan=np.inf, posinf=np.inf).max():.3g} in "
                f"{len(self.risks) - 1} rounds; use a smaller step, or standardise the data"
            )
        if self.path is not None:
            self.path.append(theta)
        return means[-1]

    def history(self, theta: Array) -> History:
        self.visit(theta, gradient=False)
        shape = len(self.risks), *self.lead
        path = self.path and self.start._with(np.reshape(self.path, (*shape, -1)))
        net = self.start._with(restored(theta, self.lead))
        return History(net, np.reshape(self.risks, shape), path or None)


@tuned()
def gradient_descent(
    net: MLP,
    X: ArrayLike,
    y: ArrayLike,
    loss: str = "squared",
    *,
    step: Step = 0.1,
    iterations: int = 100,
    keep_path: bool = True,
) -> History:
    """Repeat θ ← θ − η ∇R̂(θ), on the data as they are given.

    ``step`` is η, or a function that gives η for iteration t = 0, 1, .... The other arguments
    are those of :func:`risk`, stacks included. A run whose risk explodes raises ValueError.

    Examples
    --------
    >>> line = ll.MLP([[[0.0]]], [[0.0]])
    >>> ll.gradient_descent(line, [-1, 1], [-2, 2], step=0.5, iterations=3).path.params[:, 0]
    array([0.  , 1.  , 1.5 , 1.75])
    """
    run = _Run(net, X, y, loss, step, keep_path)
    theta = run.start.params
    for t in range(whole_number(iterations, "iterations")):
        theta = theta - run.step_at(t) * run.visit(theta, gradient=True)
    return run.history(theta)


@tuned()
def sgd(
    net: MLP,
    X: ArrayLike,
    y: ArrayLike,
    loss: str = "squared",
    *,
    step: Step = 0.1,
    epochs: int = 10,
    batch_size: int = 32,
    keep_path: bool = True,
    rng: Seed = None,
) -> History:
    """Mini-batch stochastic gradient descent: θ ← θ − η (mean of ∇ℓ over a batch).

    Each epoch shuffles the rows and goes through them once; the members of a stack share the
    shuffle. ``step`` is η, or a function that gives η for epoch t = 0, 1, .... The rest is as in
    :func:`gradient_descent`.

    Examples
    --------
    >>> X, y = ll.running_example().sample(500, rng=0)
    >>> history = ll.sgd(ll.MLP.random([3, 2, 1], rng=1), X, y, epochs=20, rng=2)
    >>> history.risks.shape, bool(history.risks[-1] < history.risks[0])
    ((21,), True)
    """
    run = _Run(net, X, y, loss, step, keep_path)
    size, generator = whole_number(batch_size, "batch_size"), np.random.default_rng(rng)
    theta, p = run.start.params, run.x.shape[-1]
    for epoch in range(whole_number(epochs, "epochs")):
        run.visit(theta, gradient=False)
        eta, order = run.step_at(epoch), generator.permutation(p)
        # Gathering many batches at a time is faster than one by one, and needs little memory.
        for batches in row_blocks(-(-p // size), size * len(run.x) * net.sizes[0]):
            rows = order[batches.start * size : batches.stop * size]
            x, t = with_ones(run.x[..., rows]), run.y[..., rows]
            for first in range(0, len(rows), size):
                batch = slice(first, first + size)
                forward, at = evaluate(run.start._with(theta), x[..., batch], t[..., batch], loss)
                total = forward.summed_gradient(forward.backward(at.delta()))
                theta = theta - eta / forward.pairs * total
    return run.history(theta)
