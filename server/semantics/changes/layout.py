"""Which lines of a document begin a paragraph, and which only go on with a wrapped one."""

import itertools
import re
from typing import NamedTuple

MARKUP = re.compile(r"(?:>+ ?)*(?:#{1,6} +|={1,6} +|[-*+•◦▪●\ue000-\uf8ff] +)?[*_]*")
"""What may stand before the first word of a line."""

_SENTENCE_END = re.compile(r"[.!?:;。！？…\]][)\"'”’*_]*$")
_STARTS_A_BLOCK = re.compile(r"#{1,6} |\||[*+•◦▪●\ue000-\uf8ff] ")
_ENDS_A_BLOCK = re.compile(r"#{1,6} |\|")
_WIDEST_WRAP = 130
_FULL_LINE = 0.7
_LEAST_SENTENCE_LINES = 0.05
_LEAST_BROKEN_LINES = 0.3


class Line(NamedTuple):
    """A line that is not blank."""

    text: str
    follows_a_gap: bool
    """An empty line stands before it."""
    page: int | None
    item: int
    """Its index in its corpus."""


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-6:]))


def paragraph_starts(lines: list[Line]) -> list[bool]:
    """For each line of one file, whether it surely begins a paragraph."""
    sentence_lines = sum(ends_a_sentence(line.text) for line in lines)
    is_list = sentence_lines <= _LEAST_SENTENCE_LINES * len(lines)
    if is_list:
        return [True for _ in lines]
    full_length = _full_length(lines)
    later = [_starts_paragraph(previous, line, full_length) for previous, line in itertools.pairwise(lines)]
    return [True, *later]


def _full_length(lines: list[Line]) -> float:
    """How long a line is at least that was wrapped. Infinite if the file is not wrapped."""
    followed = [previous.text for previous, line in itertools.pairwise(lines) if not line.follows_a_gap]
    if not followed:
        return float("inf")
    lengths = sorted(map(len, followed))
    width = lengths[len(lengths) * 9 // 10]
    full_lines = [text for text in followed if len(text) >= _FULL_LINE * width]
    broken = [text for text in full_lines if not ends_a_sentence(text)]
    if width > _WIDEST_WRAP or len(broken) < _LEAST_BROKEN_LINES * len(full_lines):
        return float("inf")
    return _FULL_LINE * width


def _starts_paragraph(previous: Line, line: Line, full_length: float) -> bool:
    if _ENDS_A_BLOCK.match(previous.text) or _STARTS_A_BLOCK.match(line.text):
        return True
    is_in_a_sentence = not ends_a_sentence(previous.text)
    if line.page != previous.page:
        return False
    if line.follows_a_gap:
        return True
    if line.text.startswith("- "):
        return not is_in_a_sentence or previous.text.startswith("- ") or len(previous.text) < full_length
    if is_in_a_sentence and line.text[0].islower():
        return False
    return len(previous.text) < full_length
