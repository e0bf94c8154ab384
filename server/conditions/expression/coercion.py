"""Bring the two sides of a comparison into one type, so that SQLite's own comparison is right for them."""

import re
from dataclasses import replace
from typing import NamedTuple

from ...text.dates import date_meant_by, month_in, time_in
from ...text.marks import narrowed
from ...text.numbers import amount_in
from ...text.refusals import MismatchError
from ..types import Type, quoted, truth_in
from .constants import YEAR
from .fields import Field
from .instants import CLOCK_CHARS, MIDNIGHT
from .operands import Computed, Constant, Interval, Operand

_LATE_DAY = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:29|30|31)(?: 23:59:59)?")


class Sides(NamedTuple):
    """The SQL of both sides."""

    left: str
    right: str


def looks_like_a_date(constant: Constant) -> bool:
    """Whether a literal is a day or a month. Bare digits may be one too, but only beside dates."""
    text = constant.text
    if not constant.is_quoted or amount_in(text):
        return False
    return bool(date_meant_by(text, may_go_on=False) or _LATE_DAY.fullmatch(text))


def type_of_constants(left: Constant, right: Constant) -> Type:
    """The type in which two literals meet, of which one may be the default of a column."""
    texts = (left.text, right.text)
    if "" in texts:
        return Type.TEXT if left.is_quoted and right.is_quoted else Type.NUMBER
    if looks_like_a_date(left) or looks_like_a_date(right):
        return Type.INSTANT
    if all(time_in(text) is not None for text in texts):
        return Type.TIME
    beside = left.beside or right.beside
    column_type = beside.type if beside else None
    if column_type is Type.TRUTH and all(truth_in(text) is not None for text in texts):
        return Type.TRUTH
    if beside and beside.survey.has_versions:
        return Type.VERSION
    are_quoted = left.is_quoted and right.is_quoted
    if are_quoted and not (column_type is Type.NUMBER and all(map(amount_in, texts))):
        return Type.TEXT
    return Type.NUMBER


def type_of_operands(left: Operand, right: Operand) -> Type:
    """The type in which two operands meet that are no literals."""
    types = {left.type, right.type}
    if isinstance(left, Interval) or isinstance(right, Interval):
        return Type.TIME
    # The first of these asks the most of the other side.
    for candidate in (Type.MONTH, Type.INSTANT, Type.TIME, Type.VERSION, Type.NUMBER, Type.TRUTH):
        if candidate in types:
            return candidate
    return Type.TEXT


def met(left: Operand, right: Operand, wanted: Type) -> Sides:
    """Both sides in one type. Raises MismatchError."""
    if isinstance(right, Constant):
        right = _placed_beside(right, left, wanted)
    if isinstance(left, Constant):
        left = _placed_beside(left, right, wanted)
    if wanted in (Type.INSTANT, Type.MONTH):
        return _period(left, right) or _dates(left, right, wanted)
    if wanted is Type.NUMBER:
        return _numbers(left, right)
    return Sides(left.sql(wanted), right.sql(wanted))


def _placed_beside(constant: Constant, other: Operand, wanted: Type) -> Constant:
    if isinstance(other, Field):
        return replace(constant, beside=constant.beside or other.column)
    if isinstance(other, Constant):
        return replace(constant, beside=constant.beside or other.beside)
    dates = [column for column in other.columns if column.type is Type.INSTANT]
    if wanted is Type.INSTANT and dates:
        return replace(constant, beside=dates[0])
    return constant


def _numbers(left: Operand, right: Operand) -> Sides:
    sides = Sides(left.sql(Type.NUMBER), right.sql(Type.NUMBER))
    if isinstance(left, Field) and isinstance(right, Constant) and "%" not in right.text:
        _check_percentage(left, right)
    elif not isinstance(right, Constant):
        note_percentages(left, right)
    if isinstance(left, Computed) and left.counts_days and any(map(_has_times, left.sources)):
        left.columns[0].note("days", "the difference of two dates is in days.")
    # A total that a program computed has the same noise as ours.
    if any(isinstance(side, Computed) and side.is_arithmetic for side in (left, right)):
        return Sides(f"_settled({sides.left})", f"_settled({sides.right})")
    return sides


def _check_percentage(field: Field, constant: Constant) -> None:
    """Refuse 0.1 where 10% is 10, and 10 where it is 0.1."""
    column = field.column
    number = constant.value(Type.NUMBER)
    if field.type is not Type.NUMBER or not isinstance(number, int | float):
        return
    least, greatest = column.numbers.sizes
    if column.numbers.whole_percentage and 0 < abs(number) < 1:
        if least >= 1:
            raise MismatchError(f"In the column {column.name}, 35% counts as 35. Write '{100 * number:g}%'.")
        note_percentages(field)
    if column.numbers.stored_percentage and abs(number) > 1:
        if greatest <= 1:
            raise MismatchError(f"In the column {column.name}, a sheet stores 35% as 0.35. Write '{number:g}%'.")
        column.note("percent", "a sheet stores 35% as 0.35.")


def note_percentages(*operands: Operand) -> None:
    for operand in operands:
        if isinstance(operand, Field) and operand.type is Type.NUMBER:
            cell = operand.column.numbers.whole_percentage
            if cell:
                operand.column.note("percent", f"{cell} counts as {operand.column.numbers.values.get(cell)}.")


def _period(left: Operand, right: Operand) -> Sides | None:
    """Against a year or a month, the year or month of a date is what counts. None for any other literal."""
    if not isinstance(right, Constant):
        return None
    text = narrowed(right.text)
    period = text if YEAR.fullmatch(text) else month_in(text)
    if period is None:
        return None
    return Sides(f"substr({clock(left)}, 1, {len(period)})", quoted(period))


def _dates(left: Operand, right: Operand, wanted: Type) -> Sides:
    if wanted is Type.MONTH:
        for side in (left, right):
            note_ignored_zones(side)
        return Sides(left.sql(wanted), right.sql(wanted))
    if isinstance(right, Constant) and _LATE_DAY.fullmatch(right.text) and right.value(wanted) is None:
        # The 31st is a common way to write the end of any month.
        return Sides(clock(left), quoted(right.text + MIDNIGHT[len(right.text) - 10 :]))
    return comparable_instants(left, right)


def comparable_instants(left: Operand, right: Operand) -> Sides:
    """Two instants without their zones: both in UTC, or both as the clocks showed them."""
    if _are_in_utc(left, right):
        return Sides(f"_in_utc({left.sql(Type.INSTANT)})", f"_in_utc({right.sql(Type.INSTANT)})")
    return Sides(clock(left), clock(right))


def _are_in_utc(left: Operand, right: Operand) -> bool:
    """Whether two instants meet as points in time, and not as the clocks showed them. What that assumes is noted."""
    zoned = [side for side in (left, right) if side.zones.are_given]
    lacking = [*left.zones.lacking_in, *right.zones.lacking_in]
    # A literal with a zone asks for it, and so does the present moment.
    if len(zoned) == 2 or any(not side.columns for side in zoned):
        for column in lacking:
            column.note("zones", "times without a zone were taken as UTC.")
        return True
    if zoned and left.columns and right.columns:
        for column in lacking:
            column.note("zones", "times have no zone, so all were compared as they are written.")
    return False


def clock(operand: Operand) -> str:
    """SQL for an instant as the clock showed it, without its zone."""
    sql = operand.sql(Type.INSTANT)
    note_ignored_zones(operand)
    return f"substr({sql}, 1, {CLOCK_CHARS})"


def note_ignored_zones(operand: Operand) -> None:
    for column in operand.zones.several_in:
        column.note("zones", "there are several time zones, which were ignored. A value that ends in Z heeds them.")


def note_midnight(left: Operand, right: Operand) -> None:
    """Say so where a day, as an end or for an equal, leaves out all of that day but its first moment."""
    if isinstance(left, Field) and _has_times(left) and _is_day(right):
        name = left.column.name
        left.column.note("midnight", f"there are times, so a bare date means its midnight; date({name}) is the day.")


def _has_times(operand: Operand) -> bool:
    return isinstance(operand, Field) and bool(operand.column.values(Type.INSTANT)) and operand.column.dates.has_times


def _is_day(operand: Operand) -> bool:
    if isinstance(operand, Constant):
        return ":" not in operand.text and looks_like_a_date(operand) and not month_in(operand.text)
    if isinstance(operand, Computed):
        return operand.is_day
    return isinstance(operand, Field) and operand.type is Type.INSTANT and not _has_times(operand)
