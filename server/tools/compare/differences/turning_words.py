"""Find the words that turn the meaning of two texts: units, obligations, order in time, and opposites."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ....text.terms import stem
from . import contrasts

_SCALES_BY_KIND = {
    "unit": contrasts.UNITS,
    "obligation": contrasts.OBLIGATIONS,
    "time": contrasts.ORDER_IN_TIME,
    "opposite": contrasts.OPPOSITES,
}
# Stemming would make these one with words that mean something else, such as "evening" and "even".
_AS_WRITTEN = frozenset(
    """seconds evening following required obliged allowed entitled advised used fixed like will can on off
    internal international customer provider departure positive permit""".split()
)
_SHORTEST_ROOT = 3
_SMALL_WORDS = frozenset("and or with on off up down no any all each every some over under while will can".split())
"""These are in most texts, and a paraphrase uses them freely. They count only where little else differs."""
_FEW_WORDS = 3


class _Position(NamedTuple):
    """What a word states: one of the positions on a scale."""

    kind: str
    scale: int
    number: int


class Contrast(NamedTuple):
    """A word of the first text, and the one in the second that says otherwise."""

    kind: str
    first: str
    second: str


class Terms:
    """The words of one text, with phrases such as "at least" as one."""

    def __init__(self, words: list[str]) -> None:
        """`words` are in lower case."""
        joined = _phrases().sub(lambda phrase: phrase[0].replace(" ", "_"), " ".join(words))
        self.in_order = joined.split()
        self.distinct = set(self.in_order)
        self.on_a_scale = Counter(filter(_positions_of_word, self.in_order))


def contrasts_between(first: Terms, second: Terms) -> list[Contrast]:
    only_first = first.distinct - second.distinct
    only_second = second.distinct - first.distinct
    opposed = list(_by_affix(only_first, only_second))
    if first.on_a_scale and second.on_a_scale:
        is_paraphrase = max(len(only_first), len(only_second)) > _FEW_WORDS
        first_words, second_words = _words_on_scales(first, second)
        if is_paraphrase:
            first_words = [word for word in first_words if word not in _SMALL_WORDS]
            second_words = [word for word in second_words if word not in _SMALL_WORDS]
        opposed = [*_on_one_scale(first_words, second_words), *opposed]
    by_words: dict[tuple[str, str], Contrast] = {}
    for contrast in opposed:
        by_words.setdefault((contrast.first, contrast.second), contrast)
    return list(by_words.values())


def _words_on_scales(first: Terms, second: Terms) -> tuple[list[str], list[str]]:
    """The words on a scale that each has more often than the other, or else two that have changed places."""
    if first.on_a_scale != second.on_a_scale or len(first.in_order) != len(second.in_order):
        return list(first.on_a_scale - second.on_a_scale), list(second.on_a_scale - first.on_a_scale)
    differing = [pair for pair in zip(first.in_order, second.in_order, strict=True) if pair[0] != pair[1]]
    if len(differing) != 2:
        return [], []
    first_word, second_word = differing[0]
    return [first_word], [second_word]


def _on_one_scale(only_first: list[str], only_second: list[str]) -> Iterator[Contrast]:
    first_positions = _positions_of(only_first)
    second_positions = _positions_of(only_second)
    for first, second in itertools.product(first_positions, second_positions):
        is_restated = first in second_positions or second in first_positions
        if first.scale == second.scale and not is_restated:
            yield Contrast(first.kind, first_positions[first], second_positions[second])


def _by_affix(only_first: set[str], only_second: set[str]) -> Iterator[Contrast]:
    for word in sorted(filter(_opposites_by_affix, only_first)):
        for opposite in _opposites_by_affix(word):
            if opposite in only_second:
                yield Contrast("opposite", word, opposite)


@lru_cache(1 << 14)
def _opposites_by_affix(word: str) -> list[str]:
    opposites: list[str] = []
    for pair in contrasts.OPPOSED_BEGINNINGS:
        for beginning, opposed in itertools.permutations(pair):
            root = word.removeprefix(beginning)
            if root != word and len(root) >= _SHORTEST_ROOT:
                opposites.append(opposed + root)
    for pair in contrasts.OPPOSED_ENDINGS:
        for ending, opposed in itertools.permutations(pair):
            root = word.removesuffix(ending)
            if root != word and len(root) >= _SHORTEST_ROOT:
                opposites.append(root + opposed)
    return opposites


def _positions_of(words: list[str]) -> dict[_Position, str]:
    """Each position that these words state, with the word as it is shown."""
    positions: dict[_Position, str] = {}
    for word in words:
        for position in _positions_of_word(word):
            positions.setdefault(position, word.replace("_", " "))
    return positions


@lru_cache(1 << 14)
def _positions_of_word(word: str) -> list[_Position]:
    return _positions_by_form().get(_form(word), [])


def _form(word: str) -> str:
    if word in _AS_WRITTEN:
        return f"={word}"
    return stem(word)


@cache
def _positions_by_form() -> dict[str, list[_Position]]:
    positions: defaultdict[str, list[_Position]] = defaultdict(list)
    for scale, (kind, line) in enumerate(_scales()):
        for number, words in enumerate(line.split("/")):
            for form in dict.fromkeys(map(_form, words.split())):
                positions[form].append(_Position(kind, scale, number))
    return positions


def _scales() -> Iterator[tuple[str, str]]:
    for kind, scales in _SCALES_BY_KIND.items():
        for line in re.split("[;\n]", scales.strip()):
            yield kind, line


@cache
def _phrases() -> re.Pattern[str]:
    every_word = " ".join(line for _, line in _scales()).split()
    phrases = [word.replace("_", " ") for word in every_word if "_" in word]
    return re.compile(rf"\b(?:{'|'.join(phrases)})s?\b")
