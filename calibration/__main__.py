"""Rerun the calibration study and rewrite the tables of docs/calibration.md."""

from __future__ import annotations

import argparse
import zlib
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from calibration import trials
from calibration.designs import DESIGNS
from lecturelib._arrays import Array
from tools.tables import publish

Run = Callable[[trials.Trial, int, str], dict[str, Array]]
Table = Iterator[list[str]]
RATES, SELECTIONS = 2000, 500
_CLASSIFIERS = ("two classes", "stripe", "three classes")
_LARGER = {"unequal": [500, 2000], "two layers": [1000]} | {name: [1000] for name in _CLASSIFIERS}


def _percent(values: Array) -> str:
    """The mean over the replications in which the call answered."""
    answered = values[~np.isnan(values)]
    return f"{100 * answered.mean():.1f}" if len(answered) else "–"


def _answers(values: Array) -> str:
    return _percent(1.0 * ~np.isnan(values))


def designs(run: Run) -> Table:
    """What each design is."""
    yield ["design", "teacher and noise"]
    yield from ([name, design.description] for name, design in DESIGNS.items())


def levels(run: Run) -> Table:
    """Level, with power in brackets, in networks of the right size."""
    heads = ["design", "p", "input", "neuron", "one weight", "an input's weights"]
    yield [*heads, "answers", "no minimum"]
    for name, design in DESIGNS.items():
        for p in [200, *_LARGER.get(name, [])]:
            null = run(partial(trials.level, design, p, 0), RATES, f"level {name} {p}")
            tests = ("input", "neuron", "weight", "weights")
            rates = [_percent(null[test]) for test in tests]
            if p == 200:
                false = run(partial(trials.power, design, p), RATES, f"power {name} {p}")
                rates = [f"{_percent(null[test])} ({_percent(false[test])})" for test in tests]
            yield [name, str(p), *rates, _answers(null["weight"]), _percent(null["irregular"])]


def joint(run: Run) -> Table:
    """Level of ``weight_test`` by the number of restrictions."""
    counts = ["1", "2", "3", "6", "all"]
    yield ["design", "p", *counts]
    cases = [(name, 200) for name in ("skewed", "two outputs", "groups", "two layers")]
    for name, p in [*cases, ("two classes", 1000), ("three classes", 1000)]:
        found = run(partial(trials.joint, DESIGNS[name], p), RATES, f"joint {name} {p}")
        yield [name, str(p), *(_percent(found[s]) for s in counts)]


def surplus(run: Run) -> Table:
    """False significance, as a share of all replications, in networks that are too large."""
    yield ["design", "units too many", "input", "neuron", "an input's weights", "answers"]
    cases = [("skewed", k) for k in (1, 2, 3, 4)]
    cases += [("one unit", 1), ("one unit", 4), ("two outputs", 1), ("groups", 2)]
    cases += [("two classes", 1), ("stripe", 3), ("three classes", 1), ("two layers", 1)]
    for name, k in cases:
        found = run(partial(trials.level, DESIGNS[name], 200, k), RATES, f"surplus {name} {k}")
        rates = [_percent(np.nan_to_num(found[test])) for test in ("input", "neuron", "weights")]
        yield [name, str(k), *rates, _answers(found["weights"])]


def architectures(run: Run) -> Table:
    """How often the exact architecture is found, and how often something superfluous is kept."""
    yield ["design", "p", "call", "exact", "superfluous"]
    cases = [(name, p, 0) for name in ("equal", "unequal") for p in (500, 2000)]
    others = ("skewed", "one unit", "three units", "two outputs", "groups", "two layers")
    cases += [(name, 500, 0) for name in others]
    cases += [(name, p, 0) for name in _CLASSIFIERS for p in (500, 2000)]
    for name, p, k in [*cases, ("skewed", 500, 2)]:
        trial = partial(trials.selection, DESIGNS[name], p, k)
        found = run(trial, SELECTIONS, f"select {name} {p} {k}")
        call = f"`prune` from {k} too many" if k else "`select`"
        yield [name, str(p), call, _percent(found["exact"]), _percent(found["superfluous"])]


def bands(run: Run) -> Table:
    """Coverage of the 95% intervals for a random weight, and of the bands at a new random row."""
    limits = ["weight", "confidence", "prediction"]
    yield ["design", "p", *limits]
    cases = [(name, 200) for name in ("unequal", "skewed", "two outputs", "groups", "two layers")]
    for name, p in [*cases, ("two classes", 1000), ("three classes", 1000)]:
        found = run(partial(trials.coverage, DESIGNS[name], p), RATES, f"bands {name} {p}")
        yield [name, str(p), *(_percent(found[limit]) for limit in limits)]


def real(run: Run) -> Table:
    """``select`` beside scikit-learn on real data with planted columns."""
    heads = ["data", "splits", "planted dropped", "error", "peer's", "difference"]
    yield [*heads, "parameters", "peer's", "longest run"]
    for name, splits in [("concrete", 20), ("auto_mpg", 20), ("auto_mpg", 200)]:
        found = run(partial(trials.real_data, name), splits, f"real {name}")
        gap = found["error"] - found["peer error"]
        yield [
            name,
            str(splits),
            _percent(found["dropped"]),
            f"{found['error'].mean():.2f}",
            f"{found['peer error'].mean():.2f}",
            f"{gap.mean():+.2f} ± {gap.std(ddof=1) / np.sqrt(len(gap)):.2f}",
            f"{found['parameters'].min():.0f}–{found['parameters'].max():.0f}",
            f"{found['peer parameters'].max():.0f}",
            f"{found['seconds'].max():.1f} s",
        ]


_ORDER = (designs, real, architectures, levels, joint, surplus, bands)
TABLES = {table.__name__: table for table in _ORDER}


def main() -> None:
    """Run the chosen tables, printing each row as it is finished."""
    parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--workers", type=int, default=-1, help="processes (default: every core)")
    options = parser.parse_args()

    def run(trial: trials.Trial, count: int, label: str) -> dict[str, Array]:
        return trials.repeat(trial, count, [zlib.crc32(label.encode())], options.workers)

    for name in options.tables:
        publish(TABLES[name](run), "calibration.md", name)


if __name__ == "__main__":
    main()
