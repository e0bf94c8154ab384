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
    """How often each item has each of the query's terms: one entry for each pair that occurs."""

    items: np.ndarray
    terms: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray
    """Of every item."""
    width: int
    """The number of the query's terms."""
    whole_idf: np.ndarray | None = None
    whole_mean_length: float | None = None
    """These two are given if the items are only some of a table that is too large to hold."""

    def idf(self) -> np.ndarray:
        if self.whole_idf is not None:
            return self.whole_idf
        holders = np.bincount(self.terms, minlength=self.width)
        return idf_of(holders, len(self.lengths))

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """For each item, the sum of its terms' weights, each saturating toward its full weight."""
        mean_length = max(self.whole_mean_length or self.lengths.mean(), 1)
        damping = _K1 * (1 - _B + _B * self.lengths[self.items] / mean_length)
        scores = weights[self.terms] * self.counts / (self.counts + damping)
        return np.bincount(self.items, scores, len(self.lengths)).astype(np.float64, copy=False)

    def present(self, weights: np.ndarray) -> np.ndarray:
        """For each item, the sum of the weights of the terms that it has at all."""
        return np.bincount(self.items, weights[self.terms], len(self.lengths))

    def shares(self) -> np.ndarray:
        """From 0 to 1 for each item: BM25 over the sum of the terms' IDF, so a poor best hit stays poor."""
        idf = self.idf()
        return self.weighted(idf) / (idf.sum() or 1)

    def grouped(self, groups: np.ndarray, count: int) -> "Matches":
        """With the items of each group, such as a file's, as one."""
        pairs = groups[self.items] * self.width + self.terms
        distinct_pairs, pair_of = np.unique(pairs, return_inverse=True)
        counts = np.bincount(pair_of, self.counts, len(distinct_pairs))
        lengths = np.bincount(groups, self.lengths, count)
        return _matches_of(distinct_pairs, counts, lengths, self.width)


def _matches_of(pairs: np.ndarray, counts: np.ndarray, lengths: np.ndarray, width: int) -> Matches:
    """A pair is one number: the item times `width`, plus the term."""
    items, terms = np.divmod(pairs, max(width, 1))
    return Matches(items, terms, counts, lengths, width)


def idf_of(holders: np.ndarray, items: int) -> np.ndarray:
    """The weight of terms that so many of the items hold."""
    return np.log1p((items - holders + 0.5) / (holders + 0.5))


class TermLists:
    """The terms of every item, end to end."""

    def __init__(self, ids: np.ndarray, lengths: np.ndarray) -> None:
        self.ids = ids
        self.lengths = lengths.astype(np.intp)
        self._ends = np.cumsum(self.lengths)

    @classmethod
    def of(cls, lists: Sequence[bytes]) -> "TermLists":
        """From each item's terms as uint32."""
        ids = np.frombuffer(b"".join(lists), np.uint32)
        lengths = np.array([len(terms) // 4 for terms in lists], np.intp)
        return cls(ids, lengths)

    def of_item(self, item: int) -> np.ndarray:
        end = self._ends[item]
        return self.ids[end - self.lengths[item] : end]

    def select(self, items: np.ndarray) -> "TermLists":
        """The lists of some items, which are given in order."""
        is_chosen = np.zeros(len(self.lengths), bool)
        is_chosen[items] = True
        return TermLists(self.ids[np.repeat(is_chosen, self.lengths)], self.lengths[items])

    def match(self, query: Sequence[int]) -> Matches:
        wanted = np.array(query, np.uint32)
        order = np.argsort(wanted)
        # A table of the low bits rules out nearly every term at the cost of one look.
        is_likely = np.zeros(1 << 16, bool)
        is_likely[wanted.astype(np.uint16)] = True
        in_order = wanted[order]
        pairs = [np.empty(0, np.intp)]
        for start in range(0, len(self.ids), _BLOCK):
            block = self.ids[start : start + _BLOCK]
            likely = np.flatnonzero(is_likely.take(block.astype(np.uint16)))
            nearest = np.searchsorted(in_order, block[likely]).clip(max=len(wanted) - 1)
            terms = order[nearest]
            is_match = wanted[terms] == block[likely]
            items = np.searchsorted(self._ends, start + likely[is_match], "right")
            pairs.append(items * len(wanted) + terms[is_match])
        distinct_pairs, counts = np.unique(np.concatenate(pairs), return_counts=True)
        return _matches_of(distinct_pairs, counts, self.lengths, len(wanted))
