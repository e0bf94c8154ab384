"""Compare every pair of texts, one block of rows at a time."""

import time
from typing import NamedTuple

import numpy as np

from .vectors import Checkpoint, rounded, top

_BLOCK_SCORES = 1 << 23
_MIN_BLOCK_ROWS = 128


class Pair(NamedTuple):
    a: int
    b: int
    score: float
    """In ten-thousandths."""


class Comparison(NamedTuple):
    closest: list[Pair]
    furthest: Pair
    duplicates: list[np.ndarray]
    """Largest first. Each member reaches the cut-off with at least one other."""


def compare(vectors: np.ndarray, k: int, cut_off: float | None, checkpoint: Checkpoint) -> Comparison:
    count = len(vectors)
    # A pair is numbered a * count + b. Blocks come in that order, so an earlier pair wins a tie.
    numbers, scores = np.empty(0, np.int64), np.empty(0, np.float32)
    furthest = Pair(0, 0, np.inf)
    families = np.arange(count)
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

        if cut_off is not None:
            _join(families, block >= round(cut_off * 10_000, 6), start)
    closest = [Pair(*divmod(int(number), count), float(score)) for number, score in zip(numbers, scores, strict=True)]
    return Comparison(closest, furthest, _groups(families))


def matrix(vectors: np.ndarray) -> np.ndarray:
    return rounded(vectors @ vectors.T)


def odd_one_out(vectors: np.ndarray) -> int:
    """The text with the lowest mean similarity to the others."""
    return int(rounded((vectors @ vectors.sum(axis=0) - 1) / (len(vectors) - 1)).argmin())


def seconds_to_compare(count: int, dimensions: int = 384) -> float:
    """A forecast from this machine's speed on a small product."""
    probe = np.ones((512, dimensions), np.float32)
    times: list[float] = []
    for _ in range(5):
        started = time.perf_counter()
        rounded(probe[:256] @ probe.T).argmin()
        times.append(time.perf_counter() - started)
    return min(times) * (count * count / 2) / (256 * 512)


def _join(families: np.ndarray, close: np.ndarray, start: int) -> None:
    for row in np.flatnonzero(close.any(axis=1)):
        others = families[start:][close[row]]
        own = families[start + row]
        if (others != own).any():
            merged = np.zeros(len(families), bool)
            merged[others] = True
            families[merged[families]] = own


def _groups(families: np.ndarray) -> list[np.ndarray]:
    members = np.flatnonzero(np.bincount(families)[families] > 1)
    members = members[np.argsort(families[members], kind="stable")]
    groups = np.split(members, np.flatnonzero(np.diff(families[members])) + 1) if len(members) else []
    return sorted(groups, key=lambda group: (-len(group), group[0]))
