"""CSV and TSV as people save them: any separator, a title above the header, empty rows, a broken line."""

import itertools
import re
from collections.abc import Callable, Iterator
from functools import partial

from ... import limits
from ..table import Row, Table
from .heading import Heading, heading_of
from .raw_rows import RawRow, parts_of, split_rows
from .separator import USUAL_SEPARATORS, find_layout

ReadParts = Callable[[], Iterator[str]]
"""Gives a text from its start, in parts that end with a line."""

_HEAD_CHARS = 1 << 20
_DECLARATION = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)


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

    return Table(named_rows, heading.names, notes, outside_rows=heading.title)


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
