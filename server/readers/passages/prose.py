"""Passages of prose: a paragraph each, under the headings above it."""

import re
from collections.abc import Iterator

from ...wording import excerpt
from .packing import PROSE_CUTS, Passage, pack, trim

PASSAGE_BYTES = 320
"""About 64 tokens: a fuller passage drowns a relevant sentence. See docs/benchmarks.md."""

_TINY_CHARS = 16
_HEADING_CHARS = 80
# A fenced block or a comment is matched whole, so that nothing inside it starts a section.
_BREAK = re.compile(
    r"^(?P<fence>`{3,}+|~~~(?!~))[^\n]*+\n(?:[^\n]*+\n){0,400}?(?P=fence)"
    r"|^(?P<comment><!--)[^<>]{0,2000}+(?<=--)>"
    r"|^(?P<marks>\#{1,6}|={1,6})[ \t]+(?P<marked>[^\s=][^\n]*)"
    r"|^(?:(?P<over>[=~^*+#])(?P=over){2,}+\n)?(?P<underlined>[^\W_][^\n]{0,200}+|[`*:.\"'][^\n]{1,200}+)"
    r"\n(?P<rule>[-=~^*+#])(?P=rule){2,}+[ \t]*$"
    r"|\n(?:[ \t]*+\n)++",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#[^\n]*+\n)*+[\w-]+ ?[:=])((?:[^\n]*+\n){1,200}?)\1[ \t]*\n(?=\s*\S)"
)
_TITLE = re.compile(r"""^title ?[:=] *(?:[>|][-+]?\n +)?["']?(.*?)["']?$""", re.MULTILINE | re.IGNORECASE)
_TABLE_HEADER = re.compile(r"^(\|[^\n]{1,400})\n\|", re.MULTILINE)


def front_matter(text: str) -> tuple[int, str]:
    """Where the body starts, and the metadata above it."""
    found = _FRONT_MATTER.match(text)
    return (found.end(), found[2]) if found else (0, "")


class Outline:
    """The headings in force. It lasts from one block of a document to the next."""

    def __init__(self) -> None:
        self._headings: list[tuple[int, str]] = []
        self._rules: list[str] = []

    def passages(self, text: str, size: int = PASSAGE_BYTES) -> Iterator[Passage]:
        """A heading, a line that ends in a colon, and a scrap each stay with what follows."""
        start, metadata = front_matter(text)
        if title := _TITLE.search(metadata):
            self._enter(0, title[1])
        body = start
        for found in _BREAK.finditer(text, start):
            title = found["marked"] or found["underlined"]
            if found["fence"] or found["comment"]:
                continue
            first, last = trim(text, body, found.start())
            if first < last and (title or (last - first >= _TINY_CHARS and text[last - 1] != ":")):
                yield from self._parts(text, start, found.start(), size)
                start = body = found.start()
            if title:
                self._enter(
                    len(found["marks"]) if found["marks"] else self._level_of(found["rule"] + (found["over"] or "")),
                    title,
                )
                body = found.end()
        yield from self._parts(text, start, len(text), size)

    def _parts(self, text: str, start: int, end: int, size: int) -> Iterator[Passage]:
        titles = list(dict.fromkeys(title for _, title in self._headings if title))
        header = _TABLE_HEADER.search(text, start, end) if end - start > size else None
        for first, last in pack(text, (start, end), size, PROSE_CUTS):
            columns = [excerpt(header[1], 2 * _HEADING_CHARS)] if header and first > header.start() else []
            yield Passage(first, last, " > ".join([*titles, *columns]) or None)

    def _level_of(self, rule: str) -> int:
        """reStructuredText ranks its underlines in the order in which they first appear."""
        self._rules += [rule] * (rule not in self._rules)
        return self._rules.index(rule) + 1

    def _enter(self, level: int, title: str) -> None:
        title = re.sub(r"\]\([^)]*\)|\{#[^}]*\}|[\[\]`]|\*\*| [#=]+ *$", "", title[: 4 * _HEADING_CHARS]).strip()
        self._headings = [
            *(above for above in self._headings if above[0] < level),
            (level, excerpt(title, _HEADING_CHARS)),
        ]
