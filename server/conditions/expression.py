"""A caller's SQL expression, with aliases in place of its columns, and what it does with each of them."""

import re

from ...errors import InputError
from ..readers.table import matching_fields
from .values import Kind, Use

_NEAR = 40
"""How far to look around a token, so that a long list takes linear time."""
_STRING = r"'(?:[^']|'')*+'"
_TOKEN = re.compile(rf"""{_STRING}|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\]|[^\W\d][\w.]*(?![\w.]|\s*\()|\w+""")
_OPERATORS = frozenset("and or not in is null like glob between case when then else end as escape true false".split())
_BEFORE_VALUE = re.compile(r"(?i)(?:[=<>]|\blike|\bin\s*\()\s*$")
_PATTERN_FOLLOWS = re.compile(r"""(?i)\s*(?:not\s+)?(?:like|glob)\b\s*(?P<year>['"]\d{4}[-%*])?""")
_TAKES_TEXT = re.compile(r"(?i)(?:\b(?:substr(?:ing)?|instr|length|lower|upper|[lr]?trim|replace)\s*\(|\|\|)\s*$")
_TAKES_A_DEFAULT = re.compile(r"(?i)\b(?:coalesce|ifnull)\s*\(\s*$")
_WORD_FOLLOWS = re.compile(r"\s*,\s*'[^\W\d]")
_TEXT_FOLLOWS = re.compile(r"(?i)\s*+(?:\|\||when\s*')")
_BARE_DATE = re.compile(r"\b(?:\d{4}-\d\d(?:-\d\d)?|\d\d?/\d\d?/\d{4})\b")
_BLANK_TEST = re.compile(r"(?i)\b(c\d+)\s*(?:(is\s+not\s+null\b|(?:!=|<>)\s*''(?!'))|is\s+null\b|==?\s*''(?!'))")
_VALUE = rf"(?:{_STRING}|-?\.?(?<!\w)\d[\d.]*+(?!\w))"
_SIGN = r"(?:[=!]=|<>|[<>]=?|=|is(?:\s+not)?)"
# A string or an unknown name is matched too, so that nothing inside it is taken for a comparison.
_COMPARISON = re.compile(
    rf"(?:(?P<before>{_VALUE}\s*{_SIGN}\s*)|(?P<function>\b(?:month|year|date)\())? c(?P<column>\d+) (?(function)\))"
    rf"(?P<after>\s*(?:not\s+)?(?:{_SIGN}\s*{_VALUE}|between\s*{_VALUE}\s*and\s*{_VALUE}|in\s*\((?:[\s,]|{_VALUE})*+\)))?"
    rf"|{_STRING}|`[^`]*+`",
    re.IGNORECASE,
)
_TAKES_A_DATE = (
    r"(?:\b(?:month|year|date|datetime|time|julianday|unixepoch)\s*\(|\bstrftime\s*\(\s*'[^']*'\s*,)\s* {0} "
    r"(?!\s*,\s*'(?:unixepoch|auto))| {0} \s*(?:[<>]=?|between)\s*date(?:time)?\s*\("
)
_CALL_OR_BRACKET = re.compile(rf"(?:\b(?P<name>\w++)\s*+)?\(|\)|{_STRING}")
_GIVES_TEXT = ("strftime", "substr", "substring", "replace", "trim", "ltrim", "rtrim")
_NUMBER_FOLLOWS = re.compile(rf"(?i)\s*(?:not\s+)?(?:{_SIGN}|between|in\s*\()\s*-?\.?\d")
_UNEQUAL_TEXT = re.compile(r"^( c\d+ )\s*(?:!=|<>)(?=\s*')")
_ORDERS = re.compile(r"(?i)<(?!>)|(?<!<)>|between")


class Expression:
    """A column's name never reaches SQL, so it may be a keyword such as `group`. Column `n` is `c{n}`."""

    def __init__(self, written: str, names: list[str], argument: str) -> None:
        self.notes: list[str] = []
        self._value_end = 0
        if re.search(r"(?i)\bas\s+(?:date|datetime|timestamp)\s*\)", re.sub(_STRING, "", written)):
            raise InputError(f"SQLite cannot cast to a date. In `{argument}`, write date(column), or just the column.")
        self._aliases: dict[tuple[str, Kind], int] = {}
        sql = _TOKEN.sub(lambda token: self._translate(token, names), written.strip().removesuffix(";"))
        if re.search(rf"(?i)\bmonth\( c\d+ \)\s*(?:{_SIGN}|(?:not\s+)?between)\s*(?:\d|'(?!\d{{4}}))", sql):
            raise InputError("month() gives text such as '2026-11'. Compare it with that, in single quotes.")
        if date := _BARE_DATE.search(re.sub(_STRING, "", sql)):
            raise InputError(f"In `{argument}`, {date[0]} would be taken for a sum. Put a date in single quotes.")
        # An empty cell is both NULL and ''.
        self._sql = _BLANK_TEST.sub(lambda test: f"(coalesce({test[1]}, '') {'!=' if test[2] else '='} '')", sql)
        self.columns = [name for name, _ in self._aliases]
        """A column stands twice if it is used both as text and as a value."""
        self._sides: list[list[str]] = [[] for _ in self.columns]
        """For each column, its comparisons with values."""
        for found in _COMPARISON.finditer(self._sql):
            if found["column"]:
                self._sides[int(found["column"])] += filter(None, (found["before"], found["after"]))

    def use(self, column: int) -> Use:
        sides = self._sides[column]
        values = [value for side in sides for value in re.findall(_VALUE, side)]
        bounds = [
            own for side in sides if _ORDERS.search(re.sub(_STRING, "", side)) for own in re.findall(_VALUE, side)
        ]
        kind = list(self._aliases)[column][1]
        if re.search(_TAKES_A_DATE.format(f"c{column}"), self._sql, re.IGNORECASE) or any(
            re.match(r"'\d{4}-\d\d", own) for own in bounds
        ):
            kind = kind or "dates"
        elif any(own[0] != "'" for own in bounds):
            kind = kind or "numbers"
        return Use(kind, [_unquoted(own) for own in values if own[0] == "'"], [own for own in values if own[0] != "'"])

    def ends_at_a_day(self, column: int) -> bool:
        return bool(
            re.search(rf"(?i) c{column} \s*(?:<=|==?|between\s*'[^']*'\s*and)\s*'\d{{4}}-\d\d-\d\d'", self._sql)
        )

    def sql(self, respelled: list[dict[str, str]]) -> str:
        """With each column's own spelling of the values that it is compared with, and of no others."""

        def respell(found: re.Match[str]) -> str:
            own = respelled[int(found["column"])] if found["column"] else {}
            sql = re.sub(
                _VALUE, lambda old: _quoted(own[new]) if (new := _unquoted(old[0])) in own else old[0], found[0]
            )
            # An empty cell differs from any text, also where it is NULL.
            return _UNEQUAL_TEXT.sub(r"\1IS NOT ", sql)

        return _with_comparable_calls(_COMPARISON.sub(respell, self._sql))

    def with_names(self, message: str) -> str:
        """SQLite's message, in the caller's words."""
        names = {f"c{n}": name for n, name in enumerate(self.columns)}
        return re.sub(r"\bc\d+\b", lambda alias: names.get(alias[0], alias[0]), message)

    def _translate(self, token: re.Match[str], names: list[str]) -> str:
        word, is_quoted = token[0], token[0][0] in '"`['
        name = word[1:-1].replace(2 * word[0], word[0]) if is_quoted else word
        is_name = is_quoted or (word[0] != "'" and not word[0].isdigit() and word.lower() not in _OPERATORS)
        before = _preceding(token)
        is_listed = (
            token.start() - self._value_end < _NEAR and token.string[self._value_end : token.start()].strip() == ","
        )
        if word[0] == '"' and (is_listed or _BEFORE_VALUE.search(before)):
            # Many write text so. It is a column only if it is spelled as one, or stands in an order.
            is_ordered, self._value_end = _ORDERS.search(before.rstrip()[-2:]), token.end()
            if name not in names and not (is_ordered and matching_fields(names, name)):
                return _quoted(name)
            self.notes += [f"{word} was taken for a column; text goes in single quotes."] * (not is_ordered)
        if is_name and not _following(token).startswith("(") and len(found := matching_fields(names, name)) == 1:
            return f" c{self._aliases.setdefault((found[0], _as_text(token)), len(self._aliases))} "
        # SQLite would take an unknown name in double quotes for text, and one like an alias for a column.
        return f"`{name.replace('`', '``')} `" if is_quoted or re.fullmatch(r"(?i)c\d+|_n|rowid|oid", word) else word


def _with_comparable_calls(sql: str) -> str:
    """To SQLite any text is greater than any number, and a day's midnight is later than the day."""
    edits, opened = list[tuple[int, str]](), list[re.Match[str]]()
    for found in _CALL_OR_BRACKET.finditer(sql):
        if found[0] == ")" and opened:
            name = ((call := opened.pop())["name"] or "").lower()
            if name == "year":
                # With this affinity it equals both 2026 and '2026'.
                edits += [(call.start(), "CAST("), (found.end(), " AS INTEGER)")]
            elif name == "datetime":
                edits += [(call.start(), "replace("), (found.end(), ", ' 00:00:00', '')")]
            elif name in _GIVES_TEXT and _NUMBER_FOLLOWS.match(sql, found.end()):
                edits += [(call.start(), "_number("), (found.end(), ")")]
        elif found[0][-1] == "(":
            opened.append(found)
    for place, text in sorted(edits, reverse=True):
        sql = sql[:place] + text + sql[place:]
    return sql


def _as_text(token: re.Match[str]) -> Kind:
    """A pattern is written for the cells that the caller has seen, unless it begins as an ISO date does."""
    if pattern := _PATTERN_FOLLOWS.match(token.string, token.end()):
        return "text of dates" if pattern["year"] else "text"
    before, after = _preceding(token), _following(token)
    has_a_word_for_default = _TAKES_A_DEFAULT.search(before) and _WORD_FOLLOWS.match(after)
    return (
        "text of dates" if _TAKES_TEXT.search(before) or _TEXT_FOLLOWS.match(after) or has_a_word_for_default else None
    )


def _preceding(token: re.Match[str]) -> str:
    return token.string[max(0, token.start() - _NEAR) : token.start()]


def _following(token: re.Match[str]) -> str:
    return token.string[token.end() : token.end() + _NEAR].lstrip()


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _unquoted(value: str) -> str:
    return value[1:-1].replace("''", "'") if value[0] == "'" else value
