"""The unit of prose: a short section whole, and else the paragraph or the table with what belongs to it."""

import re
from collections.abc import Callable

from ...readers.passages import Span
from .whole_text import MOST_LINES, WholeText

_SECTION_CHARS = 2400
_PAGE_CHARS = 2000
_LABEL_CHARS = 100
_REACH = 200
"""How many passages a unit may reach to either side. It is cut long before that."""
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_LIST_ENTRY = re.compile(r"(?:[-*+•]|\(?\w{1,3}[.)])\s|```|\|")
_SENTENCE_END = tuple(".!?。！？")


def unit_around(whole: WholeText, position: int) -> Span:
    section = _run(whole, position, lambda later: _is_in_same_section(whole, later))
    most_chars = _SECTION_CHARS if whole.heading(position) else _PAGE_CHARS
    if _fits(whole, section, most_chars) and (whole.title(position) or _is_a_form(whole, section)):
        return _span(whole, section)
    paragraph = _run(whole, position, lambda later: later in section[1:] and not _starts_paragraph(whole, later))
    with_dependants = _with_dependants(whole, paragraph, section)
    return _span(whole, with_dependants if _fits(whole, with_dependants, _SECTION_CHARS) else paragraph)


def _is_a_form(whole: WholeText, positions: range) -> bool:
    """Whether most lines are no sentences, as in an invoice. Its parts then say nothing alone."""
    start, end = _span(whole, positions)
    paragraphs = [paragraph.strip() for paragraph in _BLANK_LINE.split(whole.text[start:end])]
    sentences = sum(paragraph.endswith(_SENTENCE_END) for paragraph in paragraphs)
    return 2 * sentences < len(paragraphs)


def _run(whole: WholeText, position: int, is_joined: Callable[[int], bool]) -> range:
    """The passages around one. `is_joined` says whether a passage goes on from the one before it."""
    start = position
    while start > max(0, position - _REACH) and is_joined(start):
        start -= 1
    stop = position + 1
    while stop < min(whole.count, position + _REACH) and is_joined(stop):
        stop += 1
    return range(start, stop)


def _is_in_same_section(whole: WholeText, later: int) -> bool:
    heading = whole.heading(later)
    if heading != whole.heading(later - 1):
        return False
    # A clause may run over the end of a page.
    runs_on = bool(heading) and whole.part(later).startswith("page")
    return runs_on or whole.part(later) == whole.part(later - 1)


def _starts_paragraph(whole: WholeText, position: int) -> bool:
    return _BLANK_LINE.search(whole.gaps[position]) is not None


def _with_dependants(whole: WholeText, paragraph: range, section: range) -> range:
    """A paragraph with what is indented below it, and with the list or the text that it only announces."""
    start, end = _span(whole, paragraph)
    indent = len(whole.indentation(start))
    is_label = end - start <= _LABEL_CHARS and not whole.text.endswith(_SENTENCE_END, start, end)
    stop = paragraph.stop
    while stop < section.stop:
        following = whole.span_of(stop)[0]
        is_indented = len(whole.indentation(following)) > indent
        is_listed = _LIST_ENTRY.match(whole.text, following) and not _LIST_ENTRY.match(whole.text, start)
        is_announced = is_label and stop == paragraph.stop
        if _starts_paragraph(whole, stop) and not (is_indented or is_listed or is_announced):
            break
        stop += 1
    return range(paragraph.start, stop)


def _fits(whole: WholeText, positions: range, most_chars: int) -> bool:
    start, end = _span(whole, positions)
    return end - start <= most_chars and whole.line_count((start, end)) <= MOST_LINES


def _span(whole: WholeText, positions: range) -> Span:
    return whole.span_of(positions[0])[0], whole.span_of(positions[-1])[1]
