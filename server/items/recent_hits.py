"""What a server has lately given at each place, so that it can tell when a place has gone stale."""

from typing import NamedTuple

from ..files.file import File
from ..lru import Lru
from .corpus import Corpus
from .places import Address, address_of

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
        self._hits = Lru[_Key, RecentHit](_MAX_PLACES)

    def remember(self, corpus: Corpus, indices: list[int]) -> None:
        for index in reversed(indices[:_MAX_PLACES]):
            file = corpus.file(index)
            if file is None:
                return
            address = address_of(file.shown, corpus.document(index), int(corpus.positions[index]))
            key = _key(file, corpus.place(index).get("sheet"), address)
            self._hits.put(key, RecentHit(file, corpus.texts[index][:_KEPT_CHARS]))

    def at(self, file: File, sheet: str | None, address: Address) -> RecentHit | None:
        return self._hits.get(_key(file, sheet, address))

    def last_in(self, file: File) -> RecentHit | None:
        """The latest hit anywhere in a file."""
        return next((hit for hit in self._hits.newest_first() if hit.file.real == file.real), None)


def _key(file: File, sheet: str | None, address: Address) -> _Key:
    return _Key(file.real, sheet, address.line, address.ordinal or 1)
