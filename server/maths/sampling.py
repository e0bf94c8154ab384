"""Random samples with a fixed seed."""

import math
from collections.abc import Collection

import numpy as np

from .vectors import Best

_DRAWING_SEED = 20_240_611
"""Not a seed that callers use themselves, so that their own draws are not taken for ours."""
_LEAST_KNOWN_SHARE = 0.8
_LOTS_AT_ONCE = 1 << 18


def sample_rows(rows: np.ndarray, size: int) -> np.ndarray:
    """At most `size` of the rows, in their order."""
    if len(rows) <= size:
        return rows
    shuffled = np.random.default_rng(0).permutation(len(rows))
    return rows[np.sort(shuffled[:size])]


def draw(count: int, size: int, known: Collection[int] = ()) -> np.ndarray:
    """The next `size` of `count` items to label, leaving out those that are known."""
    # Each item has a lot of its own, so rows that are added to a table leave the order of the others as it was.
    lots = np.random.default_rng(_DRAWING_SEED)
    lowest = Best(size + len(known))
    for start in range(0, count, _LOTS_AT_ONCE):
        indices = np.arange(start, min(start + _LOTS_AT_ONCE, count))
        lowest.offer(indices, -lots.random(len(indices)))
    return lowest.indices[~np.isin(lowest.indices, list(known))][:size]


def were_drawn(count: int, known: list[int]) -> np.ndarray:
    """Which of the known items came from `draw`. A caller may have passed over a few of a sample."""
    order = draw(count, math.ceil(len(known) / _LEAST_KNOWN_SHARE))
    known_so_far = np.cumsum(np.isin(order, known))
    lengths = np.arange(1, len(order) + 1)
    is_dense = known_so_far >= _LEAST_KNOWN_SHARE * lengths
    return np.isin(known, order[: lengths[is_dense].max(initial=0)])
