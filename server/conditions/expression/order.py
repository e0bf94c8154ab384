"""`<`, `<=`, `>` and `>=`, and with them BETWEEN."""

import re

from ...text.calendar_names import MONTHS, WEEKDAYS
from ...text.dates import time_in
from ...text.numbers import amount_in
from ...text.refusals import MismatchError
from ...text.wording import excerpt
from ..typed_column import TypedColumn, as_identifier
from ..types import Type, quoted, version_key, with_padded_numbers
from .choices import Choice
from .coercion import looks_like_a_date, met, note_midnight, type_of_constants, type_of_operands
from .fields import Field
from .operands import Computed, Constant, Interval, Null, Operand

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_ISO_MONTH = re.compile(r"\d{4}-\d\d")
_TWO_DECIMALS = re.compile(r"\.\d\d")
_CALENDAR = [name.lower() for name in (*MONTHS, *WEEKDAYS)]
_RANKS = "trace debug info notice warn warning error fatal critical low medium normal high urgent minor major".split()
_SIZES = "xs xl xxl small large".split()
_WORDS_WITH_AN_ORDER = frozenset([*_RANKS, *_SIZES, *_CALENDAR, *(name[:3] for name in _CALENDAR)])
_CELLS_TO_TRY = 2000


def in_order(left: Operand, sign: str, right: Operand, ignores_case: bool = False) -> str:
    """SQL for a comparison such as `left < right`. An empty value is in no order."""
    if isinstance(left, Choice):
        return left.each(lambda outcome: in_order(outcome, sign, right, ignores_case))
    if isinstance(right, Choice):
        return right.each(lambda outcome: in_order(left, sign, outcome, ignores_case))
    if isinstance(left, Null) or isinstance(right, Null):
        return "NULL"
    if isinstance(left, Constant | Interval) and not isinstance(right, Constant | Interval):
        return in_order(right, _MIRRORED[sign], left, ignores_case)
    if isinstance(right, Constant) and not right.text and sign == ">":
        return f"(NOT {left.is_empty()})"
    wanted = _type_against(left, right) if isinstance(right, Constant) else _type_between(left, right)
    if wanted is Type.TEXT:
        return _texts_in_order(left, sign, right, ignores_case)
    sides = met(left, right, wanted)
    if wanted is Type.INSTANT and sign == "<=":
        note_midnight(left, right)
    if isinstance(left, Field) and left.type is Type.NUMBER and wanted in (Type.NUMBER, Type.VERSION):
        _note_versions(left.column, wanted)
    return f"({sides.left} {sign} {sides.right})"


def _type_against(left: Operand, constant: Constant) -> Type:
    if isinstance(left, Constant):
        return type_of_constants(left, constant)
    if isinstance(left, Field):
        return _type_of_column(left.column, constant)
    if left.type is Type.TEXT:
        return _type_of_computed_text(left, constant)
    return Type.NUMBER if left.type is Type.TRUTH else left.type or Type.TIME


def _type_of_column(column: TypedColumn, constant: Constant) -> Type:
    text = constant.text
    if column.survey.has_versions and version_key(text):
        return Type.VERSION
    if column.type in (Type.INSTANT, Type.TIME):
        return column.type
    if not constant.is_quoted:
        return Type.NUMBER
    if looks_like_a_date(constant):
        # Such ids as 2026-11-001 are in the order of their months.
        is_in_order = not column.survey.can_be(Type.INSTANT) and any(map(_ISO_MONTH.match, column.survey.filled))
        return Type.TEXT if is_in_order and _ISO_MONTH.match(text) else Type.INSTANT
    if column.type is Type.NUMBER:
        return Type.NUMBER
    if time_in(text) is not None and column.survey.can_be(Type.TIME):
        return Type.TIME
    # One digit, as in name >= '0', is a bound of the alphabet too.
    if amount_in(text) and (column.survey.can_be(Type.NUMBER) or (len(text) > 1 and not column.survey.with_digits)):
        return Type.NUMBER
    return Type.TEXT


def _type_of_computed_text(operand: Operand, constant: Constant) -> Type:
    if not constant.is_quoted:
        return Type.NUMBER
    # 2026-11 may as well be a week, and is in the order of its text.
    if looks_like_a_date(constant) and not _ISO_MONTH.fullmatch(constant.text):
        return Type.INSTANT
    if time_in(constant.text) is not None and operand.columns and operand.columns[0].type is Type.TIME:
        return Type.TIME
    if version_key(constant.text) and any(column.survey.has_versions for column in operand.columns):
        return Type.VERSION
    return Type.TEXT


def _type_between(left: Operand, right: Operand) -> Type:
    if not (isinstance(left, Field) and isinstance(right, Field)):
        wanted = type_of_operands(left, right)
        return Type.NUMBER if wanted is Type.TRUTH else wanted
    columns = (left.column, right.column)
    if any(column.survey.has_versions for column in columns):
        return Type.VERSION
    wanted = type_of_operands(left, right)
    if wanted is not Type.TEXT:
        return wanted
    for candidate in (Type.NUMBER, Type.INSTANT, Type.TIME):
        if all(column.survey.can_be(candidate) for column in columns):
            return candidate
    return Type.TEXT


def _texts_in_order(left: Operand, sign: str, right: Operand, ignores_case: bool) -> str:
    if isinstance(right, Constant):
        for column in left.columns:
            _refuse_ranks(column, right.text)
    if isinstance(left, Field):
        _note_digits(left.column, right)
    sides = [_filled_text(side) for side in (left, right)]
    if ignores_case:
        sides = [f"lower({sql})" for sql in sides]
    if isinstance(left, Computed) or isinstance(right, Computed):
        # What a function cuts out of a cell may be a number.
        return f"(_order({sides[0]}, {sides[1]}) {sign} 0)"
    return f"({sides[0]} {sign} {sides[1]})"


def _filled_text(operand: Operand) -> str:
    sql = operand.sql(Type.TEXT)
    if isinstance(operand, Constant):
        return sql
    return f"CASE WHEN NOT {operand.is_empty()} THEN {sql} END"


def _refuse_ranks(column: TypedColumn, bound: str) -> None:
    """Refuse `level >= 'WARN'`, which by the alphabet leaves out ERROR."""
    if bound.lower() not in _WORDS_WITH_AN_ORDER:
        return
    ranks = [cell for cell in column.survey.filled if len(cell) < 10 and cell.lower() in _WORDS_WITH_AN_ORDER]
    if 2 * len(ranks) >= len(column.survey.filled) > 0:
        values = ", ".join(map(quoted, ranks[:8]))
        raise MismatchError(
            f"The column {column.name} would be put in the order of the alphabet. "
            f"List the values that you mean, as in {as_identifier(column.name)} IN ({values})."
        )


def _note_digits(column: TypedColumn, right: Operand) -> None:
    """Say so if letter by letter, as with P10 and P9, is not the order of the numbers in the text."""
    if isinstance(right, Constant):
        pairs = ((cell, right.text) for cell in column.survey.filled[:_CELLS_TO_TRY])
    elif isinstance(right, Field):
        pairs = zip(column.cells[:_CELLS_TO_TRY], right.column.cells, strict=False)
    else:
        return
    for pair in pairs:
        first, second = sorted(excerpt(text, 30) for text in pair)
        if with_padded_numbers(first) > with_padded_numbers(second):
            column.note("order", f"text is ordered letter by letter, so {first!r} comes before {second!r}.")
            return


def _note_versions(column: TypedColumn, wanted: Type) -> None:
    """Say which order was taken, where cells such as 3.9 and 3.10 could be numbers or versions."""
    name = as_identifier(column.name)
    if wanted is Type.VERSION and any(map(_TWO_DECIMALS.search, column.survey.filled)):
        column.note("versions", f"3.10 comes after 3.9. If they are no versions, compare CAST({name} AS REAL).")
    elif wanted is Type.NUMBER and column.numbers.may_be_versions:
        column.note("versions", f"3.10 is less than 3.9. If they are versions, compare version({name}).")
