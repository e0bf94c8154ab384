"""Turn rows of cells by position into a table, whose cells have the names in its header."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..table import Row, Table
from .header import header_naming, may_be_data
from .names import unique_names
from .raw_rows import RawRow

ReadRawRows = Callable[[], Iterator[RawRow]]
"""Reads from the start each time."""

_BY_POSITION = re.compile(r"column \d", re.IGNORECASE)


def table_of(
    read: ReadRawRows, sample: list[RawRow], header_index: int, field: str | None, separator: str = ","
) -> Table:
    """`sample` is the first rows that `read` gives."""
    if not sample:
        return Table(lambda: iter(()))
    header = sample[header_index]
    rows_above = header_index + 1
    is_doubtful = may_be_data(header, sample[rows_above:]) and header_naming([header], field) is None
    note = _header_note(header, has_title=header_index > 0, is_doubtful=is_doubtful)
    if is_doubtful and _is_meant_as_data(header, field):
        header = RawRow([""] * len(header.cells), 0, 0)
        header_index = 0
        rows_above = 0
        note = ""
    width = _width(read, sample[header_index:], len(header.cells))
    names = unique_names(header.cells[:width])
    body = _Body(read, rows_above, header.cells, names, separator)
    return Table(body.rows, names, note)


@dataclass(frozen=True)
class _Body:
    """The rows below a header."""

    read: ReadRawRows
    rows_above: int
    header_cells: list[str]
    names: tuple[str, ...]
    separator: str

    def rows(self) -> Iterator[Row]:
        names = self.names
        header_cells = self.header_cells
        header_width = len(header_cells)
        for cells, line, end_line, broken in itertools.islice(self.read(), self.rows_above, None):
            if cells == header_cells and len(names) > 1:
                # Exports that were joined end to end repeat their header.
                continue
            if broken:
                cells = self._with_surplus_joined(cells)
            elif len(cells) > header_width and any(map(str.strip, cells[header_width:])):
                broken = not _ends_in_prose(cells, len(names) - 1)
                cells = self._with_surplus_joined(cells)
            named = dict(zip(names, map(str.strip, cells), strict=False))
            yield Row(named, line, end_line, broken)

    def _with_surplus_joined(self, cells: list[str]) -> list[str]:
        last = len(self.names) - 1
        return [*cells[:last], self.separator.join(cells[last:])]


def _header_note(header: RawRow, *, has_title: bool, is_doubtful: bool) -> str:
    if is_doubtful:
        title = ", and what is above it for a title" if has_title else ""
        advice = 'if it is data, set `field` by position, such as "column 1"'
        return f"line {header.line} was taken for the header{title}; {advice}"
    if has_title:
        return f"the header is line {header.line}; what is above it was taken for a title"
    return ""


def _is_meant_as_data(header: RawRow, field: str | None) -> bool:
    """Whether the caller names a column by its position, though this row would give each a name."""
    if not field or not _BY_POSITION.match(field):
        return False
    return len(header.filled) == header.reach


def _width(read: ReadRawRows, sample: list[RawRow], header_width: int) -> int:
    """How many of the header's columns are in use."""
    width = max(row.reach for row in sample)
    if width < header_width:
        # A column without a name may be filled only further down.
        for row in read():
            if any(row.cells[width:]):
                width = max(width, row.reach)
    return min(width, header_width)


def _ends_in_prose(cells: list[str], last: int) -> bool:
    """Whether the surplus cells come from the commas of an unquoted last cell: those alone have a space after them."""
    is_spaced = [cell.startswith(" ") for cell in cells]
    return not any(is_spaced[: last + 1]) and all(is_spaced[last + 1 :])
