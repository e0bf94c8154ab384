"""The table of a job: the user's rows in their order, with what was found for each."""

import csv
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..answers.table import Cell, free_names_of
from ..corpora.chunks import Chunk
from ..corpora.large_tables import LargeTables
from ..readers.formulas import FORMULA_STARTS, guarded
from .folder import TABLE_NAME

_DRAFT_NAME = "unfinished.draft"


class TableWriter:
    """Takes the chunks in their order."""

    def __init__(self, path: Path, tables: LargeTables, names: list[str], added: list[str], notes: list[str]) -> None:
        """`names` are the user's columns. No added column replaces one of them: `notes` hears of that."""
        self._files = tables.files
        self._names = names
        self._blank: list[Cell] = [None] * len(added)
        if len(self._files) > 1:
            added = ["path", *added]
        free_names = free_names_of(added, names)
        renamed = [f"{free_name} for {name}" for name, free_name in free_names.items() if free_name != name]
        if renamed:
            notes.append(f"Since those columns were taken, the table has {', '.join(renamed)}.")
        path.touch(mode=0o600)
        self._file = path.open("w", encoding="utf-8", errors="replace", newline="")
        self._writer = csv.writer(self._file)
        self._writer.writerow(map(guarded, [*names, *free_names.values()]))

    def write(self, chunk: Chunk, added: Sequence[Sequence[Cell]]) -> None:
        """`added` has the cells for each item. Texts among them must be guarded already."""
        added_by_row: list[Sequence[Cell]] = [self._blank] * len(chunk.rows)
        for position, cells in zip(chunk.positions, added, strict=True):
            added_by_row[position] = cells
        source = [guarded(self._files[chunk.owner].shown)] if len(self._files) > 1 else []
        lines: list[list[Cell]] = []
        for row, cells in zip(chunk.rows, added_by_row, strict=True):
            given = [row.cells.get(name, "") for name in self._names]
            safe = [guarded(cell) if cell[:1] in FORMULA_STARTS else cell for cell in given]
            lines.append([*safe, *source, *cells])
        self._writer.writerows(lines)

    def close(self) -> None:
        self._file.close()

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def table_writer(
    folder: Path, tables: LargeTables, names: list[str], added: list[str], notes: list[str]
) -> Iterator[TableWriter]:
    """The table gets its name only if the block ends well. Raises OSError."""
    draft = folder / _DRAFT_NAME
    writer = TableWriter(draft, tables, names, added, notes)
    try:
        try:
            yield writer
            writer.sync()
        finally:
            writer.close()
        draft.replace(folder / TABLE_NAME)
    finally:
        draft.unlink(missing_ok=True)
