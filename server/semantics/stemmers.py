"""Snowball's stemmers: in C where that has a wheel, and else their twins in Python, which give the same stems."""

from typing import Protocol


class Stemmer(Protocol):
    def stemWord(self, word: str, /) -> str: ...


def new_stemmer(language: str) -> Stemmer:
    try:
        import Stemmer as compiled
    except ImportError:
        import snowballstemmer

        return snowballstemmer.stemmer(language)
    # The callers remember stems themselves, so it needs no cache.
    return compiled.Stemmer(language, 0)
