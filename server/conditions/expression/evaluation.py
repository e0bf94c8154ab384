"""Let SQLite evaluate an expression for each row, on a table in memory that holds only the columns that it uses."""

import sqlite3
import time
from contextlib import closing
from functools import partial

from ...wording import excerpt
from ..findings import Findings
from ..refusals import ExpressionError
from ..types import Value
from .fields import Slots
from .sql_functions import READERS, SQL_FUNCTIONS

_SECONDS = 10
_MAX_VALUE_BYTES = 32 << 20
_MAX_RESULT_CHARS = 400
_STEPS_BETWEEN_CHECKS = 200


def evaluate(sql: str, slots: Slots, row_count: int, findings: Findings) -> list[Value | None]:
    """The value of each row. Raises ExpressionError."""
    values: list[Value | None] = [None] * row_count
    functions = _Functions(findings)

    def keep(row: int, value: Value | None) -> None:
        values[row] = value[:_MAX_RESULT_CHARS] if isinstance(value, str) else value

    with closing(sqlite3.connect(":memory:")) as database:
        database.create_function("_keep", 2, keep)
        for name in SQL_FUNCTIONS:
            database.create_function(name, -1, partial(functions.call, name), deterministic=True)
        try:
            _fill(database, slots, row_count)
            _limit(database)
            # In WHERE, an aggregate such as count() is refused.
            database.execute(f"SELECT 1 FROM items WHERE _keep(row, {sql})").fetchall()
        except (sqlite3.Error, ValueError, MemoryError) as error:
            raise functions.failure or _refusal(error) from None
    return values


def _fill(database: sqlite3.Connection, slots: Slots, row_count: int) -> None:
    names = ["row", *slots.names]
    places = ["?" for _ in names]
    database.execute(f"CREATE TABLE items ({', '.join(names)})")
    rows = zip(range(row_count), *slots.values, strict=True)
    database.executemany(f"INSERT INTO items VALUES ({', '.join(places)})", rows)


def _limit(database: sqlite3.Connection) -> None:
    deadline = time.monotonic() + _SECONDS
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
    database.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)


class _Functions:
    """Our functions as SQLite calls them. It drops an exception's message, so the first is kept here."""

    def __init__(self, findings: Findings) -> None:
        self.failure: ExpressionError | None = None
        self._findings = findings

    def call(self, name: str, *arguments: Value | None) -> Value | None:
        if None in arguments:
            return None
        try:
            result = SQL_FUNCTIONS[name](*arguments)
        except ExpressionError as error:
            self.failure = error
            raise
        except (ArithmeticError, TypeError, ValueError, OSError):
            shown = excerpt(", ".join(map(str, arguments)), 80)
            self.failure = ExpressionError(f"{name.lstrip('_')}() cannot take {shown}.")
            raise
        if result is None and name in READERS and arguments[-1] != "":
            text = excerpt(str(arguments[-1]), 30)
            self._findings.note(name, f"Text such as {text!r} is no {READERS[name]}, and counted as empty.")
        return result


def _refusal(error: Exception) -> ExpressionError:
    if str(error) == "interrupted":
        return ExpressionError(f"it took over {_SECONDS} s. Write a simpler one.")
    return ExpressionError(f"{excerpt(str(error), 150)}. Write one SQLite expression, with text in single quotes.")
