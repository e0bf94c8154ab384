"""Say how the facts of two texts differ, in phrases such as `number: 3 vs 4`."""

import itertools
from collections import Counter
from functools import lru_cache

from ....text.wording import listed
from .facts import Facts, facts_of, negated_by_prefix
from .turning_words import contrasts_between

_REMEMBERED_TEXTS = 4096
_MOST_CONTRASTS = 5


class Differ:
    """Gives the differences of two texts. It remembers their facts, since one text is in many pairs."""

    def __init__(self) -> None:
        self._facts_of = lru_cache(_REMEMBERED_TEXTS)(facts_of)

    def __call__(self, first: str, second: str) -> list[str]:
        if first == second:
            return []
        return _differences(self._facts_of(first), self._facts_of(second))


def _differences(first: Facts, second: Facts) -> list[str]:
    phrases = _number_differences(first, second)
    phrases += _phrase("date", _distinct(first.dates), _distinct(second.dates))
    phrases += _negation_differences(first, second)
    if first.units and second.units:
        phrases += _phrase("unit", _distinct(first.units), _distinct(second.units))
    # Most codes differ in their digits, which is said already.
    if first.codes and second.codes and not phrases:
        phrases += _phrase("id", _distinct(first.codes), _distinct(second.codes))
    contrasts = contrasts_between(first.terms, second.terms)
    phrases += [
        f"{kind}: {first_word} vs {second_word}" for kind, first_word, second_word in contrasts[:_MOST_CONTRASTS]
    ]
    phrases += _phrase("sign", first.signs, second.signs)
    return phrases


def _number_differences(first: Facts, second: Facts) -> list[str]:
    first_stated, first_vague = first.numbers
    second_stated, second_vague = second.numbers
    if set(first_stated) == set(second_stated):
        # A paraphrase may move its numbers. The same sentence may not.
        if first_stated != second_stated and first.words == second.words:
            return [f"number order: {listed(first_stated)} vs {listed(second_stated)}"]
        if not first_vague or not second_vague:
            return []
    first_numbers = _distinct(first_stated + first_vague)
    second_numbers = _distinct(second_stated + second_vague)
    return _phrase("number", first_numbers, second_numbers)


def _negation_differences(first: Facts, second: Facts) -> list[str]:
    first_words = set(first.words)
    second_words = set(second.words)
    first_negations = first.negations + negated_by_prefix(first_words, second_words)
    second_negations = second.negations + negated_by_prefix(second_words, first_words)
    # "isn't" and "never" are one negation each, whichever is used.
    if len(first_negations) != len(second_negations):
        return _phrase("negation", first_negations, second_negations)
    if first.negations and sorted(first.words) == sorted(second.words):
        return _phrase("negation", _negated_words(first), _negated_words(second))
    return []


def _negated_words(facts: Facts) -> list[str]:
    """Each negation with the word that follows it."""
    neighbours = itertools.pairwise(facts.words)
    return [f"{word} {following}" for word, following in neighbours if word in facts.negations]


def _phrase(kind: str, first: list[str], second: list[str]) -> list[str]:
    """One phrase with what each side has beyond the other, or none if they agree."""
    if first == second:
        return []
    only_first = _surplus(first, second)
    only_second = _surplus(second, first)
    if not only_first and not only_second:
        return []
    return [f"{kind}: {listed(only_first) or '(none)'} vs {listed(only_second) or '(none)'}"]


def _surplus(values: list[str], others: list[str]) -> list[str]:
    counts = Counter(values)
    counts.subtract(others)
    return list(counts.elements())


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))
