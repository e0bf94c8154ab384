"""The words of a PDF's page with where they stand, in lines."""

import ctypes
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as raw

from ....text.wording import with_halves_joined
from .. import runs

Page = Any

# A word ends at the mark that PDFium puts for a hyphen at the end of a line.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_LINE = re.compile(r"[^\s\x02\ufffe](?:[^\r\n\x02\ufffe]*\S)?")
_NEEDS_ITS_WORDS = re.compile(r"[\d\u0590-\u08ff]")
_LEAST_PROSE_CHARS = 40
_SEVERAL_WITH_A_DIGIT = re.compile(r"\S\d|\d\S")
_SMALLER = 0.86
# In heights of a line.
_SHIFT = 0.12
_TOUCHING = 0.17
_LEAST_GAP = 0.85


@dataclass(slots=True)
class Span:
    """A word, or words that follow one another with no gap. Heights count upwards, in points."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    words: int = 1
    reach: float = 0
    """How far the lines of a wrapped cell go above and below its middle."""

    def is_level_with(self, other: "Span") -> bool:
        return abs(self.middle - other.middle) < 0.55 * max(self.height, other.height)


Line = list[Span]


def lines_of(page: Page) -> list[Line]:
    """In the order in which they are drawn, each cut at its gaps."""
    characters = _Characters(page)
    text = characters.text
    lines: list[Line] = []
    last = None
    last_end = 0
    for start, end, word in characters.words():
        is_after_a_break = "\n" in text[last_end:start] or text[last_end - 1] in "\x02\ufffe"
        last_end = end
        if last is None or _starts_a_line(last, word, is_after_a_break):
            lines.append([word])
        elif _has_gap(last, word):
            lines[-1].append(word)
        elif _extend(lines[-1][-1], last, word):
            last.right = word.right
            continue
        last = Span("", word.left, word.right, word.middle, word.height)
    for line in lines:
        for span in line:
            span.text = runs.finished(with_halves_joined(span.text))
    return lines


def _has_gap(last: Span, word: Span) -> bool:
    return word.left - last.right > _LEAST_GAP * max(last.height, word.height)


def _starts_a_line(last: Span, word: Span, is_after_a_break: bool) -> bool:
    """Text that is turned or runs from right to left has only PDFium's own breaks."""
    if last.is_level_with(word):
        return is_after_a_break and word.left < last.right - word.height
    return is_after_a_break or word.left < last.left - 2 * word.height


def _extend(span: Span, last: Span, word: Span) -> bool:
    """Add a word to a span. Returns whether it is raised or lowered."""
    is_touching = abs(word.left - last.right) < _TOUCHING * last.height
    position = _position(last.middle, last.height, word.middle, word.height) if is_touching else ""
    span.text += runs.marked(word.text, position) if position else " " + word.text
    span.left = min(span.left, word.left)
    span.right = max(span.right, word.right)
    span.words += word.words
    return bool(position)


def _position(base_middle: float, base_height: float, middle: float, height: float) -> runs.Position:
    if height > _SMALLER * base_height:
        return ""
    # A smaller letter on the same baseline has a lower middle.
    shift = middle - base_middle + 0.3 * (base_height - height)
    if abs(shift) < _SHIFT * base_height:
        return ""
    return "raised" if shift > 0 else "lowered"


class _Characters:
    def __init__(self, page: Page) -> None:
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        self._box = raw.FS_RECTF()
        self._pointer = ctypes.byref(self._box)
        count = self._text_page.count_chars()
        self.text: str = self._text_page.get_text_range()
        """One for each of PDFium's characters."""
        if len(self.text) != count:
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)

    def words(self) -> Iterator[tuple[int, int, Span]]:
        """Each with its start and its end. A line of prose comes as one, since asking for each word takes time."""
        gapless_spreads: dict[int, float] = {}
        for line in _LINE.finditer(self.text):
            is_long = len(line[0]) > _LEAST_PROSE_CHARS and not _NEEDS_ITS_WORDS.search(line[0])
            whole = self._word(*line.span()) if is_long else None
            # How far apart its letters are. Any gap would add to that.
            spread = (whole.right - whole.left) / len(line[0]) if whole else 0
            if whole and spread <= gapless_spreads.get(round(whole.height), 0) and self._ends_level_with(whole):
                whole.words = line[0].count(" ") + 1
                yield line.start(), line.end(), whole
                continue
            places = [word.span() for word in _WORD.finditer(self.text, *line.span())]
            words = [self._word(*place) for place in places]
            if whole and not any(itertools.starmap(_has_gap, itertools.pairwise(words))):
                gapless_spreads[round(whole.height)] = max(spread, gapless_spreads.get(round(whole.height), 0))
            yield from ((start, end, word) for (start, end), word in zip(places, words, strict=True))

    def _ends_level_with(self, span: Span) -> bool:
        return abs((self._box.top + self._box.bottom) / 2 - span.middle) < 1

    def _word(self, start: int, end: int) -> Span:
        box = self._box
        text = self.text[start:end]
        raw.FPDFText_GetLooseCharBox(self._handle, start, self._pointer)
        word = Span(text, box.left, box.right, (box.top + box.bottom) / 2, box.top - box.bottom)
        if end - start > 1:
            raw.FPDFText_GetLooseCharBox(self._handle, end - 1, self._pointer)
            word.left = min(word.left, box.left)
            word.right = max(word.right, box.right)
        if not text.isalpha() and _SEVERAL_WITH_A_DIGIT.search(text):
            self._mark_shifts(word, start, end)
        return word

    def _mark_shifts(self, word: Span, start: int, end: int) -> None:
        shapes: list[tuple[float, float]] = []
        for index in range(start, end):
            raw.FPDFText_GetLooseCharBox(self._handle, index, self._pointer)
            shapes.append((self._box.top - self._box.bottom, (self._box.top + self._box.bottom) / 2))
        is_upright = max(middle for _, middle in shapes) - min(middle for _, middle in shapes) < max(shapes)[0]
        if is_upright and min(shapes)[0] < _SMALLER * max(shapes)[0]:
            word.height, word.middle = max(shapes)
            word.text = "".join(
                runs.marked(letter, _position(word.middle, word.height, middle, height))
                for letter, (height, middle) in zip(word.text, shapes, strict=True)
            )
