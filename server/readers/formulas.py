"""Cells that a spreadsheet cannot run as formulas, and the way back from them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from .table import Row, Table

ADDED_COLUMNS = (
    "keywords",
    "label",
    "labels",
    "runner_up",
    "differs",
    "match_text",
    "template",
    "problem",
    "predicted_keywords",
    "predicted_label",
    "predicted_labels",
)
"""Columns with words in them that the tools add to a table. They are not its text."""

FORMULA_STARTS = frozenset("'=+-@＝＋－＠ \t\r\n")
"""A cell that has no space around it can need a guard only if it begins with one of these."""

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_PLAIN_NUMBER = re.compile(r"[+-]?[$€£¥]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+| ?[$€£¥%])?")


def guarded(cell: str) -> str:
    """A cell that a spreadsheet takes for text, whatever it begins with."""
    if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unguarded(cell: str) -> str:
    """A cell as it was before it was guarded."""
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    return cell


def unguarded_table(table: Table) -> Table:
    """A table that an earlier answer wrote, without the marks that keep its cells from being formulas."""

    def rows() -> Iterator[Row]:
        for row in table.rows():
            cells = {unguarded(name): unguarded(cell) for name, cell in row.cells.items()}
            yield row._replace(cells=cells)

    header = tuple(unguarded(name) for name in table.header)
    return replace(table, rows=rows, header=header)
