"""Sums, products and quotients of numbers, and steps and distances in time."""

from dataclasses import replace

from ..types import Type, quoted
from .coercion import comparable_instants, looks_like_a_date, note_percentages
from .operands import Computed, Constant, Interval, Operand

_SECONDS_A_DAY = 86400
_FORMS = {
    "+": "_sum({}, {})",
    "-": "_sum({}, -{})",
    "*": "({} * {})",
    "/": "(CAST({} AS REAL) / {})",
    "%": "_remainder({}, {})",
    "&": "({} & {})",
    "|": "({} | {})",
    "<<": "({} << {})",
    ">>": "({} >> {})",
}


def calculated(left: Operand, sign: str, right: Operand) -> Operand:
    if sign in ("+", "-"):
        in_time = _in_time(left, sign, right)
        if in_time:
            return in_time
    return _of_numbers(left, sign, right)


def negated(operand: Operand) -> Operand:
    if isinstance(operand, Constant) and not operand.is_quoted and not operand.text.startswith("-"):
        return Constant("-" + operand.text, is_quoted=False)
    if isinstance(operand, Interval):
        return Interval(-operand.months, -operand.seconds)
    return _of_numbers(Constant("0", is_quoted=False), "-", operand)


def _of_numbers(left: Operand, sign: str, right: Operand) -> Computed:
    first = _exact(left)
    second = _exact(right)
    if not (sign == "/" and right == Constant("100", is_quoted=False)):
        note_percentages(left, right)
    if sign in ("+", "-") and first.startswith("_sum("):
        # SQLite's parser takes only about thirty calls inside one another.
        expression = _FORMS[sign].replace("_sum(", "", 1).format(first.removesuffix(")"), second)
    else:
        expression = _FORMS[sign].format(first, second)
    return Computed(expression, Type.NUMBER, (left, right), is_arithmetic=True)


def _exact(operand: Operand) -> str:
    """SQL for a number that is not yet rounded, since more is done with it."""
    if isinstance(operand, Computed) and operand.is_arithmetic:
        return operand.expression
    return operand.sql(Type.NUMBER)


def _in_time(left: Operand, sign: str, right: Operand) -> Operand | None:
    """The sum or difference, if dates or times are in it."""
    if sign == "+" and (isinstance(left, Interval) or _is_instant(right)):
        return _later(right, sign, left)
    difference = _difference(left, right) if sign == "-" else None
    return difference or _later(left, sign, right)


def _difference(end: Operand, start: Operand) -> Computed | None:
    """The days between two instants. None if the operands are something else."""
    if isinstance(end, Computed) and isinstance(start, Computed) and end.julian_day_of and start.julian_day_of:
        # A Julian day is exact only to some microseconds, which is enough to make four hours less than four.
        return replace(days_between(end.julian_day_of, start.julian_day_of), counts_days=False)
    is_untyped_column = bool(start.columns) and start.type in (Type.TEXT, None)
    if _is_instant(start) or (_is_instant(end) and is_untyped_column):
        return days_between(end, start)
    return None


def _later(left: Operand, sign: str, right: Operand) -> Operand | None:
    """An instant or a time that is moved by an interval, a time or a number of days."""
    if isinstance(right, Interval):
        return _moved(left, right if sign == "+" else Interval(-right.months, -right.seconds))
    if _is_instant(left):
        seconds = right.sql(Type.TIME) if right.type is Type.TIME else f"{_SECONDS_A_DAY} * {right.sql(Type.NUMBER)}"
        return _shifted(left, "0", f"{sign}({seconds})", right)
    if Type.TIME in (left.type, right.type):
        return Computed(f"({left.sql(Type.TIME)} {sign} {right.sql(Type.TIME)})", Type.TIME, (left, right))
    return None


def _is_instant(operand: Operand) -> bool:
    return operand.type is Type.INSTANT or (isinstance(operand, Constant) and looks_like_a_date(operand))


def _moved(operand: Operand, interval: Interval) -> Operand:
    if isinstance(operand, Interval):
        return Interval(operand.months + interval.months, operand.seconds + interval.seconds)
    if operand.type is Type.TIME:
        return Computed(f"({operand.sql(Type.TIME)} + {interval.sql(Type.TIME)})", Type.TIME, (operand,))
    return _shifted(operand, quoted(interval.months), quoted(interval.seconds))


def _shifted(instant: Operand, months: str, seconds: str, *others: Operand) -> Computed:
    expression = f"_shifted({instant.sql(Type.INSTANT)}, {months}, {seconds})"
    return Computed(expression, Type.INSTANT, (instant, *others), known_zones=instant.zones)


def days_between(end: Operand, start: Operand) -> Computed:
    sides = comparable_instants(end, start)
    seconds = f"((_microseconds({sides.left}) - _microseconds({sides.right})) / 1e6)"
    return Computed(
        f"({seconds} / {_SECONDS_A_DAY})",
        Type.NUMBER,
        (end, start),
        other_forms={Type.TIME: seconds},
        counts_days=True,
        is_arithmetic=True,
    )
