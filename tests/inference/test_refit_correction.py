"""The refits in weight_test, against scipy's constrained minimiser and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import linalg, stats
from scipy.optimize import LinearConstraint, minimize

import lecturelib as ll
from calibration.designs import DESIGNS


def fitted(name, scale=1.0, shift=0.0):
    design = DESIGNS[name]
    X, y, _ = design.draw(1500, np.random.default_rng(0))
    X = X * scale + shift
    fit = ll.fit(X, y, design.hidden, loss="cross_entropy", rng=0)
    return fit, X, np.eye(3)[y] if name == "three classes" else y


@pytest.mark.parametrize("name", ["two classes", "three classes"])
@pytest.mark.parametrize("general", [False, True])
def test_the_statistic_follows_the_constrained_minimum(name, general):
    fit, X, y = fitted(name, [2.0, 0.5, 1.0], [1.0, -0.3, 0.5])
    net, free, C = fit.net, fit.free, ll.covariance(fit)
    S, value = ll.input_matrix(net, 2), np.zeros(2)
    if general:  # any combination, biases included, two standard errors away
        S = np.random.default_rng(1).normal(size=(2, len(free))) * free
        value = S @ net.params + np.sqrt(np.diag(S @ C @ S.T)) * [2, -1]

    def risk(z):
        theta = net.params.copy()
        theta[free] = z
        return 1500 * ll.risk(net.with_params(theta), X, y, "cross_entropy")

    plane = LinearConstraint(S[:, free], value, value)
    lowest = minimize(risk, net.params[free], method="SLSQP", constraints=plane, tol=1e-11).fun
    classical = ll.sandwich(net, X, y, "cross_entropy", "classical")
    parabola = ll.wald_test(net.params, classical, S, value).statistic
    ratio = 2 * (lowest - risk(net.params[free])) / parabola
    expected = ll.wald_test(net.params, C, S, value).statistic * min(ratio, (1 + 4 * ratio) / 5)
    assert abs(ratio - 1) > 0.003
    assert_allclose(ll.weight_test(fit, S, value).statistic, expected, rtol=1e-4)


def test_units_and_offsets_change_no_pvalue():
    plain, moved = fitted("two classes")[0], fitted("two classes", [1e6, 30, 1e-6], [1e9, -5, 1])[0]
    S = ll.input_matrix(plain.net, 2)
    assert_allclose(ll.weight_test(moved, S).pvalue, ll.weight_test(plain, S).pvalue, rtol=1e-5)


@pytest.mark.parametrize("name", ["two classes", "stripe", "three classes"])
def test_a_refit_cannot_hide_a_real_weight_by_exchanging_units(name):
    fit = fitted(name)[0]
    for row in np.eye(len(fit.free))[fit.free]:
        wald = ll.wald_test(fit.net.params, ll.covariance(fit), row)
        assert wald.pvalue > 1e-4 or ll.weight_test(fit, row).pvalue < 1e-3


def test_hypotheses_at_the_extremes():
    fit = fitted("two classes")[0]
    theta, rows = fit.net.params, np.eye(len(fit.free))
    assert ll.weight_test(fit, rows[:2], theta[:2]).pvalue == 1
    assert ll.weight_test(fit, rows[0], 1e6).pvalue < 1e-10
    assert ll.weight_test(fit, rows).pvalue < 1e-10


@pytest.mark.parametrize("rows", [[0], [2, 5], [1, 2, 4, 5], list(range(11))])
def test_a_box_that_does_not_bind_changes_no_pvalue(rows):
    fit, X, y = fitted("two classes", shift=100.0)
    boxed = ll.fit(X, y, start=fit.net, loss="cross_entropy", bound=5000)
    S = np.eye(11)[rows]
    assert_allclose(ll.weight_test(boxed, S).statistic, ll.weight_test(fit, S).statistic, rtol=1e-4)


def test_many_restrictions_are_tested_by_the_rise_in_the_sum_of_squares():
    rng = np.random.default_rng(0)
    X = rng.normal(3.0, [1, 2, 3, 4, 5], size=(80, 5))
    y = X[:, 0] + rng.normal(size=80) * X[:, 1]
    full = sm.OLS(y, sm.add_constant(X, prepend=False)).fit()
    rise = sm.OLS(y, sm.add_constant(X[:, :1])).fit().ssr - full.ssr
    tested = np.ix_(range(1, 5), range(1, 5))
    weights = linalg.eigvalsh(full.cov_HC3[tested], full.normalized_cov_params[tested])
    nu = weights.sum() ** 2 / (weights**2).sum()
    expected = stats.f.sf(rise / weights.sum(), nu, nu * (80 - 6))
    assert_allclose(ll.weight_test(ll.fit(X, y, []), np.eye(6)[1:5]).pvalue, expected, rtol=1e-6)


def test_a_fit_gives_a_factors_weights_together_and_leaves_out_pruned_ones():
    rng = np.random.default_rng(0)
    X = {"kind": rng.choice(list("abcd"), 100), "size": rng.normal(size=100)}
    fit = ll.fit(X, X["size"] + rng.normal(size=100), [])
    assert ll.input_matrix(fit, "kind").argmax(axis=1).tolist() == [0, 1, 2]
    assert ll.input_matrix(fit, "size").argmax(axis=1).tolist() == [3]
    assert np.array_equal(ll.input_matrix(fit, 1), ll.input_matrix(fit, "size"))
    with pytest.raises(ValueError, match="'kind' is not connected"):
        ll.input_matrix(ll.prune(fit, rng=0).fit, "kind")


@pytest.mark.parametrize("scale", [1.0, 0.1, 0.001])
def test_noisy_outputs_do_not_hide_a_plain_effect_on_a_quiet_one(scale):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    fit = ll.fit(X, (X + rng.normal(size=(400, 3))) * [1, 1, scale], [])
    assert ll.weight_test(fit, ll.input_matrix(fit, 2)).pvalue < 1e-10


def test_an_offset_does_not_make_the_inputs_of_a_boxed_fit_collinear():
    X, y = ll.running_example().sample(400, rng=0)
    boxed, plain = ll.fit(X + 1000, y, [], bound=1e6), ll.fit(X, y, [])
    S = ll.input_matrix(plain, 2)
    assert_allclose(ll.weight_test(boxed, S).pvalue, ll.weight_test(plain, S).pvalue, rtol=1e-5)
    assert_allclose(ll.input_test(boxed, 2).pvalue, ll.input_test(plain, 2).pvalue, rtol=1e-5)


def test_an_input_with_a_weight_fixed_away_from_zero_has_no_matrix():
    X, y = ll.running_example().sample(50, rng=0)
    fit = ll.fit(X, y, start=ll.MLP([[[1.0, 0, 0]]], [[0.0]]), free=[False, True, True, True])
    with pytest.raises(ValueError, match="fixed, and not at zero"):
        ll.input_matrix(fit, 0)


def test_with_groups_the_reference_is_hotellings():
    # With only means to estimate, in equal groups, HC3 is G/(G − 1) times the usual covariance.
    G, rng = 12, np.random.default_rng(0)
    X, Y, groups = rng.normal(size=(G * 5, 1)), rng.normal(size=(G * 5, 2)), np.arange(G * 5) // 5
    start = ll.MLP([np.zeros((2, 1))], [np.zeros(2)])
    fit = ll.fit(X, Y, start=start, free=[False, False, True, True], groups=groups)
    means = Y.reshape(G, 5, 2).mean(axis=1)
    T = (G - 1) * means.mean(axis=0) @ np.linalg.solve(np.cov(means.T), means.mean(axis=0))
    expected = stats.f.sf(T * (G - 2) / (2 * (G - 1)), 2, G - 2)
    assert_allclose(ll.weight_test(fit, np.eye(4)[2:]).pvalue, expected, rtol=1e-8)
