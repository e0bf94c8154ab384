"""Passages of a log. An error starts its own, so that a hit's line is the error's."""

import re
from collections.abc import Iterator

from ..passages.code import PASSAGE_BYTES
from ..passages.packing import LINE_CUTS, Passage, pack

_FRESH_START = re.compile(r"ERROR|FATAL|CRITICAL|Traceback|\n\n")
# Or a log that is half errors would have a passage for every other line.
_LEAST_CHARS = PASSAGE_BYTES // 3


def passages(text: str) -> Iterator[Passage]:
    for stretch in _stretches(text):
        for start, end in pack(text, stretch, PASSAGE_BYTES, LINE_CUTS):
            yield Passage(start, end)


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """The spans between the lines that must start a passage."""
    start = 0
    searched = 0
    while True:
        mark = _FRESH_START.search(text, max(searched, start + _LEAST_CHARS))
        if mark is None:
            break
        line_start = text.rfind("\n", max(searched, start), mark.end()) + 1
        searched = mark.end()
        if line_start > start:
            yield start, line_start
            start = line_start
    if start < len(text):
        yield start, len(text)
