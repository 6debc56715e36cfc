"""Standard units: centred and scaled data, and the map between their weights and the user's.

Changing a column's units changes the weights but not the functions that a network can form.
The solver and the tests therefore work in standard units, where matrices are well conditioned.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lecturelib._arrays import Array, Mask
from lecturelib.network.blocks import row_blocks
from lecturelib.network.mlp import MLP, positions


def moments(rows: Array) -> tuple[Array, Array]:
    """Means and standard deviations along the last axis; a constant row gets exactly 0."""
    p = rows.shape[-1]
    shift, total, squares = rows[..., 0], np.zeros(()), np.zeros(())
    # Measuring from the first value guards against a large offset; blocks keep temporaries small.
    for some in row_blocks(p, rows.shape[-2]):
        moved = np.subtract(rows[..., some], shift[..., None], order="C")
        total, squares = total + moved.sum(axis=-1), squares + np.vecdot(moved, moved)
    spread = np.sqrt(np.maximum(squares / p - (total / p) ** 2, 0.0))
    mean = shift + total / p
    if not np.isfinite(spread).all():
        raise ValueError("the data hold numbers beyond 1e150, whose squares overflow; rescale them")
    return mean, np.where(spread > 4e-16 * np.abs(mean), spread, 0.0)


def can_centre(net: MLP, free: Mask) -> bool:
    """Centring the inputs moves the first layer's biases, so those must be free to move."""
    first = free[..., positions(net.sizes)[0]]
    return bool((first[..., -1] | ~first.any(axis=-1)).all())


@dataclass(frozen=True)
class Scaling:
    """x → (x − x_shift) / x_scale and y → (y − y_shift) / y_scale, for each member of a stack.

    All outputs share one scale, because separate ones would change the loss that is minimised.
    """

    x_shift: Array  # (R, n)
    x_scale: Array  # (R, n)
    y_shift: Array  # (R, m)
    y_scale: Array  # (R, 1)
    constant: Mask  # (R, n): inputs that do not vary

    @classmethod
    def of(cls, x: Array, y: Array, output: str, centre: bool = True) -> Scaling:
        """The scaling of data x (R, n, p) and y (R, m, p). Probabilities keep their units."""
        x_shift, x_scale = moments(x)
        y_shift, y_scale = np.zeros(y.shape[:-1]), np.ones((len(y), 1))
        if output == "linear":
            y_shift, spreads = moments(y)
            y_scale = np.sqrt(np.mean(spreads**2, axis=-1, keepdims=True))
        constant = x_scale == 0
        x_scale, y_scale = np.where(constant, 1.0, x_scale), np.where(y_scale == 0, 1.0, y_scale)
        return cls(x_shift * centre, x_scale, y_shift, y_scale, constant)

    def inputs(self, x: Array) -> Array:
        """Standardised inputs, with a row of ones below them."""
        result = np.empty((len(x), x.shape[-2] + 1, x.shape[-1]))
        np.subtract(x, self.x_shift[..., None], out=result[:, :-1])
        result[:, :-1] *= 1 / self.x_scale[..., None]
        result[:, -1] = 1.0
        return result

    def targets(self, y: Array) -> Array:
        """Standardised targets."""
        result = np.subtract(y, self.y_shift[..., None], order="C")
        result /= self.y_scale[..., None]
        return result

    def to_standard(self, sizes: tuple[int, ...], theta: Array) -> Array:
        """Parameters (R, d) in the data's units, rewritten for the standardised data."""
        first, last, u = positions(sizes)[0], positions(sizes)[-1], theta.copy()
        weights = theta[:, first[:, :-1]]
        u[:, first[:, -1]] += np.vecdot(weights, self.x_shift[:, None])
        u[:, first[:, :-1]] = weights * self.x_scale[:, None]
        u[:, last[:, -1]] -= self.y_shift
        u[:, last.ravel()] /= self.y_scale
        return u

    def to_data(self, sizes: tuple[int, ...], u: Array) -> Array:
        """The inverse of :meth:`to_standard`."""
        theta = self.directions_to_data(sizes, u[:, None])[:, 0]
        theta[:, positions(sizes)[-1][:, -1]] += self.y_shift
        return theta

    def directions_to_data(self, sizes: tuple[int, ...], u: Array) -> Array:
        """The linear part T of :meth:`to_data`, applied to each row of u (R, rows, d)."""
        first, last, theta = positions(sizes)[0], positions(sizes)[-1], u.copy()
        weights = u[..., first[:, :-1]] / self.x_scale[:, None, None]
        theta[..., first[:, :-1]] = weights
        theta[..., first[:, -1]] -= (weights * self.x_shift[:, None, None]).sum(axis=-1)
        theta[..., last.ravel()] *= self.y_scale[:, None]
        return theta

    def matrix_to_data(self, sizes: tuple[int, ...], R: int, d: int) -> Array:
        """T itself, (R, d, d)."""
        return self.directions_to_data(sizes, np.broadcast_to(np.eye(d), (R, d, d))).mT

    def covariance_to_data(self, sizes: tuple[int, ...], C: Array) -> Array:
        """T C Tᵀ, for covariances (R, d, d) of the standard parameters."""
        T = self.matrix_to_data(sizes, len(C), C.shape[-1])
        C = T @ C @ T.mT
        return (C + C.mT) / 2
