"""Passages of a log. An error starts its own, so that a hit's line is the error's."""

import re
from collections.abc import Iterator

from ..passages.code import PASSAGE_BYTES
from ..passages.packing import LINE_CUTS, Passage, pack

_EVENT = re.compile(r"ERROR|FATAL|CRITICAL|Traceback|\n\n")
# Or a log that is half errors would have a passage for every other line.
_LEAST_CHARS = PASSAGE_BYTES // 3


def passages(text: str) -> Iterator[Passage]:
    start = position = 0
    while start < len(text):
        found = _EVENT.search(text, max(position, start + _LEAST_CHARS))
        end = text.rfind("\n", max(position, start), found.end()) + 1 if found else len(text)
        position = found.end() if found else end
        if end > start:
            yield from (Passage(*span) for span in pack(text, (start, end), PASSAGE_BYTES, LINE_CUTS))
            start = end
