"""The tables on a sheet, with their rows under the names of their headers."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ....text.wording import counted, excerpt, listed
from .. import Row, Table
from ..header import Spans, heading_of
from ..header_score import SAMPLE_ROWS, find_header
from ..raw_rows import RawRow
from . import MOST_CELLS, Area, Sheet, SheetRow, TooManyCellsError
from .regions import Region, regions_of, used_columns

_WIDEST_KEPT_GAP = 20
"""So many empty columns are still columns of a table. A wider gap is closed."""
_MOST_TITLE_CHARS = 100


def tables_of(sheet: Sheet, field: str | None) -> list[Table]:
    """A table for each region of a sheet. `field` helps to find their headers. Raises UnreadableError."""
    regions = regions_of(sheet)
    is_alone = len(regions) == 1
    builders = [_TableBuilder(sheet, region, field, is_alone) for region in regions]
    if is_alone:
        return [builders[0].table(builders[0].header_note)]
    lines = listed([builder.header_line for builder in builders])
    note = f"read as {len(builders)} tables, with headers at line {lines}"
    if any(builder.title for builder in builders):
        note += "; what is above a header was taken for its title"
    return [builder.table(note) for builder in builders]


class _TableBuilder:
    """The table in one region."""

    def __init__(self, sheet: Sheet, region: Region, field: str | None, is_alone: bool) -> None:
        self._sheet = sheet
        self._region = region
        self._columns = _columns_of(region, is_alone)
        if len(self._columns) * len(region) > MOST_CELLS:
            raise TooManyCellsError
        sample = list(itertools.islice(self._raw_rows(), SAMPLE_ROWS))
        self._heading = heading_of(self._raw_rows, sample, find_header(sample, field), field, self._spans(sample))
        title_rows = sample[: self._heading.row_count - len(self._heading.header_rows)]
        self.title = None if is_alone else _title_of(title_rows)
        self.header_line = sample[len(title_rows)].line
        self.header_note = self._heading.note
        self._header = region[len(title_rows) : self._heading.row_count]
        self._body = region[self._heading.row_count :]
        self._merged_count = sum(map(self._fill_down, self._tall_areas()))

    def table(self, layout_note: str) -> Table:
        notes = self._hidden_notes()
        if layout_note:
            notes.append(layout_note)
        if self._merged_count:
            notes.append(f"each row of {counted(self._merged_count, 'merged cell')} has its value")
        heading = self._heading
        return Table(self._rows, heading.names, tuple(notes), self._sheet.name or None, outside_rows=heading.title)

    def _hidden_notes(self) -> list[str]:
        if self._sheet.is_hidden:
            return ["read a hidden sheet, whose rows have `hidden`"]
        notes: list[str] = []
        lines = [row.number for row in self._body if row.is_hidden]
        if lines:
            notes.append(f"read {counted(len(lines), 'hidden row')}, at line {listed(lines)}; each has `hidden`")
        named = zip(self._columns, self._heading.names, strict=False)
        names = [name for column, name in named if self._hides_cells(column)]
        if names:
            notes.append(f"read {counted(len(names), 'hidden column')}: {listed(names)}")
        return notes

    def _hides_cells(self, column: int) -> bool:
        return self._sheet.is_column_hidden(column) and any(column in row.shown for row in self._body)

    def _rows(self) -> Iterator[Row]:
        name_of = dict(zip(self._columns, self._heading.names, strict=False))
        blank = dict.fromkeys(self._heading.names, "")
        # A long table may repeat its header for each printed page.
        repeats = [row.shown for row in self._header] if len(blank) > 1 else []
        for row in self._body:
            if row.shown in repeats:
                continue
            cells = blank.copy()
            for column, cell in row.shown.items():
                cells[name_of[column]] = cell
            stored: dict[str, str] = {}
            for column, value in row.stored.items():
                if column in name_of:
                    stored[name_of[column]] = value
            yield Row(cells, row.number, row.number, section=self.title, stored=stored, hidden=self._why_hidden(row))

    def _why_hidden(self, row: SheetRow) -> str | None:
        if self._sheet.is_hidden:
            return "sheet"
        return "row" if row.is_hidden else None

    def _raw_rows(self) -> Iterator[RawRow]:
        for row in self._region:
            cells = [row.shown.get(column, "") for column in self._columns]
            yield RawRow(cells, row.number, row.number)

    def _spans(self, sample: list[RawRow]) -> Spans:
        spans = defaultdict[int, list[range]](list)
        for area in self._sheet.merged:
            if sample[0].line <= area.top <= sample[-1].line:
                start = bisect.bisect_left(self._columns, area.left)
                stop = bisect.bisect_right(self._columns, area.right)
                if stop - start > 1:
                    spans[area.top].append(range(start, stop))
        return dict(spans)

    def _tall_areas(self) -> list[Area]:
        if not self._body:
            return []
        numbers = range(self._body[0].number, self._body[-1].number)
        return [area for area in self._sheet.merged if area.top in numbers and area.bottom > area.top]

    def _fill_down(self, area: Area) -> bool:
        """Give each row a label that spans it, such as a team beside its tickets. Returns whether there was one."""
        start = bisect.bisect_left(self._body, area.top, key=_number_of)
        stop = bisect.bisect_right(self._body, area.bottom, key=_number_of)
        top = self._body[start]
        if top.number != area.top or area.left not in top.shown:
            return False
        for index in range(start + 1, stop):
            row = self._body[index]
            shown = row.shown | {area.left: top.shown[area.left]}
            stored = dict(row.stored)
            if area.left in top.stored:
                stored[area.left] = top.stored[area.left]
            self._body[index] = replace(row, shown=shown, stored=stored)
        return stop > start + 1


def _columns_of(region: Region, is_alone: bool) -> list[int]:
    """The columns of a table. One that is alone begins at column A, as its CSV file would."""
    used = used_columns(region)
    previous = -1 if is_alone else used[0] - 1
    columns: list[int] = []
    for column in used:
        if column - previous - 1 <= _WIDEST_KEPT_GAP:
            columns += range(previous + 1, column)
        columns.append(column)
        previous = column
    return columns


def _title_of(rows: list[RawRow]) -> str | None:
    cells = [cell for row in rows for cell in row.filled]
    return excerpt(" ".join(cells), _MOST_TITLE_CHARS) or None


def _number_of(row: SheetRow) -> int:
    return row.number
