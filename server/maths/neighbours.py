"""Closest texts among more vectors than can be compared pair by pair.

A graph of 8-bit copies (usearch's HNSW) proposes neighbours, and may miss a few. Every score is then computed from the
vectors themselves, which may lie in a file. One thread builds the graph in order, so the result repeats. A search
changes nothing, so several threads may share it.
"""

from typing import Any, Self

import numpy as np

from ...errors import SemanticsError, how_to_add
from ...workers.cores import default_workers
from .vectors import CancelCheck, Rows, rounded

APPROXIMATE = "The search for close texts was approximate, so a few pairs may be missed; each score is exact."

_BLOCK_ROWS = 1024
_CANDIDATES = 8
"""So many more than are wanted are scored exactly, since the copies put near ties in the wrong order."""
_LINKS = 16
_BREADTH_TO_ADD = 96
_BREADTH_TO_SEARCH = 128

NO_EQUAL = -1


def require_library() -> Any:
    """The module of the index. Raises SemanticsError if it is not installed."""
    try:
        import usearch.index
    except ImportError:
        raise SemanticsError(f"Comparing so many rows needs an extra: {how_to_add('large')}.") from None
    return usearch.index


class NeighbourIndex:
    """Finds the closest among some rows of `vectors`, which are unit rows in float32."""

    def __init__(self, vectors: Rows) -> None:
        self._vectors = vectors
        self._search_threads = default_workers()
        self._graph = require_library().Index(
            ndim=vectors.shape[1],
            metric="cos",
            dtype="i8",
            connectivity=_LINKS,
            expansion_add=_BREADTH_TO_ADD,
            expansion_search=_BREADTH_TO_SEARCH,
        )

    @classmethod
    def of(cls, vectors: Rows, check_cancelled: CancelCheck) -> Self:
        """The index of all rows."""
        index = cls(vectors)
        for start in range(0, len(vectors), _BLOCK_ROWS):
            check_cancelled()
            index.add(np.arange(start, min(start + _BLOCK_ROWS, len(vectors))))
        return index

    def __len__(self) -> int:
        return len(self._graph)

    def add(self, rows: np.ndarray) -> None:
        if len(rows):
            self._graph.add(rows, _in_eight_bits(self._vectors[rows]), threads=1)

    def closest(self, queries: np.ndarray, count: int, equals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each query, the closest rows and their scores in ten-thousandths. The best is first, then the lowest.

        `equals` has for each query a row that is scored even if the graph misses it, or NO_EQUAL.
        """
        rows = self._propose(queries, min(count + _CANDIDATES, len(self)))
        is_missed = (equals != NO_EQUAL) & (rows != equals[:, None]).all(axis=1)
        rows[is_missed, -1] = equals[is_missed]
        scores = np.empty(rows.shape, np.float32)
        for rank, proposed in enumerate(rows.T):
            scores[:, rank] = rounded(np.einsum("ij,ij->i", queries, self._vectors[proposed]))
        order = np.lexsort((rows, -scores))[:, :count]
        return np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1)

    def _propose(self, queries: np.ndarray, count: int) -> np.ndarray:
        matches = self._graph.search(_in_eight_bits(queries), count, threads=self._search_threads)
        rows = np.atleast_2d(matches.keys).astype(np.intp)
        if len(queries) == 1:
            return rows
        # Where the graph led to fewer rows, the rest is undefined.
        is_defined = np.arange(count) < matches.counts[:, None]
        return np.where(is_defined, rows, rows[:, :1])


def _in_eight_bits(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to the whole range, which a cosine does not notice."""
    largest = np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-12)
    return np.rint(vectors * (127 / largest)).astype(np.int8)


class EqualVectors:
    """Knows the rows of `vectors` by a hash of their bits, since a graph may miss an equal row and nobody expects that.

    Two hashes may meet by chance, so score what it finds.
    """

    def __init__(self, vectors: Rows, check_cancelled: CancelCheck) -> None:
        self._factors = np.random.default_rng(0).integers(1 << 63, size=vectors.shape[1], dtype=np.uint64) * 2 + 1
        hashes = np.empty(len(vectors), np.uint64)
        for start in range(0, len(vectors), _BLOCK_ROWS):
            check_cancelled()
            block = slice(start, start + _BLOCK_ROWS)
            hashes[block] = self._hashes_of(vectors[block])
        self._hashes, self._first_rows = np.unique(hashes, return_index=True)

    def first_of(self, queries: np.ndarray) -> np.ndarray:
        """For each query, the first row that equals it, or NO_EQUAL."""
        hashes = self._hashes_of(queries)
        positions = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        return np.where(self._hashes[positions] == hashes, self._first_rows[positions], NO_EQUAL)

    def _hashes_of(self, vectors: np.ndarray) -> np.ndarray:
        bits = np.ascontiguousarray(vectors, np.float32).view(np.uint32)
        return bits.astype(np.uint64) @ self._factors
