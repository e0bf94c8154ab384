"""Cells that a spreadsheet cannot run as formulas, and the way back from them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from . import Row, Table

ADDED_COLUMNS = (
    "keywords",
    "group_name",
    "theme_name",
    "label",
    "labels",
    "runner_up",
    "differs",
    "match_text",
    "closest_text",
    "template",
    "problem",
    "predicted_keywords",
    "predicted_label",
    "predicted_labels",
)
"""Columns with words in them that the tools add to a table. They are not its text."""


_MARKS_OF_OUR_TABLES = (
    {"runner_up", "margin"},
    {"group", "keywords"},
    {"differs", "score"},
    {"differs", "change"},
    {"differs", "group"},
    {"index", "text"},
    {"score", "text", "end_line"},
)
"""Every table that a tool or its page writes has one of these sets of columns."""
_CORRECTIONS = (("text", "label"), ("text", "label", "id"))

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_PLAIN_NUMBER = re.compile(r"[+-]?[$€£¥]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+| ?[$€£¥%])?")


def guarded(cell: str) -> str:
    """A cell that a spreadsheet takes for text, whatever it begins with."""
    if not cell[:1].isalnum() and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def unguarded(cell: str) -> str:
    """A cell as it was before it was guarded."""
    if cell.startswith("'") and guarded(cell[1:]) == cell:
        return cell[1:]
    return cell


def unguarded_table(table: Table) -> Table:
    """The table as it was before its cells were guarded, if we wrote it. Its name and its folder do not matter."""
    names = {name.lower().replace("predicted_", "") for name in table.header}
    if table.header not in _CORRECTIONS and not any(marks <= names for marks in _MARKS_OF_OUR_TABLES):
        return table

    def rows() -> Iterator[Row]:
        for row in table.rows():
            cells = {unguarded(name): unguarded(cell) for name, cell in row.cells.items()}
            yield row._replace(cells=cells)

    header = tuple(unguarded(name) for name in table.header)
    return replace(table, rows=rows, header=header)
