"""CSV and TSV as people save them: any separator, a title above the header, empty rows, a broken line."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ... import limits
from . import Row, Table
from .formulas import unguarded_table
from .header import Heading, heading_of
from .header_score import SAMPLE_ROWS, find_header, header_naming, likeliest_header, looks_like_header, name_share
from .raw_rows import RawRow, parts_of, split_rows

ReadParts = Callable[[], Iterator[str]]
"""Gives a text from its start, in parts that end with a line."""

_HEAD_CHARS = 1 << 20
_DECLARATION = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)

USUAL_SEPARATORS = "\t;,|"

_NO_SEPARATOR = "\x1f"


def read_delimited(text: str, field: str | None) -> Table:
    """The table in a text. `field` helps to find its header."""
    return read_delimited_parts(partial(parts_of, text), field)


def read_delimited_parts(read_parts: ReadParts, field: str | None, most_row_chars: int = limits.FILE_BYTES) -> Table:
    """The table in a text that need not fit in memory."""
    head = _head_of(read_parts())
    separators = USUAL_SEPARATORS
    start = 0
    declaration = _DECLARATION.match(head)
    if declaration:
        separators = declaration[1]
        start = declaration.end()
    layout = find_layout(head[start : start + _HEAD_CHARS], separators, field)

    def read_rows() -> Iterator[RawRow]:
        return split_rows(_from(start, read_parts()), layout.separator, most_row_chars)

    if not layout.sample:
        return Table(lambda: iter(()))
    heading = heading_of(read_rows, layout.sample, layout.header_index, field, spans={})
    notes = (heading.note,) if heading.note else ()

    def named_rows() -> Iterator[Row]:
        return _named_rows(read_rows(), heading, layout.separator)

    return unguarded_table(Table(named_rows, heading.names, notes, outside_rows=heading.title))


def _named_rows(rows: Iterator[RawRow], heading: Heading, separator: str) -> Iterator[Row]:
    names = heading.names
    last = len(names) - 1
    # Exports that were joined end to end repeat their header.
    repeats = heading.header_rows if len(names) > 1 else []
    for cells, line, end_line, broken in itertools.islice(rows, heading.row_count, None):
        if cells in repeats:
            continue
        has_surplus = len(cells) > heading.width and any(map(str.strip, cells[heading.width :]))
        if broken or has_surplus:
            broken = broken or not _ends_in_prose(cells, last)
            cells = [*cells[:last], separator.join(cells[last:])]
        # A row may be short. Saying so with `strict` would cost a fifth of the time.
        named = dict(zip(names, map(str.strip, cells)))  # noqa: B905
        yield Row(named, line, end_line, broken)


def _ends_in_prose(cells: list[str], last: int) -> bool:
    """Whether the surplus cells come from the commas of an unquoted last cell: those alone have a space after them."""
    is_spaced = [cell.startswith(" ") for cell in cells]
    return not any(is_spaced[: last + 1]) and all(is_spaced[last + 1 :])


def _head_of(parts: Iterator[str]) -> str:
    head = ""
    for part in parts:
        head += part
        if len(head) > _HEAD_CHARS:
            break
    return head


def _from(start: int, parts: Iterator[str]) -> Iterator[str]:
    yield next(parts, "")[start:]
    yield from parts


class Layout(NamedTuple):
    """How a delimited text is cut."""

    separator: str
    sample: list[RawRow]
    """Its first rows."""
    header_index: int


class _Fit(NamedTuple):
    """How well a separator cuts a text into a table. The first member counts most."""

    is_exact: bool = False
    regular_percent: int = 0
    """The rows that have the usual width. A share, since a wrong separator cuts quoted cells into many more rows."""
    name_percent: int = 0
    """How much the first such row is like a header."""


def find_layout(head: str, separators: str, field: str | None) -> Layout:
    """The layout of a text, from its start. If no separator fits, it is one column."""
    samples = {separator: _sample(head, separator) for separator in separators}
    fits = {separator: _fit(sample) for separator, sample in samples.items()}
    separator = max(fits, key=fits.__getitem__)
    one_column = _sample(head, _NO_SEPARATOR)
    if fits[separator] > _Fit():
        index = _header_of_several_columns(samples[separator], one_column, field)
        if index is not None:
            return Layout(separator, samples[separator], index)
    return Layout(_NO_SEPARATOR, one_column, find_header(one_column, field))


def _header_of_several_columns(sample: list[RawRow], one_column: list[RawRow], field: str | None) -> int | None:
    """The header's index, or None if the text is one column whose sentences happen to hold the separator."""
    index = header_naming(sample, field)
    if index is not None and len(sample[index].cells) > 1:
        return index
    index = likeliest_header(sample)
    header = sample[index]
    if len(header.cells) == 1:
        return None
    if len(sample[0].cells) == 1 and not looks_like_header(header):
        return None
    rival = header_naming(one_column, field)
    if rival is not None and one_column[rival].line < header.line:
        return None
    return index


def _sample(head: str, separator: str) -> list[RawRow]:
    rows = split_rows(parts_of(head), separator)
    return list(itertools.islice(rows, SAMPLE_ROWS))


def _fit(sample: list[RawRow]) -> _Fit:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1 and not row.broken)
    if not widths:
        return _Fit()
    [(width, count)] = widths.most_common(1)
    first_regular = next(row for row in sample if len(row.cells) == width)
    return _Fit(
        is_exact=_is_exact(sample),
        regular_percent=round(100 * count / len(sample)),
        name_percent=round(100 * name_share(first_regular)),
    )


def _is_exact(sample: list[RawRow]) -> bool:
    """Whether it starts with names, and every row is as wide as they are."""
    # The end of the head may cut the last row short.
    rows = sample[: max(2, len(sample) - 1)]
    width = len(rows[0].cells)
    is_even = all(len(row.cells) == width and not row.broken for row in rows)
    return is_even and width > 1 and looks_like_header(rows[0])
