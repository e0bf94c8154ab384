"""`where` and `by`. SQLite evaluates them, on a table in memory that holds only the columns that they name."""

import re
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

from ...errors import InputError
from ..wording import excerpt, listed
from .readers.table import matching_fields
from .values import Use, typed

_SECONDS = 10
_MAX_VALUE_BYTES = 32 << 20
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|[^\W\d][\w.]*(?![\w.]|\s*\()|\w+""")
_OPERATORS = frozenset("and or not in is null like glob between case when then else end as escape true false".split())
_BEFORE_VALUE = re.compile(r"""(?i)(?:[=<>]|\blike|\bin\s*\((?:\s*"[^"]*"\s*,)*)\s*$""")
_ORDER = r"(?:[<>]=?|(?:not\s+)?between)"
_BARE_DATE = re.compile(r"\b(?:\d{4}-\d\d(?:-\d\d)?|\d\d?/\d\d?/\d{4})\b")
_BLANK_TEST = re.compile(r"(?i)\b(c\d+)\s*(?:(is\s+not\s+null\b|(?:!=|<>)\s*''(?!'))|is\s+null\b|==?\s*''(?!'))")


class Rows:
    """Every item has `path` and `text`, unless a column has that name."""

    def __init__(self, cells: Sequence[dict[str, str]], texts: Sequence[str], paths: Sequence[str]) -> None:
        self.notes: list[str] = []
        self._cells = cells
        self._given = {"text": texts, "path": paths}

    @cached_property
    def names(self) -> list[str]:
        own = dict.fromkeys(name for names in dict.fromkeys(map(tuple, self._cells)) for name in names)
        return [*own, *(name for name in self._given if not matching_fields(list(own), name))]

    def find(self, wanted: str, argument: str) -> str:
        if len(found := matching_fields(self.names, wanted.strip())) != 1:
            raise self._refusal(f"`{argument}` names no column {excerpt(wanted, 60)!r}.")
        return found[0]

    def column(self, name: str) -> Sequence[str]:
        is_own = name not in self._given or any(name in row for row in self._cells)
        return [row.get(name, "") for row in self._cells] if is_own else self._given[name]

    def meeting(self, condition: str) -> list[int]:
        return [
            n for n, is_met in enumerate(self._evaluate(condition, "where", "CASE WHEN ({}\n) THEN 1 END")) if is_met
        ]

    def none_meets(self) -> InputError:
        return self._refusal(" ".join(["No row meets `where`.", *self.notes]))

    def values(self, by: str) -> list[str]:
        """Of a column as it is written, or of an expression."""
        if matching_fields(self.names, by.strip()):
            return list(self.column(self.find(by, "by")))
        return ["" if value is None else excerpt(str(value), 200) for value in self._evaluate(by, "by", "({}\n)")]

    def _evaluate(self, expression: str, argument: str, form: str) -> list[Any]:
        sql, used = self._translate(expression)
        literals = [token[1:-1].replace("''", "'") for token in _TOKEN.findall(sql) if token[0] == "'"]
        if re.search(rf"(?i)\bmonth\( c\d+ \)\s*(?:=|{_ORDER})\s*\d", sql):
            raise InputError("month() gives text such as '2026-11'. Compare it with that, in single quotes.")
        if date := _BARE_DATE.search(re.sub(r"'[^']*'", "", sql)):
            raise InputError(f"In `{argument}`, {date[0]} would be taken for a sum. Put a date in single quotes.")
        # With this affinity it equals both 2026 and '2026'.
        sql = re.sub(r"(?i)\byear\( c\d+ \)", r"CAST(\g<0> AS INTEGER)", sql)
        columns = [typed(name, self.column(name), literals, self.notes, _use(sql, n)) for n, name in enumerate(used)]
        for column in columns:
            for written, comparable in column.literals.items():
                sql = sql.replace(f"'{written}'", f"'{comparable}'")
        for n, column in enumerate(columns):
            ends_at_a_day = re.search(rf"(?i) c{n} \s*(?:<=|==?|between\s*'[^']*'\s*and)\s*'\d{{4}}-\d\d-\d\d'", sql)
            if ends_at_a_day and any(isinstance(value, str) and len(value) > 10 for value in column.values):
                self.notes.append(
                    f"{used[n]} has times, so a bare date means its midnight; date({used[n]}) is the day."
                )
        values: list[Any] = [None] * len(self._cells)
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute(f"CREATE TABLE items (_n{''.join(f', c{n} {own.affinity}' for n, own in enumerate(columns))})")
            rows = zip(range(len(values)), *(column.values for column in columns), strict=True)
            db.executemany(f"INSERT INTO items VALUES (?{', ?' * len(columns)})", rows)
            db.create_function(
                "_keep",
                2,
                lambda n, value: values.__setitem__(n, value[:400] if isinstance(value, str | bytes) else value),
            )
            _confine(db)
            try:
                db.execute(f"SELECT 1 FROM items WHERE _keep(_n, {form.format(sql)})").fetchall()
            except (sqlite3.Error, ValueError, MemoryError) as error:
                cause = {"interrupted": f"it took over {_SECONDS} s", "not authorized": "it may not hold a query"}.get(
                    str(error), str(error)
                )
                cause = re.sub(
                    r"\bc(\d+)\b", lambda alias: used[int(alias[1])] if int(alias[1]) < len(used) else alias[0], cause
                )
                raise self._refusal(
                    f"`{argument}` cannot be used: {excerpt(cause, 150)}. "
                    "Write one SQLite expression, with text in single quotes."
                ) from None
        return values

    def _translate(self, expression: str) -> tuple[str, list[str]]:
        """Each column becomes an alias. So its name never reaches SQL, and may be a keyword such as `group`."""
        used: list[str] = []

        def alias(token: re.Match[str]) -> str:
            word, is_quoted = token[0], token[0][0] in '"`['
            name = word[1:-1].replace(2 * word[0], word[0]) if is_quoted else word
            is_name = is_quoted or (word[0] != "'" and not word[0].isdigit() and word.lower() not in _OPERATORS)
            if (
                is_name
                and not expression[token.end() :].lstrip().startswith("(")
                and len(found := matching_fields(self.names, name)) == 1
            ):
                used.extend(found * (found[0] not in used))
                return f" c{used.index(found[0])} "
            if word[0] == '"' and _BEFORE_VALUE.search(expression, 0, token.start()):
                return "'" + name.replace("'", "''") + "'"
            # SQLite would take an unknown name in double quotes for text, and one like an alias for a column.
            return (
                f"`{name.replace('`', '``')} `" if is_quoted or re.fullmatch(r"(?i)c\d+|_n|rowid|oid", word) else word
            )

        sql = _TOKEN.sub(alias, expression.strip().removesuffix(";"))
        # An empty cell is both NULL and ''.
        return _BLANK_TEST.sub(lambda test: f"(coalesce({test[1]}, '') {'!=' if test[2] else '='} '')", sql), used

    def _refusal(self, cause: str) -> InputError:
        def described(name: str) -> str:
            values = [value for value in dict.fromkeys(self.column(name)[:5000]) if value]
            return f"{name} ({', '.join(repr(excerpt(v, 24)) for v in values[: 8 if len(values) <= 8 else 2])})"

        return InputError(
            f"{cause} The columns, with some values: {'; '.join(map(described, self.names[:25]))}."
            + (f" Also {listed(self.names[25:], 40)}." if self.names[25:] else "")
        )


def _use(sql: str, column: int) -> Use:
    """What the expression takes a column for."""

    def is_ordered_against(value: str) -> bool:
        return bool(re.search(rf"(?i) c{column} \s*{_ORDER}\s*{value}|{value}\s*[<>]=?\s* c{column} ", sql))

    if is_ordered_against(r"'\d{4}-\d\d[^']*'") or re.search(rf"(?i)\b(?:month|year|date)\( c{column} \)", sql):
        return "dates"
    return "numbers" if is_ordered_against(r"(?<![\w'])-?\.?\d[\d.]*(?![\w'])") else None


def _confine(db: sqlite3.Connection) -> None:
    """One pass over the rows: no second query, so nothing can be joined, sorted or repeated."""
    deadline, queries = time.monotonic() + _SECONDS, list[int]()

    def authorise(action: int, *_: str | None) -> int:
        queries.extend([action] * (action == sqlite3.SQLITE_SELECT))
        is_harmless = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
        return sqlite3.SQLITE_OK if is_harmless and len(queries) <= 1 else sqlite3.SQLITE_DENY

    db.create_function("month", 1, lambda date: date and str(date)[:7], deterministic=True)
    db.create_function("year", 1, lambda date: date and str(date)[:4], deterministic=True)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
    db.set_progress_handler(lambda: time.monotonic() > deadline, 200)
    db.set_authorizer(authorise)
