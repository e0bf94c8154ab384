"""`=`, and with it `!=`, IN and IS."""

import re
from collections.abc import Sequence

from ...files.real_paths import composed
from ...text.marks import is_mark
from ...text.numbers import amount_in
from ...text.wording import listed
from ..typed_column import TypedColumn
from ..types import Type, quoted, truth_in
from .choices import Choice
from .coercion import Sides, looks_like_a_date, met, note_midnight, type_of_constants, type_of_operands
from .fields import Field
from .operands import Computed, Constant, Null, Operand

_MOST_ZEROS = 20
_MONTH_NUMBER = re.compile(r"0?[1-9]|1[0-2]")


def equals_any(left: Operand, candidates: Sequence[Operand], ignores_case: bool = False) -> str:
    """SQL for whether an operand equals one of the candidates."""
    if isinstance(left, Choice):
        return left.each(lambda outcome: equals_any(outcome, candidates, ignores_case))
    tests: list[str] = []
    # Literals that meet the same form of the left side share one IN, however many they are.
    lists: dict[str, list[str]] = {}
    for right in candidates:
        if isinstance(right, Constant) and not isinstance(left, Null):
            sides = _with_constant(left, right, ignores_case)
            lists.setdefault(sides.left, []).append(sides.right)
        else:
            tests.append(_with_operand(left, right, ignores_case))
    tests += [f"{sql} IN ({', '.join(values)})" for sql, values in lists.items()]
    return f"({' OR '.join(tests) or '0'})"


def note_empty_cells(left: Operand, right: Operand) -> None:
    """Say that `!=` leaves out empty cells, where quotes suggest text, whose empty cells it keeps."""
    if not (isinstance(left, Field) and isinstance(right, Constant) and right.is_quoted and right.text):
        return
    column = left.column
    if column.type in (Type.NUMBER, Type.INSTANT, Type.TIME) and "" in column.cells and not is_mark(right.text):
        column.note("unequal", "!= leaves out the empty cells; IS NOT keeps them.")


def is_same(left: Operand, right: Operand, ignores_case: bool = False) -> str:
    """SQL for IS, to which two empty values are the same, and an empty one differs from any other."""
    equal = equals_any(left, [right], ignores_case)
    return f"coalesce({equal}, {left.is_empty()} AND {right.is_empty()})"


def _with_operand(left: Operand, right: Operand, ignores_case: bool) -> str:
    if isinstance(left, Null) or isinstance(right, Null):
        return "NULL"
    if isinstance(left, Constant) or isinstance(right, Choice):
        return equals_any(right, [left], ignores_case)
    wanted = type_of_operands(left, right)
    fields = [side for side in (left, right) if isinstance(side, Field)]
    # Text would never equal a date or `true`, so it must be read as such, or else be refused.
    must_be_read = wanted in (Type.INSTANT, Type.MONTH) or (wanted is Type.TRUTH and len(fields) == 1)
    if not must_be_read and any(_stays_text(field, wanted) for field in fields):
        wanted = Type.TEXT
    sides = met(left, right, wanted)
    if wanted is Type.INSTANT:
        note_midnight(left, right)
        note_midnight(right, left)
    if wanted is not Type.TEXT:
        return f"{sides.left} = {sides.right}"
    sides = _folded(sides) if ignores_case else sides
    # Two empty cells are neither equal nor different.
    return f"CASE WHEN {sides.left} != '' OR {sides.right} != '' THEN {sides.left} = {sides.right} END"


def _stays_text(field: Field, wanted: Type) -> bool:
    """Whether a column is compared as it is written, as mixed ids such as 12 and A7 are."""
    if field.type is not Type.TEXT or wanted is Type.TEXT:
        return False
    survey = field.column.survey
    return not survey.can_be(wanted) or (wanted is Type.NUMBER and not survey.has_only_numbers)


def _with_constant(left: Operand, constant: Constant, ignores_case: bool) -> Sides:
    """The sides of an equality. The right one may list several values."""
    if not constant.text:
        return Sides(left.is_empty(), "1")
    if isinstance(left, Field):
        return _field_with_constant(left, constant, ignores_case)
    wanted = _type_against(left, constant)
    if wanted is Type.MONTH and _MONTH_NUMBER.fullmatch(constant.text):
        return Sides(f"substr({left.sql(wanted)}, 6)", quoted(constant.text.zfill(2)))
    sides = met(left, constant, wanted)
    return _folded(sides) if ignores_case and wanted is Type.TEXT else sides


def _type_against(left: Operand, constant: Constant) -> Type:
    if isinstance(left, Constant):
        wanted = type_of_constants(left, constant)
        # A default such as 'none' differs from every number and date.
        are_values = left.value(wanted) is not None and constant.value(wanted) is not None
        return wanted if are_values else Type.TEXT
    if left.type is not Type.TEXT:
        return left.type or Type.TEXT
    sources = left.sources if isinstance(left, Computed) else ()
    has_dates = any(isinstance(source, Field) and source.type is Type.INSTANT for source in sources)
    if has_dates and looks_like_a_date(constant) and not constant.text[:4].isdigit():
        return Type.INSTANT
    return Type.TEXT if constant.is_quoted else Type.NUMBER


def _field_with_constant(field: Field, constant: Constant, ignores_case: bool) -> Sides:
    column = field.column
    text = constant.text
    if constant.is_quoted and text in column.stored_for:
        return Sides(field.shown(), quoted(text))
    if column.type in (Type.TEXT, None):
        if not constant.is_quoted:
            return _text_with_number(field, constant)
        if not ignores_case:
            field.asked_for.add(text)
        if text.isdigit() and _zeros(text) and column.has(text):
            field.meant_exactly.add(text)
        return _as_written(field, text, ignores_case)
    if constant.is_quoted and truth_in(text) is not None and not text.isdigit() and column.survey.can_be(Type.TRUTH):
        # As among other words, an empty cell differs from 'yes'.
        return Sides(f"coalesce({field.sql(Type.TRUTH)}, '')", constant.sql(Type.TRUTH))
    wanted = _type_of_typed_field(column, constant)
    if wanted is Type.TEXT:
        return _as_written(field, text, ignores_case)
    sides = met(field, constant, wanted)
    if wanted is Type.INSTANT:
        note_midnight(field, constant)
    if wanted is Type.NUMBER and column.type is Type.NUMBER:
        _note_versions(column, constant)
    return sides


def _type_of_typed_field(column: TypedColumn, constant: Constant) -> Type:
    """The type in which a literal meets a column that is not text. Text, if it is one of its odd cells."""
    column_type = column.type or Type.TEXT
    text = constant.text
    if not constant.is_quoted:
        return Type.NUMBER if column_type is Type.TRUTH else column_type
    if is_mark(text):
        return Type.TEXT
    if column.has(text) and not column.has_value(text):
        return Type.TEXT
    if column_type is Type.INSTANT:
        return column_type
    if column_type is Type.NUMBER and looks_like_a_date(constant) and column.survey.can_be(Type.INSTANT):
        return Type.INSTANT
    if column_type is Type.NUMBER and _means_one_spelling(column, text):
        return Type.TEXT
    if Constant(text, is_quoted=True, beside=column).value(column_type) is not None:
        return column_type
    if any(map(str.isdigit, text)):
        column.note("no value", f"which holds {column_type.value}, no cell is {constant}.")
    return Type.TEXT


def _means_one_spelling(column: TypedColumn, text: str) -> bool:
    """Whether a number in quotes is a code or a version, such as '007' or '3.10'. That is noted where it matters."""
    amount = amount_in(text)
    if amount is None or not column.is_clear_as(Type.NUMBER):
        return False
    if not (amount.is_padded or column.survey.has_versions or column.numbers.may_be_versions):
        return False
    others = [cell for cell in column.numbers.spellings_of(amount.value(column.numbers.mark)) if cell != text]
    if others:
        column.note("spelling", f"quotes mean that very spelling, and not {listed(others, 3)}.")
    return True


def _note_versions(column: TypedColumn, constant: Constant) -> None:
    amount = amount_in(constant.text)
    if amount and (column.survey.has_versions or column.numbers.may_be_versions):
        others = [cell for cell in column.numbers.spellings_of(amount.value()) if cell != constant.text]
        if others:
            column.note("spelling", f"the number {constant} also equals {listed(others, 3)}. Quotes mean one spelling.")


def _text_with_number(field: Field, constant: Constant) -> Sides:
    """The cells that spell a bare number. Where both 7 and 007 can occur, each equals only itself."""
    column = field.column
    amount = amount_in(constant.text)
    cells = [constant.text]
    if amount and column.is_clear_as(Type.NUMBER) and not column.survey.has_versions:
        cells += column.numbers.spellings_of(amount.value())
    if column.survey.has_codes and not column.survey.has_one_width:
        field.asked_for.add(constant.text)
        cells = [cell for cell in cells if _zeros(cell) == _zeros(constant.text)]
    return Sides(field.stored(), ", ".join(map(quoted, cells)))


def _zeros(text: str) -> int:
    """How many zeros lead a number, apart from that of 0 or 0.5."""
    whole = text.partition(".")[0]
    return len(whole) - len(whole.lstrip("0") or "0")


def _as_written(field: Field, text: str, ignores_case: bool) -> Sides:
    sides = Sides(field.stored(), quoted(text))
    return _folded(sides) if ignores_case else sides


def _folded(sides: Sides) -> Sides:
    return Sides(f"lower({sides.left})", f"lower({sides.right})")


def note_near_misses(field: Field) -> None:
    """Name the cells that only their zeros or their letter case kept from equalling a literal."""
    if not field.asked_for:
        return
    column = field.column
    asked = {_loosely(text) for text in field.asked_for - field.meant_exactly}
    longest = max(map(len, field.asked_for)) + _MOST_ZEROS
    near = [cell for cell in column.spellings if len(cell) <= longest and _loosely(cell) in asked]
    missed = [cell for cell in near if cell not in field.asked_for]
    codes = [cell for cell in missed if cell.isdigit()]
    words = [cell for cell in missed if not cell.isdigit()]
    if codes:
        column.note("zeros", f"leading zeros count: to match {listed(codes, 3)}, write it so.")
    if words:
        column.note("case", f"letter case counts, so {listed(words, 3)} did not match; with lower() it does.")


def _loosely(text: str) -> str:
    return text.lstrip("0") if text.isdigit() else composed(text).casefold().strip()
