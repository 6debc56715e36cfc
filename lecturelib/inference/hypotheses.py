"""Matrices S for hypotheses S θ = 0: one unit row for each weight that is tested."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array
from lecturelib.learning.results import Fit
from lecturelib.network.mlp import MLP, positions


def _rows(net: MLP, entries: ArrayLike) -> Array:
    return (np.reshape(entries, (-1, 1)) == np.arange(net.params.shape[-1])).astype(float)


def _checked(value: Hashable, count: int, name: str) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < count:
        raise ValueError(f"{name} must be one of the {count} numbers from 0 up; got {value!r}")
    return int(value)


def connection_matrix(net: MLP, layer: int, to: int, source: int) -> Array:
    """S, of shape (1, d), for the hypothesis that ``net.weights[layer][to, source]`` is zero.

    Examples
    --------
    >>> ll.connection_matrix(ll.MLP.random([2, 1, 1], rng=0), layer=0, to=0, source=1)
    array([[0., 1., 0., 0., 0.]])
    """
    where = positions(net.sizes)[_checked(layer, len(net.sizes) - 1, "layer")][:, :-1]
    to, source = _checked(to, len(where), "to"), _checked(source, where.shape[1], "source")
    return _rows(net, where[to, source])


def input_matrix(net: MLP | Fit, column: Hashable) -> Array:
    """S for the hypothesis that all weights leaving one input are zero.

    For a network, ``column`` is the number of one of its inputs. For a fit it is the name or the
    number of a column of X: a factor's levels go together, and pruned weights are left out.

    Examples
    --------
    >>> ll.input_matrix(ll.MLP.random([3, 2, 1], rng=0), 2).argmax(axis=1)
    array([2, 5])
    """
    if not isinstance(net, Fit):
        return _rows(net, positions(net.sizes)[0][:, _checked(column, net.sizes[0], "column")])
    fit, columns = net, net._sample.columns
    entries = positions(fit.net.sizes)[0][:, :-1][:, columns.owner == columns.find(column)]
    if fit.net.params[entries[~fit.free[entries]]].any():
        raise ValueError(f"the input {column!r} has a weight that is fixed, and not at zero")
    if not fit.free[entries].any():
        raise ValueError(f"the input {column!r} is not connected, so it has no weights to test")
    return _rows(fit.net, entries[fit.free[entries]])


def neuron_matrix(net: MLP, unit: int, layer: int = 0) -> Array:
    """S for the hypothesis that a hidden unit's weights in, bias and weights out are all zero.

    The Wald test of this hypothesis is invalid, because a removable unit breaks the assumptions
    of the central limit theorem. It is here to be studied; to decide, use :func:`neuron_test`.

    Examples
    --------
    >>> ll.neuron_matrix(ll.MLP.random([3, 2, 1], rng=0), 1).argmax(axis=1)
    array([3, 4, 5, 7, 9])
    """
    into, out = positions(net.sizes)[_checked(layer, len(net.sizes) - 2, "layer") :][:2]
    unit = _checked(unit, len(into), "unit")
    return _rows(net, np.r_[into[unit], out[:, unit]])
