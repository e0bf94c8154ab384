"""Find the variables that hold no digit, such as a user's name: words with many values in otherwise equal lines."""

import re
from collections import Counter
from collections.abc import Iterable

from .levels import Severity, is_level, severity
from .masking import VARIABLE

_MANY_VALUES = 6
_MANY_CAUSES = 25
_LEAST_FIXED_WORDS = 4
_WORDS_TRIED = 60
_NOT_A_WORD = re.compile(r"\W+")


def merged_patterns(patterns: Iterable[str]) -> dict[str, str]:
    """For each pattern, the one that it becomes. At most one more word is masked in each."""
    contexts = {pattern: _contexts(pattern.split()) for pattern in patterns}
    value_counts = Counter[int]()
    for pattern_contexts in contexts.values():
        value_counts.update(pattern_contexts)
    merged: dict[str, str] = {}
    for pattern, pattern_contexts in contexts.items():
        counts = [value_counts[context] for context in pattern_contexts]
        merged[pattern] = _with_variable_word(pattern, counts)
    return merged


def _contexts(words: list[str]) -> list[int]:
    """For each word, a hash of all the others."""
    contexts: list[int] = []
    for position in range(min(len(words), _WORDS_TRIED)):
        others = (*words[:position], None, *words[position + 1 :])
        contexts.append(hash(others))
    return contexts


def _with_variable_word(pattern: str, value_counts: list[int]) -> str:
    """`value_counts` has, for each word, how many values it takes."""
    words = pattern.split()
    fixed_words = [word for word in words if VARIABLE not in word]
    if len(fixed_words) < _LEAST_FIXED_WORDS:
        return pattern
    for position, count in enumerate(value_counts):
        if count >= _MANY_VALUES and not _is_telling(words[position]) and not _is_cause(pattern, count):
            words[position] = VARIABLE
            return " ".join(words)
    return pattern


def _is_cause(pattern: str, value_count: int) -> bool:
    """Whether what varies is likely an error's cause. It is not if it has very many values."""
    return value_count < _MANY_CAUSES and severity(pattern) is Severity.ERROR


def _is_telling(word: str) -> bool:
    """Whether a word says how grave its line is."""
    if severity(word) is not Severity.NONE or word.endswith(("Error", "Error:", "timeout")):
        return True
    return any(map(is_level, _NOT_A_WORD.split(word)))
