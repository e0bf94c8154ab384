"""The likeness in spelling of texts in two lists.

Rare grams are looked up in an index, which scores a text against all others. Common grams would make that as slow as
comparing every pair, so they are added only for the few candidates of each text. Short lists have none that are common.
"""

from collections.abc import Sequence

import numpy as np

from ..vectors import Checkpoint
from .grams import GRAM_COUNT, Grams, spell
from .plain import figure_bits, plain_lists

_LEAST_LOOKUPS = 20_000_000
_LOOKUPS_FOR_A_TEXT = 1500


class Spelling:
    """Scores texts of the first list against the second, from 0 to 1."""

    def __init__(self, first: Sequence[str], second: Sequence[str], checkpoint: Checkpoint) -> None:
        first, second = plain_lists(first, second)
        self._first_figures = figure_bits(first)
        self._second_figures = figure_bits(second)
        first_grams, second_grams = spell(first, second, checkpoint)
        is_common = _common_grams(first_grams, second_grams)
        self._second_count = len(second)
        self._first_rare = first_grams.where(~is_common[first_grams.columns])
        self._first_common = first_grams.where(is_common[first_grams.columns])
        self._second_common = second_grams.where(is_common[second_grams.columns])
        second_rare = second_grams.where(~is_common[second_grams.columns])
        self._texts_by_gram = second_rare.transposed(GRAM_COUNT)

        # Numbered from 0, the common grams of some texts fit a small dense table.
        numbers = np.cumsum(is_common, dtype=np.int32) - 1
        self._common_count = int(is_common.sum())
        self._first_common.columns[:] = numbers[self._first_common.columns]
        self._second_common.columns[:] = numbers[self._second_common.columns]

    def by_rare_grams(self, rows: np.ndarray) -> np.ndarray:
        """For each of these texts, the part of its score with every other that comes from rare grams."""
        grams = self._first_rare.take(rows)
        holders = self._texts_by_gram.take(grams.columns)
        holder_counts = np.diff(holders.starts)
        row_starts = grams.entry_rows() * np.intp(self._second_count)
        cells = np.repeat(row_starts, holder_counts) + holders.columns
        products = np.repeat(grams.weights, holder_counts) * holders.weights
        scores = np.zeros(len(rows) * self._second_count, np.float32)
        np.add.at(scores, cells, products)
        return scores.reshape(len(rows), self._second_count)

    def by_common_grams(self, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The rest of the score, for a row of `candidates` for each of these texts."""
        grams = self._first_common.take(rows)
        table = np.zeros((len(rows), self._common_count), np.float32)
        table[grams.entry_rows(), grams.columns] = grams.weights
        scores = np.empty(candidates.shape, np.float32)
        for rank, texts in enumerate(candidates.T):
            others = self._second_common.take(texts)
            products = table[others.entry_rows(), others.columns] * others.weights
            scores[:, rank] = others.row_sums(products)
        return scores

    def figures_clash(self, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """For each of these texts and each of its candidates, whether both have a figure that the other lacks."""
        first = self._first_figures[rows, None]
        second = self._second_figures[candidates]
        shared = first & second
        return (first != shared) & (second != shared)


def _common_grams(first: Grams, second: Grams) -> np.ndarray:
    """Which grams are left out of the index, the commonest first, to bound the look-ups."""
    in_first = np.bincount(first.columns, minlength=GRAM_COUNT)
    in_second = np.bincount(second.columns, minlength=GRAM_COUNT)
    lookups_by_frequency = np.bincount(in_second, weights=in_first * in_second)
    bound = max(_LEAST_LOOKUPS, _LOOKUPS_FOR_A_TEXT * first.row_count)
    least_common = np.searchsorted(np.cumsum(lookups_by_frequency), bound, side="right")
    return in_second >= least_common
