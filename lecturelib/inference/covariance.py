"""The sandwich estimate of the covariance of fitted weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, Index, Mask
from lecturelib._errors import NotIdentifiedError
from lecturelib._runtime import tuned
from lecturelib.inference.linearised import inflated, scores
from lecturelib.learning.fitting import checked_mask
from lecturelib.learning.groups import Groups, observations
from lecturelib.learning.scaling import Scaling, can_centre
from lecturelib.learning.search import hold_reference_class
from lecturelib.learning.solver import Objective
from lecturelib.network.blocks import check_size, member_blocks, stack_batches, take
from lecturelib.network.curvature import jacobian
from lecturelib.network.derivatives import evaluate, summed_outer
from lecturelib.network.mlp import MLP
from lecturelib.network.regularity import fault, inverse, regular
from lecturelib.network.shapes import checked_inputs, checked_targets, flattened, restored

KINDS = ("HC0", "HC1", "HC3", "classical")


def _meat(
    objective: Objective, theta: Array, free: Index, groups: Groups | None, whiten: Array | None
) -> Array:
    """B̂ from sums over groups. Given G^(−½) as ``whiten``, residuals are leave-one-out ones."""
    p, width = objective.x.shape[-1], theta.shape[-1] * objective.y.shape[1]
    B = np.zeros((len(theta), len(free), len(free)))
    for some in member_blocks(len(theta), width * p):
        nets, x, y = (
            objective.net._with(theta[some]),
            take(objective.x, some),
            take(objective.y, some),
        )
        for rows, starts in observations(p, width, groups):
            forward, loss = evaluate(nets, x[..., rows], y[..., rows], objective.loss)
            J, e = jacobian(forward, loss), loss.residual()
            J = J if len(free) == theta.shape[-1] else J.take(free, axis=2)
            if whiten is not None:
                e = inflated(whiten[some, None] @ J, e, starts, 1)
            terms = scores(J, e, starts)
            B[some] += terms @ terms.mT
    return B / p


def standard_sandwich(
    objective: Objective,
    theta: Array,
    mask: Mask,
    kind: str,
    groups: Groups | None,
    names: Sequence[str] | None = None,
) -> Array:
    """Â⁻¹B̂Â⁻¹/p for a stack in standard units. Given ``names``, a singular matrix raises."""
    free, p = np.flatnonzero(mask), objective.x.shape[-1]
    block: Any = ... if mask.all() else (slice(None), free[:, None], free)
    count = p if groups is None else len(groups)
    equations = objective.y.shape[1] - (objective.net.output == "softmax")
    if (p * equations if kind == "classical" else count) <= len(free):
        raise NotIdentifiedError(
            f"too few {'rows' if groups is None else 'groups'}: the covariance of {len(free)} "
            f"parameters needs more than {count}; use a smaller network"
        )

    def checked(matrix: Array, label: str) -> Mask:
        valid = regular(matrix)
        if names is not None and not valid.all():
            what = fault(matrix[0], [names[i] for i in free.tolist()])
            raise NotIdentifiedError(
                f"{label} {what}, so the data do not determine these weights. Fit to convergence, "
                "and remove any surplus unit or collinear input."
            )
        return valid

    plain = kind in ("HC0", "HC1") and groups is None
    value, _, *matrices = objective(theta, slice(None), True, summed_outer if plain else None)
    G, A, *outer = (matrix[block] for matrix in matrices)
    valid = checked(A, "the Hessian Â")
    bread = inverse(A, valid)
    if kind == "classical":
        noise = 2 * value * p / (p * equations - len(free))
        C = bread * (noise[:, None, None] if objective.loss == "squared" else 1.0)
    else:
        whiten = None
        if kind == "HC3":
            valid &= checked(G, "the Gauss–Newton matrix")
            G = np.where(valid[:, None, None], G, np.eye(len(free)))
            whiten = np.linalg.inv(np.linalg.cholesky(p * G))
        B = outer[0] if plain else _meat(objective, theta, free, groups, whiten)
        # A perfect fit leaves only rounding errors in B̂, which estimate nothing.
        valid &= checked(B * (value > 1e-26)[:, None, None], "the gradients' covariance B̂")
        C = bread @ B @ bread
        if kind == "HC1":
            C *= count / (count - 1) * (p - 1) / (p - len(free))
    full = np.zeros((len(theta), len(mask), len(mask)))
    full[block] = C / p
    full[~valid] = np.nan
    return full


@tuned()
def sandwich(
    net: MLP,
    X: ArrayLike,
    y: ArrayLike,
    loss: str = "squared",
    kind: str = "HC0",
    *,
    free: ArrayLike | None = None,
    groups: Any = None,
) -> Array:
    """The estimated covariance of θ̂, Â⁻¹B̂Â⁻¹/p, of shape (..., d, d).

    Â is :func:`hessian` and B̂ is :func:`gradient_outer`. This is the theorem's formula and no
    more: it does not check that every hidden unit is needed, without which it is meaningless.
    :func:`weight_test` does.

    Parameters
    ----------
    net, X, y, loss
        As in :func:`risk`. ``net`` should minimise the empirical risk.
    kind : {"HC0", "HC1", "HC3", "classical"}
        HC0 is the formula as it stands. HC1 multiplies it by p/(p − d). HC3 divides each residual
        by 1 − h_k, the leverages coming from the Jacobian. The classical estimate σ̂²Â⁻¹/p (with
        σ̂² = 1 for cross-entropy) needs a correct model and noise of one variance.
    free : boolean array of shape (d,), optional
        The parameters that were estimated; the rest get variance zero. A softmax's first class
        counts as fixed if its weights are zero, as :func:`fit` leaves them.
    groups : array of shape (p,), optional
        Labels of groups of dependent rows, whose gradients are added up before B̂ is formed.

    Raises
    ------
    NotIdentifiedError
        If Â or B̂ is not positive definite: on standardised data and at unit diagonal, the
        smallest eigenvalue must exceed 10⁻⁸ of the largest. In a stack such a member is marked
        instead, by a matrix of NaN, and :func:`wald_test` counts those.

    Examples
    --------
    >>> X, y = ll.running_example().sample(500, rng=0)
    >>> fit = ll.fit(X, y, start=ll.running_example().teacher)
    >>> np.sqrt(ll.sandwich(fit.net, X, y).diagonal()[:3]).round(2)
    array([0.09, 0.02, 0.02])
    """
    X = checked_inputs(net, X)
    d, p = net.params.shape[-1], X.shape[-2]
    check_size(d)
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}; got {kind!r}")
    if kind == "classical" and groups is not None:
        raise ValueError("kind='classical' assumes independent rows; use 'HC3' with groups")
    mask, grouping = checked_mask(free, d), Groups.of(groups, p)
    shifted, reduced = hold_reference_class(net, mask)
    mask = reduced if shifted == net else mask
    lead, nets, (x, t) = flattened(net, X, checked_targets(net, X, y, loss))
    names = None if lead else net.param_names()

    C = np.empty((len(nets.params), d, d))
    for some in stack_batches(nets, p):
        xs, ts = take(x, some), take(t, some)
        scaling = Scaling.of(xs, ts, net.output, can_centre(net, mask))
        objective = Objective(net, scaling.inputs(xs), scaling.targets(ts), loss)
        u = scaling.to_standard(net.sizes, nets.params[some])
        standard = standard_sandwich(objective, u, mask, kind, grouping, names)
        C[some] = scaling.covariance_to_data(net.sizes, standard)
    return restored(C, lead)
