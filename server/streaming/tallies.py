"""Counts that grow with each chunk, in memory that does not."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np

from ...errors import InputError
from ..answers.report import QUANTILES
from ..semantics.vectors import shown

Key = TypeVar("Key", bound=Hashable)

MOST_VALUES = 10_000
_HIGHEST_SCORE = 10_000


class ScoreSpread:
    """How often each score occurs. Scores are in ten-thousandths, so their quantiles are exact."""

    def __init__(self) -> None:
        self._counts = np.zeros(2 * _HIGHEST_SCORE + 1, np.int64)

    def add(self, scores: np.ndarray) -> None:
        bins = scores.clip(-_HIGHEST_SCORE, _HIGHEST_SCORE).astype(np.intp) + _HIGHEST_SCORE
        self._counts += np.bincount(bins, minlength=len(self._counts))

    def quantiles(self) -> dict[str, float]:
        so_far = np.cumsum(self._counts)
        quantiles: dict[str, float] = {}
        for name, share in QUANTILES.items():
            rank = int(share * (so_far[-1] - 1))
            quantiles[name] = shown(float(np.searchsorted(so_far, rank, "right")) - _HIGHEST_SCORE)
        return quantiles


class CountsBy(Generic[Key]):
    """For each value of `by`, how many items have each label or group."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[Key]] = defaultdict(Counter)
        self.items: Counter[str] = Counter()
        """How many items have each value. An item with several tags counts once."""

    def add(self, values: Sequence[str], keys_of_items: Iterable[Sequence[Key]]) -> None:
        """Raises InputError."""
        self.items.update(values)
        for value, keys in zip(values, keys_of_items, strict=True):
            counts = self.counts[value]
            for key in keys:
                counts[key] += 1
        if len(self.counts) > MOST_VALUES:
            raise InputError(f"`by` has over {MOST_VALUES:,} values. Use a coarser one, such as month(column).")
