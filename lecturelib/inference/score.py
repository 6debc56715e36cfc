"""Robust score statistics: would the fit improve if it could move in new directions Z?

Only the smaller model is fitted. We project Z and the residuals off its Jacobian, which gives
Z̃ and r, and each independent observation contributes U = Z̃ r. If the smaller model is right,
these contributions have mean zero whatever the variance of the noise.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from lecturelib._arrays import Array, Index
from lecturelib._errors import NotIdentifiedError
from lecturelib.inference.linearised import inflated, scores
from lecturelib.learning.groups import observations
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import Minimum
from lecturelib.network.backprop import Pass
from lecturelib.network.curvature import jacobian
from lecturelib.network.derivatives import evaluate

# From a forward pass and one output's backward pass, the q directions at each pair: (q, p).
Directions = Callable[[Pass, list[Array]], Array]
PERFECT = 1e-24  # a standardised risk below this is only rounding
_KEPT = 2_000_000  # entries


def whitener(gram: Array, floor: float) -> Array:
    """Rows W with W gram Wᵀ = I, one for each direction in which ``gram`` is not negligible."""
    size = np.sqrt(np.where(gram.diagonal() > 1e-200, gram.diagonal(), np.inf))
    values, vectors = np.linalg.eigh(gram / size[:, None] / size)
    kept = values > floor * values[-1]
    return (vectors[:, kept] / np.sqrt(values[kept])).T / size


def check_observations(sample: Sample, null: Minimum, directions: int) -> None:
    """Refuse a test that has fewer observations than it has things to estimate."""
    needed = max(
        20, 2 * directions, 0 if sample.groups else int(1.5 * null.free.sum()) + directions
    )
    if sample.independent < needed or sample.rows <= null.free.sum() + directions:
        raise NotIdentifiedError(
            f"too few {'groups' if sample.groups else 'rows'}: this test needs at least {needed} "
            f"and has {sample.independent}; above 20, a smaller network needs fewer"
        )


def contributions(
    sample: Sample, null: Minimum, directions: Directions, q: int
) -> Iterator[tuple[Array, Array, Array | None]]:
    """For each block of rows: ΣU (q,), and the U themselves (q, observations) at full variance.

    A direction that the smaller model can already take contributes zeros.

    For a classifier, Z̃ comes third, since its model implies the variance Z̃ Z̃ᵀ. Where mistakes
    are rare a sample may hold none, and then U Uᵀ is far too small. So the tests divide by the
    mean of the two where that is larger, which in such a sample gives the likelihood ratio.
    """
    net, m = null.net._with(null.net.params[None]), null.net.sizes[-1]

    def blocks() -> Iterator[tuple[Array, Array, Array, Index | None]]:
        for rows, starts in observations(sample.rows, m * (len(null.free) + q), sample.groups):
            forward, loss = evaluate(
                net, sample.x[..., rows], sample.y[..., rows], sample.target.loss
            )
            root = np.broadcast_to(loss.root(), (1, m, m, forward.pairs))
            Z = [directions(forward, forward.backward(root[..., j, :])) for j in range(m)]
            yield jacobian(forward, loss)[0][:, null.free], np.stack(Z), loss.residual()[0], starts

    # Small data are kept for the second pass; large data are recomputed, so memory stays flat.
    kept = list(blocks()) if sample.rows * m * (len(null.free) + q) < _KEPT else None
    sums: list[Array] = []
    for J, Z, e, _ in kept or blocks():
        parts = [J @ J.mT, J @ Z.mT, J @ e[..., None], np.vecdot(Z, Z)]
        parts = [part.sum(axis=0) for part in parts]
        sums = list(map(np.add, sums, parts)) if sums else parts
    JJ, JZ, Je, ZZ = sums
    W = whitener(JJ, 1e-12)
    along, explained = W @ JZ, W @ Je
    new = (ZZ - np.vecdot(along.T, along.T) > 1e-10 * ZZ) & (null.risk > PERFECT)
    for J, Z, e, starts in kept or blocks():
        Q = W @ J
        Z, r = (Z - along.T @ Q) * new[:, None], e - (explained.T @ Q)[:, 0]
        restored = inflated(Q[None], r[None], starts, 0.5)
        implied = np.hstack(list(Z)) if sample.target.loss == "cross_entropy" else None
        yield (Z @ r[..., None]).sum(axis=0)[:, 0], scores(Z[None], restored, starts)[0], implied
