"""Cut a span into parts of a bounded size, at the most natural places. No character but white space is lost."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]

# Each finds the last such place in its range.
_PARAGRAPH, _LINE, _SENTENCE, _CLAUSE, _WORD = (
    re.compile(f"(?s:.*)(?:{place})")
    for place in (
        r"\n[ \t]*\n",
        r"\n",
        r"[.!?][\"')\]]?\s(?![a-z])|[。！？؟।]|\n(?=[ \t]*(?:[-*+|]|\d+[.)])\s)",
        r"[,;:]\s|[，；、]",
        r"\s",
    )
)
PROSE_CUTS = (_PARAGRAPH, _SENTENCE, _LINE, _CLAUSE, _WORD)
LINE_CUTS = (_PARAGRAPH, _LINE, _SENTENCE, _CLAUSE, _WORD)

_TEXT = re.compile(r"\S")
_LONG_LINE = re.compile(r"[^\n]{17,}")
_ANCHOR_ODDS = 32
_ANCHORED_PARTS = 16


class Passage(NamedTuple):
    start: int
    end: int
    section: str | None = None
    defines: tuple[str, ...] = ()


def pack(text: str, span: Span, size: int, cuts: tuple[re.Pattern[str], ...]) -> Iterator[Span]:
    """`size` is in UTF-8 bytes, which follow a model's tokens in every script and need no tokenizer."""
    for start, end in _anchored(text, span) if span[1] - span[0] > _ANCHORED_PARTS * size else (span,):
        start, end = trim(text, start, end)
        while start < end:
            part = text[start : min(end, start + size)]
            stop = start + (len(part) if part.isascii() else max(1, len(part.encode()[:size].decode(errors="ignore"))))
            if stop < end:
                places = (cut.match(text, start + (stop - start) // 4, stop) for cut in cuts)
                stop = next((place.end() for place in places if place), stop)
            yield trim(text, start, stop)
            start = following.start() if (following := _TEXT.search(text, stop, end)) else end


def trim(text: str, start: int, end: int) -> Span:
    first = _TEXT.search(text, start, end)
    if first is None:
        return end, end
    while text[end - 1].isspace():
        end -= 1
    return first.start(), end


def _anchored(text: str, span: Span) -> Iterator[Span]:
    """In a long run such as a log, some cuts depend on the text alone, so an edit moves no later passage."""
    start, end = span
    for line in _LONG_LINE.finditer(text, start, end):
        if zlib.crc32(line[0].encode()) % _ANCHOR_ODDS == 0:
            yield start, line.start()
            start = line.start()
    yield start, end
