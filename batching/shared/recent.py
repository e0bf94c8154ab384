"""The last few vectors that came over a connection. A trip to the engine costs more than a warm search itself."""

from ...workers.frames import split_vectors
from ..cache.lru import VectorCache

_MAX_BYTES = 2 << 20
_MAX_TEXTS = 1000


class Recent:
    def __init__(self, engine_cache_bytes: int) -> None:
        self._max_bytes = min(_MAX_BYTES, engine_cache_bytes // 16)
        self._cache = VectorCache(self._max_bytes)
        self._used: set[str] = set()
        self.unreported_hits = 0

    def look_up(self, texts: list[str]) -> tuple[list[int], bytes, list[int]]:
        """The positions that are here, their vectors, and the positions that are not."""
        if len(texts) > _MAX_TEXTS:
            # So many would push everything out, one by one.
            self._cache = VectorCache(self._max_bytes)
            return [], b"", list(range(len(texts)))
        vectors = list(map(self._cache.get, texts))
        found = [position for position, vector in enumerate(vectors) if vector]
        self._used.update(map(texts.__getitem__, found))
        self.unreported_hits += len(found)
        absent = [position for position, vector in enumerate(vectors) if not vector]
        return found, b"".join(filter(None, vectors)), absent

    def keep(self, texts: list[str], positions: list[int], vectors: bytes) -> None:
        if len(texts) <= _MAX_TEXTS:
            for position, vector in zip(positions, split_vectors(vectors, len(positions)), strict=True):
                self._cache.put(texts[position], vector)

    def report(self) -> dict[str, object]:
        """What the engine must hear, so that its counts and its order of eviction stay true."""
        report = {"texts": list(self._used), "hits": self.unreported_hits}
        self._used, self.unreported_hits = set(), 0
        return report
