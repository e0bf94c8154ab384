"""The last few vectors that came over a connection. A trip to the engine costs more than a warm search itself."""

from itertools import compress
from operator import not_

from ...workers.frames import split_vectors

_MAX_BYTES = 2 << 20
_MAX_TEXTS = 1000
_ENTRY_OVERHEAD = 150


class Recent:
    """Emptied when full. Keeping an order of use would cost more than the trips that it saved."""

    def __init__(self, engine_cache_bytes: int) -> None:
        self._max_bytes = min(_MAX_BYTES, engine_cache_bytes // 16)
        self._vectors: dict[str, bytes] = {}
        self._bytes = 0
        self._used: set[str] = set()
        self.unreported_hits = 0

    def look_up(self, texts: list[str]) -> tuple[list[int], bytes, list[int]]:
        """The positions that are here, their vectors, and the positions that are not."""
        if len(texts) > _MAX_TEXTS:
            self._vectors, self._bytes = {}, 0
            return [], b"", list(range(len(texts)))
        vectors = list(map(self._vectors.get, texts))
        found = list(compress(range(len(texts)), vectors))
        self._used.update(compress(texts, vectors))
        self.unreported_hits += len(found)
        absent = list(compress(range(len(texts)), map(not_, vectors)))
        return found, b"".join(filter(None, vectors)), absent

    def keep(self, texts: list[str], positions: list[int], vectors: bytes) -> None:
        if len(texts) > _MAX_TEXTS:
            return
        own = [texts[position] for position in positions]
        cost = len(vectors) + sum(map(len, own)) + _ENTRY_OVERHEAD * len(own)
        if self._bytes + cost > self._max_bytes:
            self._vectors, self._bytes = {}, 0
        if cost <= self._max_bytes:
            self._vectors.update(zip(own, split_vectors(vectors, len(own)), strict=True))
            self._bytes += cost

    def report(self) -> dict[str, object]:
        """What the engine must hear, so that its counts and its order of eviction stay true."""
        report = {"texts": list(self._used), "hits": self.unreported_hits}
        self._used, self.unreported_hits = set(), 0
        return report
