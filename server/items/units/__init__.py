"""Passages are ranked, and units are shown: the function, the short section, the table, the hunk."""

import bisect
import itertools
from functools import cached_property
from typing import NamedTuple

from ...readers.passages import Span, diff
from ..document import Document
from . import code, prose
from .whole_text import MOST_LINES, WholeText

_MOST_CHARS = {"code": 6000, "diff": 4000}
_MOST_PROSE_CHARS = 3000


class Unit(NamedTuple):
    """A span of a document's whole text, and the passage in it that matters most."""

    span: Span
    best: Span
    name: str


class Excerpt(NamedTuple):
    """What is shown of a unit."""

    span: Span
    text: str
    line: int
    end_line: int
    is_cut: bool


class Entry(NamedTuple):
    """A definition or a section, in an outline."""

    line: int
    end_line: int
    name: str
    depth: int


class Units:
    """The units of one document of passages. Each is worked out when it is asked for."""

    def __init__(self, document: Document) -> None:
        self.whole = WholeText(document)
        self._genre = document.genre

    def around(self, position: int) -> Unit:
        """The unit that a passage belongs to."""
        passage = self.whole.span_of(position)
        name = self.whole.section(position)
        span = passage
        if self._genre == "code":
            span, name = code.unit_around(self.whole, self._extents, passage, name)
        elif self._genre == "diff":
            following = bisect.bisect_right(self._piece_starts, passage[0])
            span = self.whole.trimmed(self._piece_starts[following - 1], self._piece_starts[following])
        elif self._genre in ("prose", "asciidoc"):
            span = prose.unit_around(self.whole, position)
        return Unit(span, passage, name)

    def at(self, offset: int) -> Unit:
        """The unit that a character belongs to."""
        position = self.whole.position_at(offset)
        if self._genre != "code":
            return self.around(position)
        line = self.whole.line_around(offset)
        span, name = code.unit_around(self.whole, self._extents, line, self.whole.section(position))
        if span == line:
            return self.around(position)
        return Unit(span, line, name)

    def excerpt(self, unit: Unit, most_chars: int | None = None) -> Excerpt:
        """All of a unit, or else as much as may be shown around its best passage."""
        usual_chars = _MOST_CHARS.get(self._genre, _MOST_PROSE_CHARS)
        span = self.whole.window(unit.span, unit.best, min(usual_chars, most_chars or usual_chars), MOST_LINES)
        return self.exactly(span)._replace(is_cut=span != unit.span)

    def from_the_start(self, unit: Unit, most_chars: int | None) -> Excerpt:
        """All of a unit however long it is, or else its first lines."""
        start, end = unit.span
        first_line = (start, min(end, self.whole.line_around(start)[1]))
        span = self.whole.window(unit.span, first_line, most_chars or end - start, end - start)
        return self.exactly(span)._replace(is_cut=span != unit.span)

    def exactly(self, span: Span) -> Excerpt:
        line, end_line = self.whole.lines_of(span)
        return Excerpt(span, self.whole.indented(span), line, end_line, is_cut=False)

    def claim(self, unit: Unit) -> Span:
        """What no other hit may be in: all of a definition or a hunk, and of long prose only what is shown."""
        return unit.span if self._genre in _MOST_CHARS else self.excerpt(unit).span

    def prepare(self) -> None:
        """Work out now what the first hit in this document would need."""
        if self._genre == "code":
            _ = self._extents

    def outline(self) -> list[Entry]:
        if self._genre == "code":
            named = [extent for extent in self._extents if extent.name and not extent.is_local]
            return [Entry(*self.whole.lines_of(extent.span), extent.name, extent.depth) for extent in named]
        entries: list[Entry] = []
        for title, run in itertools.groupby(range(self.whole.count), self.whole.title):
            positions = list(run)
            span = (self.whole.span_of(positions[0])[0], self.whole.span_of(positions[-1])[1])
            if title:
                entries.append(Entry(*self.whole.lines_of(span), title, title.count(" > ")))
        return entries

    @cached_property
    def _extents(self) -> list[code.Extent]:
        return code.extents(self.whole.text)

    @cached_property
    def _piece_starts(self) -> list[int]:
        return [*diff.piece_starts(self.whole.text), len(self.whole.text)]


def units_of(document: Document) -> Units | None:
    """None for a document of rows or lines, each of which is its own unit."""
    return document.once(Units) if document.gaps else None
