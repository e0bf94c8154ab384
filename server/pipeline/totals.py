"""The results of a step, and totals that grow with each block of them in memory that does not."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from .. import limits
from ..answers.view import CountsBy, View
from ..call import Call
from ..items.source import Chunk
from ..maths.vectors import Rows, shown

QUANTILES = {"min": 0, "5%": 0.05, "10%": 0.1, "25%": 0.25, "50%": 0.5, "75%": 0.75, "max": 1}
_BLOCK_ENTRIES = 50_000
_HIGHEST_SCORE = 10_000


class Results(NamedTuple):
    """An entry for each item that is embedded. Those are all, unless the call's time ran out."""

    entries: Rows
    indices: np.ndarray | range

    def blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Indices with their entries, a few at a time."""
        for start in range(0, len(self.indices), _BLOCK_ENTRIES):
            block = slice(start, start + _BLOCK_ENTRIES)
            yield np.asarray(self.indices[block]), self.entries[block]

    def at(self, indices: Sequence[int] | np.ndarray) -> np.ndarray:
        wanted = np.asarray(indices, np.intp)
        return self.entries[wanted if isinstance(self.indices, range) else self.indices.searchsorted(wanted)]

    def of(self, chunk: Chunk) -> tuple[np.ndarray, np.ndarray]:
        """The offsets of a chunk's items that have entries, and those entries."""
        offsets = np.arange(len(chunk.indices))
        if not isinstance(self.indices, range):
            offsets = offsets[np.isin(chunk.indices, self.indices)]
        return offsets, self.at(chunk.indices[offsets])


class ScoreSpread:
    """How often each score occurs. Scores are in ten-thousandths, so their quantiles are exact."""

    def __init__(self) -> None:
        self._counts = np.zeros(2 * _HIGHEST_SCORE + 1, np.int64)

    def add(self, scores: np.ndarray) -> None:
        bins = scores.clip(-_HIGHEST_SCORE, _HIGHEST_SCORE).astype(np.intp) + _HIGHEST_SCORE
        self._counts += np.bincount(bins, minlength=len(self._counts))

    def quantiles(self) -> dict[str, float]:
        """Enough for a caller to choose a cut-off."""
        so_far = np.cumsum(self._counts)
        ranks = [int(share * (so_far[-1] - 1)) for share in QUANTILES.values()]
        scores = np.searchsorted(so_far, ranks, "right") - _HIGHEST_SCORE
        return dict(zip(QUANTILES, map(shown, scores), strict=True))


def count_by_value(
    call: Call, view: View, results: Results, categories_of: Callable[[np.ndarray], list[list[int]]]
) -> CountsBy:
    """Count the labels or groups of each value of `by`. `categories_of` gives those of each entry. It blocks."""
    counts = CountsBy()
    for part in view.parts(counts_by=True) if view.by else ():
        call.check_cancelled()
        offsets, entries = results.of(part.chunk)
        if part.corpus.counts_by:
            counts.add_templates([part.corpus.counts_by[offset] for offset in offsets.tolist()], categories_of(entries))
        else:
            counts.add([part.by_values[offset] for offset in map(int, offsets)], categories_of(entries))
        if len(counts.items) > limits.ITEMS:
            raise InputError(f"`by` has over {limits.ITEMS:,} values. Use a coarser one, such as month(column).")
    call.note_once(*view.source.findings.notes)
    return counts
