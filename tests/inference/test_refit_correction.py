"""weight_test for classifiers, against scipy's constrained minimiser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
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
    expected = ll.wald_test(net.params, C, S, value).statistic * (1 + 4 * ratio) / 5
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
