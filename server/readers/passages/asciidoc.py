"""The landmarks of AsciiDoc. A line of `====` or `----` there opens a block, and underlines no heading."""

import re
from collections.abc import Iterator

from .prose import Landmark

_LINE = re.compile(r"[^\n]*\n?")
_TITLE = re.compile(r"(?P<marks>={1,6}|#{1,6})[ \t]+(?P<title>\S.*)")
_DELIMITER = re.compile(r"([-=.*_+/])\1{3,}|```|[|,:!]={3,}")
_VERBATIM = "-.+/`"
"""The delimiters of listings, literal text and comments, in which an empty line ends no paragraph."""
_UNDERLINE = re.compile(r"([-=~^+])\1+")
_UNDERLINE_LEVELS = {"=": 1, "-": 2, "~": 3, "^": 4, "+": 5}
_ABOVE_A_BLOCK = ("[", "//")
"""An anchor, a list of attributes or a comment belongs to what follows it."""


def landmarks(text: str, start: int) -> Iterator[Landmark]:
    lines = list(_LINE.finditer(text, start))
    texts = [line[0].rstrip() for line in lines]
    last_index = {line: index for index, line in enumerate(texts)}
    open_block = ""
    index = 0
    while index < len(lines):
        line = texts[index]
        delimiter = "```" if line.startswith("```") else line
        if not line:
            if not open_block or open_block[0] not in _VERBATIM:
                yield Landmark(*lines[index].span())
        elif open_block:
            if line == open_block:
                open_block = ""
        elif marked := _TITLE.fullmatch(line):
            first = _first_line_of_heading(texts, index)
            yield Landmark(lines[first].start(), lines[index].end(), marked["title"], len(marked["marks"]))
        elif _is_underlined(texts, index):
            first = _first_line_of_heading(texts, index)
            index += 1
            yield Landmark(lines[first].start(), lines[index].end(), line, _UNDERLINE_LEVELS[texts[index][0]])
        elif _DELIMITER.fullmatch(delimiter) and last_index.get(delimiter, 0) > index:
            open_block = delimiter
        index += 1


def _is_underlined(lines: list[str], index: int) -> bool:
    """Whether a line is a heading in the older form, over a rule of its own length."""
    title = lines[index]
    below = lines[index + 1] if index + 1 < len(lines) else ""
    if not _UNDERLINE.fullmatch(below) or abs(len(title) - len(below)) > 1:
        return False
    starts_paragraph = index == 0 or not lines[index - 1] or lines[index - 1].startswith(_ABOVE_A_BLOCK)
    return starts_paragraph and title[0].isalnum() and not title.endswith(":")


def _first_line_of_heading(lines: list[str], index: int) -> int:
    while index and lines[index - 1].startswith(_ABOVE_A_BLOCK):
        index -= 1
    return index
