"""Observed proportions with their sampling error."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, probability
from lecturelib.plots import _common as common
from lecturelib.plots._common import Series
from lecturelib.plots.style import COLORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^Dv"


def rates(
    x: ArrayLike,
    observed: Series,
    repetitions: Series,
    *,
    nominal: float | None = None,
    level: float = 0.95,
    logx: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Plot rejection or coverage rates with Monte Carlo error bars (Wilson intervals).

    Parameters
    ----------
    x : array_like, shape (k,)
        The settings: numbers, such as sample sizes, or names.
    observed : array_like, shape (k,), or dict of them by label
        The rates, between 0 and 1.
    repetitions : int, array_like of shape (k,), or dict of them by label
        The number of runs behind each rate.
    nominal : float, optional
        The promised rate, drawn as a dashed line.
    level : float
        The confidence level of the bars.
    logx : bool
        Whether the horizontal axis is logarithmic, with a tick at each setting.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> ax = rates([50, 500], {"HC0": [0.09, 0.05]}, 2000, nominal=0.05)
    >>> ax.get_legend_handles_labels()[1]
    ['nominal 0.05', 'HC0']
    """
    probability(level, "level")
    settings = np.asarray(x)
    by_name = settings.dtype.kind in "OUS"
    position = np.arange(settings.size, dtype=float) if by_name else common.vector("x", x)
    if logx and (by_name or position.min() <= 0):
        raise ValueError(f"logx=True needs positive numbers, but x is {settings.tolist()}.")
    series = common.named("observed", observed, position.size)
    runs = {label: _runs(repetitions, label, position.size) for label in series}
    for rate in series.values():
        common.check_probabilities("observed", rate)
    ax = common.axes(ax)
    if nominal is not None:
        common.reference(ax, nominal, f"nominal {nominal:g}")
    for index, (label, rate) in enumerate(series.items()):
        style = common.line_style(index) | {"marker": _MARKERS[index % len(_MARKERS)]}
        shift = 0.0
        if by_name:  # names have no order, so their rates stand side by side, unjoined
            style["linestyle"] = "none"
            shift = 0.5 * (index - (len(series) - 1) / 2) / len(series)
        _error_bars(ax, position + shift, rate, runs[label], level, label=label, **style)
        common.count_hidden(ax, rate, label=label)
    if by_name:
        ax.set_xticks(position, [str(name) for name in settings])
        ax.set_xlim(-0.5, position.size - 0.5)
    if logx:
        ax.set_xscale("log")
        ax.set_xticks(position, [f"{value:g}" for value in position])
        ax.set_xticks([], minor=True)
    ax.set_ylabel("rate")
    return common.legend(ax)


def reliability(
    probabilities: Series,
    outcomes: ArrayLike,
    *,
    bins: int = 10,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Plot how often an event happens against the probability predicted for it.

    Each occupied bin gives one point, at its mean prediction, with a Wilson interval.
    Calibrated predictions follow the diagonal.

    Parameters
    ----------
    probabilities : array_like, shape (p,), or dict of them by label
        The predictions of one model or of several.
    outcomes : array_like, shape (p,)
        1 where the event happened and 0 where it did not.
    bins : int
        The number of equal bins of [0, 1].
    level : float
        The confidence level of the bars.
    ax : Axes, optional
        Where to draw.

    Examples
    --------
    >>> ax = reliability([0.25, 0.25, 0.75, 0.75], [0, 1, 1, 1], bins=2)
    >>> ax.containers[0].lines[0].get_xydata().tolist()
    [[0.25, 0.5], [0.75, 1.0]]
    """
    probability(level, "level")
    happened = common.vector("outcomes", outcomes)
    wrong = happened[~np.isin(happened, (0, 1))]
    if wrong.size:
        raise ValueError(f"outcomes contains {wrong[0]:g}; code the event as 1 and the rest as 0.")
    series = common.named("probabilities", probabilities, happened.size)
    for predicted in series.values():
        common.check_probabilities("probabilities", predicted)
    ax = common.axes(ax)
    ax.plot([0, 1], [0, 1], "--", color=COLORS["reference"], linewidth=1.3, label="calibrated")
    for index, (label, predicted) in enumerate(series.items()):
        count, total, events = (
            np.histogram(predicted, bins, range=(0, 1), weights=weights)[0]
            for weights in (None, predicted, happened)
        )
        used = count > 0
        style = common.line_style(index) | {"marker": _MARKERS[index % len(_MARKERS)]}
        mean, frequency = total[used] / count[used], events[used] / count[used]
        _error_bars(ax, mean, frequency, count[used].astype(float), level, label=label, **style)
        common.count_hidden(ax, predicted, label=label, y=0.02)
    ax.set(xlabel="predicted probability", ylabel="observed frequency")
    return common.legend(ax)


def _runs(repetitions: Any, label: str, length: int) -> Array:
    if hasattr(repetitions, "keys") and np.ndim(repetitions) != 1:
        if label not in repetitions:
            raise ValueError(f"repetitions has no entry {label!r}; use the labels of observed.")
        repetitions = repetitions[label]
    runs = np.full(length, repetitions) if np.ndim(repetitions) == 0 else repetitions
    counts = common.vector("repetitions", runs, length)
    if not (counts >= 1).all():
        raise ValueError(f"repetitions contains {counts.min():g}; a rate needs at least one run.")
    return counts


def _error_bars(ax: Axes, x: Array, rate: Array, runs: Array, level: float, **style: Any) -> None:
    from scipy.special import ndtri

    # Unlike rate ± z·se, Wilson's interval stays in [0, 1] and keeps a width at the rates 0 and 1.
    k = ndtri((1 + level) / 2) ** 2 / runs
    centre = (rate + k / 2) / (1 + k)
    half = np.sqrt(k * rate * (1 - rate) + k**2 / 4) / (1 + k)
    errors = np.maximum([rate - centre + half, centre + half - rate], 0)
    ax.errorbar(x, rate, errors, capsize=3, linewidth=1.5, elinewidth=1.2, **style)
