"""Make paragraphs of the lines of a PDF's page: join wrapped lines and broken words, and mark headings."""

import re
import unicodedata
from functools import cached_property, partial
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from .. import markdown

# PDFium marks the hyphens that it knows to end a line.
_BROKEN_WORD = re.compile(r"[\x02\ufffe\xad]\n?|-\n(?<=\w-\n)(?=\w)")
_WORD = re.compile(r"\w+")
# Latin ligatures, and the shapes that Hebrew and Arabic letters take in print.
_LIGATURE = re.compile("[\ufb00-\ufb06\ufb1d-\ufdff\ufe70-\ufefc]")
_EMPTY_LINES = re.compile(r"\n\n\n+")
_HYPHENATED = frozenset("self non well twenty thirty forty fifty sixty seventy eighty ninety".split())
_WORD_CHARS = 30
_LEAST_WRAPPED_CHARS = 30
_WRAPPED_SHARE = 0.7
_HEADING_NUMBER_CHARS = 12

NOTE = "its right-to-left text may not be in reading order, above all beside numbers and Latin words"

_RIGHT_TO_LEFT_WORD = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]{2,}")
_REVERSED_LIGATURE = re.compile("[اأإآ]ل")


class Bookmark(NamedTuple):
    """An entry of a PDF's table of contents."""

    title: str
    level: int


class Vocabulary:
    """The words of a whole document, which tell whether a hyphen at a line's end belongs to its word."""

    def __init__(self, pages: list[str]) -> None:
        self._pages = pages

    @cached_property
    def _words(self) -> set[str]:
        unbroken = _BROKEN_WORD.sub("\0", "\n".join(self._pages).lower())
        return {word.strip(".,;:!?()\"'“”’") for word in set(unbroken.split())}

    def has_hyphen(self, left: str, right: str) -> bool:
        left, right = left.lower(), right.lower()
        if left + right in self._words:
            return False
        are_words = min(len(left), len(right)) > 3 and left in self._words and right in self._words
        return f"{left}-{right}" in self._words or left in _HYPHENATED or are_words


def as_paragraphs(text: str, bookmarks: list[Bookmark], vocabulary: Vocabulary) -> str:
    lines = _lines(text, vocabulary)
    lengths = sorted(len(line) for line in lines if line[:1] not in ("", "|")) or [0]
    full_length = lengths[len(lengths) * 3 // 4]
    wrapped_length = max(_WRAPPED_SHARE * full_length, _LEAST_WRAPPED_CHARS)
    separators = [" " if len(line) > wrapped_length else _break_after(line) for line in lines]
    for index, line in enumerate(lines):
        if line.startswith("| ") or (line and lines[index + 1 : index + 2] == [""]):
            separators[index] = "\n"
    for bookmark in bookmarks:
        index = _heading_index(lines, bookmark.title)
        if index is not None:
            lines[index] = "\n\n" + markdown.heading(lines[index], bookmark.level)
            separators[index] = "\n\n"
    joined = "".join(line + separator for line, separator in zip(lines, separators, strict=True))
    return _EMPTY_LINES.sub("\n\n", joined).lstrip("\n").rstrip()


def _lines(text: str, vocabulary: Vocabulary) -> list[str]:
    text = _BROKEN_WORD.sub(partial(_joint, vocabulary), text)
    if not text.isascii():
        text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    # Few lines can look like a heading, and asking costs more than the rest.
    return [markdown.body(line) if "#" in line or "=" in line else line.strip() for line in text.split("\n")]


def _break_after(short_line: str) -> str:
    """A line that stops well short of the others ends its paragraph, if it ends a sentence."""
    if not short_line or short_line[-1] in ".!?":
        return "\n\n"
    return "\n"


def _heading_index(lines: list[str], title: str) -> int | None:
    """The first line that is this title, perhaps with a number in front."""
    for index, line in enumerate(lines):
        if line.endswith(title.strip()) and len(line) < len(title) + _HEADING_NUMBER_CHARS:
            return index
    return None


def _joint(vocabulary: Vocabulary, hyphen: re.Match[str]) -> str:
    """What stands for a hyphen at a line's end. It stays in AB-1234, and in a word that has it elsewhere."""
    page = hyphen.string
    start, end = hyphen.span()
    text_before = page[max(0, start - _WORD_CHARS) : start]
    reversed_left = _WORD.match(text_before[::-1])
    right = _WORD.match(page, end, end + _WORD_CHARS)
    if hyphen[0].startswith("\xad") or not reversed_left or not right:
        return ""
    left = reversed_left[0][::-1]
    if _is_one_word(left, right[0]) and not vocabulary.has_hyphen(left, right[0]):
        return ""
    return "-"


def _is_one_word(left: str, right: str) -> bool:
    if not (left[-1] + right[0]).isalpha():
        return False
    # INTER-NATIONAL is one word, and anti-Irish is two.
    return not right[0].isupper() or (left + right).isupper()


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT_WORD.search(text))


def with_ligatures_mended(text: str, page: Any) -> str:
    """A page's text with lam and alef in order. PDFium reverses the two letters of that one glyph with the rest."""
    if not _REVERSED_LIGATURE.search(text):
        return text
    text_page = page.get_textpage()
    letters = "".join(_letter(text_page, index) for index in range(text_page.count_chars()))
    mended = {word[0]: _mended(word, text_page) for word in _RIGHT_TO_LEFT_WORD.finditer(letters)}
    return _RIGHT_TO_LEFT_WORD.sub(lambda word: mended.get(word[0], word[0]), text)


def _letter(text_page: Any, index: int) -> str:
    return chr(min(raw.FPDFText_GetUnicode(text_page, index), 0xFFFF))


def _mended(word: re.Match[str], text_page: Any) -> str:
    def in_order(pair: re.Match[str]) -> str:
        index = word.start() + pair.start()
        is_one_glyph = text_page.get_charbox(index) == text_page.get_charbox(index + 1)
        return pair[0][::-1] if is_one_glyph else pair[0]

    return _REVERSED_LIGATURE.sub(in_order, word[0])
