"""The types of columns and of what is computed from them."""

from enum import Enum

Value = int | float | str
"""A value as SQLite holds it."""


class Type(Enum):
    """Each has its name in messages for its value."""

    TEXT = "text"
    NUMBER = "numbers"
    TRUTH = "true or false"
    """In SQL, 1 or 0."""
    INSTANT = "dates"
    """In SQL, a text that sorts; see instants.py."""
    TIME = "times"
    """In SQL, seconds."""
    MONTH = "months"
    """In SQL, `2026-11`. Only month() and its kind give one."""
    VERSION = "versions"
    """In SQL, a text that sorts. A column is read so only to be put in order."""


def quoted(value: Value | None) -> str:
    """A value as SQL."""
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    # Two minus signs in a row would begin a comment.
    return f"({value!r})" if value < 0 else repr(value)
