"""BM25 over sorted arrays, as a share of the most that the query could score."""

import numpy as np

_K1 = 1.2
_B = 0.75


class Bm25:
    def __init__(self, term_ids: list[bytes]) -> None:
        """`term_ids` holds the int64 terms of each item."""
        self._size = len(term_ids)
        lengths = np.array([len(ids) // 8 for ids in term_ids], np.intp)
        # The item takes a hash's low bits, so one plain sort groups by term and then by item.
        self._item_bits = max(self._size - 1, 1).bit_length()
        keys = np.frombuffer(b"".join(term_ids), np.int64) >> self._item_bits << self._item_bits
        keys |= np.repeat(np.arange(self._size), lengths)
        keys.sort()
        firsts = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
        self._keys = keys[firsts]
        counts = np.diff(firsts, append=len(keys)).astype(np.float32)
        damping = (_K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1))).astype(np.float32)
        self._weights = counts / (counts + damping[self._items(self._keys)])

    def scores(self, query: list[int]) -> np.ndarray:
        """From 0 to 1 for each item: BM25 over the sum of the terms' IDF, so a poor best hit stays poor."""
        scores = np.zeros(self._size, np.float32)
        most = 0.0
        for term in query:
            postings = self._postings(term)
            idf = self._idf(term)
            scores[self._items(self._keys[postings])] += np.float32(idf) * self._weights[postings]
            most += idf
        return scores / np.float32(most or 1)

    def shares(self, query: list[int], term_ids: list[bytes]) -> np.ndarray:
        """For parts of an item: the share of the query's IDF that each has at all."""
        idfs = {term: self._idf(term) for term in query}
        found = (sorted(idfs.keys() & set(np.frombuffer(ids, np.int64).tolist()), key=query.index) for ids in term_ids)
        return np.array([sum(map(idfs.__getitem__, terms)) for terms in found], np.float32) / (sum(idfs.values()) or 1)

    def _idf(self, term: int) -> float:
        postings = self._postings(term)
        found = postings.stop - postings.start
        return float(np.log1p((self._size - found + 0.5) / (found + 0.5)))

    def _postings(self, term: int) -> slice:
        first = term >> self._item_bits << self._item_bits
        last = first | ((1 << self._item_bits) - 1)
        return slice(int(np.searchsorted(self._keys, first)), int(np.searchsorted(self._keys, last, "right")))

    def _items(self, keys: np.ndarray) -> np.ndarray:
        return keys & ((1 << self._item_bits) - 1)
