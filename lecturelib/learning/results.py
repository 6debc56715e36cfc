"""What :func:`fit` and :func:`fit_many` return."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecturelib._arrays import Array, Index, Mask, frozen
from lecturelib._runtime import tuned
from lecturelib.learning.groups import Groups
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum
from lecturelib.learning.separation import faultless, linearly_separable, separation_message
from lecturelib.learning.solver import Status
from lecturelib.network.mlp import MLP

_ENDINGS = {
    Status.STALLED: "no step lowers the risk, but this is no strict minimum (a flat direction, a "
    "saddle, a kink, or weights that run away)",
    Status.RAN_AWAY: "the weights run away",
    Status.OUT_OF_ITERATIONS: "the iterations ran out; the weights may be running away",
}


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """A fitted network, with its own standardised copy of the data for tests and refits.

    Attributes
    ----------
    net : MLP
        The network, in the data's own units.
    risk : float
        Its empirical risk, without any penalty.
    bound : float or None
        The half-width of the box W, if there was one.

    Examples
    --------
    >>> fit = ll.fit([0.0, 1.0, 2.0, 3.0], [1.0, 3.0, 4.0, 8.0], hidden=[])
    >>> fit.net.params.round(6), fit.converged, fit.predict([10.0]).round(6)
    (array([2.2, 0.7]), True, array([22.7]))
    """

    net: MLP
    risk: float
    bound: float | None
    _sample: Sample
    _minimum: Minimum
    _selected: bool = False

    @classmethod
    def _of(cls, sample: Sample, minimum: Minimum) -> Fit:
        standard, scaling = minimum.net, sample.scaling
        net = standard._with(scaling.to_data(standard.sizes, standard.params[None])[0])
        frozen(minimum.free)
        return cls(net, float(minimum.risk * scaling.y_scale[0, 0] ** 2), None, sample, minimum)

    @property
    def converged(self) -> bool:
        """Whether this is a strict local minimum of the risk plus any penalty, within any box."""
        return self._minimum.converged

    @property
    def weight_decay(self) -> float:
        """The λ under which the network was fitted; 0 if there was no penalty."""
        return self._minimum.decay

    @property
    def free(self) -> Mask:
        """Which entries of ``net.params`` were estimated."""
        return self._minimum.free

    @property
    def iterations(self) -> int:
        """The number of solver steps that led from the best start to this network."""
        return self._minimum.iterations

    @property
    def loss(self) -> str:
        """``"squared"`` or ``"cross_entropy"``."""
        return self._sample.target.loss

    @property
    def classes(self) -> tuple[Hashable, ...] | None:
        """The class labels in the order of the outputs. One output is the second's probability."""
        return self._sample.target.classes

    @property
    def inputs(self) -> list[Hashable]:
        """The columns of X that are connected to the network, by name or number."""
        columns = self._sample.columns
        return [columns.names[k] for k in np.unique(columns.owner[self._minimum.used])]

    @property
    def input_names(self) -> list[str]:
        """A label for each network input; a factor has one for each level but its first."""
        return self._sample.columns.input_labels

    @property
    def param_names(self) -> list[str]:
        """A label for each entry of ``net.params``."""
        return self.net.param_names(self.input_names)

    @property
    def standardised(self) -> MLP:
        """The same network for standardised data, whose weights can be compared in size."""
        return self._minimum.net

    @cached_property
    @tuned()
    def separable(self) -> bool:
        """Whether some class can be split off without error, so that the risk has no minimum."""
        sample, minimum = self._sample, self._minimum
        if self.loss != "cross_entropy" or (minimum.converged and not minimum.decay):
            return False
        return bool(faultless(sample, minimum.net).any()) or linearly_separable(
            sample, minimum.used
        )

    @property
    def message(self) -> str:
        """How the fit ended, in words."""
        causes = []
        if self.weight_decay or not self.converged:
            columns = self._sample.columns
            if collinear := self._sample.collinear(self._minimum.used):
                causes.append(f"{', '.join(map(columns.label, collinear))} are exactly collinear")
            if self.separable:
                causes.append(separation_message(self._sample, self._minimum.used))
        if not self.converged:
            return "; ".join([f"not converged: {_ENDINGS[self._minimum.status]}", *causes])
        decay = f" under weight decay {self.weight_decay:.2g}" if self.weight_decay else ""
        return "; ".join([f"converged{decay}", *causes])

    def encode(self, X: Any) -> Array:
        """The rows of ``X`` as the network's inputs, (p, n), with factors coded as in training."""
        return self._sample.columns.encode(X)

    def predict(self, X: Any) -> Array:
        """The network's outputs for new rows: probabilities under cross-entropy.

        The result has one axis if y had one and the network has one output. A data frame's
        columns are matched by name.
        """
        return self._shaped(self.net(self.encode(X)))

    def _shaped(self, F: Array) -> Array:
        return F[..., 0] if self._sample.target.flat and F.shape[-1] == 1 else F

    def classify(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        if self.classes is None:
            raise ValueError("this fit's y held no class labels; use predict")
        F = self.net(self.encode(X))
        chosen = F.argmax(axis=1) if F.shape[1] > 1 else (F[:, 0] > 0.5).astype(int)
        return np.array(self.classes)[chosen]

    def __repr__(self) -> str:
        size = f"{self.free.sum()} free parameters, {self._sample.rows} rows"
        return f"Fit({self.net}, {size}, risk {self.risk:.4g}, {self.message})"


def checked_fit(fit: Fit, groups: Any) -> Fit:
    """``fit``, with its rows in these groups if any are given."""
    if not isinstance(fit, Fit):
        raise TypeError(f"fit must be the result of lecturelib.fit; got {type(fit).__name__}")
    if groups is None:
        return fit
    return replace(fit, _sample=replace(fit._sample, groups=Groups.of(groups, fit._sample.rows)))


@dataclass(frozen=True, repr=False, eq=False)
class Fits:
    """A stack of fits, one for each training set.

    Attributes
    ----------
    net : MLP
        The stack of networks, in the data's own units.
    risk, converged, iterations : ndarray of shape (R,)
        As in :class:`Fit`. A member that did not converge stays in the stack, where it stopped.
    free : ndarray of shape (d,)
    weight_decay : float

    Examples
    --------
    >>> X, y = ll.running_example().sample(200, stack=3, rng=0)
    >>> ll.fit_many(X, y, start=ll.running_example().teacher)
    Fits(MLP(3-2-1, tanh, linear output, stack of 3), 3 converged, 0 not)
    """

    net: MLP
    risk: Array
    converged: Mask
    iterations: Index
    free: Mask
    weight_decay: float

    def __len__(self) -> int:
        return len(self.risk)

    def __repr__(self) -> str:
        return f"Fits({self.net}, {self.converged.sum()} converged, {(~self.converged).sum()} not)"
