"""How texts are spelled: each as its runs of two to four letters, weighted by TF-IDF."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....maths.vectors import CancelCheck

GRAM_COUNT = 1 << 21
"""Runs of letters are hashed to so many numbers."""

_LONGEST_GRAM = 4
_CHARS_AT_ONCE = 200_000
_DIGIT_WEIGHT = 1.5
_ONE_SIDED_WEIGHT = 0.7
"""What only one list has is mostly that list's own habit of writing."""

_SPACE = ord(" ")
_MULTIPLIER = np.uint32(2654435761)


class Grams(NamedTuple):
    """A sparse matrix. Row `n` has the columns and weights from `starts[n]` to `starts[n + 1]`."""

    starts: np.ndarray
    columns: np.ndarray
    weights: np.ndarray

    @property
    def row_count(self) -> int:
        return len(self.starts) - 1

    def entry_rows(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(self.row_count, dtype=np.int32), np.diff(self.starts))

    def take(self, rows: np.ndarray) -> "Grams":
        """The matrix of these rows, which may repeat."""
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = _starts(lengths)
        entries = np.repeat(self.starts[rows] - starts[:-1], lengths)
        entries += np.arange(len(entries))
        return Grams(starts, self.columns[entries], self.weights[entries])

    def where(self, is_kept: np.ndarray) -> "Grams":
        """The same rows with some of their entries."""
        kept = np.flatnonzero(is_kept)
        return Grams(np.searchsorted(kept, self.starts), self.columns[kept], self.weights[kept])

    def transposed(self, column_count: int) -> "Grams":
        order = np.argsort(self.columns, kind="stable")
        lengths = np.bincount(self.columns, minlength=column_count)
        return Grams(_starts(lengths), self.entry_rows()[order], self.weights[order])

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        """The sum in each row of `values`, which has one for each entry."""
        sums = np.zeros(self.row_count, np.float32)
        filled = np.flatnonzero(np.diff(self.starts))
        sums[filled] = np.add.reduceat(values, self.starts[filled])
        return sums


def spell(first: Sequence[str], second: Sequence[str], check_cancelled: CancelCheck) -> tuple[Grams, Grams]:
    """Plain texts as unit rows over the same columns, so that the product of two is their likeness in spelling."""
    first_starts, first_grams = _grams_of(first, check_cancelled)
    second_starts, second_grams = _grams_of(second, check_cancelled)

    in_first = np.bincount(first_grams, minlength=GRAM_COUNT).astype(np.float32)
    in_second = np.bincount(second_grams, minlength=GRAM_COUNT).astype(np.float32)
    text_count = len(first) + len(second)
    weights = 1 + np.log((1 + text_count) / (1 + in_first + in_second))
    weights[1::2] *= _DIGIT_WEIGHT
    weights[(in_first == 0) | (in_second == 0)] *= _ONE_SIDED_WEIGHT
    return _unit_rows(first_starts, first_grams, weights), _unit_rows(second_starts, second_grams, weights)


def _grams_of(texts: Sequence[str], check_cancelled: CancelCheck) -> tuple[np.ndarray, np.ndarray]:
    """Where each text's distinct grams start, and all those grams."""
    longest = max(map(len, texts))
    step = max(1, _CHARS_AT_ONCE // (longest + 1))
    lengths: list[np.ndarray] = []
    grams: list[np.ndarray] = []
    for start in range(0, len(texts), step):
        check_cancelled()
        part = texts[start : start + step]
        rows, part_grams = np.divmod(_numbered_grams(part), GRAM_COUNT)
        lengths.append(np.bincount(rows, minlength=len(part)))
        grams.append(part_grams.astype(np.int32))
    return _starts(np.concatenate(lengths)), np.concatenate(grams)


def _numbered_grams(texts: Sequence[str]) -> np.ndarray:
    """Each distinct `text's position * GRAM_COUNT + gram`, ascending. A gram with a digit has an odd number."""
    letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    offsets = np.repeat(np.arange(len(texts)) * GRAM_COUNT, [len(text) for text in texts])
    is_digit = (letters >= ord("0")) & (letters <= ord("9"))
    is_letter = letters != _SPACE

    # At each length, these describe the gram that begins at each letter. A space may only begin or end one.
    hashes = letters * _MULTIPLIER
    has_digit = is_digit
    is_in_word = is_letter[:-1] | is_letter[1:]
    numbered: list[np.ndarray] = []
    for last in range(1, _LONGEST_GRAM):
        hashes = (hashes[:-1] ^ letters[last:]) * _MULTIPLIER
        has_digit = has_digit[:-1] | is_digit[last:]
        if last > 1:
            is_in_word = is_in_word[:-1] & is_letter[last - 1 : -1]
        # The high bits of a product are the well-mixed ones.
        grams = 2 * (hashes // (2**32 // GRAM_COUNT * 2)) + has_digit
        numbered.append((offsets[:-last] + grams)[is_in_word])
    ascending = np.sort(np.concatenate(numbered))
    return ascending[np.diff(ascending, prepend=-1) > 0]


def _unit_rows(starts: np.ndarray, grams: np.ndarray, weights: np.ndarray) -> Grams:
    matrix = Grams(starts, grams, weights[grams])
    norms = np.sqrt(matrix.row_sums(matrix.weights**2))
    return matrix._replace(weights=matrix.weights / np.repeat(norms, np.diff(starts)))


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)])
