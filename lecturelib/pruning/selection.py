"""Pruning driven by tests, from a fit or straight from data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lecturelib._arrays import Seed, probability, whole_number
from lecturelib._progress import progress_bar
from lecturelib._runtime import tuned
from lecturelib.inference.inputs import check_not_collinear
from lecturelib.learning.fitting import fit as fit_network
from lecturelib.learning.results import Fit, checked_fit
from lecturelib.learning.search import Minimum
from lecturelib.learning.surgery import Draft, dense, without_dead_units
from lecturelib.network.activations import Activation
from lecturelib.network.blocks import MAX_PARAMETERS
from lecturelib.pruning.connections import drop_connections
from lecturelib.pruning.inputs import drop_inputs
from lecturelib.pruning.record import Pruning, Record
from lecturelib.pruning.units import choose_units, look_again

_MOST_UNITS = 8


def _run(fit: Fit, model: Draft | Minimum, alpha: float, progress: bool, rng: Seed) -> Pruning:
    if probability(alpha, "alpha") < 1e-3:
        raise ValueError(
            f"alpha must be at least 0.001, the least that can be resolved; got {alpha}"
        )
    sample, generator, used = fit._sample, np.random.default_rng(rng), fit._minimum.used
    check_not_collinear(sample, used)
    flat = Draft(model.net, model.free) if len(model.net.sizes) == 2 else dense(model.net, [], used)
    with progress_bar("tests", None, progress) as advance:
        record, share = Record(sample, advance), alpha / 4
        # Under skewed noise a score test rejects up to twice too often this far in the tail.
        careful = share / 2
        found = choose_units(record, model, flat.fitted(sample, generator), careful, generator)
        found = drop_inputs(record, found, careful, generator)
        found = look_again(record, model, found, careful, generator)
        found = drop_connections(record, found, share)
    return record.result(found)


@tuned()
def prune(
    fit: Fit, alpha: float = 0.05, *, groups: Any = None, progress: bool = True, rng: Seed = None
) -> Pruning:
    """Remove the hidden units, inputs and connections that the data do not show to be needed.

    There are four stages, with a refit after each step:

    1. :func:`neuron_test` finds the narrowest layers that suffice, counting up from none.
    2. Inputs go one at a time, by :func:`input_test` under Holm's correction.
    3. If any went, a single hidden layer is tested for further units again, now with more power.
    4. Connections go one at a time, by the HC3 Wald test under Holm's correction.

    A pruned weight is exactly zero, and a unit that is left unconnected is removed. Biases stay.

    What is dropped has not been proved useless, and p-values computed afterwards on the same
    rows are descriptive.

    Parameters
    ----------
    fit : Fit
        Of any size, converged or not. Its weight decay and its box are not carried over.
    alpha : float
        Bounds the chance of keeping anything superfluous, as far as each test holds its level.
        Each stage gets a quarter of it; the first three use half of theirs, and keep the rest
        against skewed noise.
    groups : array of shape (p,), optional
        Labels of groups of dependent rows, if :func:`fit` was not given them.
    progress : bool
        Show a counter in a terminal or a live notebook during a long run.
    rng : int or Generator, optional

    Examples
    --------
    >>> X, y = ll.running_example().sample(1000, rng=0)
    >>> pruned = ll.prune(ll.fit(X, y, hidden=[5], rng=0), rng=0)
    >>> pruned.fit.net.sizes, pruned.inputs, int(pruned.fit.free.sum())
    ((3, 2, 1), [0, 1], 8)
    """
    fit = checked_fit(fit, groups)
    given = Draft(fit._minimum.net, fit._minimum.free)
    living = without_dead_units(fit._sample, given)
    return _run(fit, fit._minimum if living is given else living, alpha, progress, rng)


@tuned()
def select(
    X: Any,
    y: Any,
    alpha: float = 0.05,
    *,
    max_hidden: int | Sequence[int] | None = None,
    activation: str | Activation = "tanh",
    loss: str | None = None,
    groups: Any = None,
    progress: bool = True,
    rng: Seed = None,
) -> Pruning:
    """Go from data to a pruned network: grow it while a test asks for more, then :func:`prune`.

    Parameters
    ----------
    X, y, activation, loss, groups
        As in :func:`fit`.
    alpha, progress, rng
        As in :func:`prune`.
    max_hidden : int or sequence of int, optional
        The most units allowed, or the most in each of several layers. A truth outside the class
        always asks for more, so there must be a limit. By default it is one layer of 8 units, or
        fewer if that would leave under three rows for each parameter.

    Examples
    --------
    >>> X, y = ll.running_example("unequal").sample(1000, rng=0)
    >>> chosen = ll.select(X, y, rng=0)
    >>> chosen.fit.net.sizes, chosen.inputs, chosen.fit.predict(X).shape
    ((3, 2, 1), [0, 1], (1000,))
    """
    linear = fit_network(X, y, [], activation, loss, groups=groups)
    if max_hidden is None:
        room = min(linear._sample.rows // 3, MAX_PARAMETERS) - linear.net.sizes[-1]
        max_hidden = max(1, min(_MOST_UNITS, room // (sum(linear.net.sizes) + 1)))
    widths = [whole_number(width, "max_hidden") for width in np.ravel(max_hidden).tolist()]
    return _run(linear, dense(linear.net, widths, linear._minimum.used), alpha, progress, rng)
