"""The teachers on which the tests are calibrated. Each one's last input is irrelevant."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lecturelib as ll
from lecturelib._arrays import Array


@dataclass(frozen=True)
class Design:
    """A teacher with a law for its inputs and its noise."""

    description: str
    teacher: ll.MLP
    inputs: ll.NormalInputs | ll.UniformInputs
    noise: float | Array | Callable[[Array], Array] = 0.3
    errors: str = "normal"
    group_size: int = 1
    effect: float = 1.0  # scales the alternatives under which power is measured

    @property
    def hidden(self) -> list[int]:
        """The teacher's hidden widths."""
        return list(self.teacher.sizes[1:-1])

    def draw(self, p: int, rng: np.random.Generator) -> tuple[Array, NDArray[Any], dict[str, Any]]:
        """X, y, and the options that ``fit`` and ``select`` need for them."""
        options: dict[str, Any] = {"activation": self.teacher.activation}
        X = self.inputs.sample((p,), rng)
        if self.teacher.output != "linear":
            F = self.teacher(X)
            y = (rng.random((p, 1)) < F.cumsum(axis=1)).sum(axis=1)
            return X, y if F.shape[1] == 1 else F.shape[1] - y, {**options, "loss": "cross_entropy"}
        if self.group_size == 1:
            population = ll.Population(self.teacher, self.inputs, self.noise, self.errors)
            return *population.sample(p, rng=rng), options
        # Half of the variance of the inputs, and of the noise, is shared within a group.
        groups = np.arange(p) // self.group_size
        X = (X + self.inputs.sample((p,), rng)[groups]) / np.sqrt(2)
        e = (rng.standard_normal(p) + rng.standard_normal(p)[groups]) / np.sqrt(2)
        return X, self.teacher(X)[:, 0] + 0.3 * e, {**options, "groups": groups}

    def with_weak_input(self, p: int) -> Design:
        """The last input enters the first unit with the weight 1.3 · effect/√p."""
        layers = self.teacher.layers
        layers[0][0, -2] = 1.3 * self.effect / np.sqrt(p)
        return replace(self, teacher=self.teacher.with_layers(layers))

    def with_weak_unit(self, p: int) -> Design:
        """A further first-layer unit, φ(2x₁ + 2x₂ − 1), has outgoing weights 3 · effect/√p."""
        first, second, *rest = self.teacher.layers
        unit = np.r_[2.0, 2.0, np.zeros(first.shape[1] - 3), -1.0]
        out = np.full(len(second), 3 * self.effect / np.sqrt(p))
        out[0] *= self.teacher.output != "softmax"
        layers = [np.vstack([first, unit]), np.insert(second, -1, out, axis=1), *rest]
        return replace(self, teacher=self.teacher.with_layers(layers))


def _growing(X: Array) -> Array:
    return 0.1 + 0.08 * (X[:, -1] + 2)


_GIVEN = ll.running_example("unequal")
_TWO = _GIVEN.teacher
assert isinstance(_TWO, ll.MLP) and callable(_GIVEN.noise)
_UNEQUAL: Any = _GIVEN.noise
_FIRST: Any = [[1.5, 0.0, 0.0], [1.0, -1.5, 0.0]], [0.5, -0.5]
_THREE = [[3.0, 0, 0, 0], [0, 3.0, -2.0, 0], [-2.0, 0, 3.0, 0]]

DESIGNS = {
    "equal": Design("the running example", _TWO, ll.NormalInputs(3)),
    "unequal": Design("the running example, unequal noise", _TWO, ll.NormalInputs(3), _UNEQUAL),
    "skewed": Design(
        "the running example, unequal exponential noise, inputs correlated 0.5",
        _TWO,
        ll.NormalInputs(3, 0.5),
        _UNEQUAL,
        "skewed",
    ),
    "one unit": Design(
        "5-1-1, t₅ noise, inputs correlated 0.6",
        ll.MLP([[[1.2, -1.0, 0.8, 0.0, 0.0]], [[2.0]]], [[0.3], [0.0]]),
        ll.NormalInputs(5, 0.6),
        0.4,
        "heavy",
    ),
    "three units": Design(
        "4-3-1 logistic units, uniform inputs, noise growing with the irrelevant input",
        ll.MLP([_THREE, [[3.0, -2.5, 2.0]]], [[1.0, -1.0, 0.5], [0.0]], "logistic"),
        ll.UniformInputs(4, -2.0, 2.0),
        _growing,
        effect=2.0,
    ),
    "two outputs": Design(
        "3-2-2, correlated noises of different sizes",
        ll.MLP([_FIRST[0], [[1.5, -1.0], [0.7, 1.2]]], [_FIRST[1], [0.3, 0.0]]),
        ll.NormalInputs(3, 0.3),
        np.array([[0.3, 0.0], [0.3, 0.4]]),
    ),
    "groups": Design(
        "the running example in dependent groups of four rows",
        _TWO,
        ll.NormalInputs(3),
        group_size=4,
    ),
    "two classes": Design(
        "3-2-1, a logistic output",
        ll.MLP(
            [[[1.5, 0, 0], [0, 1.5, 0]], [[2.0, -2.0]]], [[0.5, -0.5], [-1.0]], output="logistic"
        ),
        ll.NormalInputs(3, 0.3),
        effect=4.0,
    ),
    "stripe": Design(
        "4-2-1, a logistic output that is high in a stripe, uniform inputs",
        ll.MLP(
            [[[1.2, 1.0, 0, 0], [1.0, 0, -1.2, 0]], [[2.5, -2.5]]],
            [[1.2, -1.2], [-2.5]],
            output="logistic",
        ),
        ll.UniformInputs(4, -2.0, 2.0),
        effect=4.0,
    ),
    "three classes": Design(
        "3-2-3, a softmax output",
        ll.MLP([_FIRST[0], 2 * np.eye(3)[:, 1:]], [_FIRST[1], [0, 0, 0]], output="softmax"),
        ll.NormalInputs(3),
        effect=4.0,
    ),
    "two layers": Design(
        "3-2-2-1",
        ll.MLP(
            [[[1.2, 0, 0], [0, 1.2, 0]], [[1.5, 1.5], [1.5, -1.5]], [[1.5, -1.2]]],
            [[0.2, -0.2], [0.8, 0.8], [0.0]],
        ),
        ll.NormalInputs(3),
        0.1,
        effect=0.4,
    ),
    "relu": Design(
        "the running example's weights with ReLU units",
        ll.MLP(_TWO.weights, _TWO.biases, "relu"),
        ll.NormalInputs(3),
        _UNEQUAL,
        effect=0.4,
    ),
}
