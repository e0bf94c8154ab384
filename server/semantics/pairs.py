"""Compare every pair of texts, one block of rows at a time."""

import time
from typing import NamedTuple

import numpy as np

from .vectors import Checkpoint, in_ten_thousandths, rounded, top

PREVIEWED = (1.0, 0.98, 0.95, 0.9)

_BLOCK_SCORES = 1 << 23
_MIN_BLOCK_ROWS = 128


class Pair(NamedTuple):
    a: int
    b: int
    score: float
    """In ten-thousandths."""


class Repeats:
    """At one cut-off. A text that is kept takes every later one that reaches the cut-off with it, so nothing chains."""

    def __init__(self, cut_off: float, count: int) -> None:
        self.cut_off = cut_off
        self._kept = np.full(count, -1)
        self._scores = np.zeros(count, np.float32)

    @property
    def count(self) -> int:
        return int((self._kept >= 0).sum())

    def add(self, block: np.ndarray, highest: np.ndarray, start: int) -> None:
        least, kept = in_ten_thousandths(self.cut_off), self._kept[start:]
        for row in np.flatnonzero(highest >= least).tolist():
            if kept[row] < 0:
                taken = np.flatnonzero((block[row] >= least) & (kept < 0))
                kept[taken], self._scores[start + taken] = start + row, block[row, taken]

    def pairs(self, most: int | None = None) -> list[Pair]:
        """Each repeat as `b`, with the text that is kept. The least alike come first."""
        repeats = np.flatnonzero(self._kept >= 0)
        weakest = repeats[top(-self._scores[repeats], most or len(repeats))].tolist()
        return [Pair(int(self._kept[b]), b, float(self._scores[b])) for b in weakest]

    def groups(self) -> list[list[int]]:
        """Largest first, each beginning with the text to keep."""
        groups: dict[int, list[int]] = {}
        for repeat in np.flatnonzero(self._kept >= 0).tolist():
            groups.setdefault(kept := int(self._kept[repeat]), [kept]).append(repeat)
        return sorted(groups.values(), key=lambda group: (-len(group), group[0]))


class Comparison(NamedTuple):
    closest: list[Pair]
    furthest: Pair
    odd: int
    asked: Repeats | None
    """At the caller's cut-off."""
    previews: list[Repeats]
    """At a few others, if the caller gave none."""


def compare(vectors: np.ndarray, k: int, cut_off: float | None, checkpoint: Checkpoint) -> Comparison:
    count = len(vectors)
    # A pair is numbered a * count + b. Blocks come in that order, so an earlier pair wins a tie.
    numbers, scores = np.empty(0, np.int64), np.empty(0, np.float32)
    furthest = Pair(0, 0, np.inf)
    repeats_at = [Repeats(own, count) for own in (PREVIEWED if cut_off is None else [cut_off])]
    step = max(_MIN_BLOCK_ROWS, _BLOCK_SCORES // count)
    for start in range(0, count - 1, step):
        checkpoint()
        block = rounded(vectors[start : start + step] @ vectors[start:].T)
        square, repeats = block[:, : len(block)], np.tri(len(block), dtype=bool)

        square[repeats] = np.inf
        row, column = divmod(int(block.argmin()), block.shape[1])
        if block[row, column] < furthest.score:
            furthest = Pair(start + row, start + column, float(block[row, column]))

        square[repeats] = -np.inf
        floor = scores[-1] if len(scores) == k else -np.inf
        flat = block.ravel()
        places = top(flat, k) if floor == -np.inf else np.flatnonzero(flat > floor)
        places = places[flat[places] > floor]
        places = places[top(flat[places], k)]
        rows, columns = np.divmod(places, block.shape[1])
        numbers = np.concatenate([numbers, (start + rows) * count + start + columns])
        scores = np.concatenate([scores, flat[places]])
        kept = top(scores, k)
        numbers, scores = numbers[kept], scores[kept]

        highest = block.max(axis=1)
        for own in repeats_at:
            own.add(block, highest, start)
    closest = [Pair(*divmod(int(number), count), float(score)) for number, score in zip(numbers, scores, strict=True)]
    asked = None if cut_off is None else repeats_at.pop()
    return Comparison(closest, furthest, _odd_one_out(vectors), asked, repeats_at)


def closest(vectors: np.ndarray, others: np.ndarray, checkpoint: Checkpoint) -> tuple[np.ndarray, np.ndarray]:
    """For each vector, the place of its closest among `others`, and their score in ten-thousandths."""
    places, scores = np.empty(len(vectors), np.intp), np.empty(len(vectors), np.float32)
    step = max(1, _BLOCK_SCORES // 2 // len(others))
    for start in range(0, len(vectors), step):
        checkpoint()
        block = rounded(vectors[start : start + step] @ others.T)
        places[start : start + step], scores[start : start + step] = block.argmax(axis=1), block.max(axis=1)
    return places, scores


def matrix(vectors: np.ndarray) -> np.ndarray:
    return rounded(vectors @ vectors.T)


def _odd_one_out(vectors: np.ndarray) -> int:
    """The text with the lowest mean similarity to the others."""
    return int(rounded((vectors @ vectors.sum(axis=0) - 1) / (len(vectors) - 1)).argmin())


def seconds_to_compare(pairs: int, dimensions: int = 384) -> float:
    """A forecast from this machine's speed on a small product."""
    probe = np.ones((512, dimensions), np.float32)
    times: list[float] = []
    for _ in range(5):
        started = time.perf_counter()
        rounded(probe[:256] @ probe.T).argmin()
        times.append(time.perf_counter() - started)
    return min(times) * pairs / (256 * 512)
