"""Answers as CSV. What a tool found is written back beside the user's own columns."""

import csv
import io
from collections.abc import Iterator

from ..corpora.corpus import Corpus
from ..readers.formulas import guarded
from ..readers.table import fold
from .report import Record

_SHOWN_PLACES = ("page", "slide", "sheet", "cell", "template", "count", "last_line", "last_path")


def csv_lines(records: list[Record]) -> Iterator[str]:
    columns = list(dict.fromkeys(name for names in dict.fromkeys(map(tuple, records)) for name in names))
    line = io.StringIO()
    writer = csv.writer(line)
    for cells in (columns, *([record.get(name) for name in columns] for record in records)) if columns else ():
        writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in cells])
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def table_lines(corpus: Corpus, added: dict[int, Record], notes: list[str]) -> Iterator[str]:
    """A new column never replaces one of the user's. `notes` hears of it before the first line."""
    rows = _own_rows(corpus, added)
    if rows is None:
        rows = [(_item_with_cells(corpus, n), added[n] | _extra_places(corpus, n)) for n in sorted(added)]
    own = dict.fromkeys((name for names in dict.fromkeys(tuple(cells) for cells, _ in rows) for name in names), "")
    taken, names = set(map(fold, own)), dict[str, str]()
    for name in dict.fromkeys(name for _, new in rows for name in new):
        names[name] = name
        while fold(names[name]) in taken:
            names[name] = "predicted_" + names[name]
    if renamed := [f"{names[name]} for {name}" for name in names if names[name] != name]:
        notes.append(f"Since those columns were taken, the table has {', '.join(renamed)}. Use that in `where`.")
    return csv_lines([own | cells | {names[name]: value for name, value in new.items()} for cells, new in rows])


def item_record(corpus: Corpus, index: int, side: str = "") -> Record:
    place = corpus.place(index)
    fields = {"path": place.get("path", ""), "line": place.get("line", 0), "text": corpus.texts[index]}
    return {side or "index": index} | {f"{side}_{name}" if side else name: value for name, value in fields.items()}


def _item_with_cells(corpus: Corpus, index: int) -> Record:
    record, cells = item_record(corpus, index), {} if corpus.record(index) is None else corpus.cells(index)
    return record | {f"column_{name}" if name in record else name: cell for name, cell in cells.items()}


def _extra_places(corpus: Corpus, index: int) -> Record:
    return {name: value for name, value in corpus.place(index).items() if name in _SHOWN_PLACES}


def _own_rows(corpus: Corpus, added: dict[int, Record]) -> list[tuple[Record, Record]] | None:
    """Every row of the tables, those without text too, or all that met `where`. None unless each item is one row."""
    indices = {(int(owner), corpus.record(index)): index for index, owner in enumerate(corpus.owners)}
    if len(indices) < len(corpus) or any(record is None for _, record in indices):
        return None
    owners = list(dict.fromkeys(owner for owner, _ in indices))
    rows: list[tuple[Record, Record]] = []
    for owner in owners:
        document = corpus.documents[owner]
        source = {"path": corpus.files[owner].shown} if len(owners) > 1 else {}
        sheets = [name for name, count in document.sheets for _ in range(count)] if len(document.sheets) > 1 else []
        for record, cells in enumerate(document.records):
            index = indices.get((owner, record))
            if index is not None or corpus.chosen is None:
                found = {} if index is None else added.get(index, {})
                rows.append((cells, source | ({"sheet": sheets[record]} if sheets else {}) | found))
    return rows
