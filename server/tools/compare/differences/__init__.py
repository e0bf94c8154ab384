"""Say how the facts of two texts differ, in phrases such as `number: 3 vs 4`."""

import itertools
from collections import Counter
from functools import lru_cache

from ....text.values import Value, values_in
from ....text.wording import listed
from .facts import Facts, facts_of, negated_by_prefix
from .turning_words import contrasts_between

_REMEMBERED_TEXTS = 4096
_MOST_CONTRASTS = 5
_DIRECTIONS = frozenset("to from into than before after over under by for pays owes replaces nach zu vers".split())


class Differ:
    """Gives the differences of two texts. It remembers their facts, since one text is in many pairs."""

    def __init__(self) -> None:
        self._facts_of = lru_cache(_REMEMBERED_TEXTS)(facts_of)

    def __call__(self, first: str, second: str) -> list[str]:
        if first == second:
            return []
        first, second = _without_equal_values(first, second)
        return _differences(self._facts_of(first), self._facts_of(second))


def swapped_words(first: list[str], second: list[str]) -> tuple[str, str] | None:
    """What changed places around a word of direction, as in "London to Paris", if nothing else changed."""
    if first == second or sorted(first) != sorted(second):
        return None
    differing = [position for position, word in enumerate(first) if word != second[position]]
    one, other = (words[differing[0] : differing[-1] + 1] for words in (first, second))
    for position, word in enumerate(one):
        before, after = one[:position], one[position + 1 :]
        if word in _DIRECTIONS and before and after and other == [*after, word, *before]:
            return " ".join(before), " ".join(after)
    is_around_a_direction = len(differing) == 2 and not _DIRECTIONS.isdisjoint(one[1:-1])
    return (one[0], one[-1]) if is_around_a_direction and _DIRECTIONS.isdisjoint((one[0], one[-1])) else None


def _without_equal_values(first: str, second: str) -> tuple[str, str]:
    """A quantity, a date or a phone number that both have, each in its own spelling, is no difference."""
    others = list(values_in(second))
    respelled: list[tuple[Value, Value]] = []
    for value in values_in(first) if others else ():
        equal = next((other for other in others if set(value.spellings) & set(other.spellings)), None)
        if equal:
            others.remove(equal)
            respelled.append((value, equal))
    # The second gets the first's spelling.
    for value, equal in sorted(respelled, key=lambda pair: -pair[1].start):
        is_ambiguous = len(value.spellings) > 1 and len(equal.spellings) > 1
        if not is_ambiguous or value.spellings == equal.spellings:
            second = second[: equal.start] + first[value.start : value.end] + second[equal.end :]
    return first, second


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
    swapped = None if phrases else swapped_words(first.words, second.words)
    if swapped:
        phrases.append(f"order: {swapped[0]} and {swapped[1]} changed places")
    letters = (sorted(set(own.letters)) for own in (first, second))
    if first.letters and second.letters and not phrases:
        phrases += _phrase("id", *letters)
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
