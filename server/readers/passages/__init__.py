"""Cut a span into parts of a bounded size, at the most natural places. No character but white space is lost."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]
"""Where a part of a text starts and ends, as for a slice."""
Cuts = tuple[re.Pattern[str], ...]
"""The kinds of place at which to cut, the best first."""


def _last(place: str) -> re.Pattern[str]:
    """A pattern whose match ends at the last such place in its range."""
    return re.compile(f"(?s:.*)(?:{place})")


_PARAGRAPH = _last(r"\n[ \t]*\n")
_LINE = _last(r"\n")
_SENTENCE = _last(r"[.!?][\"')\]]?\s(?![a-z])|[。！？؟।]|\n(?=[ \t]*(?:[-*+|]|\d+[.)])\s)")
_CLAUSE = _last(r"[,;:]\s|[，；、]")
_WORD = _last(r"\s")
PROSE_CUTS = (_PARAGRAPH, _SENTENCE, _LINE, _CLAUSE, _WORD)
LINE_CUTS = (_PARAGRAPH, _LINE, _SENTENCE, _CLAUSE, _WORD)

_TEXT = re.compile(r"\S")
_LONG_LINE = re.compile(r"[^\n]{17,}")
_ANCHOR_ODDS = 32
_ANCHORED_PARTS = 16


class Passage(NamedTuple):
    """A span of a block's text that becomes one item."""

    start: int
    end: int
    section: str | None = None
    defines: tuple[str, ...] = ()


def pack(text: str, span: Span, size: int, cuts: Cuts) -> Iterator[Span]:
    """The parts of a span. `size` is in UTF-8 bytes, which follow tokens in every script and need no tokenizer."""
    is_long = span[1] - span[0] > _ANCHORED_PARTS * size
    stretches = _between_anchors(text, span) if is_long else [span]
    for stretch in stretches:
        start, end = trim(text, *stretch)
        while start < end:
            stop = start + _chars_that_fit(text[start : min(end, start + size)], size)
            if stop == end:
                yield start, end
                break
            stop = _best_cut(text, start, stop, cuts)
            yield trim(text, start, stop)
            following = _TEXT.search(text, stop, end)
            start = following.start() if following else end


def trim(text: str, start: int, end: int) -> Span:
    """The span without the white space at its ends."""
    first = _TEXT.search(text, start, end)
    if first is None:
        return end, end
    while text[end - 1].isspace():
        end -= 1
    return first.start(), end


def _chars_that_fit(part: str, size: int) -> int:
    if part.isascii():
        return len(part)
    fitting = part.encode()[:size].decode(errors="ignore")
    return max(1, len(fitting))


def _best_cut(text: str, start: int, stop: int, cuts: Cuts) -> int:
    """Where to end a part that may reach to `stop`. It is never under a quarter of that."""
    earliest = start + (stop - start) // 4
    for cut in cuts:
        place = cut.match(text, earliest, stop)
        if place:
            return place.end()
    return stop


def _between_anchors(text: str, span: Span) -> Iterator[Span]:
    """A long span cut at lines that their own text picks, so that an edit of a log moves no later passage."""
    start, end = span
    for line in _LONG_LINE.finditer(text, start, end):
        if zlib.crc32(line[0].encode()) % _ANCHOR_ODDS == 0:
            yield start, line.start()
            start = line.start()
    yield start, end
