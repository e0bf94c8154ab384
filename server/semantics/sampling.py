"""Random samples with a fixed seed."""

import numpy as np

_DRAWING_SEED = 20_240_611
"""Not a seed that callers use themselves, so that their own draws are not taken for ours."""
_LEAST_KNOWN_SHARE = 0.8


def sample_rows(rows: np.ndarray, size: int) -> np.ndarray:
    """At most `size` of the rows, in their order."""
    if len(rows) <= size:
        return rows
    shuffled = np.random.default_rng(0).permutation(len(rows))
    return rows[np.sort(shuffled[:size])]


def draw(count: int, size: int, known: np.ndarray) -> np.ndarray:
    """The next `size` of `count` items to label, leaving out those that are known."""
    order = _drawing_order(count)
    return order[~np.isin(order, known)][:size]


def were_drawn(count: int, known: np.ndarray) -> np.ndarray:
    """Which of the known items came from `draw`. A caller may have passed over a few of a sample."""
    ranks = np.argsort(_drawing_order(count))[known]
    ascending = np.sort(ranks)
    known_so_far = np.arange(1, len(known) + 1)
    is_dense = known_so_far >= _LEAST_KNOWN_SHARE * (ascending + 1)
    last_drawn = ascending[is_dense].max(initial=-1)
    return ranks <= last_drawn


def drawing_lots() -> np.random.Generator:
    """Its `random` gives the lot of each item in turn. The lowest lots are drawn first."""
    return np.random.default_rng(_DRAWING_SEED)


def _drawing_order(count: int) -> np.ndarray:
    # Each item has a lot of its own, so rows that are added to a table leave the order of the others as it was.
    lots = drawing_lots().random(count)
    return np.argsort(lots, kind="stable")
