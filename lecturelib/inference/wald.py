"""The Wald test of a linear hypothesis, and the result that every test returns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._arrays import Array, PerMember, finite, probability
from lecturelib._errors import NotIdentifiedError
from lecturelib._runtime import tuned
from lecturelib._tables import format_pvalue
from lecturelib.network.regularity import inverse, regular

_RATIO = 1e-13  # S C Sᵀ is in the user's units, where offsets make honest correlations near one


@dataclass(frozen=True, repr=False, eq=False)
class TestResult:
    """The outcome of a test, or of a stack of tests.

    Attributes
    ----------
    statistic, pvalue : float or ndarray
        In a stack, NaN marks the members for which the test could not be made.
    df : int
        The number of restrictions tested; for :func:`neuron_test`, of candidate units tried.
    method : str
        Which test this is.

    Examples
    --------
    >>> ll.wald_test([[3.0], [3.0]], [[[1.0]], [[0.0]]], [[1]])
    Wald test: a stack of 2, df 1, 1 not identified
    """

    __test__ = False  # not a test case for pytest, despite the name

    statistic: PerMember
    df: int
    pvalue: PerMember
    method: str

    @property
    def identified(self) -> PerMember:
        """For which members the test could be made."""
        return ~np.isnan(self.statistic)

    @property
    def not_identified(self) -> int:
        """For how many it could not."""
        return int(np.sum(~self.identified))

    def __repr__(self) -> str:
        if np.ndim(self.statistic):
            size = np.size(self.statistic)
            return (
                f"{self.method}: a stack of {size}, df {self.df}, "
                f"{self.not_identified} not identified"
            )
        pvalue = format_pvalue(self.pvalue)
        return f"{self.method}: statistic {self.statistic:.3g}, df {self.df}, p-value {pvalue}"


def independent_rows(S: ArrayLike, d: int, value: ArrayLike = 0.0) -> tuple[Array, Array]:
    """The rows of S θ = value that say something new, with their values."""
    S = np.atleast_2d(finite(S, "S"))
    if S.ndim != 2 or S.shape[1] != d or not S.any():
        raise ValueError(
            f"S must have {d} columns, one for each parameter, and a row that is not zero; "
            f"got shape {S.shape}"
        )
    values = finite(value, "value")
    if values.shape not in [(), (len(S),)]:
        raise ValueError(f"value must be one number or one for each row of S; got {values.shape}")
    values = np.broadcast_to(values, len(S))
    largest = np.abs(S).max(axis=0)
    rows, kept = np.column_stack([S / np.where(largest > 0, largest, 1.0), values]), []
    lengths = np.linalg.norm(rows[:, :-1], axis=1)
    for i, row in enumerate(rows):  # Gram–Schmidt, carrying the right-hand side along
        length = np.linalg.norm(row[:-1])
        if length > 1e-10 * lengths[i]:
            kept.append(i)
            rows[i + 1 :] -= np.outer(rows[i + 1 :, :-1] @ row[:-1] / length**2, row)
        elif abs(row[-1]) > 1e-8 * np.abs(values).max():
            raise ValueError(f"row {i} of S follows from earlier rows, but its value does not")
    return S[kept], values[kept]


@tuned()
def wald_test(theta: ArrayLike, C: ArrayLike, S: ArrayLike, value: ArrayLike = 0.0) -> TestResult:
    """Test S θ* = 0 by referring T = (Sθ̂)ᵀ (S C Sᵀ)⁻¹ (Sθ̂) to χ² with s = rank S.

    Parameters
    ----------
    theta : array of shape (..., d)
        The estimate θ̂.
    C : array of shape (..., d, d)
        Its covariance, as :func:`sandwich` returns it: already divided by p.
    S : array of shape (rows, d)
        A row that repeats or follows from others counts once.
    value : float or array of shape (rows,)
        Test S θ* = value instead.

    Raises
    ------
    NotIdentifiedError
        If S C Sᵀ is singular. In a stack such members are marked and counted instead.

    Examples
    --------
    >>> ll.wald_test([1.0, 2.0], [[0.25, 0.0], [0.0, 1.0]], [[1, 0]])
    Wald test: statistic 4, df 1, p-value 0.046
    """
    from scipy.special import chdtrc

    theta, C = np.atleast_1d(finite(theta, "theta")), np.asarray(C, dtype=float)
    d = theta.shape[-1]
    if C.shape[-2:] != (d, d):
        raise ValueError(f"C must be {d} × {d}, to match theta; got shape {C.shape}")
    S, value = independent_rows(S, d, value)
    gap, V = theta @ S.T - value, S @ C @ S.T
    stack = V.reshape(-1, len(S), len(S))
    valid = regular(stack, _RATIO) & np.isfinite(stack).all(axis=(1, 2))
    if V.ndim == 2 and not valid[0]:
        raise NotIdentifiedError(
            f"S C Sᵀ is singular for the parameters {np.flatnonzero(S.any(axis=0)).tolist()}: C "
            "gives some tested combination no variance. Test only weights that were free, and "
            "centre inputs that have extreme offsets before you test a bias with their weights."
        )
    statistic = np.vecdot(gap, (inverse(stack, valid).reshape(V.shape) @ gap[..., None])[..., 0])
    return TestResult(statistic, len(S), chdtrc(len(S), statistic), "Wald test")


def holm(pvalues: ArrayLike) -> Array:
    """Holm's adjusted p-values, along the last axis.

    Rejecting wherever they are at most α makes a false rejection with probability at most α,
    however the tests depend on each other. The i-th smallest of K is multiplied by K − i + 1,
    and the products are made increasing. NaN marks a test that was not made; it stays NaN and
    still counts among the K.

    Examples
    --------
    >>> ll.holm([0.01, 0.04, 0.03])
    array([0.03, 0.06, 0.06])
    """
    pvalues = np.atleast_1d(np.asarray(pvalues, dtype=float))
    if ((pvalues < 0) | (pvalues > 1)).any():
        raise ValueError("pvalues must lie between 0 and 1")
    order = np.argsort(pvalues, axis=-1)
    scaled = np.take_along_axis(pvalues, order, axis=-1) * np.arange(pvalues.shape[-1], 0, -1)
    adjusted = np.minimum(np.maximum.accumulate(scaled, axis=-1), 1.0)
    return np.take_along_axis(adjusted, np.argsort(order, axis=-1), axis=-1)


@dataclass(frozen=True, repr=False)
class Rate:
    """How often a test rejected, from :func:`rejection_rate`.

    Attributes
    ----------
    rate, error : float
        The proportion r among the N tests that were made, and its standard error √(r(1 − r)/N).
    made, not_made : int
        N, and the number of replications in which the test could not be made.

    Examples
    --------
    >>> ll.rejection_rate([0.01, 0.5]).rate
    0.5
    """

    rate: float
    error: float
    made: int
    not_made: int

    def __repr__(self) -> str:
        rest = f" ({self.not_made} more could not be made)" if self.not_made else ""
        return f"{100 * self.rate:.1f}% ± {100 * self.error:.1f} of {self.made} tests{rest}"


def rejection_rate(pvalues: ArrayLike, alpha: float = 0.05) -> Rate:
    """The proportion of p-values at most ``alpha``, with NaN counted apart.

    Examples
    --------
    >>> ll.rejection_rate([0.01, 0.2, 0.7, 0.9, np.nan])
    25.0% ± 21.7 of 4 tests (1 more could not be made)
    """
    pvalues, alpha = np.asarray(pvalues, dtype=float), probability(alpha, "alpha")
    made = int(np.sum(~np.isnan(pvalues)))
    if made == 0:
        raise NotIdentifiedError("none of the tests could be made, so there is no rate")
    rate = float(np.sum(pvalues <= alpha) / made)
    return Rate(rate, float(np.sqrt(rate * (1 - rate) / made)), made, pvalues.size - made)
