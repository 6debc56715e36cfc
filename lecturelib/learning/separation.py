"""Can some class be split off without error? Then the cross-entropy has no minimum."""

from __future__ import annotations

import numpy as np

from lecturelib._arrays import Mask
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import descend
from lecturelib.network.backprop import Pass
from lecturelib.network.blocks import row_blocks
from lecturelib.network.mlp import MLP


def faultless(sample: Sample, net: MLP) -> Mask:
    """For each class, whether the network tells its rows from all others without a mistake."""
    perfect = np.ones(net.sizes[-1], dtype=bool)
    for rows in row_blocks(sample.rows, sum(net.sizes)):
        z, y = Pass(net, sample.x[0, :, rows]).z[-1], sample.y[0, :, rows]
        chosen = z == z.max(axis=0) if net.output == "softmax" else z > 0
        perfect &= (chosen == y).all(axis=1)
    return perfect


def linearly_separable(sample: Sample, used: Mask) -> bool:
    """Whether logistic regression on the ``used`` inputs runs away, which means just that."""
    m, output = sample.y.shape[1], sample.target.output
    net = MLP([np.zeros((m, len(used)))], [np.zeros(m)], output=output)
    free = np.r_[np.tile(used, m), np.ones(m, dtype=bool)]
    # A runaway grows without bound as the penalty shrinks; a true minimum stays where it is.
    first = descend(sample, net, free, 1e-7 / sample.rows, opening=0, iterations=100)
    second = descend(sample, first.net, free, 1e-9 / sample.rows, opening=0, iterations=100)
    return bool(np.abs(second.net.params - first.net.params).max() > 0.2)


def separation_message(sample: Sample, used: Mask) -> str:
    """Say that the classes are separable, and name a factor level that lacks a class, if any."""
    said, columns, classes = "the classes are separable", sample.columns, sample.target.classes
    for column in np.unique(columns.owner[used]).tolist():
        levels = columns.levels[column]
        if levels is None or classes is None:
            continue
        own, seen = np.flatnonzero(columns.owner == column), np.zeros((len(levels), len(classes)))
        zero = -(sample.scaling.x_shift / sample.scaling.x_scale)[0, own, None]
        for rows in row_blocks(sample.rows, len(levels) + len(classes)):
            at, y = sample.x[0, own, rows] > zero + 0.5, sample.y[0, :, rows]
            seen += np.vstack([~at.any(axis=0), at]) @ (y if len(y) > 1 else np.r_[1 - y, y]).T
        for level, absent in np.argwhere(seen == 0).tolist():
            where = f"{columns.label(column)} is {levels[level]!r}"
            return f"{said} (the class {classes[absent]!r} never occurs where {where})"
    return said
