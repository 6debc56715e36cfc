"""One replication of each experiment, through the library's default calls alone."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import lecturelib as ll
from calibration.designs import Design
from lecturelib._arrays import Array

Trial = Callable[[np.random.Generator], dict[str, float]]
ALPHA = 0.05


def _rejects(test: Callable[..., ll.TestResult], *arguments: Any, **options: Any) -> float:
    """1 or 0, or NaN if the test refuses."""
    try:
        return float(test(*arguments, **options).pvalue <= ALPHA)
    except ll.NotIdentifiedError:
        return np.nan


def _fit(design: Design, p: int, rng: np.random.Generator, surplus: int = 0) -> ll.Fit:
    X, y, options = design.draw(p, rng)
    return ll.fit(X, y, [h + surplus for h in design.hidden], rng=rng, **options)


def _input_and_weight(fit: ll.Fit, rng: np.random.Generator) -> dict[str, float]:
    last = fit.net.sizes[0] - 1
    return {
        "input": _rejects(ll.input_test, fit, last, rng=rng),
        "weights": _rejects(ll.weight_test, fit, ll.input_matrix(fit.net, last)),
        "weight": _rejects(ll.weight_test, fit, ll.connection_matrix(fit.net, 0, 0, last)),
    }


def level(design: Design, p: int, surplus: int, rng: np.random.Generator) -> dict[str, float]:
    """Test true hypotheses in a network with ``surplus`` units too many in each layer."""
    fit = _fit(design, p, rng, surplus)
    results = _input_and_weight(fit, rng)
    irregular = float(not fit.converged or fit.weight_decay > 0)
    return {**results, "neuron": _rejects(ll.neuron_test, fit, rng=rng), "irregular": irregular}


def joint(design: Design, p: int, rng: np.random.Generator) -> dict[str, float]:
    """Test that several random parameters, or all of them, have the teacher's values."""
    fit = _fit(design, p, rng)
    true, rows = ll.align(design.teacher, fit.net).params, np.eye(len(fit.free))[fit.free]
    chosen = {str(s): rng.permutation(rows)[:s] for s in (1, 2, 3, 6)} | {"all": rows}
    return {s: _rejects(ll.weight_test, fit, S, S @ true) for s, S in chosen.items()}


def power(design: Design, p: int, rng: np.random.Generator) -> dict[str, float]:
    """Test hypotheses that are false by a margin that shrinks like 1/√p."""
    results = _input_and_weight(_fit(design.with_weak_input(p), p, rng), rng)
    X, y, options = design.with_weak_unit(p).draw(p, rng)
    fit = ll.fit(X, y, design.hidden, rng=rng, **options)
    return {**results, "neuron": _rejects(ll.neuron_test, fit, rng=rng)}


def _wiring(net: ll.MLP) -> list[tuple[bool, ...]]:
    return sorted(map(tuple, (net.weights[0] != 0).tolist()))


def selection(design: Design, p: int, surplus: int, rng: np.random.Generator) -> dict[str, float]:
    """Run ``select``, or with a ``surplus`` run ``prune`` on a fit that is too large."""
    if surplus:
        net = ll.prune(_fit(design, p, rng, surplus), rng=rng, progress=False).fit.net
    else:
        X, y, options = design.draw(p, rng)
        if len(design.hidden) > 1:
            options["max_hidden"] = [h + 2 for h in design.hidden]
        net = ll.select(X, y, rng=rng, progress=False, **options).fit.net
    true, widths = design.teacher, np.array(net.sizes[1:-1])
    found, wanted = net.weights[0] != 0, true.weights[0] != 0
    extra = found[:, ~wanted.any(axis=0)].any() or (widths > design.hidden[: len(widths)]).any()
    same = net.sizes == true.sizes
    return {
        "exact": float(same and _wiring(net) == _wiring(true)),
        "superfluous": float(extra or (same and found.sum() > wanted.sum())),
    }


def coverage(design: Design, p: int, rng: np.random.Generator) -> dict[str, float]:
    """Whether 95% limits hold a random weight, and a new row's mean and target."""
    fit = _fit(design, p, rng)
    x, y, _ = design.draw(1, rng)

    def holds(band_of: Callable[..., ll.Band], value: Array) -> float:
        try:
            band = band_of(fit, x)
        except ll.NotIdentifiedError:
            return np.nan
        return float(band.lower.flat[0] <= value.flat[0] <= band.upper.flat[0])

    prediction = holds(ll.prediction_band, y) if fit.classes is None else np.nan
    confidence, weight = holds(ll.confidence_band, design.teacher(x)), np.nan
    if not np.isnan(confidence):
        true, table = ll.align(design.teacher, fit.net).params[fit.free], ll.weight_intervals(fit)
        weight = float(rng.choice((table["lower"] <= true) & (true <= table["upper"])))
    return {"weight": weight, "confidence": confidence, "prediction": prediction}


def real_data(name: str, rng: np.random.Generator) -> dict[str, float]:
    """Plant three shuffled columns, hold out a fifth, and compare ``select`` with scikit-learn."""
    import warnings

    import pandas as pd
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    data = ll.datasets.load(name)
    X, y = data.iloc[:, :-1].copy(), data.iloc[:, -1].to_numpy()
    planted = [f"planted{k}" for k in range(3)]
    for label, source in zip(
        planted, rng.permutation(X.select_dtypes("number").columns), strict=False
    ):
        X[label] = rng.permutation(X[source].to_numpy())
    groups = ll.datasets.recipes(tolerance=0.5) if name == "concrete" else np.arange(len(X))
    train, test = ll.datasets.split(len(X), 0.2, groups=groups, rng=rng)

    began = time.process_time()
    chosen = ll.select(X.iloc[train], y[train], groups=groups[train], rng=rng, progress=False)
    seconds = time.process_time() - began

    Z = pd.get_dummies(X, dtype=float).to_numpy()
    Z = (Z - Z[train].mean(axis=0)) / Z[train].std(axis=0)
    mean, spread = y[train].mean(), y[train].std()
    peer = MLPRegressor(random_state=int(rng.integers(2**31)))
    # With its default settings the peer often stops at its limit of epochs, and says so.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer.fit(Z[train], (y[train] - mean) / spread)
    return {
        "dropped": float(np.mean([label not in chosen.inputs for label in planted])),
        "error": float(np.sqrt(np.mean((chosen.fit.predict(X.iloc[test]) - y[test]) ** 2))),
        "peer error": float(
            np.sqrt(np.mean((peer.predict(Z[test]) * spread + mean - y[test]) ** 2))
        ),
        "parameters": float(chosen.fit.free.sum()),
        "peer parameters": float(sum(part.size for part in peer.coefs_ + peer.intercepts_)),
        "seconds": seconds,
    }


def _batch(trial: Trial, rng: np.random.Generator, size: int) -> dict[str, Array]:
    rows = [trial(rng) for _ in range(size)]
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def repeat(
    trial: Trial, count: int, seed: list[int], workers: int | None = None
) -> dict[str, Array]:
    """The results of ``count`` independent replications."""
    study = ll.monte_carlo(partial(_batch, trial), count, batch_size=10, workers=workers, rng=seed)
    return dict(study)
