"""The multilayer perceptron, as an immutable value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, Index, Seed, finite, frozen, whole_number
from lecturelib.network import activations
from lecturelib.network.activations import Activation
from lecturelib.network.losses import OUTPUTS


@cache
def positions(sizes: tuple[int, ...]) -> tuple[Index, ...]:
    """Where each layer's parameters lie in θ: row j holds neuron j's weights, then its bias."""
    layers, start = [], 0
    for inputs, outputs in pairwise(sizes):
        weights = start + np.arange(outputs * inputs).reshape(outputs, inputs)
        biases = start + outputs * inputs + np.arange(outputs)
        layers.append(frozen(np.column_stack([weights, biases])))
        start += outputs * (inputs + 1)
    return tuple(layers)


def parameter_count(sizes: Sequence[int]) -> int:
    """d, the number of weights and biases."""
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))


@dataclass(frozen=True, init=False, repr=False, eq=False)
class MLP:
    """A multilayer perceptron, or a stack of them with one architecture.

    Layer l computes z⁽ˡ⁾ = W⁽ˡ⁾ o⁽ˡ⁻¹⁾ + b⁽ˡ⁾ and o⁽ˡ⁾ = φ(z⁽ˡ⁾), starting from o⁽⁰⁾ = x.
    The last layer applies the output function in place of φ.

    Parameters
    ----------
    weights : sequence of arrays
        ``weights[l]`` has shape (..., outputs, inputs): entry [j, i] joins neuron i to neuron j.
    biases : sequence of arrays
        ``biases[l]`` has shape (..., outputs). Leading axes make a stack.
    activation : str or Activation
        φ, for the hidden layers.
    output : {"linear", "logistic", "softmax"}
        The output function.

    Attributes
    ----------
    params : ndarray of shape (..., d)
        θ, read-only: layer by layer, the weight matrix row by row, then that layer's biases.
    sizes : tuple of int
        The widths (n, ..., m).

    Examples
    --------
    >>> net = ll.MLP([[[1.0, -1.0]], [[2.0]]], [[0.0], [0.5]], activation="tanh")
    >>> net.sizes, net.params
    ((2, 1, 1), array([ 1. , -1. ,  0. ,  2. ,  0.5]))
    >>> net([[3.0, 3.0]])
    array([[0.5]])
    """

    params: Array
    sizes: tuple[int, ...]
    activation: Activation
    output: str

    def __init__(
        self,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike],
        activation: str | Activation = "tanh",
        output: str = "linear",
    ) -> None:
        if len(weights) != len(biases) or len(weights) == 0:
            raise ValueError(
                f"give one weight matrix and one bias vector for each layer; got {len(weights)} "
                f"and {len(biases)}"
            )
        if output not in OUTPUTS:
            raise ValueError(f"output must be one of {', '.join(OUTPUTS)}; got {output!r}")
        sizes: list[int] = []
        parts = []
        for layer, (matrix, vector) in enumerate(zip(weights, biases, strict=True)):
            W, b = finite(matrix, f"weights[{layer}]"), finite(vector, f"biases[{layer}]")
            sizes = sizes or list(W.shape[-1:])
            if W.ndim < 2 or 0 in W.shape[-2:] or W.shape[-2:] != (*b.shape[-1:], sizes[-1]):
                raise ValueError(
                    f"weights[{layer}] has shape {W.shape} and biases[{layer}] {b.shape}; they "
                    "must be (neurons, width of the layer before) and (neurons,)"
                )
            sizes.append(W.shape[-2])
            parts += [W.reshape(*W.shape[:-2], sizes[-1] * sizes[-2]), b]
        if output == "softmax" and sizes[-1] < 2:
            raise ValueError("output='softmax' needs two or more outputs; use 'logistic' for one")
        stack = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
        theta = np.concatenate([np.broadcast_to(v, (*stack, v.shape[-1])) for v in parts], axis=-1)
        phi = activations.activation(activation)
        vars(self).update(params=frozen(theta), sizes=tuple(sizes), activation=phi, output=output)

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        activation: str | Activation = "tanh",
        output: str = "linear",
        *,
        scale: float = 1.0,
        stack: int | None = None,
        rng: Seed = None,
    ) -> MLP:
        """Draw a network, or ``stack`` of them.

        Each weight and bias is normal, with standard deviation ``scale`` over the square root
        of its neuron's number of inputs.
        """
        sizes = [whole_number(size, "each of sizes") for size in sizes]
        if len(sizes) < 2:
            raise ValueError(f"sizes must list the inputs and the outputs at least; got {sizes}")
        lead = () if stack is None else (whole_number(stack, "stack"),)
        generator = np.random.default_rng(rng)
        layers = [
            scale / np.sqrt(n) * generator.standard_normal((*lead, h, n + 1))
            for n, h in pairwise(sizes)
        ]
        return cls([W[..., :-1] for W in layers], [W[..., -1] for W in layers], activation, output)

    @property
    def layers(self) -> list[Array]:
        """Copies of the matrices [W b], whose last column holds the biases."""
        return [self.params.take(where, axis=-1) for where in positions(self.sizes)]

    @property
    def weights(self) -> tuple[Array, ...]:
        """The weight matrices, each of shape (..., outputs, inputs)."""
        return tuple(frozen(layer[..., :-1]) for layer in self.layers)

    @property
    def biases(self) -> tuple[Array, ...]:
        """The bias vectors, each of shape (..., outputs)."""
        return tuple(frozen(layer[..., -1]) for layer in self.layers)

    @property
    def stack_shape(self) -> tuple[int, ...]:
        """The leading axes: () for one network, (R,) for a stack of R."""
        return self.params.shape[:-1]

    def with_params(self, theta: ArrayLike) -> MLP:
        """The same architecture with other parameters; shape (R, d) gives a stack of R."""
        theta = finite(theta, "theta")
        if theta.shape[-1:] != self.params.shape[-1:]:
            raise ValueError(
                f"theta must end in an axis of {self.params.shape[-1]} parameters; "
                f"got shape {theta.shape}"
            )
        return self._with(theta.copy())

    def with_layers(self, layers: Sequence[Array]) -> MLP:
        """A network with this one's activation and output, from matrices [W b] of any widths."""
        weights, biases = [W[..., :-1] for W in layers], [W[..., -1] for W in layers]
        return MLP(weights, biases, self.activation, self.output)

    def _with(self, theta: Array) -> MLP:
        # For inner loops, which own theta and have checked it.
        net = object.__new__(MLP)
        vars(net).update(vars(self), params=frozen(theta.view()))
        return net

    def param_names(self, inputs: Sequence[object] | None = None) -> list[str]:
        """A name for each entry of θ, such as ``"x2 → h1"`` and ``"bias → y"``.

        With several hidden layers, ``h2.1`` is the first unit of the second.
        """
        n, *hidden, m = self.sizes
        units = [[f"x{i + 1}" for i in range(n)] if inputs is None else list(map(str, inputs))]
        for layer, width in enumerate(hidden, start=1):
            prefix = f"h{layer}." if len(hidden) > 1 else "h"
            units.append([f"{prefix}{j + 1}" for j in range(width)])
        units.append(["y"] if m == 1 else [f"y{j + 1}" for j in range(m)])
        names = []
        for sources, targets in pairwise(units):
            names += [f"{i} → {j}" for j in targets for i in sources]
            names += [f"bias → {j}" for j in targets]
        return names

    def __call__(self, X: ArrayLike) -> Array:
        """The outputs F(x) for the rows of ``X``: (..., p, n) gives (..., p, m)."""
        from lecturelib.network.derivatives import predict  # it imports this module

        return predict(self, X)

    def __getitem__(self, members: Any) -> MLP:
        """Members of a stack, by number, slice or mask."""
        if not self.stack_shape:
            raise TypeError("this is one network, not a stack, so it has no members to index")
        key = members if isinstance(members, tuple) else (members,)
        return self._with(self.params[(*key, slice(None))])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, params=frozen(state["params"]))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, MLP)
            and (self.sizes, self.activation) == (other.sizes, other.activation)
            and self.output == other.output
            and np.array_equal(self.params, other.params)
        )

    def __hash__(self) -> int:
        return hash((self.sizes, self.activation, self.output, (self.params + 0.0).tobytes()))

    def __repr__(self) -> str:
        stack = f", stack of {'×'.join(map(str, self.stack_shape))}" if self.stack_shape else ""
        widths = "-".join(map(str, self.sizes))
        hidden = f" {self.activation.name}," if len(self.sizes) > 2 else ""
        return f"MLP({widths},{hidden} {self.output} output{stack})"
