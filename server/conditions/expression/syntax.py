"""Parse an expression with sqlglot, and refuse what parses but cannot be what was meant."""

from collections.abc import Callable

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import ParseError, SqlglotError

from ...readers.tables.names import matching_fields
from ...text.refusals import ExpressionError, NoColumnError
from ...text.wording import excerpt, listed
from ..findings import Findings
from ..typed_column import TypedColumn, as_identifier
from .fields import Field, Slots
from .operands import Constant
from .tokens import DOUBLE_QUOTED, tokens_of

ORDERS = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
ADVICE = (
    "Write one SQLite expression, with text and values such as 10:30 or 1,000 in single quotes, "
    "and a name with spaces in double quotes."
)

_COMPARISONS = (exp.EQ, exp.NEQ, *ORDERS)
_MAX_CHARS = 200_000


def parsed(written: str, is_column: Callable[[str], bool]) -> exp.Expr:
    """Raises ExpressionError."""
    if len(written) > _MAX_CHARS:
        raise ExpressionError(f"it is over the limit of {_MAX_CHARS:,} characters.")
    # Without brackets, sqlglot would take a first word such as `show` for a command.
    source = f"({written.strip().removesuffix(';')}\n)"
    try:
        trees = SQLite().parser().parse(tokens_of(source, is_column), source)
    except ParseError as error:
        raise ExpressionError(f"{_where(error)}. {ADVICE}") from None
    except SqlglotError:
        raise ExpressionError("a quote or a comment is not closed. A quote inside text is doubled: 'it''s'.") from None
    tree = trees[0]
    if len(trees) > 1 or not isinstance(tree, exp.Paren):
        raise ExpressionError(f"it is not one expression. {ADVICE}")
    for node in tree.find_all(exp.Predicate):
        _refuse_chain(node)
        _refuse_quoted_column(node, is_column)
    return tree


def _where(error: ParseError) -> str:
    near = str(error.errors[0].get("highlight") or "").strip() if error.errors else ""
    if near in ("", ")"):
        return "something is missing or left over at its end, or before a bracket"
    return f"a syntax error near {excerpt(near, 40)}"


def _refuse_chain(node: exp.Expr) -> None:
    """Refuse `1 < a < 5`, and `a = 1 & b = 2`, which is such a chain to SQL."""
    if isinstance(node, _COMPARISONS) and any(isinstance(side, _COMPARISONS) for side in node.iter_expressions()):
        raise ExpressionError("one comparison follows another. Join them with AND or OR, or write a BETWEEN 1 AND 5.")


def _refuse_quoted_column(node: exp.Expr, is_column: Callable[[str], bool]) -> None:
    """Refuse `'status' != 'open'`, which every row would meet."""
    if node.find(exp.Column):
        return
    for literal in node.find_all(exp.Literal):
        if literal.is_string and is_column(literal.name):
            raise ExpressionError(f"'{literal.name}' is text. A column's name goes in double quotes, or in none.")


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
