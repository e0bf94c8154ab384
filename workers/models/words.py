"""The words that lie nearest to a word in the model's own table of input vectors."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .spec import Model
from .tensors import WORD_TABLE, Tensor, map_tensors
from .tokenizer import Tokenizer
from .tokens import Tokens
from .weights import floats

_MAX_WORDS = 32
_MIN_LETTERS = 3
_ROWS_AT_ONCE = 4096


class WordTable:
    def __init__(self, model: Model, tokens: Tokens) -> None:
        self._folder = Path(model.folder)
        self._tokens = tokens
        self._norms: np.ndarray | None = None

    def near(self, words: list[str], count: int) -> list[str]:
        """Whole words in lower case, at most `count` for each word given. None if the model has no such table."""
        tokenizer = self._tokens.tokenizer
        if tokenizer is None:
            return []
        table = self._map_table()
        if table is None:
            return []
        vectors = _word_vectors(table, tokenizer, words[:_MAX_WORDS])
        if not vectors:
            return []
        neighbours: list[str] = []
        for scores in self._scores(table, np.stack(vectors)):
            neighbours += _best_words(scores, tokenizer, count)
        return list(dict.fromkeys(neighbours))

    def _map_table(self) -> Tensor | None:
        """The table, mapped anew for each use so that it does not stay in this process's memory."""
        if not (self._folder / "model.safetensors").exists():
            return None
        return map_tensors(self._folder).get(WORD_TABLE)

    def _scores(self, table: Tensor, vectors: np.ndarray) -> np.ndarray:
        """How near each entry is to each vector."""
        if self._norms is None:
            squares = [np.einsum("ij,ij->i", part, part) for part in _parts(table)]
            self._norms = np.sqrt(np.concatenate(squares)) + np.float32(1e-9)
        products = np.hstack([vectors @ part.T for part in _parts(table)])
        products /= self._norms
        return products


def _parts(table: Tensor) -> Iterator[np.ndarray]:
    """The table in parts, since a large one in float32 would take hundreds of megabytes."""
    for start in range(0, table.shape[0], _ROWS_AT_ONCE):
        yield floats(table, slice(start, start + _ROWS_AT_ONCE))


def _word_vectors(table: Tensor, tokenizer: Tokenizer, words: list[str]) -> list[np.ndarray]:
    vectors: list[np.ndarray] = []
    for word in words:
        # To a vocabulary of bytes, the space is part of the word.
        ids = tokenizer.ids(" " + word if tokenizer.spells_bytes else word)
        if ids:
            vectors.append(floats(table, ids).mean(axis=0))
    return vectors


def _best_words(scores: np.ndarray, tokenizer: Tokenizer, count: int) -> list[str]:
    # A vocabulary that marks words also has each in several cases, with and without the mark.
    candidates = count * (5 if tokenizer.word_mark else 2)
    last_place = min(candidates, len(scores) - 1)
    nearest = np.argpartition(-scores, last_place)[:candidates].tolist()
    nearest.sort(key=lambda token_id: (-scores[token_id], token_id))
    words = [_whole_word(tokenizer, token_id) for token_id in nearest]
    distinct_words = dict.fromkeys(filter(None, words))
    return list(distinct_words)[:count]


def _whole_word(tokenizer: Tokenizer, token_id: int) -> str | None:
    """The word that an entry spells, unless it is a piece of one or very short."""
    entry = tokenizer.entry(token_id)
    if not entry.startswith(tokenizer.word_mark):
        return None
    word = entry.removeprefix(tokenizer.word_mark)
    if tokenizer.spells_bytes and not word.isascii():
        # Its letters only stand for bytes.
        return None
    if len(word) < _MIN_LETTERS or not word.isalpha():
        return None
    return word.lower()
