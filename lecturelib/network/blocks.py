"""Cut work on many members and many rows into blocks that fit in the processor's cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from lecturelib._arrays import Array
from lecturelib.network.mlp import MLP

MAX_PARAMETERS = 4000
"""The most parameters for which a Hessian is formed: 128 MB, and a second to factorise."""

_BLOCK = 200_000  # entries in a block's widest array
_BATCH = 1_000_000  # entries in the data and matrices of the members that are solved together
_LEAST_ROWS = 256  # with fewer, adding up d × d matrices would cost more than forming them


def check_size(d: int) -> None:
    """Refuse a network whose Hessian would be too large, before anything is allocated."""
    if d > MAX_PARAMETERS:
        raise ValueError(
            f"the network has {d:,} parameters, too large for an exact Hessian (the limit is "
            f"{MAX_PARAMETERS:,}); use fewer units or inputs, or train it with sgd"
        )


def row_blocks(p: int, width: int, least: int = _LEAST_ROWS) -> Iterator[slice]:
    """Nearly equal runs of rows, for arrays with ``width`` entries a row."""
    count = -(-p // max(least, _BLOCK // width))
    for k in range(count):
        yield slice(k * p // count, (k + 1) * p // count)


def member_blocks(members: int, entries: int, budget: int = _BLOCK) -> Iterator[slice]:
    """Runs of members, for arrays with so many ``entries`` a member."""
    step = max(1, budget // entries)
    for start in range(0, members, step):
        yield slice(start, min(start + step, members))


def stack_batches(nets: MLP, p: int) -> Iterator[slice]:
    """Runs of members whose p rows and d × d matrices may be held at once."""
    members, d = nets.params.shape
    return member_blocks(members, p * (nets.sizes[0] + nets.sizes[-1] + 1) + 4 * d * d, _BATCH)


def take(data: Array, members: slice | np.ndarray) -> Array:
    """Some members' data. A first axis of length one is shared by all members."""
    return data if len(data) == 1 else data[members]


def average(
    sums: Callable[[MLP, Array, Array], tuple[Array, ...]],
    net: MLP,
    x: Array,
    y: Array,
    second_order: bool,
) -> list[Array]:
    """Turn ``sums`` over a block of pairs into means over all pairs, for a stack of R networks.

    ``x`` and ``y`` are (R or 1, ..., p). The rows are cut in the same places whatever R is, so a
    member of a stack gets the very result that it would get alone. Sums of
    ``second_order`` are d × d matrices, and need more room at each row.
    """
    members, p = len(net.params), x.shape[-1]
    width = net.params.shape[-1] if second_order else 2 * sum(net.sizes)
    parts, least = [], _LEAST_ROWS
    if second_order and (len(net.sizes) > 3 or net.output != "linear" or net.sizes[-1] > 1):
        # Such a Hessian holds a product for every two neurons of a layer, at each row.
        least = max(1, min(least, 10_000_000 // max(net.sizes) ** 2))
    for some in member_blocks(members, width * p):
        nets, xs, ys = net._with(net.params[some]), take(x, some), take(y, some)
        totals: tuple[Array, ...] = ()
        for rows in row_blocks(p, width, least):
            block = sums(nets, xs[..., rows], ys[..., rows])
            totals = tuple(map(np.add, totals, block)) if totals else block
        parts.append(totals)
    return [np.concatenate(totals) / p for totals in zip(*parts, strict=True)]
