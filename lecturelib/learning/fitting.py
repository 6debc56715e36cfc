"""Fit one network to data, or one network to each of many training sets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, Mask, Seed, frozen, positive, whole_number
from lecturelib._runtime import tuned
from lecturelib.learning.columns import Columns
from lecturelib.learning.results import Fit, Fits
from lecturelib.learning.sample import Sample, check_rows
from lecturelib.learning.scaling import Scaling, can_centre
from lecturelib.learning.search import (
    ITERATIONS,
    STARTS,
    Minimum,
    descend,
    hold_reference_class,
    polish,
    random_starts,
    search,
)
from lecturelib.learning.solver import Objective, Solution, Status, minimise, penalty
from lecturelib.learning.targets import read_targets
from lecturelib.network.activations import Activation
from lecturelib.network.blocks import check_size, stack_batches, take
from lecturelib.network.mlp import MLP, parameter_count, positions
from lecturelib.network.shapes import checked_inputs, checked_targets, flattened


def checked_mask(free: ArrayLike | None, d: int) -> Mask:
    """``free`` as d booleans of our own."""
    mask = np.ones(d, dtype=bool) if free is None else np.array(free)
    if mask.shape != (d,) or not np.isin(mask, (0, 1)).all() or not mask.any():
        raise ValueError(
            f"free must be {d} booleans, one for each entry of net.params, at least one of them "
            f"true; got shape {mask.shape}"
        )
    return mask.astype(bool)


def blank(sizes: Sequence[int], activation: str | Activation, output: str) -> MLP:
    """The network of these widths whose parameters are all zero."""
    check_size(parameter_count(sizes))
    shapes = [where.shape for where in positions(tuple(sizes))]
    weights, biases = [np.zeros((h, n - 1)) for h, n in shapes], [np.zeros(h) for h, _ in shapes]
    return MLP(weights, biases, activation, output)


def _check_setting(net: MLP, free: Mask, rows: int, decay: float, bound: float | None) -> None:
    equations = rows * (net.sizes[-1] - (net.output == "softmax"))
    if equations < free.sum() and not decay:
        raise ValueError(
            f"too few rows: {rows} cannot determine {free.sum()} parameters; use fewer hidden "
            "units or inputs, or give a weight_decay"
        )
    if bound is not None and np.abs(net.params * ~free).max() > positive(bound, "bound"):
        raise ValueError(f"a parameter that is not free lies outside the bound {bound}")


def _box(scaling: Scaling, net: MLP, count: int, bound: float | None) -> tuple[Array, Array] | None:
    """The box |θ_i| ≤ bound in standard units. It stays a box as long as X is not centred."""
    if bound is None:
        return None
    corner = np.full((count, net.params.shape[-1]), float(bound))
    return scaling.to_standard(net.sizes, -corner), scaling.to_standard(net.sizes, corner)


def _exact(theta: Array, start: Array, free: Mask, bound: float | None) -> Array:
    """Undo the rounding that the change of units gave to fixed parameters and to the box."""
    return np.where(free, theta if bound is None else np.clip(theta, -bound, bound), start)


@tuned()
def fit(
    X: Any,
    y: Any,
    hidden: Sequence[int] | int | None = None,
    activation: str | Activation | None = None,
    loss: str | None = None,
    *,
    output: str | None = None,
    start: MLP | None = None,
    free: ArrayLike | None = None,
    weight_decay: float | None = None,
    bound: float | None = None,
    groups: Any = None,
    starts: int = STARTS,
    max_iterations: int = ITERATIONS,
    rng: Seed = None,
) -> Fit:
    """Minimise the empirical risk by a damped Newton method, from several starts.

    The objective is R̂(θ) + ½λ‖θ‖², and each step solves (H + μI) step = −gradient.

    The data are standardised internally and the result is in their own units. ``converged`` is
    true only if the exact Hessian is positive definite and a further Newton step is negligible.

    Parameters
    ----------
    X : array, list or data frame, of shape (p, n)
        Text and categorical columns are factors.
    y : array, list, series or data frame, of shape (p,) or (p, m)
        Numbers or class labels.
    hidden : sequence of int
        The widths of the hidden layers; ``[]`` gives linear or logistic regression.
    activation : str or Activation, default "tanh"
    loss : {"squared", "cross_entropy"}, optional
        By default cross-entropy for text, categorical or boolean y, and squared for numbers.
    output : {"linear", "logistic", "softmax"}, optional
        By default the one that suits the loss. A softmax's first class is held at zero.
    start : MLP, optional
        Make one run from this network, in place of ``hidden``, ``activation`` and ``output``.
    free : boolean array of shape (d,), optional
        The parameters to estimate. The others keep their values in ``start``, or are zero.
    weight_decay : float, optional
        λ in the penalty ½λ‖θ‖² on the standardised problem; output biases are spared. By default
        there is none, unless the weights run away from random starts: then the minimum under a
        small λ is returned, and ``fit.weight_decay`` says so. That λ is 0.01/p (less if the noise
        is tiny), or 0.1/p for cross-entropy. Give 0 to forbid it.
    bound : float, optional
        Minimise over the compact box W = {θ : all abs(θ_i) ≤ bound}, in the data's own units.
    groups : array of shape (p,), optional
        Labels of groups of dependent rows. They do not change the fit; every test honours them.
    starts : int
        The number of random starts.
    max_iterations : int
        The most steps that one run may take.
    rng : int or Generator, optional
        Seeds the starts.

    Examples
    --------
    >>> X, y = ll.running_example().sample(500, rng=0)
    >>> fit = ll.fit(X, y, hidden=[2], rng=0)
    >>> fit.converged, fit.weight_decay, round(fit.risk, 2)
    (True, 0.0, 0.05)
    """
    if (start is None) == (hidden is None) or (start is not None and (activation or output)):
        raise ValueError(
            "give either hidden, the widths of the hidden layers ([] for none), or start, a "
            "network that also sets the activation and the output"
        )
    if start is not None and (not isinstance(start, MLP) or start.stack_shape):
        raise ValueError(f"start must be one MLP (fit_many takes stacks); got {start}")
    columns = Columns.of(X)
    Y, target = read_targets(y, loss, output if start is None else start.output)
    widths = [
        whole_number(h, "each of hidden")
        for h in np.ravel([] if hidden is None else hidden).tolist()
    ]
    ends = len(columns.owner), Y.shape[1]
    net = start or blank([ends[0], *widths, ends[1]], activation or "tanh", target.output)
    check_size(len(net.params))
    if (net.sizes[0], net.sizes[-1]) != ends:
        raise ValueError(
            f"start is {net}, but the data have {ends[0]} inputs and {ends[1]} outputs"
        )
    inputs = columns.encode(X)
    check_rows(X, len(inputs), y=y, groups=groups)
    net, mask = hold_reference_class(net, checked_mask(free, len(net.params)))
    decay = positive(weight_decay or 0.0, "weight_decay", or_zero=True)
    _check_setting(net, mask, len(Y), decay, bound)
    iterations = whole_number(max_iterations, "max_iterations")

    centre = bound is None and can_centre(net, mask)
    sample = Sample.of(inputs, Y, columns, target, groups, centre)
    standard = net._with(sample.scaling.to_standard(net.sizes, net.params[None])[0])
    theta = standard.params[None]
    if start is None:
        generator, count = np.random.default_rng(rng), whole_number(starts, "starts")
        found = search(
            sample, standard, mask, generator, decay=decay, starts=count, iterations=iterations
        )
        theta = found.net.params[None]
        if bound is not None:  # the best point of a small box may be far from the free minimum
            theta = np.vstack([theta, random_starts(standard, mask, count, generator)])
        elif weight_decay is None:
            return _finish(sample, polish(sample, found, min(iterations, 60)), net, bound)
    if bound is None:
        found = descend(sample, standard, mask, decay, theta, iterations=iterations)
    else:
        objective = Objective(standard, sample.x, sample.y, target.loss, decay)
        box = _box(sample.scaling, net, len(theta), bound)
        solved = minimise(objective, theta, mask, box=box, iterations=iterations)
        found = Minimum.best(objective, mask, solved)
    return _finish(sample, found, net, bound)


def _finish(sample: Sample, found: Minimum, start: MLP, bound: float | None) -> Fit:
    if not np.isfinite(found.value):
        raise ValueError("the loss overflows at the starting weights; start from smaller ones")
    result = Fit._of(sample, found)
    net = start._with(_exact(result.net.params, start.params, found.free, bound))
    return replace(result, net=net, bound=bound)


@tuned()
def fit_many(
    Xs: ArrayLike,
    ys: ArrayLike,
    start: MLP,
    loss: str = "squared",
    *,
    free: ArrayLike | None = None,
    weight_decay: float = 0.0,
    bound: float | None = None,
    max_iterations: int = ITERATIONS,
) -> Fits:
    """Fit a stack of training sets, each by one run of the solver of :func:`fit`.

    Member r equals ``fit(Xs[r], ys[r], start=start)``.

    Parameters
    ----------
    Xs : array of shape (R, p, n)
        Or (p, n), if the inputs are shared.
    ys : array of shape (R, p, m), or (R, p) for one output
        These too may be shared.
    start : MLP
        One network, or a stack of R. Leading axes broadcast, so a stack of shape (k, 1) tries k
        starts on each of R training sets.
    loss, free, weight_decay, bound, max_iterations
        As in :func:`fit`.

    Examples
    --------
    >>> population = ll.running_example()
    >>> Xs, ys = population.sample(500, stack=100, rng=0)
    >>> fits = ll.fit_many(Xs, ys, start=population.teacher)
    >>> fits.net.params.shape, bool(fits.converged.all())
    ((100, 11), True)
    """
    X = checked_inputs(start, Xs)
    d, p = start.params.shape[-1], X.shape[-2]
    check_size(d)
    start, mask = hold_reference_class(start, checked_mask(free, d))
    decay = positive(weight_decay, "weight_decay", or_zero=True)
    _check_setting(start, mask, p, decay, bound)
    iterations = whole_number(max_iterations, "max_iterations")
    lead, nets, (x, y) = flattened(start, X, checked_targets(start, X, ys, loss))
    centre, sizes = bound is None and can_centre(start, mask), start.sizes

    parts, always_constant = [], np.ones(sizes[0], dtype=bool)
    for some in stack_batches(nets, p):
        xs, ts, theta = take(x, some), take(y, some), nets.params[some]
        scaling = Scaling.of(xs, ts, start.output, centre)
        always_constant &= scaling.constant.all(axis=0)
        objective = Objective(start, scaling.inputs(xs), scaling.targets(ts), loss, decay)
        box = _box(scaling, start, len(theta), bound)
        u = scaling.to_standard(sizes, theta)
        found: Solution = minimise(objective, u, mask, box=box, iterations=iterations)
        risk = np.maximum(found.value - 0.5 * found.theta**2 @ penalty(start, decay), 0.0)
        parts.append(
            (
                _exact(scaling.to_data(sizes, found.theta), theta, mask, bound),
                risk * scaling.y_scale[:, 0] ** 2,
                found.status == Status.CONVERGED,
                found.iterations,
            )
        )
    if always_constant.any():
        raise ValueError(f"column {always_constant.argmax()} of Xs is constant; drop it")
    theta, risk, converged, steps = (
        frozen(np.concatenate(part).reshape((lead or (1,)) + part[0].shape[1:]))
        for part in zip(*parts, strict=True)
    )
    return Fits(start._with(theta), risk, converged, steps, frozen(mask), decay)
