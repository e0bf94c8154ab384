"""A caller's expression on one table: parsed, typed and evaluated."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from sqlglot import exp

from ...text.refusals import ExpressionError
from ...text.wording import excerpt
from ..findings import Findings
from ..typed_column import TypedColumn
from ..types import Type, Value
from .date_functions import DateFunctions
from .equality import note_near_misses
from .fields import Slots
from .operands import Computed, Constant, Operand
from .sql_functions import READERS, SQL_FUNCTIONS
from .syntax import Names, parsed
from .translation import Translation

_SECONDS = 10
_MAX_VALUE_BYTES = 32 << 20
_MAX_RESULT_CHARS = 400
_STEPS_BETWEEN_CHECKS = 200


class Expression:
    """Every method raises ExpressionError."""

    def __init__(
        self, written: str, names: list[str], typed: Callable[[str], TypedColumn], findings: Findings, row_count: int
    ) -> None:
        self._written = written
        self._names = Names(names, typed, findings)
        self._findings = findings
        self._row_count = row_count

    def true_rows(self) -> list[int]:
        verdicts = self._evaluate(lambda operand: operand.sql(Type.TRUTH))
        return [row for row, is_met in enumerate(verdicts) if is_met]

    def texts(self) -> list[str]:
        """The value of each row, as text."""
        return ["" if value is None else str(value) for value in self._evaluate(_as_label, is_label=True)]

    def _evaluate(self, sql_of: Callable[[Operand], str], *, is_label: bool = False) -> list[Value | None]:
        try:
            tree = parsed(self._written, self._names.is_column)
            translation = Translation(self._names, DateFunctions(self._findings.now))
            sql = sql_of(translation.operand(tree))
        except RecursionError:
            raise ExpressionError("it is too deeply nested. Write a simpler one.") from None
        for field in self._names.fields.values():
            note_near_misses(field)
        values = evaluate(sql, self._names.slots, self._row_count, self._findings)
        if is_label and tree.find(exp.Div) and any(isinstance(value, float) and value % 1 for value in values):
            self._findings.note("division", "In `by`, / keeps the fraction; floor(a / b) gives whole numbers.")
        return values


def _as_label(operand: Operand) -> str:
    if isinstance(operand, Constant):
        raise ExpressionError(f"{operand} is the same for every row. Name a column, in double quotes or in none.")
    has_its_own_text = isinstance(operand, Computed) and Type.TEXT in operand.other_forms
    if operand.type in (Type.NUMBER, Type.TRUTH) and not has_its_own_text:
        return operand.sql(Type.NUMBER)
    if operand.type is Type.INSTANT:
        return f"_instant_as_text({operand.sql(Type.INSTANT)})"
    return operand.sql(Type.TEXT)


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
