"""`where` and `by`. SQLite evaluates them, on a table in memory that holds only the columns that they name."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

from ...errors import InputError
from ..readers.table import matching_fields
from ..wording import excerpt, listed
from .expression import Expression
from .values import Column, number_in, typed

_SECONDS = 10
_MAX_VALUE_BYTES = 32 << 20
_CAUSES = {"interrupted": "it took over {seconds} s", "not authorized": "it may not hold a query"}
_NO_COLUMN = "no such column: "


class NoColumnError(InputError):
    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


class Rows:
    def __init__(self, cells: Sequence[dict[str, str]], **given: Sequence[str]) -> None:
        """`given` are the items' own fields, such as `path` and `text`. A column of the same name comes first."""
        self.notes: list[str] = []
        self._cells = cells
        self._given = given

    @cached_property
    def names(self) -> list[str]:
        own = dict.fromkeys(name for names in dict.fromkeys(map(tuple, self._cells)) for name in names)
        return [*own, *(name for name in self._given if not matching_fields(list(own), name))]

    def find(self, wanted: str, argument: str) -> str:
        if len(found := matching_fields(self.names, wanted.strip())) != 1:
            raise InputError(self._with_columns(f"`{argument}` names no column {excerpt(wanted, 60)!r}."))
        return found[0]

    def column(self, name: str) -> Sequence[str]:
        is_own = name not in self._given or any(name in row for row in self._cells)
        return [row.get(name, "") for row in self._cells] if is_own else self._given[name]

    def meeting(self, condition: str) -> list[int]:
        return [
            n for n, is_met in enumerate(self._evaluate(condition, "where", "CASE WHEN ({}\n) THEN 1 END")) if is_met
        ]

    def none_meets(self) -> InputError:
        return InputError(self._with_columns(" ".join(["No row meets `where`.", *self.notes])))

    def values(self, by: str) -> list[str]:
        """Of a column as it is written, or of an expression."""
        if matching_fields(self.names, by.strip()):
            return list(self.column(self.find(by, "by")))
        return ["" if value is None else excerpt(str(value), 200) for value in self._evaluate(by, "by", "({}\n)")]

    def _evaluate(self, written: str, argument: str, form: str) -> list[Any]:
        expression = Expression(written, self.names, argument)
        self.notes += expression.notes
        columns = [self._column(expression, n) for n in range(len(expression.columns))]
        sql = form.format(expression.sql([column.respelled for column in columns]))
        values: list[Any] = [None] * len(self._cells)

        def keep(n: int, value: Any) -> None:
            values[n] = value[:400] if isinstance(value, str | bytes) else value

        with closing(sqlite3.connect(":memory:")) as db:
            db.execute(f"CREATE TABLE items (_n{''.join(f', c{n} {own.affinity}' for n, own in enumerate(columns))})")
            rows = zip(range(len(values)), *(column.values for column in columns), strict=True)
            db.executemany(f"INSERT INTO items VALUES (?{', ?' * len(columns)})", rows)
            db.create_function("_keep", 2, keep)
            _confine(db)
            try:
                db.execute(f"SELECT 1 FROM items WHERE _keep(_n, {sql})").fetchall()
            except (sqlite3.Error, ValueError, MemoryError) as error:
                raise self._unusable(str(error), expression, argument) from None
        return values

    def _column(self, expression: Expression, n: int) -> Column:
        name = expression.columns[n]
        column = typed(name, self.column(name), expression.use(n), self.notes)
        if expression.ends_at_a_day(n) and any(isinstance(own, str) and len(own) > 10 for own in column.values):
            self.notes.append(f"{name} has times, so a bare date means its midnight; date({name}) is the day.")
        return column

    def _unusable(self, error: str, expression: Expression, argument: str) -> InputError:
        is_unknown = error.startswith(_NO_COLUMN)
        cause = _CAUSES[error].format(seconds=_SECONDS) if error in _CAUSES else error.rstrip()
        message = self._with_columns(
            f"`{argument}` cannot be used: {excerpt(cause if is_unknown else expression.with_names(cause), 150)}. "
            "Write one SQLite expression, with text in single quotes."
        )
        return NoColumnError(message, cause.removeprefix(_NO_COLUMN)) if is_unknown else InputError(message)

    def _with_columns(self, cause: str) -> str:
        def described(name: str) -> str:
            values = [value for value in dict.fromkeys(self.column(name)[:5000]) if value]
            return f"{name} ({', '.join(repr(excerpt(v, 24)) for v in values[: 8 if len(values) <= 8 else 2])})"

        others = f" Also {listed(self.names[25:], 40)}." if self.names[25:] else ""
        return f"{cause} The columns, with some values: {'; '.join(map(described, self.names[:25]))}.{others}"


def _confine(db: sqlite3.Connection) -> None:
    """One pass over the rows: no second query, so nothing can be joined, sorted or repeated."""
    deadline, queries = time.monotonic() + _SECONDS, list[int]()

    def authorise(action: int, *_: str | None) -> int:
        queries.extend([action] * (action == sqlite3.SQLITE_SELECT))
        is_harmless = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
        return sqlite3.SQLITE_OK if is_harmless and len(queries) <= 1 else sqlite3.SQLITE_DENY

    db.create_function("month", 1, lambda date: date and str(date)[:7], deterministic=True)
    db.create_function("year", 1, lambda date: date and str(date)[:4], deterministic=True)
    db.create_function("_number", 1, number_in, deterministic=True)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
    db.set_progress_handler(lambda: time.monotonic() > deadline, 200)
    db.set_authorizer(authorise)
