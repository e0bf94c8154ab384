"""Duplicates among more vectors than can be compared pair by pair.

Each row that is kept lies in the partition of its nearest centre, and a later row is compared with the rows of the
partitions nearest to it. No step depends on the order in which threads end, so the result repeats.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from .repeats import Repeats
from .threads import on_all_cores
from .vectors import CancelCheck, Rows, rounded, unit

_BLOCK_ROWS = 1024
_BATCH_ROWS = 8 * _BLOCK_ROWS
"""Within a batch every pair is compared."""
_SAMPLED_FOR_A_CENTRE = 32
_ROUNDS = 4
_PROBES_AT_POINT_NINE = 20
_NEARLY = 1e-4
_NONE = np.iinfo(np.intp).max


def find_repeats(
    vectors: Rows, cut_off: float, check_cancelled: CancelCheck, on_progress: Callable[[int], None] | None = None
) -> Repeats:
    """The rows that reach the cut-off with an earlier row that is kept. `on_progress` hears how many are done.

    Only rows that are kept enter a partition, so a text that is repeated a million times costs no more than others.
    """
    repeats = Repeats(cut_off, len(vectors))
    partitions = _Partitions(vectors, cut_off, check_cancelled)
    for start in range(0, len(vectors), _BATCH_ROWS):
        check_cancelled()
        batch = np.array(vectors[start : start + _BATCH_ROWS])
        homes, probes = partitions.nearest(batch)
        _give(repeats, vectors, start, partitions.earliest(batch, probes))
        _within_batch(repeats, vectors, batch, start)
        is_kept = repeats.are_kept(start + np.arange(len(batch)))
        partitions.add(start + np.flatnonzero(is_kept), homes[is_kept])
        if on_progress:
            on_progress(start + len(batch))
    return repeats


def _within_batch(repeats: Repeats, vectors: Rows, batch: np.ndarray, start: int) -> None:
    for offset in range(0, len(batch), _BLOCK_ROWS):
        block = batch[offset : offset + _BLOCK_ROWS]
        kept = np.flatnonzero(repeats.are_kept(start + np.arange(offset)))
        if len(kept):
            compare = partial(_earliest, others=batch[kept], rows=start + kept, cut_off=repeats.least_score / 10_000)
            parts = on_all_cores(compare, np.array_split(block, 8))
            _give(repeats, vectors, start + offset, np.concatenate(parts))
        scores = rounded(block @ block.T)
        scores[np.tri(len(block), dtype=bool)] = -np.inf
        repeats.take_from(scores, scores.max(axis=1), start + offset)


def _give(repeats: Repeats, vectors: Rows, start: int, earliest: np.ndarray) -> None:
    """Make each row from `start` a repeat of the row that was found for it, unless it is one already."""
    rows = start + np.flatnonzero(earliest != _NONE)
    rows = rows[repeats.are_kept(rows)]
    originals = earliest[rows - start]
    scores = rounded(np.einsum("ij,ij->i", vectors[rows], vectors[originals]))
    repeats.originals[rows] = originals
    repeats.scores[rows] = np.maximum(scores, repeats.least_score)


def _earliest(queries: np.ndarray, others: np.ndarray, rows: np.ndarray, cut_off: float) -> np.ndarray:
    """For each query, the first of `rows` that reaches the cut-off with it once the score is rounded."""
    reaches = queries @ others.T >= cut_off - _NEARLY / 2
    first = reaches.argmax(axis=1)
    return np.where(reaches[np.arange(len(queries)), first], rows[first], _NONE)


class _Partitions:
    def __init__(self, vectors: Rows, cut_off: float, check_cancelled: CancelCheck) -> None:
        self._vectors = vectors
        self._cut_off = cut_off
        count = max(1, min(len(vectors) // _SAMPLED_FOR_A_CENTRE, int(1.5 * math.sqrt(len(vectors)))))
        # The further apart two repeats may be, the further apart their partitions may be too.
        self._probes = min(count, max(8, round(_PROBES_AT_POINT_NINE * ((1 - cut_off) / 0.1) ** 1.5)))
        self._rows = [np.empty(0, np.intp)] * count
        chosen = np.random.default_rng(0).permutation(len(vectors))[: count * _SAMPLED_FOR_A_CENTRE]
        sample = np.array(vectors[np.sort(chosen)])
        self._centres = sample[::_SAMPLED_FOR_A_CENTRE][:count].copy()
        for _ in range(_ROUNDS):
            check_cancelled()
            homes, _ = self.nearest(sample)
            np.add.at(self._centres, homes, sample)
            self._centres = unit(self._centres)

    def nearest(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's own partition, and those to look in."""

        def of_block(start: int) -> tuple[np.ndarray, np.ndarray]:
            scores = batch[start : start + _BLOCK_ROWS] @ self._centres.T
            homes = scores.argmax(axis=1)
            # Among equal centres too, its own is one of them.
            scores[np.arange(len(homes)), homes] = np.inf
            return homes, np.argpartition(scores, -self._probes, axis=1)[:, -self._probes :].copy()

        homes, probes = zip(*on_all_cores(of_block, range(0, len(batch), _BLOCK_ROWS)), strict=True)
        return np.concatenate(homes), np.concatenate(probes)

    def earliest(self, batch: np.ndarray, probes: np.ndarray) -> np.ndarray:
        askers = [positions // self._probes for positions in self._by_partition(probes.ravel())]

        def in_some(partitions: np.ndarray) -> np.ndarray:
            found = np.full(len(batch), _NONE)
            for partition in partitions.tolist():
                rows, asking = self._rows[partition], askers[partition]
                if len(rows) and len(asking):
                    here = _earliest(batch[asking], self._vectors[rows], rows, self._cut_off)
                    found[asking] = np.minimum(found[asking], here)
            return found

        shares = np.array_split(np.arange(len(self._rows)), 32)
        return np.minimum.reduce(on_all_cores(in_some, shares))

    def add(self, rows: np.ndarray, homes: np.ndarray) -> None:
        for partition, positions in enumerate(self._by_partition(homes)):
            self._rows[partition] = np.concatenate([self._rows[partition], rows[positions]])

    def _by_partition(self, partitions: np.ndarray) -> list[np.ndarray]:
        """For each partition, the positions that name it, in order."""
        order = np.argsort(partitions, kind="stable")
        return np.split(order, np.searchsorted(partitions[order], np.arange(1, len(self._rows))))
