"""Cut a log into passages, or into events."""

import itertools
import re
from collections.abc import Iterator

from ..passages.code import PASSAGE_BYTES
from ..passages.packing import LINE_CUTS, Passage, pack, trim
from .events import event_starts
from .headlines import has_trace
from .line_roles import looks_of

_FRESH_START = re.compile(r"ERROR|FATAL|CRITICAL|\n\n")
# Or a log that is half errors would have a passage for every other line.
_LEAST_CHARS = PASSAGE_BYTES // 3
_LAST_UNINDENTED_LINE = re.compile(r"(?s:.*)\n(?=\S)")
_CUTS = (LINE_CUTS[0], _LAST_UNINDENTED_LINE, *LINE_CUTS[1:])


def events(text: str) -> Iterator[Passage]:
    """Each event: a line with all that continues it."""
    for start, end, _ in _events_in(text):
        if start < end:
            yield Passage(start, end)


def passages(text: str) -> Iterator[Passage]:
    """Runs of lines. An event with a stack trace is a passage by itself, however long."""
    position = 0
    for start, end, is_traced in _events_in(text):
        if is_traced:
            yield from _runs_of_lines(text, position, start)
            yield Passage(start, end)
            position = end
    yield from _runs_of_lines(text, position, len(text))


def _events_in(text: str) -> Iterator[tuple[int, int, bool]]:
    """Where each event starts and ends, and whether it has a stack trace."""
    lines = text.split("\n")
    looks = looks_of(lines)
    offsets = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    for first, after in itertools.pairwise([*event_starts(lines, looks), len(lines)]):
        start, end = trim(text, offsets[first], offsets[after] - 1)
        yield start, end, after > first + 1 and has_trace(looks[first:after])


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
