"""The words that lie nearest to a word in the model's own table of input vectors."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .spec import Model
from .tensors import WORD_TABLE, Tensor, map_tensors
from .tokenizer import Tokenizer
from .tokens import Tokens
from .weights import floats

_MAX_QUERY_WORDS = 32
_MIN_LETTERS = 3
# Few enough to stay in cache while they are widened to float32.
_ROWS_AT_ONCE = 512


class _Candidates(NamedTuple):
    """The entries of a vocabulary that are whole words, one for each word."""

    ids: np.ndarray
    norms: np.ndarray


class WordTable:
    def __init__(self, model: Model, tokens: Tokens) -> None:
        self._folder = Path(model.folder)
        self._tokens = tokens
        self._candidates: _Candidates | None = None

    def near(self, words: list[str], count: int) -> list[str]:
        """Whole words in lower case, at most `count` for each word given. None if the model has no such table."""
        tokenizer = self._tokens.tokenizer
        if tokenizer is None:
            return []
        table = self._map_table()
        if table is None:
            return []
        vectors = _word_vectors(table, tokenizer, words[:_MAX_QUERY_WORDS])
        if not vectors:
            return []
        if self._candidates is None:
            self._candidates = _find_candidates(table, tokenizer)
        neighbours: list[str] = []
        for scores in _scores(table, self._candidates, np.stack(vectors)):
            best_ids = self._candidates.ids[_best_places(scores, count)]
            neighbours += [_word_of(tokenizer, tokenizer.entry(token_id)) for token_id in best_ids.tolist()]
        return list(dict.fromkeys(neighbours))

    def every_word(self) -> list[str]:
        """All that `near` may give, once it has been asked."""
        tokenizer = self._tokens.tokenizer
        if tokenizer is None or self._candidates is None:
            return []
        return [_word_of(tokenizer, tokenizer.entry(token_id)) for token_id in self._candidates.ids.tolist()]

    def _map_table(self) -> Tensor | None:
        """The table, mapped anew for each use so that it does not stay in this process's memory."""
        if not (self._folder / "model.safetensors").exists():
            return None
        return map_tensors(self._folder).get(WORD_TABLE)


def _word_vectors(table: Tensor, tokenizer: Tokenizer, words: list[str]) -> list[np.ndarray]:
    vectors: list[np.ndarray] = []
    for word in words:
        # To a vocabulary of bytes, the space is part of the word.
        ids = tokenizer.ids(" " + word if tokenizer.spells_bytes else word)
        if ids:
            vectors.append(floats(table, ids).mean(axis=0))
    return vectors


def _word_of(tokenizer: Tokenizer, entry: str) -> str:
    """The word that an entry spells, or nothing if it is a piece of one or very short."""
    if not entry.startswith(tokenizer.word_mark):
        return ""
    word = entry.removeprefix(tokenizer.word_mark)
    if len(word) < _MIN_LETTERS or not word.isalpha():
        return ""
    if tokenizer.spells_bytes and not word.isascii():
        # Its letters only stand for bytes.
        return ""
    return word.lower()


def _find_candidates(table: Tensor, tokenizer: Tokenizer) -> _Candidates:
    # A word's first entry is its commonest spelling.
    first_ids: dict[str, int] = {}
    for token_id, entry in enumerate(tokenizer.entries()[: table.shape[0]]):
        word = _word_of(tokenizer, entry)
        if word:
            first_ids.setdefault(word, token_id)
    ids = np.array(list(first_ids.values()), np.intp)
    norms = np.empty(len(ids), np.float32)
    for part in _parts(len(ids)):
        norms[part] = np.linalg.norm(floats(table, ids[part]), axis=1)
    return _Candidates(ids, norms + np.float32(1e-9))


def _scores(table: Tensor, candidates: _Candidates, vectors: np.ndarray) -> np.ndarray:
    """How near each candidate is to each vector: a row for each vector."""
    products = np.empty((len(candidates.ids), len(vectors)), np.float32)
    columns = np.ascontiguousarray(vectors.T)
    for part in _parts(len(candidates.ids)):
        products[part] = floats(table, candidates.ids[part]) @ columns
    return products.T / candidates.norms


def _parts(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, rows, _ROWS_AT_ONCE)]


def _best_places(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, the highest first."""
    places = np.arange(len(scores))
    if count < len(scores):
        places = np.sort(np.argpartition(-scores, count)[:count])
    return places[np.argsort(-scores[places], kind="stable")]
