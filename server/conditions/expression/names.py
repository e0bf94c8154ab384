"""The columns that an expression names."""

from collections.abc import Callable

from sqlglot import exp

from ...readers.tabular.names import matching_fields
from ...wording import excerpt, listed
from ..findings import Findings
from ..refusals import ExpressionError, NoColumnError
from ..typed_column import TypedColumn, as_identifier
from .fields import Field, Slots
from .operands import Constant
from .syntax import ADVICE
from .tokens import DOUBLE_QUOTED


class Names:
    def __init__(self, names: list[str], typed: Callable[[str], TypedColumn], findings: Findings) -> None:
        self.slots = Slots()
        self.fields: dict[str, Field] = {}
        """Those that have been named so far."""
        self._names = names
        self._typed = typed
        self._findings = findings

    def is_column(self, written: str) -> bool:
        return bool(matching_fields(self._names, written))

    def field(self, node: exp.Column) -> Field:
        if node.table or not node.this.args.get("quoted"):
            raise ExpressionError(f"a syntax error near {excerpt(node.name, 40)}. {ADVICE}")
        written = node.name[1:]
        matches = matching_fields(self._names, written)
        if not matches:
            raise NoColumnError(written)
        if len(matches) > 1:
            choices = listed([as_identifier(name) for name in matches])
            raise ExpressionError(f"{excerpt(written, 60)} could mean {choices}. Name one of them.")
        name = matches[0]
        if name not in self.fields:
            self.fields[name] = Field(self._typed(name), self.slots)
        return self.fields[name]

    def text_in_double_quotes(self, node: exp.Expr, *, is_ordered: bool) -> Constant | None:
        """The text, if that is what stands in double quotes where a value is due. Many write it so."""
        if not (isinstance(node, exp.Column) and node.name.startswith(DOUBLE_QUOTED)):
            return None
        written = node.name[1:]
        if is_ordered:
            return None if self.is_column(written) else Constant(written, is_quoted=True)
        if written not in self._names:
            return Constant(written, is_quoted=True)
        self._findings.note(f"quotes {written}", f'"{written}" was taken for a column; text goes in single quotes.')
        return None
