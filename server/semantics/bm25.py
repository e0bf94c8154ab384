"""BM25 by one pass over the items' terms, as a share of the most that the query could score.

There is no inverted index to build: a pass over a large tree takes milliseconds, the terms of files can be joined in
any combination, and the statistics are those of the caller's corpus alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_K1 = 1.2
_B = 0.75
_BLOCK = 1 << 18


class Matches(NamedTuple):
    """How often each item has each of the query's terms, where it has it at all."""

    items: np.ndarray
    terms: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray
    """Of every item."""
    width: int
    """The number of the query's terms."""

    def idf(self) -> np.ndarray:
        return idf_of(np.bincount(self.terms, minlength=self.width), len(self.lengths))

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """For each item, the sum of its terms' weights, each saturating toward its full weight."""
        damping = _K1 * (1 - _B + _B * self.lengths[self.items] / max(self.lengths.mean(), 1))
        return np.bincount(self.items, weights[self.terms] * self.counts / (self.counts + damping), len(self.lengths))

    def present(self, weights: np.ndarray) -> np.ndarray:
        """For each item, the sum of the weights of the terms that it has at all."""
        return np.bincount(self.items, weights[self.terms], len(self.lengths))

    def shares(self) -> np.ndarray:
        """From 0 to 1 for each item: BM25 over the sum of the terms' IDF, so a poor best hit stays poor."""
        idf = self.idf()
        return self.weighted(idf) / (idf.sum() or 1)

    def grouped(self, groups: np.ndarray, count: int) -> "Matches":
        """With the items of each group, such as a file's, as one."""
        keys, places = np.unique(groups[self.items] * self.width + self.terms, return_inverse=True)
        counts, lengths = np.bincount(places, self.counts, len(keys)), np.bincount(groups, self.lengths, count)
        return Matches(*np.divmod(keys, max(self.width, 1)), counts, lengths, self.width)


def idf_of(found: np.ndarray, items: int) -> np.ndarray:
    return np.log1p((items - found + 0.5) / (found + 0.5))


class TermLists:
    """The terms of every item, end to end."""

    def __init__(self, ids: np.ndarray, lengths: np.ndarray) -> None:
        self.ids = ids
        self.lengths = lengths.astype(np.intp)
        self._ends = np.cumsum(self.lengths)

    @classmethod
    def of(cls, lists: Sequence[bytes]) -> "TermLists":
        return cls(np.frombuffer(b"".join(lists), np.uint32), np.array([len(ids) // 4 for ids in lists], np.intp))

    def own(self, item: int) -> np.ndarray:
        return self.ids[self._ends[item] - self.lengths[item] : self._ends[item]]

    def select(self, items: np.ndarray) -> "TermLists":
        """`items` is in order."""
        is_chosen = np.zeros(len(self.lengths), bool)
        is_chosen[items] = True
        return TermLists(self.ids[np.repeat(is_chosen, self.lengths)], self.lengths[items])

    def match(self, query: Sequence[int]) -> Matches:
        wanted = np.array(query, np.uint32)
        order = np.argsort(wanted)
        # A table of the low bits rules out nearly every term at the cost of one look.
        is_likely = np.zeros(1 << 16, bool)
        is_likely[wanted.astype(np.uint16)] = True
        keys = [np.empty(0, np.intp)]
        for start in range(0, len(self.ids), _BLOCK):
            block = self.ids[start : start + _BLOCK]
            places = np.flatnonzero(is_likely.take(block.astype(np.uint16)))
            terms = order[np.searchsorted(wanted[order], block[places]).clip(max=len(wanted) - 1)]
            is_match = wanted[terms] == block[places]
            keys.append(np.searchsorted(self._ends, start + places[is_match], "right") * len(wanted) + terms[is_match])
        found, counts = np.unique(np.concatenate(keys), return_counts=True)
        return Matches(*np.divmod(found, max(len(wanted), 1)), counts, self.lengths, len(wanted))
