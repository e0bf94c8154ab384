"""BM25, as a share of the most that the query could score.

Files store only their items' terms, and one sort inverts them. So files can be joined in any combination, and the
statistics are those of the caller's corpus alone.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

_K1 = 1.2
_B = 0.75
_ITEM_BITS = np.uint64(32)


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
        damping = (_K1 * (1 - _B + _B * self.lengths / mean_length))[self.items]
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
        items, terms = np.divmod(distinct_pairs, max(self.width, 1))
        return Matches(items, terms, counts, lengths, self.width)


def idf_of(holders: np.ndarray, items: int) -> np.ndarray:
    """The weight of terms that so many of the items hold."""
    return np.log1p((items - holders + 0.5) / (holders + 0.5))


class _Postings(NamedTuple):
    """How often each item has each term, by term and then by item."""

    terms: np.ndarray
    items: np.ndarray
    counts: np.ndarray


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
        """A term that the query repeats is matched where it first stands."""
        postings = self._postings
        numbers: dict[int, int] = {}
        for number, term in enumerate(query):
            numbers.setdefault(term, number)
        wanted = np.array(list(numbers), np.uint32)
        starts = np.searchsorted(postings.terms, wanted)
        ends = np.searchsorted(postings.terms, wanted, "right")
        runs = [slice(0), *map(slice, starts.tolist(), ends.tolist())]
        items = np.concatenate([postings.items[run] for run in runs], dtype=np.intp)
        counts = np.concatenate([postings.counts[run] for run in runs])
        terms = np.repeat(np.array(list(numbers.values()), np.intp), ends - starts)
        return Matches(items, terms, counts, self.lengths, len(query))

    @cached_property
    def _postings(self) -> _Postings:
        # A pair is one number, with the term in its upper half and the item in its lower.
        pairs = self.ids.astype(np.uint64)
        pairs <<= _ITEM_BITS
        pairs |= np.repeat(np.arange(len(self.lengths), dtype=np.uint32), self.lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        terms = pairs >> _ITEM_BITS
        return _Postings(terms.astype(np.uint32), pairs.astype(np.uint32), counts.astype(np.int32))
