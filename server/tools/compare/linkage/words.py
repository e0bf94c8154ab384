"""Which words of two records agree, which nearly do, and which only one of them has."""

import re
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, LCSseq
from rapidfuzz.process import cpdist

from ....text.terms import UNSPACED
from .grams import Grams
from .records import Records

_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_FIGURE = re.compile(r"[\d_+#]|^[a-z]$|^(?:ii|iii|iv|vi|vii|viii|ix)$")
"""A number, a model's code, a flat's letter or a name of code. One other letter makes it another."""
_CODE = re.compile(r"(?![\d.]+[a-z]{1,3}$)(?=.*\d)(?=.*[a-z])\S{5,}|\d{7,}")
"""It names one thing, as a model's code or a phone number does. A quantity does not."""
_LETTERS_AND_DIGITS = re.compile(r"(?<= )[a-z]+\d\S*")
_UNSEEN_RECORDS = 20
_MOST_WORDS = 60
_MOST_LEFT_OVER = 12
"""Of each record's words that the other lacks, so many are tried against each other."""
_SHORTEST_PART = 4


class Side(NamedTuple):
    """The words of one record of each pair, end to end."""

    pairs: np.ndarray
    words: np.ndarray
    fields: np.ndarray
    is_same: np.ndarray
    """The other record has it."""
    is_part: np.ndarray
    """It is a short form or a part of a word of the other, or the other way round."""
    is_mistyped: np.ndarray


class Vocabulary:
    """The words of two lists, with how rare each is."""

    def __init__(self, first: Records, second: Records) -> None:
        numbers: dict[str, int] = {}
        self.field_count = len(first.fields) if len(first.fields) == len(second.fields) else 1
        self._codes = {
            code for own in (first, second) for text in own.plain_texts for code in _LETTERS_AND_DIGITS.findall(text)
        }
        self._first = self._words_of(first, numbers)
        self._second = self._first if second is first else self._words_of(second, numbers)
        self._spellings = np.array(list(numbers), object)
        self._lengths = np.array(list(map(len, numbers)), np.intp)
        self._initials = np.array([ord(word[0]) for word in numbers], np.intp)
        self.is_figure = np.array([_FIGURE.search(word) is not None for word in numbers], bool)
        self.is_code = np.array([_CODE.fullmatch(word) is not None for word in numbers], bool)
        self._is_number = np.array([word[0].isdigit() or "_" in word or word[-1] in "+#" for word in numbers], bool)
        holders = np.maximum(*(np.bincount(own.columns, minlength=len(numbers)) for own in (self._first, self._second)))
        count = max(len(first), len(second)) + _UNSEEN_RECORDS
        self.rarity = np.log(count / holders.clip(1)) / np.log(count)
        """From 0 to 1."""

    def compare(self, rows: np.ndarray, partners: np.ndarray) -> tuple[Side, Side]:
        """Both records of each pair. A word agrees in whichever field the other has it, since people mix those up."""
        one, other = self._first.take(rows), self._second.take(partners)
        keys = [own.entry_rows().astype(np.int64) * len(self.rarity) + own.columns for own in (one, other)]
        first, second = (
            Side(
                own.entry_rows(),
                own.columns,
                own.weights,
                np.isin(own_keys, others),
                *np.zeros((2, len(own_keys)), bool),
            )
            for own, own_keys, others in ((one, *keys), (other, *keys[::-1]))
        )
        left, right = _left_over_pairs(first, second, len(rows))
        is_part, is_mistyped = self._near(first.words[left], second.words[right])
        for side, entries in ((first, left), (second, right)):
            side.is_part[entries[is_part]] = True
            side.is_mistyped[entries[is_mistyped]] = True
            side.is_mistyped[side.is_part] = False
        return first, second

    def _near(self, one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For pairs of words: whether one is a part of the other, and whether it is the other mistyped."""
        keys, inverse = np.unique(one.astype(np.int64) * len(self.rarity) + other, return_inverse=True)
        one, other = np.divmod(keys, len(self.rarity))
        if not len(keys):
            return np.zeros(0, bool), np.zeros(0, bool)
        words = (self._spellings[one], self._spellings[other])
        shorter, longer = np.sort([self._lengths[one], self._lengths[other]], axis=0)
        is_within = cpdist(*words, scorer=LCSseq.similarity) == shorter
        is_short_form = is_within & (self._initials[one] == self._initials[other])
        is_part = is_short_form | (is_within & (shorter >= _SHORTEST_PART) & (2 * shorter >= longer))
        has_figure = self.is_figure[one] | self.is_figure[other]
        is_initial = is_short_form & (shorter == 1) & ~(self.is_figure[one] & self.is_figure[other])
        # A model's code may lack its ending. A number that lacks a digit is another number.
        is_code = (shorter >= _SHORTEST_PART) & ~(self._is_number[one] & self._is_number[other])
        is_part &= ~has_figure | is_initial | is_code
        is_mistyped = cpdist(*words, scorer=OSA.distance, score_cutoff=3) <= (longer + 1) // 4
        return is_part[inverse], (is_mistyped & ~is_part)[inverse]

    def _with_codes_joined(self, words: list[str]) -> list[str]:
        """`GSB 13` is one word if any record has GSB13."""
        joined = words[:1]
        for word in words[1:]:
            if word[0].isdigit() and joined[-1] + word in self._codes:
                joined[-1] += word
            else:
                joined.append(word)
        return joined

    def _words_of(self, records: Records, numbers: dict[str, int]) -> Grams:
        """A row for each record. An entry's weight is the number of its field."""
        lengths: list[int] = []
        words: list[int] = []
        fields: list[int] = []
        for cells in zip(*records.fields, strict=True):
            own: dict[str, int] = {}
            for field, cell in enumerate(cells):
                of_cell = cell.split() if cell.isascii() else _WORD.findall(cell)
                own |= dict.fromkeys(self._with_codes_joined(of_cell[:_MOST_WORDS]), field)
            lengths.append(len(own))
            words += [numbers.setdefault(word, len(numbers)) for word in own]
            fields += own.values()
        in_fields = np.array(fields, np.intp).clip(max=self.field_count - 1)
        return Grams(np.cumsum([0, *lengths]), np.array(words, np.intp), in_fields)


def _left_over_pairs(first: Side, second: Side, pair_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Within each pair, every word that only the first record has with every word that only the second has."""
    left, right = (_first_few(side) for side in (first, second))
    starts = np.searchsorted(second.pairs[right], np.arange(pair_count + 1))
    with_each = Grams(starts, right, right).take(first.pairs[left])
    return left[with_each.entry_rows()], with_each.columns


def _first_few(side: Side) -> np.ndarray:
    entries = np.flatnonzero(~side.is_same)
    pairs = side.pairs[entries]
    return entries[np.arange(len(entries)) - np.searchsorted(pairs, pairs) < _MOST_LEFT_OVER]
