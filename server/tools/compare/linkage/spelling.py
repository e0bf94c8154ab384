"""The likeness in spelling of texts in two lists.

Rare grams are looked up in an index, which scores a text against all others. Common grams would make that as slow as
comparing every pair, so they are added only for the few candidates of each text. Short lists have none that are common.
"""

import html
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ....maths.vectors import CancelCheck
from .grams import GRAM_COUNT, Grams, spell

_LEAST_LOOKUPS = 20_000_000
_LOOKUPS_FOR_A_TEXT = 1500

_CHARS_IN_ALL = 4_000_000
"""Of both lists together. In longer lists only the start of each text is spelled, which bounds time and memory."""
_LEAST_CHARS = 60

# 2.5 is not 25, but KX-TG/10 is KXTG10.
_INSIDE_A_WORD = re.compile(r"(?<=\w)[-'’](?=\w)|(?<=[^\W\d])[/.](?=\w)|(?<=\d)[/.](?=[^\W\d])|[\u0300-\u036f]")
_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=[a-z]{1,2}\b)")
# \w leaves out the vowel signs of Indic scripts. The marks at the end are those of C++ and C#.
_WORD = re.compile(r"(?:-(?=\d))?(?:\w|[\u0900-\u0963\u0966-\u0dff]|(?<=\d)[./](?=\d))+(?:[+#]+(?!\w))?")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


class Spelling:
    """Scores plain texts of the first list against the second, from 0 to 1."""

    def __init__(self, first: Sequence[str], second: Sequence[str], check_cancelled: CancelCheck) -> None:
        most_chars = _most_chars([*first, *second])
        first = [text[:most_chars] for text in first]
        second = [text[:most_chars] for text in second]
        first_grams, second_grams = spell(first, second, check_cancelled)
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


def _common_grams(first: Grams, second: Grams) -> np.ndarray:
    """Which grams are left out of the index, the commonest first, to bound the look-ups."""
    in_first = np.bincount(first.columns, minlength=GRAM_COUNT)
    in_second = np.bincount(second.columns, minlength=GRAM_COUNT)
    lookups_by_frequency = np.bincount(in_second, weights=in_first * in_second)
    bound = max(_LEAST_LOOKUPS, _LOOKUPS_FOR_A_TEXT * first.row_count)
    least_common = np.searchsorted(np.cumsum(lookups_by_frequency), bound, side="right")
    return in_second >= least_common


def _most_chars(texts: list[str]) -> int:
    """The length at which texts must be cut to stay within the bound."""
    lengths = np.array([len(text) for text in texts])
    most = int(lengths.max())
    while most > _LEAST_CHARS and np.minimum(lengths, most).sum() > _CHARS_IN_ALL:
        most = most * 4 // 5
    return most


def plain(text: str) -> str:
    """The words of a text between spaces, without case and accents. `KX-TG 2,5 m` becomes ` kxtg 2.5m `."""
    text = unicodedata.normalize("NFKD", html.unescape(text)).casefold().replace("⁄", "/").replace("−", "-")
    if "," in text:
        text = _DECIMAL_COMMA.sub(".", _THOUSANDS_COMMA.sub("", text))
    text = _BEFORE_A_UNIT.sub("", _INSIDE_A_WORD.sub("", text))
    return f" {' '.join(_WORD.findall(text))} "
