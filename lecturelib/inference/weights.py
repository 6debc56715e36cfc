"""Tests and intervals for the weights of a fit, given only when their conditions hold."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, probability
from lecturelib._runtime import tuned
from lecturelib.inference.comparison import constrained_rise
from lecturelib.inference.conditions import established_covariance, residual_df
from lecturelib.inference.wald import TestResult, independent_rows, wald_test
from lecturelib.learning.results import Fit, checked_fit
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum

if TYPE_CHECKING:
    import pandas as pd


def f_pvalue(sample: Sample, model: Minimum, statistic: ArrayLike, s: ArrayLike) -> Array:
    """Refer a Wald statistic with s restrictions to an F law; with groups, to Hotelling's."""
    from scipy.special import fdtrc

    df, s = residual_df(sample, model), np.asarray(s)
    left = df + 1 - s if sample.groups else df
    return np.asarray(fdtrc(s, left, np.asarray(statistic) / s * left / df))


def _rise_test(twice_rise: float, spread: Array, df: int) -> TestResult:
    """Satterthwaite's test of a sum of χ²₁ variables, weighted by the eigenvalues of ``spread``."""
    from scipy.special import fdtrc

    F, nu = float(twice_rise / spread.trace()), spread.trace() ** 2 / (spread @ spread).trace()
    return TestResult(F, len(spread), float(fdtrc(nu, nu * df, F)), "Refit test (HC3, F)")


def t_quantile(fit: Fit, level: float) -> float:
    """The multiple of a standard error that gives a two-sided interval at this level."""
    from scipy.special import stdtrit

    df = residual_df(fit._sample, fit._minimum)
    return float(stdtrit(df, (1 + probability(level, "level")) / 2))


@tuned()
def covariance(fit: Fit, *, groups: Any = None) -> Array:
    """The HC3 :func:`sandwich` of a fit, under the conditions that :func:`weight_test` checks.

    It is Â⁻¹B̃Â⁻¹/p, where B̃ is B̂ with each residual divided by one minus its leverage.

    Examples
    --------
    >>> X, y = ll.running_example().sample(500, rng=0)
    >>> fit = ll.fit(X, y, hidden=[2], rng=0)
    >>> np.allclose(ll.covariance(fit), ll.sandwich(fit.net, X, y, kind="HC3"))
    True
    """
    fit = checked_fit(fit, groups)
    C = established_covariance(fit)[None]
    return np.asarray(fit._sample.scaling.covariance_to_data(fit.net.sizes, C)[0])


@tuned()
def weight_test(
    fit: Fit, S: ArrayLike, value: ArrayLike = 0.0, *, groups: Any = None
) -> TestResult:
    """Test S θ* = 0, once the conditions of the central limit theorem are established.

    The fit must be a regular minimum without weight decay, and every hidden layer must beat the
    best network with one unit fewer at the 1% level, by :func:`neuron_test` or by a very cautious
    comparison of their losses.

    For s = 1 or 2 restrictions, the Wald statistic T is formed with the HC3 sandwich C, and T/s is
    referred to F(s, p − d). With G groups the reference is Hotelling's: T(G − s)/(s(G − 1)) is
    referred to F(s, G − s).

    T takes the risk for a parabola. For a classifier with a hidden layer it is far from one. There
    the network is refitted under the hypothesis, and T is multiplied by the smaller of ρ and
    (1 + 4ρ)/5, where ρ is the true rise in risk over the parabola's. ρ tends to 1 under the
    hypothesis. The weights 1 and 4 come from simulations, in which ρT alone rejected too often.

    With more restrictions, T rejects too often, so the refit's rise Δ in risk is tested instead.
    Under the hypothesis 2Δ has about the law of a sum of independent χ²₁ variables, weighted by the
    eigenvalues λ of (SÂ⁻¹Sᵀ)⁻¹SCSᵀ. The statistic is 2Δ/Σλ, and Satterthwaite's approximation
    refers it to F(ν, ν(p − d)), or with groups to F(ν, ν(G − 1)), where ν = (Σλ)²/Σλ². The noisiest
    directions dominate Δ, and could hide a plain effect on a quiet output or level. So the Wald
    test of min(1, ρ)T/3, which almost never rejects a true hypothesis, is reported if its p-value
    is smaller.

    Parameters
    ----------
    fit : Fit
    S : array of shape (rows, d)
        From :func:`connection_matrix` or :func:`input_matrix`, or any matrix.
    value : float or array of shape (rows,)
        Test S θ* = value instead.
    groups : array of shape (p,), optional
        Labels of groups of dependent rows, if :func:`fit` was not given them.

    Raises
    ------
    NotIdentifiedError
        If a condition fails. The message names the unit or the weights.

    Examples
    --------
    >>> X, y = ll.running_example("unequal").sample(500, rng=0)
    >>> fit = ll.fit(X, y, hidden=[2], rng=0)
    >>> ll.weight_test(fit, ll.input_matrix(fit, 2)).pvalue > 0.05
    True
    """
    fit = checked_fit(fit, groups)
    wald = wald_test(fit.net.params, covariance(fit), S, value)
    sample, model, theta = fit._sample, fit._minimum, fit.net.params

    def scaled(factor: float, method: str) -> TestResult:
        T = factor * float(wald.statistic)
        return TestResult(T, wald.df, float(f_pvalue(sample, model, T, wald.df)), method)

    if wald.df <= 2 and (fit.loss != "cross_entropy" or len(fit.net.sizes) == 2):
        return scaled(1.0, "Wald test (HC3, F)")
    S, value = independent_rows(S, len(theta), value)
    to_data = sample.scaling.matrix_to_data(fit.net.sizes, 1, len(theta))[0]
    S, gap = S @ to_data, S @ theta - value
    ratio, M = constrained_rise(sample, model, S, gap)
    if wald.df <= 2:
        return scaled(min(ratio, 0.2 + 0.8 * ratio), "Wald test with a refit (HC3, F)")
    spread = np.linalg.solve(M, S @ established_covariance(fit) @ S.T)
    rise = _rise_test(ratio * gap @ np.linalg.solve(M, gap), spread, residual_df(sample, model))
    cautious = scaled(min(1.0, ratio) / 3, "Cautious Wald test (HC3, F)")
    return cautious if cautious.pvalue < rise.pvalue else rise


def weight_intervals(fit: Fit, level: float = 0.95, *, groups: Any = None) -> pd.DataFrame:
    """A table of each free parameter's estimate, standard error, interval and p-value for zero.

    An interval is θ̂_i ± t √C_ii, with C from :func:`covariance` and t a quantile of Student's law.
    The conditions, the covariance and the reference law are those of :func:`weight_test`. Each
    interval holds its ``level`` singly, for the symmetric copy of θ* that is nearest to the fit.
    The p-values agree with the intervals and use no refit, so for a classifier with a hidden layer
    they are more cautious than that test's.

    Examples
    --------
    >>> X, y = ll.running_example().sample(500, rng=0)
    >>> list(ll.weight_intervals(ll.fit(X, y, hidden=[2], rng=0)).columns)
    ['estimate', 'error', 'lower', 'upper', 'pvalue']
    """
    import pandas as pd

    fit = checked_fit(fit, groups)
    estimate, error = fit.net.params[fit.free], np.sqrt(covariance(fit).diagonal()[fit.free])
    margin = t_quantile(fit, level) * error
    table = {
        "estimate": estimate,
        "error": error,
        "lower": estimate - margin,
        "upper": estimate + margin,
        "pvalue": f_pvalue(fit._sample, fit._minimum, (estimate / error) ** 2, 1),
    }
    return pd.DataFrame(table, index=pd.Index(np.array(fit.param_names)[fit.free], name="weight"))
