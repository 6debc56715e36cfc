"""A checked training set in standard units: what a fit keeps in order to be tested or refitted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from lecturelib._arrays import Array, Mask, frozen
from lecturelib.learning.columns import Columns
from lecturelib.learning.groups import Groups
from lecturelib.learning.scaling import Scaling, moments
from lecturelib.learning.targets import Target
from lecturelib.network.blocks import row_blocks


@dataclass(frozen=True, repr=False, eq=False)
class Sample:
    """x is (1, n + 1, p), ending in ones, and y is (1, m, p)."""

    x: Array
    y: Array
    scaling: Scaling
    columns: Columns
    target: Target
    groups: Groups | None

    @classmethod
    def of(
        cls, X: Array, Y: Array, columns: Columns, target: Target, groups: Any, centre: bool = True
    ) -> Sample:
        """Standardise encoded inputs (p, n) and targets (p, m), refusing constant ones."""
        x, y = X.T[None], Y.T[None]
        scaling = Scaling.of(x, y, target.output, centre)
        if scaling.constant.any():
            column = columns.describe(columns.owner[scaling.constant.argmax()])
            raise ValueError(f"{column} of X is constant, which a bias already provides; drop it")
        spreads = moments(y)[1][0]
        if not spreads.all():
            what = "y" if len(spreads) == 1 else f"column {spreads.argmin()} of y"
            raise ValueError(f"{what} is constant, so there is nothing to learn")
        x, y = frozen(scaling.inputs(x)), frozen(scaling.targets(y))
        return cls(x, y, scaling, columns, target, Groups.of(groups, len(X)))

    @property
    def rows(self) -> int:
        """p."""
        return self.x.shape[-1]

    @property
    def independent(self) -> int:
        """The number of independent observations: groups, or else rows."""
        return self.rows if self.groups is None else len(self.groups)

    def collinear(self, among: Mask | None = None) -> list[int]:
        """The columns that take part in an exact linear relation ``among`` the network's inputs."""
        inputs = np.arange(self.x.shape[1] - 1) if among is None else np.flatnonzero(among)
        x, gram = self.x[0], np.zeros((len(inputs), len(inputs)))
        means = x.mean(axis=1, keepdims=True)  # not zero under a box or a fixed bias
        for rows in row_blocks(self.rows, len(x)):
            centred = (x[:, rows] - means)[inputs]
            gram += centred @ centred.T
        values, vectors = np.linalg.eigh(gram)
        share = (vectors[:, values < 1e-12 * values.max(initial=0.0)] ** 2).sum(axis=1)
        return sorted({int(column) for column in self.columns.owner[inputs[share > 1e-8]]})


def check_rows(X: Any, p: int, **others: Any) -> None:
    """Refuse data whose rows cannot be the same cases as the p rows of ``X``."""
    for name, other in others.items():
        if other is None or np.ndim(other) == 0:
            continue
        if len(other) != p:
            raise ValueError(f"X has {p} rows but {name} has {len(other)}; the lengths must match")
        if not (hasattr(X, "iloc") and hasattr(other, "iloc")) or X.index.equals(other.index):
            continue
        if X.index.isin(other.index).all() and other.index.isin(X.index).all():
            raise ValueError(
                f"X and {name} have the same row labels in different orders; use "
                f"{name}.loc[X.index] to match by label, or {name}.to_numpy() by position"
            )
