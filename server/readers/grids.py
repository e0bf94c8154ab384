"""The cells of a workbook as they are stored, and the tables that they make."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .content import ReadOptions
from .table import Table
from .tabular.body import table_of
from .tabular.header import SAMPLE_ROWS, find_header
from .tabular.raw_rows import RawRow

Grids = dict[str, list[list[str]]]
"""The cells of each sheet, from row 1. It must come back from JSON as it was."""


def tables_of(grids: Grids, options: ReadOptions) -> list[Table]:
    """A table for each sheet, whose header is found as that of a CSV file is."""
    tables: list[Table] = []
    for name, rows in grids.items():
        read = partial(_raw_rows, rows)
        sample = list(itertools.islice(read(), SAMPLE_ROWS))
        table = table_of(read, sample, find_header(sample, options.field), options.field)
        tables.append(replace(table, sheet=name or None))
    return tables


def _raw_rows(rows: list[list[str]]) -> Iterator[RawRow]:
    for number, cells in enumerate(rows, 1):
        if "".join(cells).strip():
            yield RawRow(cells, number, number)
