"""Cells that a spreadsheet cannot run as formulas, and the way back from them."""

import re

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
