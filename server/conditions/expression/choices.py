"""Operands that choose between others, row by row: CASE, coalesce and their kind."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...text.refusals import ExpressionError
from ..typed_column import TypedColumn
from ..types import Type
from .fields import Field
from .operands import Constant, Operand, Zones, columns_of

_MAX_SQL_CHARS = 1 << 20


def within_limit(sql: str) -> str:
    """The SQL, unless it has grown too long. Each choice inside another repeats its parts."""
    if len(sql) > _MAX_SQL_CHARS:
        raise ExpressionError("it is too long or too deeply nested. Write a simpler one.")
    return sql


class Choice(Operand):
    """The first outcome whose condition holds. There is one more outcome than conditions, for when none does."""

    def __init__(self, conditions: Sequence[str], outcomes: Sequence[Operand]) -> None:
        self._conditions = conditions
        fields = [outcome for outcome in outcomes if isinstance(outcome, Field)]
        self._outcomes = [_beside(outcome, fields) for outcome in outcomes]

    def each(self, sql_of: Callable[[Operand], str]) -> str:
        """SQL that does the same with whichever outcome is chosen."""
        *chosen, otherwise = map(sql_of, self._outcomes)
        cases = [f"WHEN {condition} THEN {sql}" for condition, sql in zip(self._conditions, chosen, strict=True)]
        return within_limit(f"CASE {' '.join(cases)} ELSE {otherwise} END")

    @property
    def type(self) -> Type | None:
        types = {outcome.type for outcome in self._outcomes if outcome.type}
        constants = [outcome for outcome in self._outcomes if isinstance(outcome, Constant) and outcome.text]
        if not types:
            is_numeric = constants and not any(constant.is_quoted for constant in constants)
            return Type.NUMBER if is_numeric else None
        if types == {Type.NUMBER, Type.TRUTH}:
            return Type.NUMBER
        shared = types.pop()
        if types or any(constant.value(shared) is None for constant in constants):
            return Type.TEXT
        return shared

    @property
    def columns(self) -> tuple[TypedColumn, ...]:
        return columns_of(self._outcomes)

    def sql(self, wanted: Type) -> str:
        return self.each(lambda outcome: outcome.sql(wanted))

    def is_empty(self) -> str:
        return self.each(lambda outcome: outcome.is_empty())

    @property
    def zones(self) -> Zones:
        every = [outcome.zones for outcome in self._outcomes]
        return Zones(
            are_given=any(zones.are_given for zones in every),
            several_in=tuple(column for zones in every for column in zones.several_in),
            lacking_in=tuple(column for zones in every for column in zones.lacking_in),
        )


def _beside(outcome: Operand, fields: list[Field]) -> Operand:
    """The outcome. If it is a default such as 'No' or '01/02/2026', it is read as the column that it stands in for."""
    if isinstance(outcome, Constant) and fields:
        return replace(outcome, beside=fields[0].column)
    return outcome


def first_filled(operands: Sequence[Operand]) -> Choice:
    """What coalesce() gives."""
    return Choice([f"NOT {operand.is_empty()}" for operand in operands[:-1]], operands)
