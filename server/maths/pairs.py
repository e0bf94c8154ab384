"""Compare every pair of texts in one list, a block of rows at a time."""

import time
from typing import NamedTuple

import numpy as np

from .repeats import Pair, Repeats
from .vectors import CancelCheck, rounded, top

PREVIEWED_CUT_OFFS = (1.0, 0.98, 0.95, 0.9)

_BLOCK_SCORES = 1 << 23
_MIN_BLOCK_ROWS = 128
_PROBES = 5


class Comparison(NamedTuple):
    """What comparing every pair has shown."""

    closest: list[Pair]
    furthest: Pair
    odd_one_out: int
    asked: Repeats | None
    """The repeats at the caller's cut-off."""
    previews: list[Repeats]
    """The repeats at a few others, if the caller gave none."""


class _ClosestPairs:
    """The `k` closest pairs so far. Blocks come in order, so an earlier pair wins a tie."""

    def __init__(self, k: int) -> None:
        self._k = k
        self._members = np.empty((0, 2), np.int64)
        self._scores = np.empty(0, np.float32)

    def add(self, block: np.ndarray, start: int) -> None:
        scores = block.ravel()
        if len(self._scores) == self._k:
            cells = np.flatnonzero(scores > self._scores[-1])
        else:
            cells = top(scores, self._k)
            cells = cells[scores[cells] > -np.inf]
        members = start + np.column_stack(np.unravel_index(cells, block.shape))
        members = np.concatenate([self._members, members])
        scores = np.concatenate([self._scores, scores[cells]])
        best = top(scores, self._k)
        self._members = members[best]
        self._scores = scores[best]

    def pairs(self) -> list[Pair]:
        scored = zip(self._members.tolist(), self._scores.tolist(), strict=True)
        return [Pair(a, b, score) for (a, b), score in scored]


def compare(
    vectors: np.ndarray, k: int, cut_off: float | None, check_cancelled: CancelCheck, files: np.ndarray | None = None
) -> Comparison:
    """Compare unit vectors. With `files`, the ascending number of each one's file, no pair lies within a file."""
    count = len(vectors)
    if files is None:
        files = np.arange(count)
    first_partners = np.searchsorted(files, files, side="right")
    cut_offs = PREVIEWED_CUT_OFFS if cut_off is None else [cut_off]
    every_repeats = [Repeats(value, count) for value in cut_offs]
    closest = _ClosestPairs(k)
    furthest = Pair(0, 0, np.inf)

    step = max(_MIN_BLOCK_ROWS, _BLOCK_SCORES // count)
    for start in range(0, count - 1, step):
        check_cancelled()
        rows = slice(start, start + step)
        block = rounded(vectors[rows] @ vectors[start:].T)
        first_columns = first_partners[rows] - start

        _fill_before(block, first_columns, np.inf)
        lowest = _lowest_pair(block, start)
        if lowest.score < furthest.score:
            furthest = lowest

        _fill_before(block, first_columns, -np.inf)
        closest.add(block, start)
        highest = block.max(axis=1)
        for repeats in every_repeats:
            repeats.take_from(block, highest, start)

    odd_one_out = _odd_one_out(vectors)
    if cut_off is None:
        return Comparison(closest.pairs(), furthest, odd_one_out, None, every_repeats)
    return Comparison(closest.pairs(), furthest, odd_one_out, every_repeats[0], [])


def matrix(vectors: np.ndarray) -> np.ndarray:
    """Every cosine, in ten-thousandths."""
    return rounded(vectors @ vectors.T)


def seconds_to_compare(pairs: int, dimensions: int = 384) -> float:
    """A forecast from this machine's speed on a small product."""
    rows = np.ones((256, dimensions), np.float32)
    columns = np.ones((512, dimensions), np.float32)
    times: list[float] = []
    for _ in range(_PROBES):
        started = time.perf_counter()
        rounded(rows @ columns.T).argmin()
        times.append(time.perf_counter() - started)
    probed_pairs = len(rows) * len(columns)
    return min(times) * pairs / probed_pairs


def _fill_before(block: np.ndarray, first_columns: np.ndarray, value: float) -> None:
    """Overwrite the scores that belong to no pair: in each row, those before its first column."""
    for row, first_column in enumerate(first_columns.tolist()):
        block[row, :first_column] = value


def _lowest_pair(block: np.ndarray, start: int) -> Pair:
    row, column = divmod(int(block.argmin()), block.shape[1])
    return Pair(start + row, start + column, float(block[row, column]))


def _odd_one_out(vectors: np.ndarray) -> int:
    """The text with the lowest mean cosine to the others."""
    sums = vectors @ vectors.sum(axis=0)
    means = (sums - 1) / (len(vectors) - 1)
    return int(rounded(means).argmin())
