"""Parse an expression with sqlglot, and refuse what parses but cannot be what was meant."""

from collections.abc import Callable

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import ParseError, SqlglotError

from ...wording import excerpt
from ..refusals import ExpressionError
from .tokens import tokens_of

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
