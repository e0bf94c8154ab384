"""Functions of dates and times: those of SQLite, and the common ones of Postgres and MySQL."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from ...text.dates import instant_of, time_in
from ...text.refusals import MismatchError
from ..types import Type, quoted
from . import instants
from .arithmetic import calculated, days_between
from .coercion import clock, looks_like_a_date, note_ignored_zones
from .fields import Field
from .operands import Computed, Constant, Interval, Operand, Zones

_ANY_INSTANT = "2000-01-01" + instants.MIDNIGHT
_JULIAN_DAY_OF_1970 = 2440587.5
_NUMBER_CODES = re.compile(r"(?:%-?[YmdHMSjwWsuVyGUI])+|%f")
_INTERVAL_PART = re.compile(r"\s*([-+]?\d+(?:\.\d+)?)\s*([a-z]+)\s*")
_SHORT_UNITS = {"sec": "second", "min": "minute", "h": "hour", "hr": "hour", "d": "day", "mon": "month", "yr": "year"}
_FIELD_CODES = {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S"}
_FIELD_CODES |= {"dow": "%w", "isodow": "%u", "doy": "%j", "week": "%V", "epoch": "%s"}
# The codes of MySQL, as strftime has them.
_MYSQL_CODES = {"%i": "%M", "%s": "%S", "%M": "%B", "%W": "%A", "%c": "%-m", "%e": "%-d", "%h": "%I", "%k": "%-H"}
_SAME_IN_MYSQL = ("%Y", "%y", "%m", "%d", "%H", "%S", "%T", "%a", "%b", "%j", "%p", "%w", "%%")


class DateFunctions:
    """Each method takes a call's arguments. `now` is the moment that all rows share."""

    def __init__(self, now: datetime) -> None:
        self.now = Computed(quoted(instant_of(now)), Type.INSTANT, known_zones=Zones(are_given=True))

    def by_name(self) -> dict[str, Callable[..., Operand]]:
        functions: dict[str, Callable[..., Operand]] = {
            "date": self.date,
            "datetime": self.instant,
            "time": self.time,
            "strftime": self.strftime,
            "date_format": self.date_format,
            "julianday": self.julianday,
            "unixepoch": self.unixepoch,
            "unix_timestamp": self.unixepoch,
            "month": self.month,
            "date_part": self.date_part,
            "date_trunc": self.date_trunc,
            "datediff": self.datediff,
            "date_diff": self.datediff,
            "date_add": lambda instant, step: calculated(self.instant(instant), "+", step),
            "date_sub": lambda instant, step: calculated(self.instant(instant), "-", step),
            "now": lambda: self.now,
            "curdate": lambda: self.date(),
            "today": lambda: self.date(),
            "from_unixtime": from_unix_time,
            "to_timestamp": from_unix_time,
            "strptime": strptime,
        }
        for name in ("year", "quarter", "week", "day", "hour", "minute", "second"):
            functions[name] = partial(self.date_part, Constant(name, is_quoted=True))
        return functions

    def instant(self, source: Operand | None = None, *modifiers: Operand) -> Operand:
        """An instant after SQLite's modifiers. Without any argument, the present one."""
        words = [_word(modifier) for modifier in modifiers]
        if source is None or _word(source) == "now":
            instant: Operand = self.now
        elif words[:1] in (["unixepoch"], ["auto"]):
            instant = from_unix_time(source)
            modifiers = modifiers[1:]
        else:
            instant = _as_instant(source)
        for modifier in modifiers:
            instant = _modified(instant, modifier)
        return instant

    def date(self, *arguments: Operand) -> Computed:
        instant = self.instant(*arguments)
        expression = f"(substr({clock(instant)}, 1, 10) || '{instants.MIDNIGHT}')"
        return Computed(expression, Type.INSTANT, (instant,), is_day=True)

    def time(self, *arguments: Operand) -> Computed:
        instant = self.instant(*arguments)
        return Computed(f"_time_in(substr({clock(instant)}, 12, 8))", Type.TIME, (instant,))

    def month(self, source: Operand) -> Computed:
        instant = self.instant(source)
        return Computed(f"substr({clock(instant)}, 1, 7)", Type.MONTH, (instant,))

    def strftime(self, pattern: Operand, *arguments: Operand) -> Computed:
        if not isinstance(pattern, Constant):
            if len(arguments) != 1 or not isinstance(arguments[0], Constant):
                raise MismatchError("Write strftime('%Y-%m', column), with the pattern in single quotes.")
            # DuckDB has the pattern last.
            return self.strftime(arguments[0], pattern)
        if pattern.text in ("%Y-%m-%d", "%F"):
            return self.date(*arguments)
        instant = self.instant(*arguments)
        if pattern.text == "%Y-%m":
            return self.month(instant)
        instants.formatted(_ANY_INSTANT, pattern.text)
        if pattern.text == "%s":
            _note_lacking_zones(instant)
        else:
            note_ignored_zones(instant)
        text = f"_formatted({instant.sql(Type.INSTANT)}, {quoted(pattern.text)})"
        if _NUMBER_CODES.fullmatch(pattern.text):
            return Computed(f"CAST({text} AS NUMERIC)", Type.NUMBER, (instant,), other_forms={Type.TEXT: text})
        if pattern.text in ("%H:%M", "%H:%M:%S", "%R", "%T"):
            return Computed(f"_time_in({text})", Type.TIME, (instant,), other_forms={Type.TEXT: text})
        return Computed(text, Type.TEXT, (instant,))

    def date_format(self, source: Operand, pattern: Operand) -> Computed:
        def translated(code: re.Match[str]) -> str:
            if code[0] not in _MYSQL_CODES and code[0] not in _SAME_IN_MYSQL:
                raise MismatchError(f"date_format has no code {code[0]}. Write strftime('%Y-%m', column).")
            return _MYSQL_CODES.get(code[0], code[0])

        if not isinstance(pattern, Constant) or "%" not in pattern.text:
            raise MismatchError("Write strftime('%Y-%m', column), with the pattern in single quotes.")
        return self.strftime(Constant(re.sub("%.", translated, pattern.text), is_quoted=True), source)

    def julianday(self, *arguments: Operand) -> Computed:
        instant = self.instant(*arguments)
        expression = f"(_microseconds({instant.sql(Type.INSTANT)}) / 864e8 + {_JULIAN_DAY_OF_1970})"
        return Computed(expression, Type.NUMBER, (instant,), julian_day_of=instant)

    def unixepoch(self, *arguments: Operand) -> Computed:
        return self.strftime(Constant("%s", is_quoted=True), *arguments)

    def date_part(self, field: Operand, source: Operand) -> Computed:
        """What EXTRACT gives."""
        name = _unit(_word(field))
        is_difference = isinstance(source, Computed) and source.counts_days
        if name == "epoch" and (is_difference or source.type is Type.TIME):
            return Computed(source.sql(Type.TIME), Type.NUMBER, (source,), is_arithmetic=True)
        if name == "day" and is_difference:
            return Computed(f"CAST({source.sql(Type.NUMBER)} AS INTEGER)", Type.NUMBER, (source,))
        if name == "quarter":
            month = self.date_part(Constant("month", is_quoted=True), source)
            return Computed(f"(({month.expression} + 2) / 3)", Type.NUMBER, (source,))
        if name not in _FIELD_CODES:
            raise MismatchError(f"A date has no part {name!r}. It has quarter, {', '.join(_FIELD_CODES)}.")
        return replace(self.strftime(Constant(_FIELD_CODES[name], is_quoted=True), source), other_forms={})

    def date_trunc(self, unit: Operand, source: Operand) -> Computed:
        name = _known_unit(_word(unit))
        instant = self.instant(source)
        return Computed(f"_truncated({clock(instant)}, '{name}')", Type.INSTANT, (instant,))

    def datediff(self, first: Operand, second: Operand, third: Operand | None = None) -> Computed:
        """Whole days: datediff(end, start) as in MySQL, or datediff('day', start, end) as in DuckDB."""
        if third is None:
            return days_between(self.date(first), self.date(second))
        if _unit(_word(first)) != "day":
            raise MismatchError("datediff counts days. For hours, write (julianday(end) - julianday(start)) * 24.")
        return days_between(self.date(third), self.date(second))


def interval_of(text: str) -> Interval:
    """The interval of `7 days` or `1 day 12 hours`."""
    text = text.lower()
    parts = _INTERVAL_PART.findall(text)
    if not parts or _INTERVAL_PART.sub("", text):
        raise MismatchError(f"{quoted(text[:40])} is no interval. Write INTERVAL '7 days'.")
    months = 0.0
    seconds = 0.0
    for count, word in parts:
        unit = _known_unit(word)
        months += float(count) * instants.MONTHS_IN.get(unit, 0)
        seconds += float(count) * instants.SECONDS_IN.get(unit, 0)
    if not months.is_integer():
        raise MismatchError("An interval has whole months. Give it in days.")
    return Interval(int(months), seconds)


def from_unix_time(source: Operand) -> Operand:
    if isinstance(source, Field) and source.column.survey.filled and source.column.survey.can_be(Type.INSTANT):
        return _as_instant(source)
    expression = f"_from_unix_time({source.sql(Type.NUMBER)})"
    return Computed(expression, Type.INSTANT, (source,), known_zones=Zones(are_given=True))


def strptime(source: Operand, pattern: Operand) -> Computed:
    text = source.shown() if isinstance(source, Field) else source.sql(Type.TEXT)
    zones = Zones(are_given=isinstance(pattern, Constant) and "%z" in pattern.text)
    return Computed(f"_parsed({text}, {pattern.sql(Type.TEXT)})", Type.INSTANT, (source,), known_zones=zones)


def _as_instant(source: Operand) -> Operand:
    is_time = isinstance(source, Constant) and not looks_like_a_date(source) and time_in(source.text) is not None
    if source.type is Type.TIME or is_time:
        # As in SQLite, a time alone is on the first day of 2000.
        return Computed(f"_shifted('{_ANY_INSTANT}', 0, {source.sql(Type.TIME)})", Type.INSTANT, (source,))
    if isinstance(source, Computed) and _is_julian_day(source):
        seconds = f"round(({source.expression} - {_JULIAN_DAY_OF_1970}) * 86400, 3)"
        return Computed(f"_from_unix_time({seconds})", Type.INSTANT, (source,))
    return Computed(source.sql(Type.INSTANT), Type.INSTANT, (source,), known_zones=source.zones)


def _is_julian_day(operand: Operand) -> bool:
    """Whether a number is a Julian day, perhaps with some days added."""
    if not isinstance(operand, Computed):
        return False
    return bool(operand.julian_day_of) or (operand.is_arithmetic and any(map(_is_julian_day, operand.sources)))


def _modified(instant: Operand, modifier: Operand) -> Computed:
    word = _word(modifier)
    if isinstance(modifier, Constant) and instants.modified(_ANY_INSTANT, word) is None:
        raise MismatchError(f"{modifier} does not change a date. Write such as '-7 days' or 'start of month'.")
    zones = instant.zones
    if word in ("utc", "localtime"):
        zones = Zones(are_given=True)
    expression = f"_modified({instant.sql(Type.INSTANT)}, {modifier.sql(Type.TEXT)})"
    return Computed(expression, Type.INSTANT, (instant, modifier), known_zones=zones)


def _note_lacking_zones(instant: Operand) -> None:
    if instant.zones.are_given:
        for column in instant.zones.lacking_in:
            column.note("zones", "times without a zone were taken as UTC.")


def _word(operand: Operand) -> str:
    return operand.text.strip().lower() if isinstance(operand, Constant) else ""


def _unit(word: str) -> str:
    singular = word.removesuffix("s")
    return _SHORT_UNITS.get(singular, singular)


def _known_unit(word: str) -> str:
    unit = _unit(word)
    if unit not in instants.SECONDS_IN and unit not in instants.MONTHS_IN:
        raise MismatchError(f"{word[:40]!r} is no unit of time. Write second, minute, hour, day, week, month or year.")
    return unit
