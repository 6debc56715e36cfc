"""Check derivatives against finite differences."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, finite, positive
from lecturelib.network import derivatives
from lecturelib.network.mlp import MLP


def finite_differences(
    function: Callable[[Array], ArrayLike], theta: ArrayLike, step: float = 1e-5
) -> Array:
    """Central differences (f(θ + εe_i) − f(θ − εe_i)) / 2ε, with i on the last axis.

    Their error is of order ε² from truncation plus 10⁻¹⁶/ε from rounding.

    Examples
    --------
    >>> ll.finite_differences(lambda theta: theta @ theta, [1.0, 2.0]).round(6)
    array([2., 4.])
    """
    theta, step = finite(theta, "theta"), positive(step, "step")
    if theta.ndim != 1:
        raise ValueError(f"theta must be one vector, not a stack; got shape {theta.shape}")
    columns = []
    for i in range(len(theta)):
        shift = np.zeros_like(theta)
        shift[i] = step
        above, below = np.asarray(function(theta + shift)), np.asarray(function(theta - shift))
        columns.append((above - below) / (2 * step))
    return np.stack(columns, axis=-1)


@dataclass(frozen=True)
class DerivativeCheck:
    """The outcome of :func:`check_derivatives`; true if the check passed.

    Attributes
    ----------
    gradient_error, hessian_error : float
        The largest discrepancy, relative to the largest entry. The second is None when only a
        gradient was checked.
    worst : str
        The parameter with the largest discrepancy in the gradient.
    passed : bool
        Whether the errors are within the tolerance.

    Examples
    --------
    >>> net = ll.MLP.random([1, 2, 1], rng=0)
    >>> bool(ll.check_derivatives(net, [[1.0]], [2.0], gradient=np.zeros(7)))
    False
    """

    gradient_error: float
    hessian_error: float | None
    worst: str
    passed: bool

    def __bool__(self) -> bool:
        return self.passed


def check_derivatives(
    net: MLP,
    X: ArrayLike,
    y: ArrayLike,
    loss: str = "squared",
    *,
    gradient: ArrayLike | None = None,
    hessian: ArrayLike | None = None,
    step: float = 1e-5,
    tolerance: float = 1e-6,
) -> DerivativeCheck:
    """Compare the gradient and the Hessian of the risk with finite differences.

    Give your own ``gradient`` (d,) or ``hessian`` (d, d) to check those. By default the
    library's are checked, which tests the derivatives of an :class:`Activation` of your own.
    The ``step`` suits inputs and weights of order one.

    Examples
    --------
    >>> net = ll.MLP.random([2, 3, 1], rng=0)
    >>> ll.check_derivatives(net, [[0.5, -1.0]], [2.0]).passed
    True
    """

    def errors(claimed: ArrayLike, name: str, of: Callable[..., Array], least: float) -> Array:
        exact = finite_differences(lambda t: of(net.with_params(t), X, y, loss), net.params, step)
        claimed = finite(claimed, name)
        if claimed.shape != exact.shape:
            raise ValueError(f"{name} must have shape {exact.shape}; got {claimed.shape}")
        return np.abs(claimed - exact) / max(np.abs(exact).max(), least)

    if gradient is None:
        gradient = derivatives.gradient(net, X, y, loss)
        hessian = derivatives.hessian(net, X, y, loss) if hessian is None else hessian
    # At a minimum the gradient is zero, so we measure against the size of the terms that cancel.
    size = np.abs(derivatives.sample_gradients(net, X, y, loss)).mean(axis=0).max()
    first = errors(gradient, "gradient", derivatives.risk, max(float(size), 1e-3))
    second = None
    if hessian is not None:
        second = float(errors(hessian, "hessian", derivatives.gradient, 1e-3).max())
    passed = max(float(first.max()), second or 0.0) <= tolerance
    return DerivativeCheck(float(first.max()), second, net.param_names()[first.argmax()], passed)
