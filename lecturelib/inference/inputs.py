"""Does an input matter? A score test from the network that lacks it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np

from lecturelib._arrays import Array, Mask, Seed
from lecturelib._errors import NotIdentifiedError
from lecturelib._runtime import tuned
from lecturelib.inference.comparison import loss_gain
from lecturelib.inference.score import check_observations, contributions, whitener
from lecturelib.inference.wald import TestResult
from lecturelib.learning.results import Fit, checked_fit
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import STARTS, Minimum
from lecturelib.learning.separation import faultless
from lecturelib.learning.surgery import without_input
from lecturelib.network.backprop import Pass


def check_not_collinear(sample: Sample, among: Mask, column: int | None = None) -> None:
    """Raise if ``column``, or else any column, is an exact combination of others."""
    collinear = sample.collinear(among)
    if collinear and (column is None or column in collinear):
        raise NotIdentifiedError(
            f"the columns {', '.join(map(sample.columns.label, collinear))} are exactly collinear, "
            "so their effects cannot be told apart; drop one of them"
        )


def separated(sample: Sample, model: Minimum) -> bool:
    """Whether a classifier makes no mistake at all, which leaves no residuals to test with."""
    return sample.target.loss == "cross_entropy" and bool(faultless(sample, model.net).all())


def refit_without(
    sample: Sample, model: Minimum, column: int, rng: np.random.Generator, starts: int = STARTS
) -> Minimum:
    """The best network without one column.

    The starts are fresh, because a network that has seen the column remembers it: surplus units
    have moved to wherever it happened to help, which is just where the test would look.
    """
    return without_input(sample, model, column).fitted(sample, rng, starts=starts)


def input_score(sample: Sample, null: Minimum, column: int, curved: bool) -> TestResult:
    """Test ``column``, given the best network without it."""
    from scipy.special import betainc

    own = np.flatnonzero(sample.columns.owner == column)
    hidden = len(null.net.sizes) > 2

    def directions(forward: Pass, deltas: list[Array]) -> Array:
        x = forward.inputs[0][0, own]
        # An effect that is even in x has no slope at w = 0, so the weights alone would miss it.
        shapes = np.vstack([x, np.exp(-x * x / 2)]) if curved else x
        pairs = [(deltas[-1][0], shapes), *([(deltas[0][0], x)] if hidden else [])]
        return np.vstack([(d[:, None] * s).reshape(-1, x.shape[-1]) for d, s in pairs])

    q = len(own) * (null.net.sizes[-1] * (1 + curved) + null.net.sizes[1] * hidden)
    total, spread, implied = np.zeros(q), np.zeros((q, q)), np.zeros((q, q))
    for part, U, Z in contributions(sample, null, directions, q):
        total, spread = total + part, spread + U @ U.T
        implied += 0.0 if Z is None else Z @ Z.T
    W = whitener(spread, 1e-8)
    standard = W @ total
    statistic, df, count = float(standard @ standard), len(W), sample.independent
    if df and implied.any():
        blend = W @ (spread + implied) @ W.T / 2
        statistic = min(statistic, float(standard @ np.linalg.solve(blend, standard)))
    check_observations(sample, null, df)
    # This is Hotelling's law for an uncentred covariance. It tends to χ² as the sample grows.
    pvalue = betainc((count - df) / 2, df / 2, max(1 - statistic / count, 0.0)) if df else 1.0
    return TestResult(statistic, df, float(pvalue), f"Score test of {sample.columns.label(column)}")


def _loss_comparison(sample: Sample, model: Minimum, null: Minimum) -> tuple[float, float]:
    """The gain in loss, given a degree of freedom for every parameter and 100 times its p-value."""
    from scipy.special import chdtrc

    statistic = loss_gain(sample, model, null)
    return statistic, 100 * float(chdtrc(model.free.sum(), statistic))


def judge_input(sample: Sample, model: Minimum, null: Minimum, column: int) -> TestResult:
    """The score test, unless it overlooks an input without which the fit is plainly worse.

    A score test looks in a few directions only, and an effect such as a W shape can miss them all.
    """
    score = input_score(sample, null, column, curved=len(model.net.sizes) > 2)
    if score.pvalue < 1e-6 or _loss_comparison(sample, model, null)[1] >= score.pvalue:
        return score
    # The fresh starts may simply have missed the minimum that the full network found.
    rest = without_input(sample, model, column)
    second = rest.fitted(sample, np.random.default_rng(0), [rest.net.params, null.net.params])
    statistic, pvalue = _loss_comparison(sample, model, second)
    if pvalue >= score.pvalue:
        return score
    method = f"Loss comparison for {sample.columns.label(column)}"
    return TestResult(statistic, int(model.free.sum()), pvalue, method)


@tuned()
def input_test(fit: Fit, column: Hashable, *, groups: Any = None, rng: Seed = 0) -> TestResult:
    """Test that an input is not needed, given the other inputs.

    The network is refitted without the input, and the statistic (ΣU)ᵀ(ΣUUᵀ)⁻¹(ΣU) asks whether
    its residuals follow the directions that the input would open: its weight into each unit, and
    a straight and a curved effect on each output. Unlike the Wald test, this holds its level when
    the network has more units than it needs. It allows noise of unequal variance. If the score
    finds little and yet the refit is overwhelmingly worse, a very conservative comparison of the
    two fits' losses gives the p-value instead; ``method`` says so.

    Its level in oversized networks is measured, not proved. If the network is too small, an input
    that is absent from E(Y given X) can be significant, as a stand-in for what the network cannot
    make of the others; :func:`neuron_test` checks the size.

    Parameters
    ----------
    fit : Fit
    column : name or int
        A column of X, by name or by number from 0. A factor is tested as a whole.
    groups : array of shape (p,), optional
        Labels of groups of dependent rows, if :func:`fit` was not given them.
    rng : int or Generator
        Seeds the refit. The default makes the test repeatable.

    Raises
    ------
    NotIdentifiedError
        If the column is collinear with others, if the classes are separable without it, or if
        there are too few rows.

    Examples
    --------
    >>> X, y = ll.running_example("unequal").sample(500, rng=0)
    >>> fit = ll.fit(X, y, hidden=[3], rng=0)
    >>> ll.input_test(fit, "x2").pvalue < 1e-6, ll.input_test(fit, "x3").pvalue > 0.05
    (True, True)
    """
    fit = checked_fit(fit, groups)
    sample, model = fit._sample, fit._minimum
    number = sample.columns.find(column)
    check_not_collinear(sample, model.used | (sample.columns.owner == number), number)
    null = refit_without(sample, model, number, np.random.default_rng(rng))
    if separated(sample, null):
        raise NotIdentifiedError(
            f"the classes are separable even without {sample.columns.label(number)}, so no "
            "residuals are left to test it with; use fewer inputs or units, or more rows"
        )
    return judge_input(sample, model, null, number)
