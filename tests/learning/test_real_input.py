import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lecturelib as ll

X, Y = ll.running_example().sample(200, rng=0)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])
CARS = ll.datasets.load("auto_mpg")
PENGUINS = ll.datasets.load("penguins")


def test_lists_frames_integers_and_column_targets_agree():
    whole, y = (1000 * X).astype(int), (1000 * Y).astype(int)
    plain = ll.fit(whole.astype(float), y.astype(float), [2], rng=0)
    for inputs, targets in [
        (whole.tolist(), y.tolist()),
        (whole.astype(np.int16), y[:, None]),
        (whole.astype(object), y.astype(object)),
        (pd.DataFrame(whole).astype("Int64"), pd.Series(y)),
        (dict(zip("abc", whole.T, strict=True)), pd.DataFrame({"y": y})),
    ]:
        fit = ll.fit(inputs, targets, [2], rng=0)
        assert_allclose(fit.net.params, plain.net.params, rtol=1e-7)
        assert fit.predict(inputs).shape == np.shape(targets)


@pytest.mark.parametrize("kind", [str, object, "category"])
def test_a_factor_is_one_input_and_its_levels_are_remembered(kind):
    inputs = CARS[["weight", "origin"]].astype({"origin": kind})
    fit = ll.fit(inputs, CARS.mpg, [])
    dummies = np.c_[pd.get_dummies(inputs, drop_first=True).astype(float), np.ones(len(CARS))]
    expected = dummies @ np.linalg.lstsq(dummies, CARS.mpg)[0]
    assert_allclose(fit.predict(inputs), expected)
    assert_allclose(fit.predict(CARS.iloc[:1, ::-1]), expected[:1])
    assert_allclose(fit.predict(inputs.to_numpy().tolist()), expected)
    assert fit.inputs == ["weight", "origin"] and ll.input_test(fit, "origin").df == 2
    with pytest.raises(ValueError, match=r"'origin'.*'mars', unseen"):
        fit.predict(inputs.assign(origin="mars"))
    with pytest.raises(ValueError, match="lacks the column 'weight'"):
        fit.predict(CARS.drop(columns="weight"))


def test_class_labels():
    bills = PENGUINS[["bill_length_mm", "bill_depth_mm"]]
    fit = ll.fit(bills, PENGUINS.species, [])
    assert fit.classes == ("Adelie", "Chinstrap", "Gentoo") and not fit.separable
    assert_allclose(
        fit.predict(bills).mean(axis=0), PENGUINS.species.value_counts(True).sort_index()
    )
    assert np.mean(fit.classify(bills) == PENGUINS.species) > 0.9
    sex = ll.fit(bills, PENGUINS.sex, [])
    assert_allclose(sex.predict(bills).mean(), np.mean(PENGUINS.sex == "male"))
    signs = ll.fit(bills, np.where(PENGUINS.sex == "male", 1, -1), [], loss="cross_entropy")
    assert_allclose(signs.predict(bills), sex.predict(bills))


@pytest.mark.parametrize(
    ("inputs", "y", "message"),
    [
        (
            FRAME.assign(b=FRAME.b.mask(FRAME.index == 7)),
            Y,
            "'b' of X has a missing value in row 7",
        ),
        (np.where(X[3, 1] == X, np.inf, X), Y, r"column 1 \(x2\) of X has an infinite"),
        (np.ma.masked_greater(X, 2), Y, "missing value"),
        (FRAME.assign(t=[None] + ["u", "v"] * 99 + ["u"]), Y, "'t' of X has a missing"),
        (FRAME.assign(t=[" "] + ["u", "v"] * 99 + ["u"]), Y, "'t' of X has a missing"),
        (FRAME, np.r_[np.nan, Y[1:]], "y has a missing value in row 0"),
        (FRAME.assign(k=0.1), Y, "'k' of X is constant"),
        (FRAME.assign(k="same"), Y, "'k' of X is constant"),
        (FRAME, np.full(200, 0.1), "y is constant"),
        (FRAME, Y[:-1], "200 rows but y has 199"),
        (FRAME, pd.Series(Y)[::-1], "different orders"),
        (FRAME.assign(a=["?", *map(str, X[1:, 0])]), Y, r"'a'.*stored as text.*'\?'"),
        (FRAME.assign(id=[f"row{k}" for k in range(200)]), Y, "'id'.*identifier"),
        (FRAME.assign(day=pd.date_range("2020", periods=200)), Y, "'day'.*convert"),
        (FRAME.set_axis(["a", "a", "c"], axis=1), Y, "two columns named 'a'"),
        ([[1, 2], [3]], [1, 2], "same length"),
        ([], [], "rows and columns"),
        (X[:8], Y[:8], "too few rows"),
    ],
)
def test_bad_data_are_named(inputs, y, message):
    for call in (lambda: ll.fit(inputs, y, [2]), lambda: ll.select(inputs, y)):
        with pytest.raises(ValueError, match=message):
            call()


def test_collinear_columns_are_named_and_get_no_pvalue():
    inputs = FRAME.assign(total=FRAME.a + 2 * FRAME.b + 5)
    for hidden in ([], [2]):
        fit = ll.fit(inputs, Y, hidden, rng=0)
        assert "a, b, total are exactly collinear" in fit.message
        assert list(ll.summary(fit).inputs.index) == ["c"]
        for call in (ll.weight_intervals, ll.prune, lambda fit: ll.input_test(fit, "a")):
            with pytest.raises(ll.NotIdentifiedError, match="a, b, total are exactly collinear"):
                call(fit)


def test_separable_classes_are_reported():
    cancer = ll.datasets.load("breast_cancer")
    assert not ll.fit(cancer.iloc[:, :10], cancer.malignant, [], loss="cross_entropy").separable
    for inputs, y in [
        (cancer.iloc[:, :30], cancer.malignant),
        (PENGUINS.iloc[:, 1:5], PENGUINS.species),
        (np.c_[X[:, 0], X[:, 0] > 1.5], (Y + X[:, 2] > 0) | (X[:, 0] > 1.5)),
    ]:
        fit = ll.fit(inputs, y, [], loss="cross_entropy")
        assert fit.separable and "separable" in repr(fit)
        with pytest.raises(ll.NotIdentifiedError, match="separable"):
            ll.weight_intervals(fit)
    assert "separable" in str(ll.summary(ll.fit(X, X[:, 0] > 0, [1], rng=0)))


@pytest.mark.parametrize("pure", ["a", "b", "c"])
@pytest.mark.parametrize("labels", [["no", "yes"], ["no", "yes", "maybe"]])
def test_a_factor_level_that_lacks_a_class_is_named(pure, labels):
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame({"size": rng.normal(size=300), "site": rng.choice(list("abc"), 300)})
    y = rng.choice(labels, 300)
    y[(inputs.site == pure) & (y == "no")] = "yes"
    fit, cause = ll.fit(inputs, y, []), f"the class 'no' never occurs where site is '{pure}'"
    assert cause in fit.message
    with pytest.raises(ll.NotIdentifiedError, match=cause):
        ll.weight_intervals(fit)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_network_too_large_is_refused_before_any_large_allocation():
    wide = ll.MLP.random([3, 1000, 1], rng=0)

    def attempts():
        for call in (
            lambda: ll.fit(X, Y, [100_000, 100_000]),
            lambda: ll.fit_many(X, Y, wide),
            lambda: ll.hessian(wide, X, Y),
            lambda: ll.sandwich(wide, X, Y),
        ):
            with pytest.raises(ValueError, match="the limit is 4,000"):
                call()

    ll.risk(wide, X, Y)
    assert peak_bytes(attempts) < 1e6


def test_memory_beyond_one_copy_of_the_data_does_not_grow_with_a_million_rows():
    def extra(p):
        X, y = ll.running_example().sample(p, rng=0)

        def analyse():
            fit = ll.fit(X, y, [2], rng=0)
            ll.hessian(fit.net, X, y)
            ll.input_test(fit, 2)
            ll.neuron_test(fit, candidates=10, draws=19)

        return peak_bytes(analyse) - 8 * p * 5  # three inputs, a row of ones and y

    assert extra(1_000_000) < extra(100_000) + 1e6
