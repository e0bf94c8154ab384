"""Collapse log lines into templates: one for each kind of line, whatever its times, numbers and addresses."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ... import limits
from ...wording import without_colours
from .coded_levels import with_plain_levels
from .masking import Masker
from .merging import merged_patterns

_SAMPLE_LINES = 1000
_LEAST_REPETITIVE_LINES = 200
_LINES_PER_KIND = 4


@dataclass
class Template:
    """One kind of line."""

    text: str
    """Its first occurrence."""
    line: int
    last_line: int
    count: int = 0


class Templates:
    """The templates of a log that comes in parts. Memory follows the kinds of line, and not their number."""

    def __init__(self) -> None:
        self._by_pattern: dict[str, Template] = {}
        self._masker = Masker()

    def add(self, text: str, numbers: Iterable[int]) -> list[str]:
        """Count some lines, and return their patterns. `numbers` are their lines in the file. Raises InputError."""
        patterns = self._masker.patterns(with_plain_levels(without_colours(text)))
        for line, pattern, number in zip(text.split("\n"), patterns, numbers, strict=False):
            if not pattern:
                continue
            template = self._by_pattern.get(pattern)
            if template is None:
                template = Template(line.strip(), number, number)
                self._by_pattern[pattern] = template
            template.count += 1
            template.last_line = number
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
                result[merged] = replace(template)
            else:
                earlier.count += template.count
                earlier.last_line = max(earlier.last_line, template.last_line)
        return result


def is_repetitive(lines: list[str]) -> bool:
    """Whether a sample of many lines has far fewer kinds than lines."""
    step = len(lines) // _SAMPLE_LINES + 1
    sample = lines[::step]
    if len(sample) < _LEAST_REPETITIVE_LINES:
        return False
    templates = Templates()
    templates.add("\n".join(sample), range(len(sample)))
    return _LINES_PER_KIND * len(templates.result()) < len(sample)
