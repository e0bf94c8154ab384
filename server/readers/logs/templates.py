"""Collapse a log's events into templates: one for each kind, whatever its times, numbers and addresses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ... import limits
from .events import headline
from .levels import Severity, severity, with_plain_levels
from .masking import VARIABLE, Masker
from .slots import is_telling, with_slots_masked
from .verdicts import without_test_names

_SAMPLE_EVENTS = 1000
_LEAST_REPETITIVE_EVENTS = 200
_EVENTS_PER_KIND = 4

_MANY_VALUES = 6
_MANY_CAUSES = 25
_LEAST_FIXED_WORDS = 4
_WORDS_TRIED = 60
_MOST_GENERAL = 300
_MOST_SLOTS = 3


@dataclass
class Template:
    """One kind of event."""

    text: str
    """Its first occurrence, which is on `line` to `end_line`."""
    line: int
    end_line: int
    last_line: int
    """Where its last occurrence begins."""
    count: int = 0
    by_value: Counter[str] = field(default_factory=Counter[str])


class Templates:
    """The templates of a log that comes in parts. Memory follows the kinds of event, and not their number."""

    def __init__(self) -> None:
        self._by_pattern: dict[str, Template] = {}
        self._masker = Masker()

    def add(
        self, events: Sequence[str], lines: Sequence[int], end_lines: Sequence[int], values: Sequence[str] = ()
    ) -> list[str]:
        """Count some events, each perhaps with a value of `by`. Returns their patterns. Raises InputError."""
        headlines = "\n".join([headline(event) if "\n" in event else event for event in events])
        patterns = self._masker.patterns(with_plain_levels(without_test_names(headlines))) if events else []
        for event, pattern, line, end_line in zip(events, patterns, lines, end_lines, strict=True):
            if not pattern:
                continue
            template = self._by_pattern.get(pattern)
            if template is None:
                template = Template(event.strip(), line, end_line, line)
                self._by_pattern[pattern] = template
            template.count += 1
            template.last_line = line
        for pattern, value in zip(patterns, values, strict=False):
            if pattern:
                self._by_pattern[pattern].by_value[value] += 1
        if len(self._by_pattern) > limits.ITEMS:
            self._by_pattern = self.result()
        if len(self._by_pattern) > limits.ITEMS:
            raise limits.too_many_items("kinds of line")
        return patterns

    def result(self) -> dict[str, Template]:
        """The templates by their patterns, in the order of their first lines."""
        result: dict[str, Template] = {}
        for pattern, merged in merged_patterns(self._by_pattern).items():
            template = self._by_pattern[pattern]
            earlier = result.get(merged)
            if earlier is None:
                result[merged] = replace(template, by_value=template.by_value.copy())
            else:
                earlier.count += template.count
                earlier.by_value.update(template.by_value)
                earlier.last_line = max(earlier.last_line, template.last_line)
        return result


def is_repetitive(events: list[str]) -> bool:
    """Whether a sample of many events has far fewer kinds than events."""
    step = len(events) // _SAMPLE_EVENTS + 1
    sample = events[::step]
    if len(sample) < _LEAST_REPETITIVE_EVENTS:
        return False
    templates = Templates()
    numbers = range(len(sample))
    templates.add(sample, numbers, numbers)
    return _EVENTS_PER_KIND * len(templates.result()) < len(sample)


def merged_patterns(patterns: Iterable[str]) -> dict[str, str]:
    """For each pattern, the one that it becomes. One that has no slot may still lose the word that varies most."""
    patterns = list(patterns)
    merged = with_slots_masked(patterns)
    contexts = {pattern: _contexts(pattern.split()) for pattern in patterns if pattern not in merged}
    value_counts = Counter[int]()
    for pattern_contexts in contexts.values():
        value_counts.update(pattern_contexts)

    for pattern, pattern_contexts in contexts.items():
        counts = [value_counts[context] for context in pattern_contexts]
        merged[pattern] = _with_variable_word(pattern, counts)
    return {pattern: merged[pattern] for pattern in patterns}


def as_in_one_log(templates: Iterable[str]) -> dict[str, str]:
    """For templates of several logs: a short log keeps a name where a long one has shown it to vary."""
    by_length: dict[int, list[list[str]]] = {}
    for template in dict.fromkeys(templates):
        by_length.setdefault(len(template.split()), []).append(template.split())
    common: dict[str, str] = {}
    for alike in by_length.values():
        general = sorted(alike, key=lambda words: -sum(VARIABLE in word for word in words))[:_MOST_GENERAL]
        for words in alike:
            covering = next((other for other in general if _covers(other, words)), words)
            common[" ".join(words)] = " ".join(covering)
    return common


def _covers(general: list[str], words: list[str]) -> bool:
    differing = [(one, other) for one, other in zip(general, words, strict=True) if one != other]
    if len(differing) > _MOST_SLOTS or 2 * len(differing) >= len(words):
        return False
    return all(_fits_slot(one, other) for one, other in differing)


def _fits_slot(slot: str, word: str) -> bool:
    start, variable, end = slot.partition(VARIABLE)
    return bool(variable) and word.startswith(start) and word.endswith(end) and not is_telling(word)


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
    for position, count in sorted(enumerate(value_counts), key=lambda entry: -entry[1]):
        if count >= _MANY_VALUES and not is_telling(words[position]) and not _is_cause(pattern, count):
            words[position] = VARIABLE
            return " ".join(words)
    return pattern


def _is_cause(pattern: str, value_count: int) -> bool:
    """Whether what varies is likely an error's cause. It is not if it has very many values."""
    return value_count < _MANY_CAUSES and severity(pattern) is Severity.ERROR
