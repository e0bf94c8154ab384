"""The phrases in a group's own texts that could be its name."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ....workers.memo import WordMemo
from ...text.lists import word_list
from ...text.terms import STOP_WORDS, UNSPACED, stem, words

_CLAUSE = re.compile(r"[^.,;:!?()\[\]{}\"“”|\n<>*=]+")
_WORD = re.compile(r"[^\W\d]\w*(?:['’-][^\W\d_]+)*[+#]{0,2}|\d+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_NO_ENDS = STOP_WORDS | word_list("filler")
_READ_CHARS = 400
_MOST_WORDS = 3
_LEAST_SHARE = 0.03
_CANDIDATES = 30


class Phrase(NamedTuple):
    spelling: str
    stems: frozenset[str]
    holders: frozenset[int]
    """The texts of its group that have it."""
    lift: float
    """How many times as common it is there as elsewhere."""


def phrases_of(groups: list[list[str]]) -> list[list[Phrase]]:
    """For each group of texts, the phrases that many of them have and few others do."""
    may_end = WordMemo(_may_end_a_phrase)
    found = [[_phrases_in(text, may_end) for text in texts] for texts in groups]
    everywhere = Counter(key for of_group in found for of_text in of_group for key in of_text)
    total = sum(map(len, groups))
    return [_best(of_group, everywhere, total) for of_group in found]


def _phrases_in(text: str, may_end: WordMemo[str, bool]) -> dict[tuple[str, ...], str]:
    """By their stems. None begins or ends with a word that says nothing."""
    phrases: dict[tuple[str, ...], str] = {}
    for clause in _CLAUSE.findall(text[:_READ_CHARS]):
        if _UNSPACED.search(clause):
            phrases |= {(word,): word for word in words(clause) if len(word) > 1}
            continue
        written: list[str] = _WORD.findall(clause)
        ends = [place for place, word in enumerate(written) if may_end[word]]
        roots = tuple(map(stem, written))
        for number, first in enumerate(ends):
            for last in ends[number : number + _MOST_WORDS]:
                if last - first < _MOST_WORDS:
                    phrases[roots[first : last + 1]] = " ".join(written[first : last + 1])
    return phrases


def _may_end_a_phrase(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and not _is_filler(word.lower())


def _is_filler(word: str) -> bool:
    return re.split("['’]", word)[0] in _NO_ENDS or word.endswith(("n't", "n’t"))


def _best(of_group: list[dict[tuple[str, ...], str]], everywhere: Counter[tuple[str, ...]], total: int) -> list[Phrase]:
    size = len(of_group)
    inside = Counter(key for of_text in of_group for key in of_text)
    lifts: dict[tuple[str, ...], float] = {}
    for key, count in inside.items():
        if count >= _LEAST_SHARE * size and (count > 1 or size < 5):
            lifts[key] = (
                count / size / ((everywhere[key] - count + 0.5) / (total - size + 1)) if total > size else 1 + len(key)
            )
    ranked = sorted(lifts, key=lambda key: (-inside[key] * len(key) * math.log(lifts[key]), key))
    lower_case = {spelling for of_text in of_group for spelling in of_text.values() if spelling.islower()}
    phrases: list[Phrase] = []
    for key in ranked[:_CANDIDATES]:
        holders = [number for number, of_text in enumerate(of_group) if key in of_text]
        spellings = Counter(of_group[number][key] for number in holders)
        spelling = max(spellings, key=lambda one: spellings[one] * (3 if one.islower() else 1))
        # A name would stress what one writer happened to put in capitals.
        spelling = " ".join(
            word.lower() if len(word) > 3 and word.lower() in lower_case else word for word in spelling.split()
        )
        parts = re.split("[- ]", spelling)
        telling = frozenset(stem(part) for part in parts if not _is_filler(part.lower()))
        phrases.append(Phrase(spelling, telling, frozenset(holders), lifts[key]))
    return phrases
