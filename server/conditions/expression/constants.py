"""Convert a literal to the type of what it meets, in the way that the column beside it is spelled."""

import re

from ...text.dates import date_meant_by, instant_of, month_in, time_in
from ...text.days import DayOrder
from ...text.marks import narrowed
from ...text.numbers import COMMA, amount_in, tidied
from ...text.refusals import MismatchError, UnclearError
from ..typed_column import TypedColumn
from ..types import Type, Value, truth_in, version_key
from .instants import MIDNIGHT

YEAR = re.compile(r"[1-9]\d{3}")


def constant_value(text: str, is_quoted: bool, wanted: Type, beside: TypedColumn | None) -> Value | None:
    """None if the literal is no value of that type. Raises MismatchError where it could mean two."""
    if wanted is Type.TEXT:
        return text
    if is_quoted and beside and not _is_rounded(text, wanted):
        text = beside.stored_for.get(text, text)
    if wanted is Type.NUMBER:
        return _quoted_number(text, beside) if is_quoted else _bare_number(text, beside)
    if wanted is Type.INSTANT:
        return _instant(text, beside)
    if wanted is Type.MONTH:
        return month_in(narrowed(text))
    if wanted is Type.TIME:
        return time_in(text)
    if wanted is Type.VERSION:
        return version_key(text)
    return truth_in(text)


def _is_rounded(text: str, wanted: Type) -> bool:
    """Whether a sheet may store more digits than it shows. A bound of '15%' is 0.15, though 0.154 is shown so."""
    return wanted in (Type.NUMBER, Type.INSTANT) and (amount_in(text) is not None or text[:4].isdigit())


def _bare_number(text: str, beside: TypedColumn | None) -> Value | None:
    amount = amount_in(text)
    if amount and amount.is_unclear and _has_numbers(beside) and beside and beside.numbers.mark == COMMA:
        raise UnclearError(
            f"In the column {beside.name} a point marks thousands, and in SQL decimals. "
            f"Write {text.replace('.', '')}, or '{text.replace('.', ',')}' in single quotes."
        )
    value = amount.value() if amount else None
    if value is None and amount and not amount.exponent:
        if beside and beside.survey.has_codes:
            raise MismatchError(f"{text[:40]} has too many digits to be compared exactly as a number.")
        return float(text)
    return value


def _quoted_number(text: str, beside: TypedColumn | None) -> Value | None:
    amount = amount_in(text)
    if amount is None:
        return None
    if beside is None or not _has_numbers(beside):
        if amount.symbol == "%" and beside is None:
            raise UnclearError(f"'{text}' can mean the number or a hundredth of it. Write the one that is meant.")
        return None if amount.unit else amount.value()
    if amount.unit and not beside.numbers.has_unit(amount.unit):
        return None
    value = amount.value(beside.numbers.mark)
    if value is None or amount.symbol != "%":
        return value
    return _percentage(text, value, beside)


def _percentage(text: str, value: float, column: TypedColumn) -> Value:
    numbers = column.numbers
    if numbers.whole_percentage:
        return value
    fraction = tidied(float(f"{value / 100:.15g}"))
    if numbers.stored_percentage:
        return fraction
    _, greatest = numbers.sizes
    meant = fraction if greatest <= 1 else value
    column.note("percent", f"which has no percent signs, '{text}' was read as {meant}.")
    return meant


def _has_numbers(column: TypedColumn | None) -> bool:
    return column is not None and bool(column.survey.filled) and column.is_clear_as(Type.NUMBER)


def _instant(text: str, beside: TypedColumn | None) -> str | None:
    if YEAR.fullmatch(text):
        return f"{text}-01-01{MIDNIGHT}"
    spelled = date_meant_by(text, may_go_on=False)
    if spelled is None:
        return None
    order = beside.dates.order if beside and beside.is_clear_as(Type.INSTANT) else DayOrder()
    try:
        moment = spelled.moment(order)
    except UnclearError as cause:
        raise UnclearError(f"{cause}. Write it as YYYY-MM-DD.") from None
    if moment and spelled.zone and not moment.tzinfo and not (beside and beside.has(text)):
        raise MismatchError(f"The time zone {spelled.zone} is not known. Write its offset, such as +01:00.")
    return instant_of(moment) if moment else None
