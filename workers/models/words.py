"""The words that lie nearest to a word in the model's own table of input vectors."""

from functools import cached_property
from pathlib import Path

import numpy as np

from .spec import Model
from .tokens import Tokens
from .weights import WORD_TABLE, map_weights

_MAX_WORDS = 32


class WordTable:
    def __init__(self, model: Model, tokens: Tokens) -> None:
        self._folder = Path(model.folder)
        self._tokens = tokens

    def near(self, words: list[str], count: int) -> list[str]:
        """Whole words, at most `count` for each one given. None for a model that has no such table."""
        tokenizer = self._tokens.tokenizer
        if tokenizer is None or not (self._folder / "model.safetensors").exists() or (table := self._table()) is None:
            return []
        pieces = [own for word in words[:_MAX_WORDS] if (own := tokenizer.encode(word, add_special_tokens=False).ids)]
        if not pieces:
            return []
        scores = np.stack([table[own].mean(axis=0, dtype=np.float32) for own in pieces]) @ table.T / self._norms
        nearest = np.argpartition(-scores, min(2 * count, len(table) - 1), axis=1)[:, : 2 * count]
        found: dict[str, None] = {}
        for own, places in zip(scores, nearest, strict=True):
            entries = (tokenizer.id_to_token(n) or "" for n in sorted(places.tolist(), key=lambda n: (-own[n], n)))
            found |= dict.fromkeys(
                [word for entry in entries if (word := entry.lstrip("▁Ġ")).isalpha() and word[2:]][:count]
            )
        return list(found)

    def _table(self) -> np.ndarray | None:
        """Mapped anew for each use, so that it does not stay in this process's memory."""
        return map_weights(self._folder).get(WORD_TABLE)

    @cached_property
    def _norms(self) -> np.ndarray:
        table = self._table()
        assert table is not None
        return np.sqrt(np.einsum("ij,ij->i", table, table, dtype=np.float32)) + np.float32(1e-9)
