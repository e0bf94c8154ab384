"""The last few vectors that came over a connection. A trip to the engine costs more than a warm search itself."""

from collections import defaultdict
from itertools import compress
from operator import not_
from typing import NamedTuple

from ...workers.frames import split_vectors
from ..request import Request

_MAX_BYTES = 2 << 20
_MAX_TEXTS = 1000
_ENTRY_OVERHEAD = 150


class Recalled(NamedTuple):
    """What is here of a request."""

    positions: list[int]
    vectors: bytes
    absent: list[int]
    """The positions of the other texts."""


class HitReport(NamedTuple):
    """What the engine must hear, so that its counts and its order of eviction stay true."""

    texts: dict[str, list[str]]
    """The texts that were used, by fingerprint."""
    hits: int


class Recent:
    """A cache that is emptied when full. Keeping an order of use would cost more than the trips that it saved."""

    def __init__(self, engine_cache_bytes: int) -> None:
        self._max_bytes = min(_MAX_BYTES, engine_cache_bytes // 16)
        self._vectors: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        """By fingerprint, and then by text."""
        self._bytes = 0
        self._used: defaultdict[str, set[str]] = defaultdict(set)
        self._hits = 0

    @property
    def has_unreported_hits(self) -> bool:
        return self._hits > 0

    def look_up(self, request: Request) -> Recalled:
        texts = request.texts
        every_position = range(len(texts))
        if not _is_for_here(request):
            if not request.is_bulk:
                # So many texts may push these out of the engine's cache, which must not be outlived.
                self._empty()
            return Recalled([], b"", list(every_position))
        fingerprint = request.model.fingerprint
        # No Python runs for each text: this is most of a warm search's time in the engine.
        vectors = list(map(self._vectors[fingerprint].get, texts))
        positions = list(compress(every_position, vectors))
        absent = list(compress(every_position, map(not_, vectors)))
        self._used[fingerprint].update(compress(texts, vectors))
        self._hits += len(positions)
        return Recalled(positions, b"".join(filter(None, vectors)), absent)

    def keep(self, request: Request, positions: list[int], vectors: bytes) -> None:
        if not _is_for_here(request):
            return
        texts = [request.texts[position] for position in positions]
        text_bytes = sum(map(len, texts))
        cost = len(vectors) + text_bytes + _ENTRY_OVERHEAD * len(texts)
        if self._bytes + cost > self._max_bytes:
            self._empty()
        if cost <= self._max_bytes:
            pairs = zip(texts, split_vectors(vectors, len(texts)), strict=True)
            self._vectors[request.model.fingerprint].update(pairs)
            self._bytes += cost

    def report(self) -> HitReport:
        """The hits since the last report."""
        texts = {fingerprint: list(used) for fingerprint, used in self._used.items()}
        report = HitReport(texts, self._hits)
        self._used.clear()
        self._hits = 0
        return report

    def _empty(self) -> None:
        self._vectors.clear()
        self._bytes = 0


def _is_for_here(request: Request) -> bool:
    return len(request.texts) <= _MAX_TEXTS and not request.is_bulk
