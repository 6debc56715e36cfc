"""A law of (X, Y) whose regression function and noise are known, so that theory is computable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, PerMember, Seed, finite, whole_number, with_ones
from lecturelib._errors import NotIdentifiedError
from lecturelib._runtime import tuned
from lecturelib.experiments.inputs import Inputs
from lecturelib.learning.fitting import checked_mask, fit
from lecturelib.learning.search import hold_reference_class
from lecturelib.learning.solver import Objective, Status, minimise
from lecturelib.network.blocks import average, check_size
from lecturelib.network.curvature import summed_hessian
from lecturelib.network.derivatives import evaluate
from lecturelib.network.losses import check_loss
from lecturelib.network.mlp import MLP
from lecturelib.network.regularity import fault, regular
from lecturelib.network.shapes import flattened, restored

Draw = Callable[[np.random.Generator, tuple[int, ...]], Array]
_ERRORS: dict[str, Draw] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
    "skewed": lambda rng, shape: rng.standard_exponential(shape) - 1,
    "heavy": lambda rng, shape: rng.standard_t(5, shape) * np.sqrt(3 / 5),
}


@dataclass(frozen=True, repr=False, eq=False)
class Population:
    """The law Y = f(X) + σ(X) e, where e is independent of X with mean 0 and covariance I.

    Expectations over e are taken in closed form and those over X by quadrature, so nothing that
    this class computes is random, except :meth:`sample`.

    Parameters
    ----------
    teacher : MLP or callable
        f, the regression function. A callable maps X of shape (p, n) to (p,) or (p, m).
    inputs : NormalInputs or UniformInputs
        The law of X. Any object with their ``n``, ``sample`` and ``quadrature`` will do.
    noise : float, array or callable
        σ: a standard deviation, one for each output, or an m × m matrix, for which
        Var(Y given X) = σσᵀ. A callable maps X to one of those for each row: (p,), (p, m) or
        (p, m, m).
    errors : {"normal", "uniform", "skewed", "heavy"} or callable
        The law of e; the last two are the centred exponential and Student's t₅, at variance one.
        A callable ``errors(rng, shape)`` draws it; the exact values hold if its variance is one.

    Examples
    --------
    >>> parabola = ll.Population(lambda X: X[:, 0] ** 2, ll.NormalInputs(1), noise=0.5)
    >>> line = parabola.best(hidden=[])
    >>> line.params.round(6) + 0, round(float(parabola.risk(line)), 6)
    (array([0., 1.]), 1.125)
    """

    teacher: MLP | Callable[[Array], ArrayLike]
    inputs: Inputs
    noise: ArrayLike | Callable[[Array], ArrayLike] = 1.0
    errors: str | Draw = "normal"

    def __post_init__(self) -> None:
        if not callable(self.errors) and self.errors not in _ERRORS:
            raise ValueError(f"errors must be one of {', '.join(_ERRORS)}; got {self.errors!r}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.inputs}, {self.outputs} outputs)"

    @cached_property
    def outputs(self) -> int:
        """m."""
        return self.mean(self.inputs.sample((2,), np.random.default_rng(0))).shape[-1]

    def _rows(self, X: ArrayLike) -> Array:
        X, n = finite(X, "X"), self.inputs.n
        X = X[:, None] if X.ndim == 1 and n == 1 else X
        if X.ndim < 2 or X.shape[-1] != n:
            raise ValueError(f"X must have shape (rows, {n}); got {X.shape}")
        return X

    def mean(self, X: ArrayLike) -> Array:
        """f(x) = E(Y given X = x) for each row: (..., p, n) gives (..., p, m)."""
        X = self._rows(X)
        f = finite(self.teacher(X.reshape(-1, X.shape[-1])), "the teacher's output")
        return f.reshape(*X.shape[:-1], -1)

    def _sigma(self, X: Array) -> Array:
        """σ(x) as a matrix, (..., p, m, m)."""
        rows, m = X.reshape(-1, X.shape[-1]), self.outputs
        given = self.noise(rows) if callable(self.noise) else np.asarray(self.noise)[None]
        sigma = finite(given, "noise")
        if sigma.shape[1:] not in [(), (1,), (m,), (m, m)]:
            raise ValueError(f"noise must give a number, {m} of them or a {m} × {m} matrix a row")
        if sigma.ndim < 3:
            sigma = sigma.reshape(len(sigma), -1, 1) * np.eye(m)
        return np.broadcast_to(sigma, (len(rows), m, m)).reshape(*X.shape[:-1], m, m)

    def variance(self, X: ArrayLike) -> Array:
        """Var(Y given X = x) for each row, of shape (..., p, m, m)."""
        sigma = self._sigma(self._rows(X))
        return np.einsum("...ik,...jk->...ij", sigma, sigma)

    def _targets(self, X: Array, rng: np.random.Generator) -> Array:
        f, draw = self.mean(X), self.errors if callable(self.errors) else _ERRORS[self.errors]
        return f + np.einsum("...ij,...j->...i", self._sigma(X), draw(rng, f.shape))

    def sample(self, p: int, *, stack: int | None = None, rng: Seed = None) -> tuple[Array, Array]:
        """Draw p pairs: X is (p, n), and y is (p,) for one output or (p, m) for several.

        With ``stack=R``, both get a leading axis of R independent training sets.
        """
        generator = np.random.default_rng(rng)
        lead = () if stack is None else (whole_number(stack, "stack"),)
        X = self.inputs.sample((*lead, whole_number(p, "p")), generator)
        Y = self._targets(X, generator)
        return X, Y[..., 0] if self.outputs == 1 else Y

    def expectation(self, function: Callable[[Array], ArrayLike]) -> PerMember:
        """E g(X), for a function g that maps X of shape (q, n) to an array (q, ...)."""
        nodes, weights = self._rule
        return np.tensordot(weights, np.asarray(function(nodes), dtype=float), axes=1)[()]

    @cached_property
    def _rule(self) -> tuple[Array, Array]:
        return self.inputs.quadrature()

    @cached_property
    def noise_floor(self) -> float:
        """E trace Var(Y given X), below which no function's SSE can go."""
        return float(np.trace(self.expectation(self.variance)))

    @cached_property
    def _noise_free(self) -> tuple[Array, Array]:
        """The nodes as weighted pairs (x, f(x)). Both losses are linear in y, up to a constant."""
        nodes, weights = self._rule
        y = np.vstack([self.mean(nodes).T, weights * len(weights)])
        return with_ones(nodes.T)[None], y[None]

    def _check(self, net: MLP, loss: str) -> None:
        check_loss(loss, net.output, self._noise_free[1][0, :-1].T)
        if (net.sizes[0], net.sizes[-1]) != (self.inputs.n, self.outputs):
            raise ValueError(
                f"the population has {self.inputs.n} inputs and {self.outputs} outputs; got {net}"
            )

    @tuned()
    def _expected(
        self,
        total: Callable[[MLP, Array, Array], Array],
        net: MLP,
        loss: str,
        y: Array,
        second: bool,
    ) -> Array:
        self._check(net, loss)
        lead, nets, _ = flattened(net)
        (mean,) = average(lambda *block: (total(*block),), nets, self._noise_free[0], y, second)
        return restored(mean, lead)

    def excess_risk(self, net: MLP) -> PerMember:
        """½ E‖F(X) − f(X)‖², the part of the squared-loss risk that is not noise."""
        return self._noise_free_risk(net, "squared")

    def _noise_free_risk(self, net: MLP, loss: str) -> PerMember:
        def total(nets: MLP, x: Array, y: Array) -> Array:
            return evaluate(nets, x, y, loss)[1].total()

        return self._expected(total, net, loss, self._noise_free[1], second=False)

    def risk(self, net: MLP, loss: str = "squared") -> PerMember:
        """R(θ) = E ℓ(θ; X, Y), for a network or a stack. Under squared loss it is half the SSE."""
        noise = self.noise_floor / 2 if loss == "squared" else 0.0
        return self._noise_free_risk(net, loss) + noise

    def hessian(self, net: MLP, loss: str = "squared") -> Array:
        """A(θ) = E ∇²ℓ(θ; X, Y). At θ* this is A*."""
        check_size(net.params.shape[-1])

        def total(nets: MLP, x: Array, y: Array) -> Array:
            return summed_hessian(*evaluate(nets, x, y, loss))

        return self._expected(total, net, loss, self._noise_free[1], second=True)

    def gradient_outer(self, net: MLP, loss: str = "squared") -> Array:
        """B(θ) = E ∇ℓ ∇ℓᵀ. At θ* this is B*."""
        check_size(net.params.shape[-1])
        m, (y,) = self.outputs, self._noise_free[1]
        columns = self._sigma(self._rule[0]).T.reshape(m * m, -1)

        def total(nets: MLP, x: Array, rows: Array) -> Array:
            # ∇ℓ is affine in y: its value at f(x), plus one uncorrelated term for each e_j.
            f, weight, sigma = rows[:, :m], rows[:, m : m + 1], rows[:, m + 1 :]
            forward, at = evaluate(nets, x, f, loss)
            deltas = [
                evaluate(nets, x, f + sigma[:, j * m : (j + 1) * m], loss)[1].delta() - at.delta()
                for j in range(m)
            ]
            terms = [forward.gradients(forward.backward(delta)) for delta in [at.delta(), *deltas]]
            return np.sum([(g * weight) @ g.mT for g in terms], axis=0)

        return self._expected(total, net, loss, np.vstack([y, columns])[None], second=True)

    def covariance(
        self, net: MLP, loss: str = "squared", *, free: ArrayLike | None = None
    ) -> Array:
        """C = A⁻¹ B A⁻¹ at one network. At θ* this is C*, the limit covariance of √p (θ̂ − θ*).

        Parameters outside the mask ``free`` are held fixed and get variance zero.
        """
        if net.stack_shape:
            raise ValueError(f"covariance takes one network; got {net}")
        mask = hold_reference_class(net, checked_mask(free, len(net.params)))[1]
        block = np.ix_(mask, mask)
        A, B = self.hessian(net, loss)[block], self.gradient_outer(net, loss)[block]
        if not regular(A[None])[0]:
            names = list(np.array(net.param_names())[mask])
            raise NotIdentifiedError(f"A {fault(A, names)}, so the CLT does not apply here")
        C = np.zeros((len(mask), len(mask)))
        C[block] = np.linalg.solve(A, np.linalg.solve(A, B).T)
        return C

    @tuned()
    def best(
        self,
        hidden: Sequence[int] | None = None,
        activation: str | None = None,
        loss: str = "squared",
        *,
        output: str | None = None,
        start: MLP | None = None,
        free: ArrayLike | None = None,
        rng: Seed = 0,
    ) -> MLP:
        """θ*, a minimiser of the exact risk; its :func:`symmetries` make up W*.

        The arguments are those of :func:`fit`. Like any search it may miss the global minimum.
        If the risk has no strict minimum there, NotIdentifiedError is raised.
        """
        if start is None:
            X = self.inputs.sample((4000,), generator := np.random.default_rng(rng))
            options = {"output": output, "free": free, "starts": 12, "rng": generator}
            start = fit(X, self.mean(X), hidden, activation, loss, **options).net  # type: ignore[arg-type]
        self._check(start, loss)
        start, mask = hold_reference_class(start, checked_mask(free, len(start.params)))
        found = minimise(Objective(start, *self._noise_free, loss), start.params[None], mask)
        if found.status[0] != Status.CONVERGED:
            raise NotIdentifiedError(
                f"found no strict minimum of the risk of {start}: a unit is surplus, or the "
                "weights run away; try fewer units"
            )
        return start._with(found.theta[0])
