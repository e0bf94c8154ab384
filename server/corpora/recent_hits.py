"""What a server has lately given at each place, so that it can tell when a place has gone stale."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from ..files.file import File
from .addresses import Address, address_of
from .corpus import Corpus

_MAX_PLACES = 10_000
_KEPT_CHARS = 800


class RecentHit(NamedTuple):
    """A hit as it was: its file, and the start of its text."""

    file: File
    start: str

    def is_text(self, text: str) -> bool:
        return text[:_KEPT_CHARS] == self.start


class _Key(NamedTuple):
    real_path: str
    sheet: str | None
    line: int
    ordinal: int


class RecentHits:
    """The latest hit at each place. Any thread may use it."""

    def __init__(self) -> None:
        self._hits: OrderedDict[_Key, RecentHit] = OrderedDict()
        self._lock = threading.Lock()

    def remember(self, corpus: Corpus, indices: list[int]) -> None:
        for index in reversed(indices[:_MAX_PLACES]):
            file = corpus.file(index)
            if file is None:
                return
            address = address_of(file.shown, corpus.document(index), int(corpus.positions[index]))
            key = _key(file, corpus.place(index).get("sheet"), address)
            with self._lock:
                self._hits[key] = RecentHit(file, corpus.texts[index][:_KEPT_CHARS])
                self._hits.move_to_end(key)
                if len(self._hits) > _MAX_PLACES:
                    self._hits.popitem(last=False)

    def at(self, file: File, sheet: str | None, address: Address) -> RecentHit | None:
        with self._lock:
            return self._hits.get(_key(file, sheet, address))

    def last_in(self, file: File) -> RecentHit | None:
        """The latest hit anywhere in a file."""
        with self._lock:
            for hit in reversed(self._hits.values()):
                if hit.file.real == file.real:
                    return hit
        return None


def _key(file: File, sheet: str | None, address: Address) -> _Key:
    return _Key(file.real, sheet, address.line, address.ordinal or 1)
