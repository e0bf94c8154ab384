"""Equal vectors among millions. A graph of neighbours may miss one, and nobody expects that of equal texts."""

import numpy as np

from .vectors import Checkpoint

NO_TWIN = -1

_BLOCK_ROWS = 4096


class Twins:
    """Knows the rows of `vectors` by a hash of their bits. Two hashes may meet by chance, so score what it finds."""

    def __init__(self, vectors: np.ndarray, checkpoint: Checkpoint) -> None:
        self._factors = np.random.default_rng(0).integers(1 << 63, size=vectors.shape[1], dtype=np.uint64) * 2 + 1
        hashes = np.empty(len(vectors), np.uint64)
        for start in range(0, len(vectors), _BLOCK_ROWS):
            checkpoint()
            block = slice(start, start + _BLOCK_ROWS)
            hashes[block] = self._hashes_of(vectors[block])
        self._hashes, self._first_rows = np.unique(hashes, return_index=True)

    def first_of(self, queries: np.ndarray) -> np.ndarray:
        """For each query, the first row that equals it, or NO_TWIN."""
        hashes = self._hashes_of(queries)
        positions = np.searchsorted(self._hashes, hashes).clip(max=len(self._hashes) - 1)
        return np.where(self._hashes[positions] == hashes, self._first_rows[positions], NO_TWIN)

    def _hashes_of(self, vectors: np.ndarray) -> np.ndarray:
        bits = np.ascontiguousarray(vectors, np.float32).view(np.uint32)
        return bits.astype(np.uint64) @ self._factors
