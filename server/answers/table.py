"""Answers as CSV. What a tool found is written back beside the user's own columns."""

import csv
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from ..items.document import Document
from ..items.places import PARTS_OF_A_FILE
from ..readers.tables.formulas import guarded
from ..readers.tables.names import fold
from .view import View

T = TypeVar("T")
Cell = str | int | float | None
Cells = dict[str, Cell]
"""One row of a CSV file, by the names of its columns."""

_PLACE_COLUMNS = (*PARTS_OF_A_FILE, "template", "count", "last_line", "last_path")
_LAST_COLUMNS = ("group_name", "theme_name")


class AddedColumns(NamedTuple):
    """What a tool found for some items of a chunk. Every chunk gets the same columns."""

    offsets: np.ndarray
    columns: Mapping[str, Sequence[Cell]]
    is_selection: bool = False
    """Whether the table has only these items."""


class _Block(NamedTuple):
    """Some rows of a table, as columns."""

    given: Mapping[str, Sequence[Cell]]
    """What the user's file has."""
    added: Mapping[str, Sequence[Cell]]


class _Lines(list[str]):
    """Takes what a CSV writer writes, which is one row at a time."""

    write = list.append


def csv_lines(rows: Sequence[Mapping[str, Cell]]) -> Iterator[str]:
    """A header with every name that any row has, and then the rows."""
    columns = columns_of(rows)
    return iter(_written([[name, *cells] for name, cells in columns.items()]))


def columns_of(rows: Sequence[Mapping[str, Cell]]) -> dict[str, list[Cell]]:
    # Nearly all rows have the same names.
    headers = dict.fromkeys(map(tuple, rows))
    names = dict.fromkeys(name for header in headers for name in header)
    return {name: [row.get(name) for row in rows] for name in names}


def table_lines(view: View, added_to: Callable[[View], AddedColumns], notes: list[str]) -> Iterator[str]:
    """All the items with the added columns. None replaces one of the user's: `notes` hears of that at once."""
    names = view.source.column_names()
    blocks = (
        _block_of_items(part, added_to(part)) if names is None else _block_of_rows(part, added_to(part), names)
        for part in view.parts()
    )
    first = next(blocks)
    new_names = free_names(list(first.added), list(first.given))
    renamed = [f"{new_name} for {name}" for name, new_name in new_names.items() if new_name != name]
    if renamed:
        notes.append(f"Since those columns were taken, the table has {', '.join(renamed)}. Use that in `where`.")
    header = _written([[name] for name in (*first.given, *new_names.values())])
    rows = (_written([*block.given.values(), *block.added.values()]) for block in itertools.chain([first], blocks))
    return itertools.chain(header, itertools.chain.from_iterable(rows))


def item_cells(view: View, index: int, side: str = "") -> Cells:
    """An item's index, place and text. In a row that holds a pair, `side` begins their names."""
    place = view.place(index)
    prefix = f"{side}_" if side else ""
    return {
        side or "index": index,
        f"{prefix}path": place.get("path", ""),
        f"{prefix}line": place.get("line", 0),
        f"{prefix}text": view.text(index),
    }


def with_users_cells(cells: Mapping[str, T], users_cells: Mapping[str, T]) -> dict[str, T]:
    """Both in one row. Where a name is taken, the user's column becomes `column_NAME`."""
    row = dict(cells)
    for name, cell in users_cells.items():
        free_name = f"column_{name}" if name in cells else name
        row[free_name] = cell
    return row


def free_names(wanted: list[str], taken: list[str]) -> dict[str, str]:
    folded = set(map(fold, taken))
    free: dict[str, str] = {}
    for name in wanted:
        free_name = name
        while fold(free_name) in folded:
            free_name = "predicted_" + free_name
        free[name] = free_name
    return free


def _written(columns: Sequence[Sequence[Cell]]) -> list[str]:
    lines = _Lines()
    safe_columns = [[guarded(cell) if isinstance(cell, str) else cell for cell in cells] for cells in columns]
    csv.writer(lines).writerows(zip(*safe_columns, strict=True))
    return lines


def _block_of_items(view: View, added: AddedColumns) -> _Block:
    """One row for each item, with its place and its text."""
    corpus = view.corpus
    given: list[Cells] = []
    places: list[Cells] = []
    for offset in added.offsets.tolist():
        cells = item_cells(view, int(view.chunk.indices[offset]))
        given.append(cells if corpus.record(offset) is None else with_users_cells(cells, corpus.cells(offset)))
        places.append({name: value for name, value in corpus.place(offset).items() if name in _PLACE_COLUMNS})
    columns = {**added.columns, **columns_of(places)}
    return _Block(columns_of(given), dict(sorted(columns.items(), key=lambda column: column[0] in _LAST_COLUMNS)))


def _block_of_rows(view: View, added: AddedColumns, names: list[str]) -> _Block:
    """Every row of the tables, those without text too, or all that met `where`."""
    corpus = view.corpus
    records: list[dict[str, str]] = []
    origins: list[Cells] = []
    rows_of_items = np.empty(len(corpus), np.intp)
    for owner, document in enumerate(corpus.documents):
        items = slice(*corpus.owners.searchsorted([owner, owner + 1]))
        if items.start == items.stop and len(corpus):
            continue
        records_of_items = np.array(document.record_of, np.intp)[corpus.positions[items]]
        listed = np.arange(len(document.records)) if corpus.chosen is None else records_of_items
        rows_of_items[items] = len(records) + listed.searchsorted(records_of_items)
        every_origin = _origins(document, corpus.files[owner].shown if view.source.has_several_files else None)
        records += [document.records[record] for record in listed.tolist()]
        origins += [every_origin[record] for record in listed.tolist()]
    if added.is_selection:
        rows: list[int] = rows_of_items[added.offsets].tolist()
        given = {name: [records[row].get(name) for row in rows] for name in names}
        places = {name: [cells[row] for row in rows] for name, cells in columns_of(origins).items()}
        return _Block(given, places | dict(added.columns))
    given = {name: [cells.get(name) for cells in records] for name in names}
    spread = {name: _spread(cells, rows_of_items[added.offsets], len(records)) for name, cells in added.columns.items()}
    return _Block(given, columns_of(origins) | spread)


def _origins(document: Document, path: str | None) -> list[Cells]:
    """For each record of a document, its file and its sheet, where there are several."""
    origin: Cells = {"path": path} if path else {}
    if len(document.sheets) <= 1:
        return [origin] * len(document.records)
    return [origin | {"sheet": name} for name, count in document.sheets for _ in range(count)]


def _spread(cells: Sequence[Cell], rows: np.ndarray, row_count: int) -> Sequence[Cell]:
    """A column that has the cells in these rows, and is empty in the others."""
    if len(cells) == row_count:
        return cells
    column: list[Cell] = [None] * row_count
    for row, cell in zip(rows.tolist(), cells, strict=True):
        column[row] = cell
    return column
