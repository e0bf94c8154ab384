"""The stored value of a cell as text: plain numbers and ISO dates, which compare the same in any country."""

import datetime
from typing import Any

from ..decode import with_newlines
from .sheet import Cell

ERROR_TEXTS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
"""The errors by their numbers in binary workbooks."""

_LARGEST_WHOLE = 1e18


def plain_cell(text: str) -> Cell:
    """A cell that shows its value as it is."""
    text = with_newlines(text).strip()
    return Cell(text, text)


def truth_cell(is_true: bool) -> Cell:
    return plain_cell(value_text(is_true))


def error_cell(text: str) -> Cell:
    """A cell that shows an error such as #N/A. It has no value."""
    return Cell(text, "")


def number_text(number: float) -> str:
    if number.is_integer() and abs(number) < _LARGEST_WHOLE:
        return str(int(number))
    # A spreadsheet shows 15 digits, which hides the noise of binary fractions.
    return f"{number:.15g}"


def moment_text(moment: datetime.datetime) -> str:
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def duration_text(seconds: float) -> str:
    """Hours, minutes and seconds. The hours may pass 24."""
    sign = "-" if seconds < 0 else ""
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours:02}:{minutes:02}:{rest:02}"


def value_text(value: Any) -> str:
    """Any of Python's values."""
    if value is None:
        return ""
    if isinstance(value, str):
        return with_newlines(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime.datetime):
        return moment_text(value)
    if isinstance(value, datetime.timedelta):
        return duration_text(value.total_seconds())
    return with_newlines(str(value))
