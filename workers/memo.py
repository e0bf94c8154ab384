"""A bounded table of per-word results. Text repeats its words, and a dict lookup is far cheaper than a call."""

from collections.abc import Callable
from typing import TypeVar

Word = TypeVar("Word", str, bytes)
T = TypeVar("T")

_MAX_WORDS = 200_000
_MAX_WORD_LENGTH = 80


class WordMemo(dict[Word, T]):
    """A dict that computes what it lacks, and starts afresh when it is full."""

    def __init__(self, compute: Callable[[Word], T], max_words: int = _MAX_WORDS) -> None:
        super().__init__()
        self._compute: Callable[[Word], T] = compute
        self._max_words = max_words

    def __missing__(self, word: Word) -> T:
        value = self._compute(word)
        if len(word) <= _MAX_WORD_LENGTH:
            if len(self) >= self._max_words:
                self.clear()
            self[word] = value
        return value
