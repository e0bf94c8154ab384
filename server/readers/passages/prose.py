"""Passages of prose: a paragraph each, under the headings above it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...text.wording import excerpt
from . import PROSE_CUTS, Passage, pack, trim

PASSAGE_BYTES = 320
"""About 64 tokens: a fuller passage drowns a relevant sentence. See docs/benchmarks.md."""

_SCRAP_CHARS = 16
_HEADING_CHARS = 80
_LANDMARK = re.compile(
    r"""
    # A fenced block or a comment is matched whole, so that nothing inside it starts a section.
      ^(?P<fence>`{3,}+|~~~(?!~))[^\n]*+\n(?:[^\n]*+\n){0,400}?(?P=fence)
    | ^(?P<comment><!--)[^<>]{0,2000}+(?<=--)>
    # So is the rule of a table in reStructuredText, with the row below it.
    | ^(?P<table>={2,}+(?:[ ]++={2,}+)++)[ ]*$
    # A heading with marks in front.
    | ^(?P<marks>\#{1,6}|={1,6})[ \t]+(?P<marked>[^\s=][^\n]*)
    # A heading with a rule below it, and perhaps one above.
    | ^(?:(?P<over>[=~^*+\#])(?P=over){2,}+\n)?
      (?P<underlined>[^\W_][^\n]{0,200}+|[`*:."'][^\n]{1,200}+)
      \n(?P<rule>[-=~^*+\#])(?P=rule){2,}+[ \t]*$
    # The gap between two paragraphs.
    | \n(?:[ \t]*+\n)++
    """,
    re.MULTILINE | re.VERBOSE,
)
_TABLE_HEADER = re.compile(r"^(\|[^\n]{1,400})\n\|", re.MULTILINE)
_TITLE_MARKUP = re.compile(r"\]\([^)]*\)|\{#[^}]*\}|[\[\]`]|\*\*| [#=]+ *$")

_FRONT_MATTER = re.compile(
    r"""
    (?P<fence>---|\+\+\+)[ \t]*\n
    (?=(?:\#[^\n]*+\n)*+[\w-]+[ ]?[:=])    # a key comes first, or this is only a rule
    (?P<metadata>(?:[^\n]*+\n){1,200}?)
    (?P=fence)[ \t]*\n(?=\s*\S)
    """,
    re.VERBOSE,
)
_TITLE = re.compile(r"""^title ?[:=] *(?:[>|][-+]?\n +)?["']?(.*?)["']?$""", re.MULTILINE | re.IGNORECASE)
_KEY = re.compile(r"^[\w-]+ ?[:=]", re.MULTILINE)


class Landmark(NamedTuple):
    """A heading, or else the gap between two paragraphs."""

    start: int
    end: int
    title: str = ""
    level: int = 0


FindLandmarks = Callable[[str, int], Iterator[Landmark]]
"""Gives the landmarks of a text from some position on."""


class _Heading(NamedTuple):
    level: int
    title: str


class Outline:
    """The headings in force. It lasts from one block of a document to the next."""

    def __init__(self) -> None:
        self._headings: list[_Heading] = []
        self._section = ""
        self._rules: list[str] = []

    def passages(self, text: str, size: int = PASSAGE_BYTES, find: FindLandmarks | None = None) -> Iterator[Passage]:
        """The passages of a text. A heading, a line that ends in a colon, and a scrap each stay with what follows."""
        metadata = front_matter(text)
        if metadata.title is not None:
            self._enter(0, metadata.title)
        start = metadata.end
        below_heading = start
        for landmark in (find or self._landmarks)(text, start):
            first, last = trim(text, below_heading, landmark.start)
            if first < last and (landmark.title or _stands_alone(text, first, last)):
                yield from self._parts(text, start, landmark.start, size)
                start = landmark.start
                below_heading = start
            if landmark.title:
                self._enter(landmark.level, landmark.title)
                below_heading = landmark.end
        yield from self._parts(text, start, len(text), size)

    def _landmarks(self, text: str, start: int) -> Iterator[Landmark]:
        """The landmarks of Markdown, reStructuredText and plain text."""
        for match in _LANDMARK.finditer(text, start):
            title = match["marked"] or match["underlined"]
            if title:
                yield Landmark(*match.span(), title, self._level_of(match))
            elif not (match["fence"] or match["comment"] or match["table"]):
                yield Landmark(*match.span())

    def _parts(self, text: str, start: int, end: int, size: int) -> Iterator[Passage]:
        """A paragraph in parts that fit. The later parts of a table have its header in their section."""
        table = _TABLE_HEADER.search(text, start, end) if end - start > size else None
        for first, last in pack(text, (start, end), size, PROSE_CUTS):
            section = self._section
            if table and first > table.start():
                columns = excerpt(table[1], 2 * _HEADING_CHARS)
                section = f"{section} > {columns}" if section else columns
            yield Passage(first, last, section or None)

    def _level_of(self, heading: re.Match[str]) -> int:
        if heading["marks"]:
            return len(heading["marks"])
        # reStructuredText ranks its rules in the order in which they first appear.
        rule = heading["rule"] + (heading["over"] or "")
        if rule not in self._rules:
            self._rules.append(rule)
        return self._rules.index(rule) + 1

    def _enter(self, level: int, title: str) -> None:
        plain_title = _TITLE_MARKUP.sub("", title[: 4 * _HEADING_CHARS]).strip()
        self._headings = [above for above in self._headings if above.level < level]
        self._headings.append(_Heading(level, excerpt(plain_title, _HEADING_CHARS)))
        titles = [heading.title for heading in self._headings if heading.title]
        self._section = " > ".join(dict.fromkeys(titles))


def _stands_alone(text: str, first: int, last: int) -> bool:
    return last - first >= _SCRAP_CHARS and text[last - 1] != ":"


class FrontMatter(NamedTuple):
    end: int
    """Where the text below it starts."""
    metadata: str

    @property
    def title(self) -> str | None:
        title = _TITLE.search(self.metadata)
        return title[1] if title else None

    @property
    def values(self) -> str:
        """The metadata without its keys."""
        return _KEY.sub("", self.metadata)


def front_matter(text: str) -> FrontMatter:
    match = _FRONT_MATTER.match(text)
    if not match:
        return FrontMatter(0, "")
    return FrontMatter(match.end(), match["metadata"])
