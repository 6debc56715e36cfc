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

    df = residual_df(sample, model)
    left = df + 1 - np.asarray(s) if sample.groups else df
    return np.asarray(fdtrc(s, left, np.divide(statistic, s) * left / df))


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

    With more restrictions, T rejects too often for every kind of network, so the refit's rise Δ
    in risk is tested instead. Under the hypothesis 2Δ tends to a sum of χ²₁ variables, weighted by
    the eigenvalues λ of (SÂ⁻¹Sᵀ)⁻¹SCSᵀ. With Satterthwaite's approximation, 2Δ/Σλ is referred to
    F(ν, ν(p − d)), or with groups to F(ν, ν(G − 1)), where ν = (Σλ)²/Σλ².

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
    from scipy.special import fdtrc

    fit = checked_fit(fit, groups)
    wald = wald_test(fit.net.params, covariance(fit), S, value)
    sample, model, theta = fit._sample, fit._minimum, fit.net.params
    statistic, method = float(wald.statistic), "Wald test (HC3, F)"
    if wald.df > 2 or (fit.loss == "cross_entropy" and len(fit.net.sizes) > 2):
        S, value = independent_rows(S, len(theta), value)
        T = sample.scaling.directions_to_data(fit.net.sizes, np.eye(len(theta))[None])[0].T
        S, gap = S @ T, S @ theta - value
        ratio, M = constrained_rise(sample, model, S, gap)
        if wald.df > 2:
            spread = np.linalg.solve(M, S @ established_covariance(fit) @ S.T)
            F = ratio * float(gap @ np.linalg.solve(M, gap) / spread.trace())
            nu = spread.trace() ** 2 / (spread @ spread).trace()
            pvalue = float(fdtrc(nu, nu * residual_df(sample, model), F))
            return TestResult(F, wald.df, pvalue, "Refit test (HC3, Satterthwaite's F)")
        statistic *= min(ratio, 0.2 + 0.8 * ratio)
        method = "Wald test with a refit (HC3, F)"
    pvalue = float(f_pvalue(sample, model, statistic, wald.df))
    return TestResult(statistic, wald.df, pvalue, method)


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
