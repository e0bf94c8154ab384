"""A signed hashed bag of words: no model and no download. It matches words, not meaning."""

import hashlib

import numpy as np

from ..memo import WordMemo
from ..models.scripts import WORD

DIMENSIONS = 384


def _signed_slot(word: str) -> int:
    """The word's dimension, plus DIMENSIONS if it counts against it."""
    # Python's own hash() differs between processes.
    digest = hashlib.blake2b(word.encode(), digest_size=4).digest()
    return int.from_bytes(digest, "little") % (2 * DIMENSIONS)


class Encoder:
    def __init__(self, *_: object) -> None:
        self._slots = WordMemo(_signed_slot)

    def encode(self, texts: list[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[:] = self._bag(WORD.findall(text.casefold()))
            if not vector.any():
                # No words, or words that cancel: the text stands for itself.
                vector[:] = self._bag([text.strip()])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _bag(self, words: list[str]) -> np.ndarray:
        slots = np.array([self._slots[word] for word in words], np.intp)
        counts = np.bincount(slots, minlength=2 * DIMENSIONS)
        return counts[:DIMENSIONS] - counts[DIMENSIONS:]
