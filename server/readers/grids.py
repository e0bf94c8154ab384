"""The cells of a workbook as they are stored, and the tables that they make."""

from collections.abc import Iterator
from functools import partial

from .cells import Record
from .content import ReadOptions
from .delimited import read_grid
from .table import Table

Grids = dict[str, list[list[str]]]
"""The cells of each sheet, from row 1. It must come back from JSON as it was."""


def tables_of(grids: Grids, options: ReadOptions) -> list[Table]:
    return [read_grid(partial(_records, rows), options.field, name or None) for name, rows in grids.items()]


def _records(rows: list[list[str]]) -> Iterator[Record]:
    for number, cells in enumerate(rows, 1):
        if "".join(cells).strip():
            yield Record(cells, number, number)
