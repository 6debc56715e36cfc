"""The empirical risk and its derivatives, on arrays with one row for each training pair."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, PerMember, with_ones
from lecturelib._runtime import tuned
from lecturelib.network.backprop import Pass
from lecturelib.network.blocks import average, check_size, member_blocks, row_blocks, take
from lecturelib.network.curvature import jacobian, summed_hessian
from lecturelib.network.losses import LOSSES, Loss, Weighted, apply_output
from lecturelib.network.mlp import MLP
from lecturelib.network.shapes import checked_inputs, checked_targets, flattened, restored

Total = Callable[[Pass, Loss], Array]
"""A sum over the pairs of one block."""


def evaluate(net: MLP, x: Array, y: Array, loss: str) -> tuple[Pass, Loss]:
    """The forward pass on one block, and the loss at its end.

    If ``y`` has one row more than there are outputs, that row holds a weight for each pair.
    """
    forward, m = Pass(net, x), net.sizes[-1]
    at = LOSSES[loss](forward.z[-1], y[..., :m, :], net.output)
    return forward, Weighted(at, y[..., m:, :]) if y.shape[-2] > m else at


@tuned()
def predict(net: MLP, X: ArrayLike) -> Array:
    """F(x) for each row of ``X``."""
    lead, nets, (x,) = flattened(net, checked_inputs(net, X))
    members, p, width = len(nets.params), x.shape[-1], sum(net.sizes)
    F = np.empty((members, p, net.sizes[-1]))
    for some in member_blocks(members, width * p):
        for rows in row_blocks(p, width):
            z = Pass(nets[some], with_ones(take(x, some)[..., rows])).z[-1]
            F[some, rows] = apply_output(z, net.output).mT
    return restored(F, lead)


@tuned()
def _mean(
    total: Total,
    net: MLP,
    X: ArrayLike,
    y: ArrayLike,
    loss: str,
    *,
    second_order: bool = False,
) -> Array:
    X = checked_inputs(net, X)
    d = net.params.shape[-1]
    if second_order:
        check_size(d)
    lead, nets, (x, t) = flattened(net, X, checked_targets(net, X, y, loss))

    def sums(nets: MLP, x: Array, t: Array) -> tuple[Array]:
        return (total(*evaluate(nets, with_ones(x), t, loss)),)

    (mean,) = average(sums, nets, x, t, second_order)
    if not np.isfinite(mean).all():
        raise ValueError("the loss overflows at these weights and data; rescale X or y")
    return restored(mean, lead)


def risk(net: MLP, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> PerMember:
    """The empirical risk R̂(θ) = (1/p) Σ_k ℓ(θ; x_k, y_k).

    Parameters
    ----------
    net : MLP
        One network or a stack.
    X : array of shape (..., p, n)
    y : array of shape (..., p, m), or (..., p) for one output
    loss : {"squared", "cross_entropy"}
        ℓ = ½‖F(x) − y‖², or the cross-entropy, which needs a logistic or softmax output.

    Examples
    --------
    >>> line = ll.MLP([[[2.0]]], [[0.0]])
    >>> float(ll.risk(line, [[1.0], [2.0]], [2.0, 2.0]))
    1.0
    """
    return _mean(lambda _, at: at.total(), net, X, y, loss)


def gradient(net: MLP, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> Array:
    """∇R̂(θ) by backpropagation, of shape (..., d). The arguments are those of :func:`risk`.

    Examples
    --------
    >>> ll.gradient(ll.MLP([[[2.0]]], [[0.0]]), [[1.0], [2.0]], [2.0, 2.0])
    array([2., 1.])
    """
    return _mean(lambda go, at: go.summed_gradient(go.backward(at.delta())), net, X, y, loss)


def hessian(net: MLP, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> Array:
    """The exact Â = ∇²R̂(θ) = (1/p) Σ_k ∇²ℓ_k, of shape (..., d, d).

    The arguments are those of :func:`risk`. A network with more than 4,000 parameters is refused.

    Examples
    --------
    >>> ll.hessian(ll.MLP([[[2.0]]], [[0.0]]), [[1.0], [2.0]], [2.0, 2.0])
    array([[2.5, 1.5],
           [1.5, 1. ]])
    """
    return _mean(summed_hessian, net, X, y, loss, second_order=True)


def gradient_outer(net: MLP, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> Array:
    """B̂ = (1/p) Σ_k ∇ℓ_k ∇ℓ_kᵀ, of shape (..., d, d). The arguments are those of :func:`risk`.

    Examples
    --------
    >>> ll.gradient_outer(ll.MLP([[[2.0]]], [[0.0]]), [[1.0], [2.0]], [2.0, 2.0])
    array([[8., 4.],
           [4., 2.]])
    """
    return _mean(summed_outer, net, X, y, loss, second_order=True)


def summed_outer(forward: Pass, loss: Loss) -> Array:
    """Σ_k ∇ℓ_k ∇ℓ_kᵀ over one block."""
    gradients = forward.gradients(forward.backward(loss.delta()))
    return gradients @ gradients.mT


def _whole(net: MLP, X: ArrayLike, y: ArrayLike, loss: str) -> tuple[Pass, Loss]:
    X = checked_inputs(net, X)
    Y = checked_targets(net, X, y, loss)
    flattened(net, X, Y)  # refuses stacks that do not match
    return evaluate(net, with_ones(X.mT), Y.mT, loss)


@tuned()
def sample_gradients(net: MLP, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> Array:
    """∇ℓ(θ; x_k, y_k) for each pair, of shape (..., p, d). Their mean is :func:`gradient`.

    Examples
    --------
    >>> ll.sample_gradients(ll.MLP([[[2.0]]], [[0.0]]), [[1.0], [2.0]], [2.0, 2.0])
    array([[0., 0.],
           [4., 2.]])
    """
    forward, at = _whole(net, X, y, loss)
    return forward.gradients(forward.backward(at.delta())).mT


@tuned()
def output_gradients(net: MLP, X: ArrayLike) -> Array:
    """∇F_j(x) for each row and output, of shape (..., p, m, d): the delta method's Jacobian.

    Examples
    --------
    >>> ll.output_gradients(ll.MLP([[[2.0]]], [[0.0]]), [[3.0]])
    array([[[3., 1.]]])
    """
    forward, at = evaluate(net, with_ones(checked_inputs(net, X).mT), np.zeros((1, 1)), "squared")
    return np.moveaxis(jacobian(forward, at), -1, -3)


@dataclass(frozen=True)
class Backpropagation:
    """Everything that :func:`backpropagate` computes, one entry a layer.

    Attributes
    ----------
    net_inputs, outputs, deltas : tuple of arrays of shape (..., p, neurons)
        z, o and δ = ∂ℓ/∂z at each pair. ``outputs[-1]`` is F(x).
    weight_gradients, bias_gradients : tuple of arrays
        The means over the pairs of δ_j o_i and δ_j, shaped like ``net.weights`` and ``net.biases``.
    gradient : ndarray of shape (..., d)
        The same numbers in the order of ``net.params``.

    Examples
    --------
    >>> ll.backpropagate(ll.MLP([[[2.0]]], [[0.0]]), [[2.0]], [1.0]).weight_gradients
    (array([[6.]]),)
    """

    net_inputs: tuple[Array, ...]
    outputs: tuple[Array, ...]
    deltas: tuple[Array, ...]
    weight_gradients: tuple[Array, ...]
    bias_gradients: tuple[Array, ...]
    gradient: Array


@tuned()
def backpropagate(net: MLP, X: ArrayLike, y: ArrayLike, loss: str = "squared") -> Backpropagation:
    """Run the forward and the backward pass, and keep every intermediate value.

    A hidden neuron has δ_i = φ′(z_i) Σ_j δ_j w_ji, summed over the neurons j that it feeds.
    The arguments are those of :func:`risk`.

    Examples
    --------
    >>> net = ll.MLP([[[1.0]], [[3.0]]], [[0.0], [0.0]], activation="tanh")
    >>> ll.backpropagate(net, [[0.0]], [1.0]).deltas
    (array([[-3.]]), array([[-1.]]))
    """
    forward, at = _whole(net, X, y, loss)
    deltas = forward.backward(at.delta())
    slope = net._with(forward.summed_gradient(deltas) / forward.pairs)
    return Backpropagation(
        net_inputs=tuple(z.mT for z in forward.z),
        outputs=tuple(o.mT for o in [*forward.o, at.F]),
        deltas=tuple(delta.mT for delta in deltas),
        weight_gradients=slope.weights,
        bias_gradients=slope.biases,
        gradient=slope.params,
    )
