"""Cells that a spreadsheet cannot run as formulas, and the way back from them."""

import re

ADDED_COLUMNS = (
    "keywords",
    "label",
    "runner_up",
    "differs",
    "match_text",
    "template",
    "problem",
    "predicted_keywords",
    "predicted_label",
)
"""Columns with words in them that the tools add to a table. They are not its text."""

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
_PLAIN_NUMBER = re.compile(r"[+-]?[$€£¥]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+| ?[$€£¥%])?")


def guarded(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
