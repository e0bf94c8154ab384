"""The text of a document, put together again from its passages."""

import bisect
import itertools
import re

from ...readers.passages import Span, trim
from ..document import Document

MOST_LINES = 80
"""A longer unit is cut."""

_LINE_END = re.compile("\n")
_TABLE_HEADER = re.compile(r"(?:^| > )\|.*")
_PARTS = ("page", "slide", "cell")


class WholeText:
    """A position counts passages, and an offset counts characters."""

    def __init__(self, document: Document) -> None:
        self.count = len(document.texts)
        self.gaps = document.gaps
        self._places = document.places
        pieces = list(itertools.chain.from_iterable(zip(document.gaps, document.texts, strict=True)))
        self.text = "".join(pieces)
        ends = list(itertools.accumulate(map(len, pieces)))
        self._starts = ends[::2]
        self._ends = ends[1::2]

    def span_of(self, position: int) -> Span:
        return self._starts[position], self._ends[position]

    def position_at(self, offset: int) -> int:
        """The passage that has this character. White space goes with what follows."""
        return min(bisect.bisect_right(self._ends, offset), self.count - 1)

    def positions_in(self, span: Span) -> range:
        return range(self.position_at(span[0]), self.position_at(span[1] - 1) + 1)

    def section(self, position: int) -> str:
        return self._field("section", position) or ""

    def heading(self, position: int) -> str:
        """The section, without the header of a table that the passage may be in."""
        return _TABLE_HEADER.sub("", self.section(position))

    def part(self, position: int) -> str:
        """Its page, slide or cell, in words."""
        values = ((name, self._field(name, position)) for name in _PARTS)
        return next((f"{name} {value}" for name, value in values if value), "")

    def title(self, position: int) -> str:
        return self.heading(position) or self.part(position)

    def trimmed(self, start: int, end: int) -> Span:
        return trim(self.text, start, end)

    def line_around(self, offset: int) -> Span:
        end = self.text.find("\n", offset)
        return self.trimmed(self.text.rfind("\n", 0, offset) + 1, len(self.text) if end < 0 else end)

    def indentation(self, offset: int) -> str:
        """The white space before a character that begins its line."""
        before = self.text[self.text.rfind("\n", max(0, offset - 200), offset) + 1 or offset : offset]
        return before if before.isspace() else ""

    def indented(self, span: Span) -> str:
        return self.indentation(span[0]) + self.text[span[0] : span[1]]

    def line_count(self, span: Span) -> int:
        return self.text.count("\n", *span) + 1

    def line_at(self, offset: int) -> int:
        """The line of the file. Where the reader joined or split lines, it is exact at the ends of each passage."""
        position = self.position_at(offset)
        end_line = self._places["end_line"][position]
        if offset >= self._ends[position] - 1:
            return end_line
        return min(self._places["line"][position] + self.text.count("\n", self._starts[position], offset), end_line)

    def lines_of(self, span: Span) -> tuple[int, int]:
        return self.line_at(span[0]), self.line_at(span[1] - 1)

    def span_of_lines(self, first: int, last: int) -> Span | None:
        """What the file has on these lines. None if they are blank."""
        places = zip(self._places["line"], self._places["end_line"], strict=True)
        positions = [position for position, (line, end_line) in enumerate(places) if line <= last and end_line >= first]
        if not positions:
            return None
        start = self._starts[positions[0]]
        end = self._ends[positions[-1]]
        for _ in range(first - self._places["line"][positions[0]]):
            start = self.text.find("\n", start, self._ends[positions[0]]) + 1 or start
        for _ in range(self._places["end_line"][positions[-1]] - last):
            line_end = self.text.rfind("\n", max(start - 1, self._starts[positions[-1]]), end)
            end = end if line_end < 0 else line_end
        start, end = self.trimmed(start, max(start, end))
        return (start, end) if start < end else None

    def window(self, span: Span, best: Span, most_chars: int, most_lines: int) -> Span:
        """As much of a span as fits, in whole lines or passages, with `best` in its middle."""

        def fits(start: int, end: int) -> bool:
            return end - start <= most_chars and self.line_count((start, end)) <= most_lines

        if fits(*span):
            return span
        start, end = best
        earlier = self._breaks(max(span[0], start - most_chars), start, span)
        later = self._breaks(end, min(span[1], end + most_chars), span)[::-1]
        while earlier or later:
            if earlier and fits(earlier[-1], end):
                start = earlier.pop()
            else:
                earlier = []
            if later and fits(start, later[-1]):
                end = later.pop()
            else:
                later = []
        return self.trimmed(start, end)

    def _breaks(self, start: int, end: int, span: Span) -> list[int]:
        """The offsets in a stretch at which a span may be cut. Between passages, that is only within a long line."""
        offsets = {line_end.start() for line_end in _LINE_END.finditer(self.text, start, end)}
        for position in range(self.position_at(start), self.position_at(end) + 1):
            if "\n" not in self.gaps[position]:
                offsets.add(self._starts[position])
        return sorted(offset for offset in offsets.union(span) if start <= offset <= end)

    def _field(self, name: str, position: int) -> str | None:
        column = self._places.get(name)
        return column[position] if column else None
