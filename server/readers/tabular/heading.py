"""All that stands above a table's data, and the names that it gives the columns."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .header import header_naming, may_be_data
from .names import unique_names
from .raw_rows import RawRow
from .stacked import Spans, stack_around, stacked_names
from .surveys import survey_header

ReadRawRows = Callable[[], Iterator[RawRow]]
"""Reads from the start each time."""

_BY_POSITION = re.compile(r"column \d", re.IGNORECASE)


class Heading(NamedTuple):
    """A table's title and header."""

    row_count: int
    """How many rows are above the data."""
    header_rows: list[list[str]]
    """The cells of each row of the header."""
    width: int
    """Of the header, with any empty cells at its end."""
    names: tuple[str, ...]
    note: str
    title: tuple[str, ...] = ()
    """The lines above the header."""


def heading_of(read: ReadRawRows, sample: list[RawRow], index: int, field: str | None, spans: Spans) -> Heading:
    """`sample` is the first rows that `read` gives, and `index` the one that is likeliest the header."""
    survey = survey_header(sample, index, field)
    rows = survey.rows if survey else stack_around(sample, index, spans)
    header = sample[rows.start : rows.stop]
    if survey:
        cells = survey.names
        note = f"lines {header[0].line} to {header[-1].end_line} were taken for the header of a survey"
    elif len(header) > 1:
        cells = stacked_names(header, spans)
        note = f"lines {header[0].line} to {header[-1].end_line} were taken for one header"
    elif not _is_doubtful(sample, index, field):
        cells = header[0].cells
        note = f"the header is line {header[0].line}; what is above it was taken for a title" if index else ""
    elif _is_meant_as_data(header[0], field):
        return _without_header(read, sample, len(header[0].cells))
    else:
        cells = header[0].cells
        note = _doubt_note(header[0], has_title=index > 0)
    if len(header) > 1 and rows.start:
        note += ", and what is above them for a title"
    used = _used_width(read, sample[rows.start :], len(cells))
    header_rows = [row.cells for row in header]
    title = tuple(" ".join(row.filled) for row in sample[: rows.start])
    return Heading(rows.stop, header_rows, len(cells), unique_names(cells[:used]), note, title)


def _without_header(read: ReadRawRows, sample: list[RawRow], width: int) -> Heading:
    names = unique_names([""] * _used_width(read, sample, width))
    return Heading(0, [], width, names, "")


def _is_doubtful(sample: list[RawRow], index: int, field: str | None) -> bool:
    header = sample[index]
    return may_be_data(header, sample[index + 1 :]) and header_naming([header], field) is None


def _doubt_note(header: RawRow, *, has_title: bool) -> str:
    title = ", and what is above it for a title" if has_title else ""
    advice = 'if it is data, set `field` by position, such as "column 1"'
    return f"line {header.line} was taken for the header{title}; {advice}"


def _is_meant_as_data(header: RawRow, field: str | None) -> bool:
    """Whether the caller names a column by its position, though this row would give each a name."""
    if not field or not _BY_POSITION.match(field):
        return False
    return len(header.filled) == header.reach


def _used_width(read: ReadRawRows, sample: list[RawRow], header_width: int) -> int:
    width = max(row.reach for row in sample)
    if width < header_width:
        # A column without a name may be filled only further down.
        for row in read():
            if any(row.cells[width:]):
                width = max(width, row.reach)
            if width >= header_width:
                break
    return min(width, header_width)
