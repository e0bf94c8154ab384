"""The rows of tables as items."""

import itertools
import json
from collections.abc import Iterable, Iterator

from .. import limits
from ..readers.content import ReadOptions
from ..readers.passages import prose
from ..readers.table import FieldError, Row, Table, named_fields, text_field
from ..wording import counted, listed
from .document import Document
from .item import Item


def items_of_tables(tables: list[Table], options: ReadOptions, besides: list[str], document: Document) -> list[Item]:
    """A sheet without the field is skipped, if another has it."""
    items, records, errors = list[Item](), list[dict[str, str]](), list[str]()
    for table in tables:
        before = len(records)
        try:
            rows = _rows(table, options, besides, records, document.notes)
            items += itertools.islice(_split_rows(rows, options.split), limits.ITEMS + 1)
        except FieldError as error:
            errors.append(str(error))
        if table.sheet and len(records) > before:
            document.sheets.append((table.sheet, len(records) - before))
    if errors and not items:
        document.field_error = errors[0]
    elif errors:
        document.notes.append(f"skipped {counted(len(errors), 'sheet')}. {errors[0].rstrip('.')}")
    runs = [(names, [list(row.values()) for row in rows]) for names, rows in itertools.groupby(records, tuple)]
    if options.split != "files":
        document.arrays["records"] = json.dumps(runs, ensure_ascii=False, separators=(",", ":")).encode()
    return items


def text_fields(table: Table, options: ReadOptions, besides: list[str]) -> list[str] | None:
    """None for the whole row, which is what a search reads unless it is told otherwise."""
    if options.field:
        return named_fields(table, options.field, options.argument)
    return list(table.text_fields) or (None if options.searching else [text_field(table, besides, options.argument)])


def row_text(row: Row, fields: list[str] | None) -> str:
    if fields is None and len(row.cells) > 1:
        return "\n".join([f"{name}: {cell}" for name, cell in row.cells.items() if cell])
    return "\n".join([cell for name in fields or row.cells if (cell := row.cells.get(name))])


def _rows(
    table: Table, options: ReadOptions, besides: list[str], records: list[dict[str, str]], notes: list[str]
) -> Iterator[Item]:
    has_rows = any(not row.broken for row in table.rows())
    fields = text_fields(table, options, besides) if has_rows else None
    broken, empty, blank = list[str](), 0, dict.fromkeys(table.header, "")
    for number, row in enumerate(table.rows(), 1):
        records.append(row.cells if len(row.cells) >= len(blank) else blank | row.cells)
        if row.broken:
            broken.append(f"{row.line}" if row.line == row.end_line else f"{row.line}-{row.end_line}")
        elif text := row_text(row, fields):
            place = {
                "line": row.line,
                "end_line": row.end_line,
                "row": number,
                "sheet": table.sheet,
                "section": row.section,
            }
            yield Item(text, place, (), len(records) - 1)
        else:
            empty += 1
    own = [table.note] if table.note else []
    if fields and not options.field and not table.text_fields and len(table.fields(1)) > 1:
        own.append(f"the text was taken from the field {listed(fields)}")
    if empty:
        own.append(f"skipped {counted(empty, 'row')} with nothing in {listed(fields or ['any field'])}")
    if broken:
        own.append(
            f"skipped {counted(len(broken), 'broken row')}, at line {listed(broken)} (check its quotes and separators)"
        )
    notes += [f"{note} (sheet {table.sheet})" if table.sheet else note for note in own]


def _split_rows(rows: Iterable[Item], split: str) -> Iterator[Item]:
    if split == "files":
        if every := list(rows):
            place = {
                "line": every[0].place["line"],
                "end_line": every[-1].place["end_line"],
                "sheet": every[0].place["sheet"],
            }
            yield Item("\n\n".join(row.text for row in every), place)
    elif split == "passages":
        for row in rows:
            yield from (
                row._replace(text=row.text[part.start : part.end]) for part in prose.Outline().passages(row.text)
            )
    else:
        yield from rows
