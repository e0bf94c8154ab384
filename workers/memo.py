"""A bounded table of per-word results. Text repeats its words, and a dict lookup is far cheaper than a call."""

from collections.abc import Callable
from typing import TypeVar

Word = TypeVar("Word", str, bytes)
T = TypeVar("T")

_MAX_WORDS = 200_000
_MAX_WORD_LENGTH = 80


class WordMemo(dict[Word, T]):
    def __init__(self, compute: Callable[[Word], T]) -> None:
        super().__init__()
        self._compute: Callable[[Word], T] = compute

    def __missing__(self, word: Word) -> T:
        value = self._compute(word)
        if len(word) <= _MAX_WORD_LENGTH:
            if len(self) >= _MAX_WORDS:
                self.clear()
            self[word] = value
        return value
