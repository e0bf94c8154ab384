"""Find the words that turn the meaning of two texts: units, obligations, order in time, and opposites."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ..terms import stem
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


def with_phrases_joined(words: list[str]) -> list[str]:
    """The words, with phrases such as "at least" as one."""
    text = " ".join(words)
    return _phrases().sub(lambda phrase: phrase[0].replace(" ", "_"), text).split()


def contrasts_between(first: list[str], second: list[str]) -> list[Contrast]:
    """The contrasts of two texts, given as words in lower case with their phrases joined."""
    only_first = Counter(first) - Counter(second)
    only_second = Counter(second) - Counter(first)
    if not only_first and not only_second:
        return _swapped(first, second)
    if max(only_first.total(), only_second.total()) > _FEW_WORDS:
        for word in _SMALL_WORDS:
            del only_first[word], only_second[word]
    by_pair: dict[tuple[str, str], Contrast] = {}
    for contrast in (*_on_one_scale(only_first, only_second), *_by_affix(only_first, only_second)):
        by_pair.setdefault((contrast.first, contrast.second), contrast)
    return list(by_pair.values())


def _swapped(first: list[str], second: list[str]) -> list[Contrast]:
    """Where both have the same words, and two of one scale have changed places, as buyer and seller may."""
    differing = [pair for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    if len(differing) != 2:
        return []
    first_word, second_word = differing[0]
    return contrasts_between([first_word], [second_word])


def _on_one_scale(only_first: Counter[str], only_second: Counter[str]) -> Iterator[Contrast]:
    first_positions = _positions_of(only_first)
    second_positions = _positions_of(only_second)
    for first, second in itertools.product(first_positions, second_positions):
        is_restated = first in second_positions or second in first_positions
        if first.scale == second.scale and not is_restated:
            yield Contrast(first.kind, first_positions[first], second_positions[second])


def _by_affix(only_first: Counter[str], only_second: Counter[str]) -> Iterator[Contrast]:
    for word in only_first:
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


def _positions_of(words: Counter[str]) -> dict[_Position, str]:
    """Each position that these words state, with the word as it is shown."""
    positions: dict[_Position, str] = {}
    for word in words:
        for position in _positions_by_form().get(_form(word), ()):
            positions.setdefault(position, word.replace("_", " "))
    return positions


@lru_cache(1 << 14)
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
