"""Cut a sheet into the regions that each hold one table: side by side, or one below another.

An empty row or column alone proves nothing, since people also leave those inside of a table.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from ..header_score import HINT, PROOF, Line, header_score, is_short_title, is_value
from ..names import fold
from . import Sheet, SheetRow

Region = list[SheetRow]

_MOST_TABLES_ACROSS = 20

_SAMPLE_ROWS = 20
_MOST_TITLE_ROWS = 12


class HeaderSigns:
    """Judges the rows of one sheet. A row is given by its index in a list of them."""

    def __init__(self, sheet: Sheet) -> None:
        self._declared: dict[int, set[int]] = {}
        """For each row, the columns in which the file says that a table begins."""
        for area in sheet.declared_tables:
            self._declared.setdefault(area.top, set()).add(area.left)

    def is_declared(self, row: SheetRow) -> bool:
        columns = self._declared.get(row.number)
        return columns is not None and len(row.shown) > 1 and not columns.isdisjoint(row.shown)

    def heads_its_rows(self, rows: list[SheetRow], index: int) -> bool:
        """Whether a row of names differs in kind from the rows below it."""
        return _score(rows[index], _block_below(rows, index)) >= HINT

    def starts_table(self, rows: list[SheetRow], header: int, title: int, index: int) -> bool:
        """Whether the row at `index` is a new header. The last one is at `header`, and its rows end before `title`."""
        row = rows[index]
        earlier = rows[header]
        above = rows[max(header + 1, title - _SAMPLE_ROWS) : title]
        below = _block_below(rows, index)
        if self.is_declared(row) or _shares_names(row, earlier):
            return True
        # One word among numbers is no header, if the table above has the same columns and mixes the two as well.
        score = _score(row, above) if _fits_under(row, earlier, above) else max(_score(row, above), _score(row, below))
        score += HINT * _has_other_columns(row, earlier, below)
        is_set_off = title < index or rows[title].number - rows[title - 1].number > 2
        return score >= (HINT if is_set_off else PROOF)

    def is_table(self, rows: list[SheetRow], header: int, end: int, next_header: SheetRow) -> bool:
        """Whether the rows from `header` up to `end` are a table, and not some facts above one, such as its author."""
        names = rows[header]
        row_count = end - header - 1
        if row_count < 1 or any(name.endswith(":") for name in names.shown.values()):
            return False
        if self.is_declared(names) or len(names.shown) > 2 or len(names.shown) >= len(next_header.shown):
            return True
        return row_count > 1 and self.heads_its_rows(rows, header)


def regions_of(sheet: Sheet) -> list[Region]:
    """The regions, from left to right and then from the top."""
    signs = HeaderSigns(sheet)
    regions: list[Region] = []
    for strip in _side_by_side(sheet.rows, signs):
        for band in _one_below_another(strip, signs):
            is_whole_strip = len(band) == len(strip)
            regions += [band] if is_whole_strip else _side_by_side(band, signs)
    return regions


def used_columns(rows: Region) -> list[int]:
    columns: set[int] = set()
    for row in rows:
        columns.update(row.shown)
    return sorted(columns)


def _side_by_side(rows: Region, signs: HeaderSigns) -> list[Region]:
    runs = _column_runs(used_columns(rows))
    if not 1 < len(runs) <= _MOST_TABLES_ACROSS:
        return [rows]
    parts = [_within(rows, run) for run in runs]
    starts = [runs[0].start]
    for position in range(1, len(runs)):
        if _are_two_tables(parts[position - 1], parts[position], signs):
            starts.append(runs[position].start)
    if len(starts) == 1:
        # Nothing need be copied.
        return [rows]
    edges = itertools.pairwise([*starts, runs[-1].stop])
    return [_within(rows, range(start, stop)) for start, stop in edges]


def _are_two_tables(left: Region, right: Region, signs: HeaderSigns) -> bool:
    """Whether the two sides of an empty column each have a header, and their rows do not belong together."""
    left_index = first_header(left)
    right_index = first_header(right)
    if left_index is None or right_index is None:
        return False
    left_header = left[left_index]
    right_header = right[right_index]
    if signs.is_declared(left_header) and signs.is_declared(right_header):
        return True
    if not (signs.heads_its_rows(left, left_index) and signs.heads_its_rows(right, right_index)):
        return False
    if left_header.number != right_header.number:
        return True
    left_body = left[left_index:]
    right_body = right[right_index:]
    shorter = min(left_body, right_body, key=len)
    # Columns that are filled only now and then have gaps. The sum below one side has few cells.
    is_solid = shorter[-1].number - shorter[0].number + 1 == len(shorter)
    overhang = max(left_body, right_body, key=len)[len(shorter) :]
    has_more_rows = any(len(row.shown) > 1 and not row.is_bold for row in overhang)
    shares_first_name = _first_name(left_header) == _first_name(right_header)
    return shares_first_name or (is_solid and has_more_rows)


def _one_below_another(rows: Region, signs: HeaderSigns) -> Iterator[Region]:
    start = 0
    header = first_header(rows)
    for index in _header_candidates(rows, signs):
        if header is None or index <= header:
            continue
        title = _title_start(rows, index, earliest=header + 1)
        if not signs.starts_table(rows, header, title, index):
            continue
        if signs.is_table(rows, header, title, rows[index]):
            yield rows[start:title]
            start = title
        header = index
    yield rows[start:]


def _header_candidates(rows: Region, signs: HeaderSigns) -> Iterator[int]:
    """The indices of the rows of names that follow an empty row, perhaps with a title between."""
    is_after_gap = False
    for index in range(1, len(rows) - 1):
        row = rows[index]
        is_after_gap |= row.number > rows[index - 1].number + 1
        if signs.is_declared(row) or (is_after_gap and is_names(row)):
            yield index
        if len(row.shown) > 1:
            is_after_gap = False


def _title_start(rows: Region, header: int, earliest: int) -> int:
    """Where the rows of one cell begin that stand between an empty row and a header."""
    start = header
    index = header - 1
    while index >= earliest and len(rows[index].shown) == 1:
        if rows[index].number > rows[index - 1].number + 1:
            start = index
        index -= 1
    return start


def _column_runs(columns: list[int]) -> list[range]:
    runs: list[range] = []
    for column in columns:
        if runs and runs[-1].stop == column:
            runs[-1] = range(runs[-1].start, column + 1)
        else:
            runs.append(range(column, column + 1))
    return runs


def _within(rows: Region, columns: range) -> Region:
    region: Region = []
    for row in rows:
        shown = {column: cell for column, cell in row.shown.items() if column in columns}
        if shown:
            region.append(replace(row, shown=shown))
    return region


def _first_name(header: SheetRow) -> str:
    return header.shown[min(header.shown)]


def is_names(row: SheetRow) -> bool:
    """Whether a row has several cells, and all are short titles."""
    return len(row.shown) > 1 and all(map(is_short_title, row.shown.values()))


def first_header(rows: list[SheetRow]) -> int | None:
    """The index of the first row of names that has rows below it."""
    for index, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]):
        if is_names(row):
            return index
    return None


def _block_below(rows: list[SheetRow], index: int) -> list[SheetRow]:
    """The first rows after a row, up to an empty one."""
    block = rows[index + 1 : index + 2]
    for row in rows[index + 2 : index + _SAMPLE_ROWS]:
        if row.number > block[-1].number + 1:
            break
        block.append(row)
    return block


def _shares_names(row: SheetRow, header: SheetRow) -> bool:
    names = set(map(fold, row.shown.values()))
    shared = names.intersection(map(fold, header.shown.values()))
    return 2 * len(shared) >= len(names)


def _has_other_columns(row: SheetRow, header: SheetRow, below: list[SheetRow]) -> bool:
    """Whether a row and those below it all fill columns other than those of a header."""
    columns = row.shown.keys()
    return columns != header.shown.keys() and all(other.shown.keys() == columns for other in below)


def _fits_under(row: SheetRow, header: SheetRow, above: list[SheetRow]) -> bool:
    """Whether a row could go on with the table above it: it has the same columns, and those hold values and words."""
    if row.shown.keys() != header.shown.keys():
        return False
    return any(is_value(cell) for other in above for cell in other.shown.values())


def _score(row: SheetRow, others: list[SheetRow]) -> int:
    lines = [
        Line(other.shown | {column: value for column, value in other.stored.items() if value}, other.is_bold)
        for other in others
    ]
    return header_score(Line(row.shown, row.is_bold), lines)
