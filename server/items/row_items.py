"""The rows of tables as items."""

import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .. import limits
from ..conditions.parts import ConditionInParts
from ..readers.content import ReadOptions
from ..readers.passages import prose
from ..readers.tables import FieldError, Row, Table
from ..readers.tables.text_fields import named_fields, only_text_field
from ..text.wording import counted, listed
from .document import Document, Item

Cells = Mapping[str, str]
_NumberedRow = tuple[int, Row, str]
"""A row with its number, and its text if it has any."""

_ROWS_AT_ONCE = 20_000
_LINES_NAMED = 5


def items_of_tables(tables: list[Table], options: ReadOptions, besides: list[str], document: Document) -> list[Item]:
    """The items of a file's tables. The document takes their records and notes.

    `besides` are fields that cannot be the text. A sheet without the field is skipped, if another has it.
    """
    items: list[Item] = []
    records = _Records()
    errors: list[str] = []
    condition = ConditionInParts(options.where) if options.where else None
    for table in tables:
        document.outside_rows += table.outside_rows
        try:
            reading = _TableReading(table, options, besides, records)
        except FieldError as error:
            errors.append(str(error))
            continue
        items += itertools.islice(_split(reading.items(condition), options.split), limits.ITEMS + 1)
        document.notes += [note for note in reading.notes() if note not in document.notes]
    if condition:
        document.notes += condition.finish()
        document.unmet = "" if items else condition.none_meets()
    document.sheets = [(sheet, count) for sheet, count in records.count_by_sheet.items() if sheet]
    if errors and not items:
        document.field_error = errors[0]
    elif errors:
        is_one_to_a_sheet = len({table.sheet for table in tables}) == len(tables)
        skipped = counted(len(errors), "sheet" if is_one_to_a_sheet else "table")
        document.notes.append(f"skipped {skipped}. {errors[0].rstrip('.')}")
    if options.split != "files":
        document.arrays |= records.packed()
    return items


def text_fields(table: Table, options: ReadOptions, besides: list[str]) -> list[str] | None:
    """The fields that hold the text. None means the whole row, which a search reads unless it is told otherwise."""
    if options.field:
        return named_fields(table, options.field, options.argument)
    if table.text_fields:
        return list(table.text_fields)
    if options.searching:
        return None
    return [only_text_field(table, besides, options.argument)]


def row_text(row: Row, fields: list[str] | None) -> str:
    """The text in some fields of a row. In that of a whole row, each cell has its field's name."""
    cells = {**row.cells, **row.wording} if row.wording else row.cells
    if fields and len(fields) == 1:
        return cells.get(fields[0], "")
    if fields is None and len(cells) > 1:
        lines = [f"{name}: {cell}" for name, cell in cells.items() if cell]
    else:
        lines = [cells[name] for name in fields or cells if cells.get(name)]
    return "\n".join(lines)


class SkippedRows:
    """Gives the texts of one table's rows, and counts the rows that have none."""

    def __init__(self) -> None:
        self._empty_count = 0
        self._broken_count = 0
        self._first_broken_lines: list[str] = []

    def texts_of(self, rows: list[Row], fields: list[str] | None) -> list[str]:
        """The text of each row, which is empty for one that is broken."""
        texts = ["" if row.broken else row_text(row, fields) for row in rows]
        broken = [row for row in rows if row.broken]
        self._broken_count += len(broken)
        self._empty_count += texts.count("") - len(broken)
        self._first_broken_lines += map(_lines_of, broken[: _LINES_NAMED - len(self._first_broken_lines)])
        return texts

    def notes(self, table: Table, fields: list[str] | None, options: ReadOptions) -> list[str]:
        """What was guessed or skipped so far."""
        notes: list[str] = []
        is_field_given = options.field or table.text_fields
        if fields and not is_field_given and len(table.fields(1)) > 1:
            notes.append(f"the text was taken from the field {listed(fields)}")
        if self._empty_count:
            notes.append(
                f"skipped {counted(self._empty_count, 'row')} with nothing in {listed(fields or ['any field'])}"
            )
        if self._broken_count:
            lines = listed(self._first_broken_lines)
            if self._broken_count > _LINES_NAMED:
                lines += f" and {self._broken_count - _LINES_NAMED:,} more"
            broken = counted(self._broken_count, "broken row")
            notes.append(f"skipped {broken}, at line {lines} (check its quotes and separators)")
        return notes


class _Records:
    """The cells of every row of a file, those of rows without text too."""

    def __init__(self) -> None:
        self.shown: list[Cells] = []
        self.stored: list[Cells] = []
        self.count_by_sheet = Counter[str | None]()
        self.last_numbers = Counter[str | None]()
        """For each sheet, the `row` of the last row that was read."""

    def packed(self) -> dict[str, bytes]:
        """As a document's arrays."""
        arrays = {"records": packed_records(self.shown)}
        if any(self.stored):
            arrays["stored"] = packed_records(self.stored)
        return arrays


class _TableReading:
    """One pass over a table, which gives its items and counts the rows that give none."""

    def __init__(self, table: Table, options: ReadOptions, besides: list[str], records: _Records) -> None:
        """`records` takes the cells of every row. Raises FieldError."""
        has_rows = any(not row.broken for row in table.rows())
        self._table = table
        self._fields = text_fields(table, options, besides) if has_rows else None
        self._options = options
        self._records = records
        self._skipped = SkippedRows()

    def items(self, condition: ConditionInParts | None) -> Iterator[Item]:
        """An item for each row that has text and meets the condition. Under one, no other row is recorded."""
        blank = dict.fromkeys(self._table.header, "")
        records = self._records
        sheet = self._table.sheet
        rows = self._numbered_rows()
        if condition:
            rows = _filtered(condition, rows, sheet)
        for number, row, text in rows:
            is_short = len(row.cells) < len(blank)
            records.shown.append(blank | row.cells if is_short else row.cells)
            records.stored.append(row.stored)
            records.count_by_sheet[sheet] += 1
            if not text:
                continue
            place = {
                "line": row.line,
                "end_line": row.end_line,
                "row": number,
                "sheet": sheet,
                "section": row.section,
                "hidden": row.hidden,
            }
            yield Item(text, place, (), len(records.shown) - 1)

    def _numbered_rows(self) -> Iterator[_NumberedRow]:
        # The tables of one sheet count their rows on, so that a sheet and a row name one item.
        last_numbers = self._records.last_numbers
        sheet = self._table.sheet
        rows = self._table.rows()
        while some_rows := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            numbers = itertools.count(last_numbers[sheet] + 1)
            last_numbers[sheet] += len(some_rows)
            yield from zip(numbers, some_rows, self._skipped.texts_of(some_rows, self._fields), strict=False)

    def notes(self) -> list[str]:
        return self._table.located_notes(*self._skipped.notes(self._table, self._fields, self._options))


def _filtered(condition: ConditionInParts, rows: Iterator[_NumberedRow], sheet: str | None) -> Iterator[_NumberedRow]:
    with_text = (numbered for numbered in rows if numbered[2])
    while part := list(itertools.islice(with_text, _ROWS_AT_ONCE)):
        given = {"text": [text for _, _, text in part]}
        if sheet:
            given["sheet"] = [sheet] * len(part)
            given["hidden"] = [row.hidden or "" for _, row, _ in part]
        cells = [row.cells for _, row, _ in part]
        stored = [row.stored for _, row, _ in part]
        for position in condition.filtered(cells, given, stored):
            yield part[position]


def _lines_of(row: Row) -> str:
    return str(row.line) if row.line == row.end_line else f"{row.line}-{row.end_line}"


def packed_records(records: Sequence[Cells]) -> bytes:
    """Records as `Document.records` reads them. A run of those with the same fields names these once."""
    runs: list[tuple[tuple[str, ...], list[list[str]]]] = []
    for names, run in itertools.groupby(records, tuple):
        runs.append((names, [list(cells.values()) for cells in run]))
    return json.dumps(runs, ensure_ascii=False, separators=(",", ":")).encode()


def _split(rows: Iterable[Item], split: str) -> Iterable[Item]:
    if split == "files":
        return _as_one_item(list(rows))
    if split == "passages":
        return _as_passages(rows)
    return rows


def _as_one_item(rows: list[Item]) -> list[Item]:
    if not rows:
        return []
    first = rows[0].place
    last = rows[-1].place
    place = {"line": first["line"], "end_line": last["end_line"], "sheet": first["sheet"]}
    return [Item("\n\n".join(row.text for row in rows), place)]


def _as_passages(rows: Iterable[Item]) -> Iterator[Item]:
    for row in rows:
        for passage in prose.Outline().passages(row.text):
            yield row._replace(text=row.text[passage.start : passage.end])
