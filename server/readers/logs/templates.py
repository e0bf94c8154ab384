"""Collapse a log's events into templates: one for each kind, whatever its times, numbers and addresses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ... import limits
from .coded_levels import with_plain_levels
from .headlines import headline
from .masking import Masker
from .merging import merged_patterns

_SAMPLE_EVENTS = 1000
_LEAST_REPETITIVE_EVENTS = 200
_EVENTS_PER_KIND = 4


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


class Templates:
    """The templates of a log that comes in parts. Memory follows the kinds of event, and not their number."""

    def __init__(self) -> None:
        self._by_pattern: dict[str, Template] = {}
        self._masker = Masker()

    def add(self, events: Sequence[str], lines: Sequence[int], end_lines: Sequence[int]) -> list[str]:
        """Count some events, which are on these lines of the file. Returns their patterns. Raises InputError."""
        headlines = [headline(event) if "\n" in event else event for event in events]
        patterns = self._masker.patterns(with_plain_levels("\n".join(headlines))) if events else []
        for event, pattern, line, end_line in zip(events, patterns, lines, end_lines, strict=True):
            if not pattern:
                continue
            template = self._by_pattern.get(pattern)
            if template is None:
                template = Template(event.strip(), line, end_line, line)
                self._by_pattern[pattern] = template
            template.count += 1
            template.last_line = line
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
