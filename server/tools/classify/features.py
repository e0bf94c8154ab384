"""Describe a text by its centred vector, and by the TF-IDF of the words that the lessons have."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....workers.memo import WordMemo
from ...maths.vectors import CancelCheck, unit
from ...text.terms import terms

_BLOCK = 2048
_READ_CHARS = 2000
_VOCABULARY = 1500
_UNSEEN_TEXTS = 20
"""Means are taken as if so many more texts had nothing, since a few examples say little of the rest."""


class Background(NamedTuple):
    """What is usual among some texts."""

    mean: np.ndarray
    holders: Counter[str]
    size: int

    @classmethod
    def of(cls, texts: Sequence[str], vectors: np.ndarray) -> "Background":
        return cls(vectors.sum(axis=0) / np.float32(len(vectors) + _UNSEEN_TEXTS), _holders(texts), len(texts))

    def rarity(self, term: str) -> float:
        return 1 + math.log((self.size + 1) / (self.holders[term] + 1))


class Features(NamedTuple):
    """Fitted on the lessons, and applied to any texts."""

    background: Background
    column_of: dict[str, int]
    word_weight: float

    @classmethod
    def of_lessons(cls, texts: Sequence[str], background: Background, word_weight: float) -> "Features":
        column_of = {term: column for column, (term, _) in enumerate(_holders(texts).most_common(_VOCABULARY))}
        return cls(background, column_of, word_weight)

    @property
    def size(self) -> int:
        return len(self.background.mean) + len(self.column_of)

    def blocks(
        self, texts: Sequence[str], vectors: np.ndarray, check_cancelled: CancelCheck
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Each stretch of the texts, with its features."""
        for start in range(0, len(vectors), _BLOCK):
            check_cancelled()
            block = slice(start, start + _BLOCK)
            meaning = unit(vectors[block] - self.background.mean)
            yield block, np.hstack([meaning, self._words(texts[block], len(meaning))])

    def of(self, texts: Sequence[str], vectors: np.ndarray, check_cancelled: CancelCheck) -> np.ndarray:
        return np.vstack([rows for _, rows in self.blocks(texts, vectors, check_cancelled)])

    def _words(self, texts: Sequence[str], count: int) -> np.ndarray:
        """A text's other words count in its length, so that one shared word does not make it like a lesson."""
        weights = np.zeros((count, len(self.column_of)), np.float32)
        rarities = WordMemo(self.background.rarity)
        for row, text in enumerate(texts if self.column_of else ()):
            own = _terms_of(text)
            scale = self.word_weight / (math.hypot(*map(rarities.__getitem__, own)) or 1)
            shared = [term for term in own if term in self.column_of]
            weights[row, [self.column_of[term] for term in shared]] = [scale * rarities[term] for term in shared]
        return weights


def _holders(texts: Sequence[str]) -> Counter[str]:
    """How many of the texts have each term."""
    return Counter(term for text in texts for term in _terms_of(text))


def _terms_of(text: str) -> list[str]:
    return list(dict.fromkeys(terms(text[:_READ_CHARS])))
