"""A caller's SQL expression, with aliases in place of its columns, and what it does with each of them."""

import re
from collections.abc import Sequence

from ...errors import InputError
from ..wording import listed
from .readers.table import matching_fields
from .values import Use

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|[^\W\d][\w.]*(?![\w.]|\s*\()|\w+""")
_OPERATORS = frozenset("and or not in is null like glob between case when then else end as escape true false".split())
_BEFORE_VALUE = re.compile(r"""(?i)(?:[=<>]|\blike|\bin\s*\((?:\s*"[^"]*"\s*,)*)\s*$""")
_ORDER = r"(?:[<>]=?|(?:not\s+)?between)"
_BARE_DATE = re.compile(r"\b(?:\d{4}-\d\d(?:-\d\d)?|\d\d?/\d\d?/\d{4})\b")
_BLANK_TEST = re.compile(r"(?i)\b(c\d+)\s*(?:(is\s+not\s+null\b|(?:!=|<>)\s*''(?!'))|is\s+null\b|==?\s*''(?!'))")
_WHOLE_NUMBER = re.compile(r"(?<![\w.'-])\d{1,30}(?![\w.'])")
_EQUALS = r"\s*(?:(?:==?|!=|<>)\s*\d+(?![\w.]|\s*[-+*/%|])|(?:not\s+)?in\s*\((?:[\d\s,]|'\w*')*\))"


class Expression:
    """A column's name never reaches SQL, so it may be a keyword such as `group`. Column `n` is `c{n}`."""

    def __init__(self, written: str, names: list[str], argument: str) -> None:
        self.columns: list[str] = []
        sql = _TOKEN.sub(lambda token: self._translate(token, names), written.strip().removesuffix(";"))
        if re.search(rf"(?i)\bmonth\( c\d+ \)\s*(?:=|{_ORDER})\s*\d", sql):
            raise InputError("month() gives text such as '2026-11'. Compare it with that, in single quotes.")
        if date := _BARE_DATE.search(re.sub(r"'[^']*'", "", sql)):
            raise InputError(f"In `{argument}`, {date[0]} would be taken for a sum. Put a date in single quotes.")
        # An empty cell is both NULL and ''.
        sql = _BLANK_TEST.sub(lambda test: f"(coalesce({test[1]}, '') {'!=' if test[2] else '='} '')", sql)
        # With this affinity it equals both 2026 and '2026'.
        self.sql = re.sub(r"(?i)\byear\( c\d+ \)", r"CAST(\g<0> AS INTEGER)", sql)
        self.literals = [token[1:-1].replace("''", "'") for token in _TOKEN.findall(self.sql) if token[0] == "'"]

    def use(self, column: int) -> Use:
        """What it takes a column for."""

        def is_ordered_against(value: str) -> bool:
            return self._has(rf" c{column} \s*{_ORDER}\s*{value}|{value}\s*[<>]=?\s* c{column} ")

        if is_ordered_against(r"'\d{4}-\d\d[^']*'") or self._has(rf"\b(?:month|year|date)\( c{column} \)"):
            return "dates"
        return "numbers" if is_ordered_against(r"(?<![\w'])-?\.?\d[\d.]*(?![\w'])") else None

    def ends_at_a_day(self, column: int) -> bool:
        return self._has(rf" c{column} \s*(?:<=|==?|between\s*'[^']*'\s*and)\s*'\d{{4}}-\d\d-\d\d'")

    def respell(self, literals: dict[str, str]) -> None:
        for written, comparable in literals.items():
            self.sql = self.sql.replace(f"'{written}'", f"'{comparable}'")

    def keep_ids_whole(self, column: int, cells: Sequence[str | None]) -> list[str]:
        """In a column of text, 007 equals '007', and 7 does not. Returns a note if that leaves out a cell."""
        asked: set[str] = set()

        def quoted(number: re.Match[str]) -> str:
            asked.add(number[0])
            return f"'{number[0]}'" if re.match(r"0\d", number[0]) else number[0]

        self.sql = re.sub(rf"(?i)(?<= c{column} ){_EQUALS}", lambda test: _WHOLE_NUMBER.sub(quoted, test[0]), self.sql)
        numbers, named = {own.lstrip("0") for own in asked}, asked | set(self.literals)
        others = [c for c in dict.fromkeys(cells if asked else ()) if c and c not in named and c.lstrip("0") in numbers]
        note = f"In the column {self.columns[column]}, leading zeros count: to match {listed(others, 3)}, write it so."
        return [note] * bool(others)

    def with_names(self, message: str) -> str:
        """SQLite's message, in the caller's words."""
        names = {f"c{n}": name for n, name in enumerate(self.columns)}
        return re.sub(r"\bc\d+\b", lambda alias: names.get(alias[0], alias[0]), message)

    def _has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.sql, re.IGNORECASE))

    def _translate(self, token: re.Match[str], names: list[str]) -> str:
        word, is_quoted = token[0], token[0][0] in '"`['
        name = word[1:-1].replace(2 * word[0], word[0]) if is_quoted else word
        is_name = is_quoted or (word[0] != "'" and not word[0].isdigit() and word.lower() not in _OPERATORS)
        is_call = token.string[token.end() :].lstrip().startswith("(")
        if is_name and not is_call and len(found := matching_fields(names, name)) == 1:
            self.columns += found * (found[0] not in self.columns)
            return f" c{self.columns.index(found[0])} "
        if word[0] == '"' and _BEFORE_VALUE.search(token.string, 0, token.start()):
            return "'" + name.replace("'", "''") + "'"
        # SQLite would take an unknown name in double quotes for text, and one like an alias for a column.
        return f"`{name.replace('`', '``')} `" if is_quoted or re.fullmatch(r"(?i)c\d+|_n|rowid|oid", word) else word
