"""Cut a log into passages, or into events."""

import itertools
import re
from collections.abc import Iterator

from ..passages import LINE_CUTS, Passage, pack, trim
from ..passages.code import PASSAGE_BYTES
from .events import event_starts, has_trace
from .line_roles import looks_of

_FRESH_START = re.compile(r"ERROR|FATAL|CRITICAL|\n\n")
# Or a log that is half errors would have a passage for every other line.
_LEAST_CHARS = PASSAGE_BYTES // 3
_LAST_UNINDENTED_LINE = re.compile(r"(?s:.*)\n(?=\S)")
_CUTS = (LINE_CUTS[0], _LAST_UNINDENTED_LINE, *LINE_CUTS[1:])


def events(text: str) -> Iterator[Passage]:
    """Each event: a line with all that continues it."""
    log = _Log(text)
    for first, after in log.events:
        passage = log.passage_of(first, after)
        if passage.start < passage.end:
            yield passage


def passages(text: str) -> Iterator[Passage]:
    """Runs of lines. An event with a stack trace is a passage by itself, however long."""
    log = _Log(text)
    position = 0
    for first, after in log.events:
        if after > first + 1 and has_trace(log.looks[first:after]):
            traced = log.passage_of(first, after)
            yield from _runs_of_lines(text, position, traced.start)
            yield traced
            position = traced.end
    yield from _runs_of_lines(text, position, len(text))


class _Log:
    """A text by its lines."""

    def __init__(self, text: str) -> None:
        lines = text.split("\n")
        self.looks = looks_of(lines)
        self.events = itertools.pairwise([*event_starts(lines, self.looks), len(lines)])
        """The index of each one's first line, and of the line after its last."""
        self._text = text
        self._offsets = [0, *itertools.accumulate(len(line) + 1 for line in lines)]

    def passage_of(self, first: int, after: int) -> Passage:
        start, end = trim(self._text, self._offsets[first], self._offsets[after] - 1)
        return Passage(start, end)


def _runs_of_lines(text: str, start: int, end: int) -> Iterator[Passage]:
    for stretch in _stretches(text, start, end):
        for span in pack(text, stretch, PASSAGE_BYTES, _CUTS):
            yield Passage(*span)


def _stretches(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans between errors. Each starts its own passage, so that a hit's line is the error's."""
    searched = start
    while True:
        mark = _FRESH_START.search(text, max(searched, start + _LEAST_CHARS), end)
        if mark is None:
            break
        line_start = text.rfind("\n", searched, mark.end()) + 1
        searched = mark.end()
        if line_start > start:
            yield start, line_start
            start = line_start
    yield start, end
