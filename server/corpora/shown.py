"""What a server has shown at each place, so that it can tell when a place has gone stale."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from ..files.file import File
from .corpus import Corpus

_MAX_PLACES = 10_000
_KEPT_CHARS = 800


class ShownText(NamedTuple):
    """The start of an item's text, and its file as it was then."""

    file: File
    text: str


class ShownPlaces:
    """The places of recent hits. Any thread may use it."""

    def __init__(self) -> None:
        self._texts: OrderedDict[tuple[str, int], ShownText] = OrderedDict()
        self._lock = threading.Lock()

    def remember(self, corpus: Corpus, indices: list[int]) -> None:
        for index in reversed(indices[:_MAX_PLACES]):
            file = corpus.file(index)
            if file is None:
                return
            key = (file.real, corpus.first_line(index))
            with self._lock:
                self._texts[key] = ShownText(file, corpus.texts[index][:_KEPT_CHARS])
                self._texts.move_to_end(key)
                if len(self._texts) > _MAX_PLACES:
                    self._texts.popitem(last=False)

    def at(self, file: File, line: int) -> ShownText | None:
        """What was last shown at this line."""
        with self._lock:
            return self._texts.get((file.real, line))

    def last_in(self, file: File) -> File | None:
        """The file as it was when a place in it was last shown."""
        with self._lock:
            for shown in reversed(self._texts.values()):
                if shown.file.real == file.real:
                    return shown.file
        return None
