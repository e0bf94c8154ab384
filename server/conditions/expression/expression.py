"""A caller's expression on one table: parsed, typed and evaluated."""

from collections.abc import Callable

from sqlglot import exp

from ..findings import Findings
from ..refusals import ExpressionError
from ..typed_column import TypedColumn
from ..types import Type, Value
from .date_functions import DateFunctions
from .equality import note_near_misses
from .evaluation import evaluate
from .names import Names
from .operands import Computed, Constant, Operand
from .syntax import parsed
from .translation import Translation


class Expression:
    """Every method raises ExpressionError."""

    def __init__(
        self, written: str, names: list[str], typed: Callable[[str], TypedColumn], findings: Findings, row_count: int
    ) -> None:
        self._written = written
        self._names = Names(names, typed, findings)
        self._findings = findings
        self._row_count = row_count

    def rows_meeting(self) -> list[int]:
        verdicts = self._evaluate(lambda operand: operand.sql(Type.TRUTH))
        return [row for row, is_met in enumerate(verdicts) if is_met]

    def texts(self) -> list[str]:
        """The value of each row, as text."""
        return ["" if value is None else str(value) for value in self._evaluate(_as_label, is_label=True)]

    def _evaluate(self, sql_of: Callable[[Operand], str], *, is_label: bool = False) -> list[Value | None]:
        try:
            tree = parsed(self._written, self._names.is_column)
            translation = Translation(self._names, DateFunctions(self._findings.now))
            sql = sql_of(translation.operand(tree))
        except RecursionError:
            raise ExpressionError("it is too deeply nested. Write a simpler one.") from None
        for field in self._names.fields.values():
            note_near_misses(field)
        values = evaluate(sql, self._names.slots, self._row_count, self._findings)
        if is_label and tree.find(exp.Div) and any(isinstance(value, float) and value % 1 for value in values):
            self._findings.note("division", "In `by`, / keeps the fraction; floor(a / b) gives whole numbers.")
        return values


def _as_label(operand: Operand) -> str:
    if isinstance(operand, Constant):
        raise ExpressionError(f"{operand} is the same for every row. Name a column, in double quotes or in none.")
    has_its_own_text = isinstance(operand, Computed) and Type.TEXT in operand.other_forms
    if operand.type in (Type.NUMBER, Type.TRUTH) and not has_its_own_text:
        return operand.sql(Type.NUMBER)
    if operand.type is Type.INSTANT:
        return f"_instant_as_text({operand.sql(Type.INSTANT)})"
    return operand.sql(Type.TEXT)
