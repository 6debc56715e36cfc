"""A quick part of the study in docs/calibration.md. Each bound is a binomial quantile."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import binom

import lecturelib as ll
from calibration import trials
from calibration.designs import DESIGNS

TESTS = ("input", "neuron", "weight", "weights")


def plausible(events, low, high):
    """Whether a true rate between low and high could give this count, at one in a thousand."""
    count = np.nansum(events)
    return binom.ppf(0.001, len(events), low) <= count <= binom.isf(0.001, len(events), high)


@pytest.mark.parametrize(("name", "count"), [("unequal", 400), ("two outputs", 150)])
def test_true_hypotheses_are_rejected_at_about_the_level(name, count):
    found = trials.repeat(partial(trials.level, DESIGNS[name], 200, 0), count, [0])
    assert all(plausible(events, 0.05, 0.05) for events in map(found.get, TESTS))
    assert plausible(np.isnan(found["weight"]), 0, 0.05)


def test_a_hypothesis_about_every_weight_is_not_rejected_too_often():
    found = trials.repeat(partial(trials.joint, DESIGNS["skewed"], 200), 100, [0])
    assert all(plausible(events, 0, 0.05) for events in found.values())


def test_a_factor_with_many_levels_is_not_rejected_too_often_in_few_groups():
    def trial(rng):
        groups = np.arange(300) // 12
        X = {"kind": rng.integers(9, size=300).astype(str), "x": rng.normal(size=300)}
        y = X["x"] + rng.normal(size=25)[groups] + rng.normal(size=300)
        fit = ll.fit(X, y, [], groups=groups)
        return {"rejects": ll.weight_test(fit, ll.input_matrix(fit, "kind")).pvalue < 0.05}

    assert plausible(trials.repeat(trial, 200, [0])["rejects"], 0.01, 0.05)


def test_surplus_units_give_no_false_significance():
    found = trials.repeat(partial(trials.level, DESIGNS["skewed"], 300, 2), 100, [0])
    assert all(plausible(events, 0, 0.05) for events in map(found.get, TESTS))


def test_a_plainly_needed_unit_of_a_second_layer_is_shown_to_be_needed():
    found = trials.repeat(partial(trials.level, DESIGNS["two layers"], 200, 0), 60, [0])
    assert plausible(np.isnan(found["weight"]), 0, 0.05)


def test_false_hypotheses_are_rejected_far_more_often():
    found = trials.repeat(partial(trials.power, DESIGNS["unequal"], 200), 50, [0])
    assert not any(plausible(found[test], 0, 0.05) for test in ("input", "neuron", "weights"))


def test_select_finds_the_architecture():
    found = trials.repeat(partial(trials.selection, DESIGNS["unequal"], 500, 0), 100, [0])
    assert plausible(found["exact"], 0.9, 1) and plausible(found["superfluous"], 0, 0.05)
