"""Answers as CSV. What a tool found is written back beside the user's own columns."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..corpora.corpus import Corpus
from ..corpora.place import PARTS_OF_A_FILE
from ..readers.formulas import guarded
from ..readers.tabular.names import fold

Cell = str | int | float | None
Cells = dict[str, Cell]
"""One row of a CSV file, by the names of its columns."""
AddedColumns = Mapping[int, Cells]
"""What a tool found for each item, by its index."""

_PLACE_COLUMNS = (*PARTS_OF_A_FILE, "template", "count", "last_line", "last_path")


class _TableRow(NamedTuple):
    given: Mapping[str, Cell]
    """What the user's file has."""
    added: Cells


def csv_lines(rows: Sequence[Mapping[str, Cell]]) -> Iterator[str]:
    """A header with every name that any row has, and then the rows."""
    columns = _column_names(rows)
    if columns:
        yield from _written([columns])
        yield from _written([row.get(name) for name in columns] for row in rows)


def table_lines(corpus: Corpus, added: AddedColumns, notes: list[str]) -> Iterator[str]:
    """The items with the added columns. None replaces one of the user's: `notes` hears of that at once."""
    rows = _rows_of_tables(corpus, added)
    if rows is None:
        rows = _rows_of_items(corpus, added)
    given_names = _column_names(row.given for row in rows)
    new_names = free_names_of(_column_names(row.added for row in rows), given_names)
    renamed = [f"{new_name} for {name}" for name, new_name in new_names.items() if new_name != name]
    if renamed:
        notes.append(f"Since those columns were taken, the table has {', '.join(renamed)}. Use that in `where`.")
    return _written(_joined(rows, given_names, new_names))


def item_cells(corpus: Corpus, index: int, side: str = "") -> Cells:
    """An item's index, place and text. In a row that holds a pair, `side` begins their names."""
    place = corpus.place(index)
    prefix = f"{side}_" if side else ""
    return {
        side or "index": index,
        f"{prefix}path": place.get("path", ""),
        f"{prefix}line": place.get("line", 0),
        f"{prefix}text": corpus.texts[index],
    }


def with_users_cells(cells: Cells, users_cells: Mapping[str, str]) -> Cells:
    """Both in one row. Where a name is taken, the user's column becomes `column_NAME`."""
    row = dict(cells)
    for name, cell in users_cells.items():
        free_name = f"column_{name}" if name in cells else name
        row[free_name] = cell
    return row


def _written(rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in row])
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _joined(rows: list[_TableRow], given_names: list[str], new_names: dict[str, str]) -> Iterator[list[Cell]]:
    if rows:
        yield [*given_names, *new_names.values()]
    for row in rows:
        given = [row.given.get(name) for name in given_names]
        added = [row.added.get(name) for name in new_names]
        yield given + added


def _column_names(rows: Iterable[Mapping[str, Cell]]) -> list[str]:
    # Nearly all rows have the same names.
    headers = dict.fromkeys(map(tuple, rows))
    return list(dict.fromkeys(name for header in headers for name in header))


def free_names_of(wanted: list[str], taken: list[str]) -> dict[str, str]:
    folded = set(map(fold, taken))
    free_names: dict[str, str] = {}
    for name in wanted:
        free_name = name
        while fold(free_name) in folded:
            free_name = "predicted_" + free_name
        free_names[name] = free_name
    return free_names


def _rows_of_items(corpus: Corpus, added: AddedColumns) -> list[_TableRow]:
    """One row for each item, with its place and its text."""
    rows: list[_TableRow] = []
    for index in sorted(added):
        given = item_cells(corpus, index)
        if corpus.record(index) is not None:
            given = with_users_cells(given, corpus.cells(index))
        place = {name: value for name, value in corpus.place(index).items() if name in _PLACE_COLUMNS}
        rows.append(_TableRow(given, added[index] | place))
    return rows


def _rows_of_tables(corpus: Corpus, added: AddedColumns) -> list[_TableRow] | None:
    """Every row of the tables, those without text too, or all that met `where`. None unless each item is one row."""
    index_of: dict[int, dict[int, int]] = {}
    for index, owner in enumerate(corpus.owners.tolist()):
        record = corpus.record(index)
        of_document = index_of.setdefault(owner, {})
        if record is None or record in of_document:
            return None
        of_document[record] = index

    rows: list[_TableRow] = []
    for owner, of_document in index_of.items():
        sources = _sources(corpus, owner, names_file=len(index_of) > 1)
        for record, cells in enumerate(corpus.documents[owner].records):
            if record in of_document:
                rows.append(_TableRow(cells, sources[record] | added.get(of_document[record], {})))
            elif corpus.chosen is None:
                rows.append(_TableRow(cells, sources[record]))
    return rows


def _sources(corpus: Corpus, owner: int, *, names_file: bool) -> list[Cells]:
    """For each record of a document, its file and its sheet, where there are several."""
    document = corpus.documents[owner]
    source: Cells = {}
    if names_file:
        source["path"] = corpus.files[owner].shown
    if len(document.sheets) <= 1:
        return [source for _ in document.records]
    return [source | {"sheet": name} for name, count in document.sheets for _ in range(count)]
