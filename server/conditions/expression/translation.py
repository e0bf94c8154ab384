"""Turn a parsed expression into typed operands, from the leaves up."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from ...text.refusals import ExpressionError
from ...text.wording import excerpt
from ..types import Type
from . import functions
from .arithmetic import calculated, negated
from .choices import Choice, within_limit
from .date_functions import DateFunctions, interval_of
from .equality import equals_any, is_same, note_empty_cells
from .functions import is_like, matches_glob
from .operands import Computed, Constant, Null, Operand
from .order import in_order
from .syntax import ADVICE, ORDERS, Names

_SIGNS = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.BitwiseLeftShift: "<<",
    exp.BitwiseRightShift: ">>",
}


class Translation:
    """Each method translates one kind of node."""

    def __init__(self, names: Names, dates: DateFunctions) -> None:
        self._names = names
        self._dates = dates
        self._functions = functions.COMPOSED | dates.by_name()
        self._methods: dict[type, Callable[[Any], Operand]] = {
            exp.Paren: lambda node: self.operand(node.this),
            exp.Column: names.field,
            exp.Literal: lambda node: Constant(node.name, node.is_string),
            exp.Boolean: lambda node: Computed("1" if node.this else "0", Type.TRUTH),
            exp.Null: lambda node: Null(),
            exp.CurrentDate: lambda node: dates.date(),
            exp.CurrentTime: lambda node: dates.time(),
            exp.CurrentTimestamp: lambda node: dates.now,
            exp.Interval: self._interval,
            exp.And: self._connection,
            exp.Or: self._connection,
            exp.Not: lambda node: _opposite(self.operand(node.this)),
            exp.BitwiseNot: self._complement,
            exp.BitwiseAnd: self._bits,
            exp.BitwiseOr: self._bits,
            exp.EQ: self._equal,
            exp.NEQ: self._unequal,
            exp.In: self._in,
            exp.Is: self._is,
            exp.NullSafeEQ: self._is,
            exp.NullSafeNEQ: lambda node: _opposite(self._is(node)),
            exp.Between: self._between,
            exp.Like: self._like,
            exp.ILike: self._like,
            exp.Glob: self._like,
            exp.Escape: lambda node: self._like(node.this, self.operand(node.expression)),
            exp.Collate: self._collated,
            exp.Pos: lambda node: self.operand(node.this),
            exp.Neg: lambda node: negated(self.operand(node.this)),
            exp.DPipe: self._joined,
            exp.Case: self._case,
            exp.Cast: self._cast,
            exp.TryCast: self._cast,
            exp.Extract: self._extract,
            exp.StrPosition: self._position,
            exp.JSONExtract: self._json,
            exp.JSONExtractScalar: self._json,
            exp.Anonymous: self._call,
            **dict.fromkeys(ORDERS, self._order),
            **dict.fromkeys(_SIGNS, self._arithmetic),
        }

    def operand(self, node: exp.Expr) -> Operand:
        """Raises ExpressionError."""
        if type(node) not in self._methods:
            raise _unknown(node)
        operand = self._methods[type(node)](node)
        if isinstance(operand, Computed):
            within_limit(operand.expression)
        return operand

    def _value(self, node: exp.Expr, *, is_ordered: bool = False) -> Operand:
        """What something is compared with."""
        if isinstance(node.unnest(), exp.Null):
            raise ExpressionError("nothing equals NULL, or differs from it. Write column IS NULL, or IS NOT NULL.")
        return self._names.text_in_double_quotes(node, is_ordered=is_ordered) or self.operand(node)

    def _connection(self, node: exp.And | exp.Or) -> Computed:
        operands = [self.operand(part) for part in _chain(node)]
        return _connected(node.key.upper(), operands)

    def _complement(self, node: exp.BitwiseNot) -> Operand:
        """`~`, which is NOT to pandas."""
        operand = self.operand(node.this)
        has_only_truths = bool(operand.columns) and all(column.survey.can_be(Type.TRUTH) for column in operand.columns)
        if operand.type is Type.TRUTH or has_only_truths:
            return _opposite(operand)
        return Computed(f"(~{operand.sql(Type.NUMBER)})", Type.NUMBER, (operand,))

    def _bits(self, node: exp.BitwiseAnd | exp.BitwiseOr) -> Operand:
        """`&` and `|`, which are AND and OR to pandas."""
        sides = [self.operand(node.this), self.operand(node.expression)]
        is_and = isinstance(node, exp.BitwiseAnd)
        if not any(side.type is Type.TRUTH for side in sides):
            return calculated(sides[0], "&" if is_and else "|", sides[1])
        if isinstance(node.parent, exp.Predicate):
            raise ExpressionError("& and | bind more tightly than a comparison. Write AND or OR.")
        return _connected("AND" if is_and else "OR", sides)

    def _equal(self, node: exp.Binary) -> Computed:
        return self._among(node.this, [node.expression], _ignores_case(node))

    def _unequal(self, node: exp.NEQ) -> Computed:
        equal = self._equal(node)
        if isinstance(node.expression, exp.Literal):
            note_empty_cells(equal.sources[0], self.operand(node.expression))
        return _opposite(equal)

    def _in(self, node: exp.In) -> Computed:
        if node.args.get("field") or node.args.get("query") or node.args.get("unnest"):
            raise ExpressionError("IN takes a list in brackets. For a part of a text, write column LIKE '%x%'.")
        return self._among(node.this, node.expressions, _ignores_case(node))

    def _among(self, node: exp.Expr, candidates: list[exp.Expr], ignores_case: bool) -> Computed:
        if isinstance(node, exp.Tuple):
            return _connected("OR", [self._rows_equal(node, candidate, ignores_case) for candidate in candidates])
        left = self.operand(node)
        values = [self._value(candidate) for candidate in candidates]
        return Computed(equals_any(left, values, ignores_case), Type.TRUTH, (left,))

    def _rows_equal(self, left: exp.Tuple, right: exp.Expr, ignores_case: bool) -> Computed:
        tests = [self._among(first, [second], ignores_case) for first, second in _pairs(left, right)]
        return _connected("AND", tests)

    def _is(self, node: exp.Binary) -> Computed:
        left = self.operand(node.this)
        right = node.expression
        if isinstance(right, exp.Null):
            test = left.is_empty()
        elif isinstance(right, exp.Boolean):
            test = f"({left.sql(Type.TRUTH)} IS {int(right.this)})"
        else:
            test = is_same(left, self._value(right), _ignores_case(node))
        return _negated_if_marked(node, Computed(test, Type.TRUTH, (left,)))

    def _order(self, node: exp.Binary) -> Computed:
        sign = ORDERS[type(node)]  # pyright: ignore[reportArgumentType]
        if not isinstance(node.this, exp.Tuple):
            return self._ordered(node.this, sign, node.expression, _ignores_case(node))
        *leading, last = _pairs(node.this, node.expression)
        result = self._ordered(last[0], sign, last[1])
        for first, second in reversed(leading):
            tied = _connected("AND", [self._among(first, [second], ignores_case=False), result])
            result = _connected("OR", [self._ordered(first, sign[0], second), tied])
        return result

    def _between(self, node: exp.Between) -> Computed:
        if node.args.get("symmetric"):
            raise _unknown(node)
        from_low = self._ordered(node.this, ">=", node.args["low"], _ignores_case(node))
        to_high = self._ordered(node.this, "<=", node.args["high"], _ignores_case(node))
        return _connected("AND", [from_low, to_high])

    def _ordered(self, first: exp.Expr, sign: str, second: exp.Expr, ignores_case: bool = False) -> Computed:
        left = self.operand(first)
        right = self._value(second, is_ordered=True)
        return Computed(in_order(left, sign, right, ignores_case), Type.TRUTH, (left, right))

    def _like(self, node: exp.Expr, escape: Operand | None = None) -> Computed:
        if not isinstance(node, exp.Like | exp.ILike | exp.Glob):
            raise _unknown(node)
        subject = self.operand(node.this)
        pattern = self._value(node.expression)
        test = matches_glob(subject, pattern) if isinstance(node, exp.Glob) else is_like(subject, pattern, escape)
        return _negated_if_marked(node, Computed(test, Type.TRUTH, (subject, pattern)))

    def _collated(self, node: exp.Collate) -> Operand:
        """The operand itself. The comparison around it heeds the collation."""
        is_known = node.expression.name.lower() in ("nocase", "binary")
        if not is_known or isinstance(node.this.unnest(), exp.Predicate):
            raise ExpressionError("COLLATE takes NOCASE or BINARY, after a column: status COLLATE NOCASE = 'open'.")
        return self._value(node.this) if node.arg_key == "expression" else self.operand(node.this)

    def _arithmetic(self, node: exp.Binary) -> Operand:
        sign = _SIGNS[type(node)]  # pyright: ignore[reportArgumentType]
        return calculated(self.operand(node.this), sign, self.operand(node.expression))

    def _joined(self, node: exp.DPipe) -> Operand:
        parts = _chain(node)
        operands = [self.operand(part) for part in parts]
        # To MySQL, || is OR.
        if all(isinstance(part.unnest(), exp.Predicate | exp.Connector | exp.Not) for part in parts):
            return _connected("OR", operands)
        return functions.joined(*operands)

    def _case(self, node: exp.Case) -> Choice:
        conditions: list[str] = []
        outcomes: list[Operand] = []
        for branch in node.args["ifs"]:
            if node.this:
                condition = self._among(node.this, [branch.this], _ignores_case(node))
            else:
                condition = self.operand(branch.this)
            conditions.append(condition.sql(Type.TRUTH))
            outcomes.append(self.operand(branch.args["true"]))
        default = node.args.get("default")
        return Choice(conditions, [*outcomes, self.operand(default) if default else Null()])

    def _cast(self, node: exp.Cast) -> Operand:
        operand = self.operand(node.this)
        target = node.to
        kinds = exp.DataType.Type
        user_defined = str(target.args.get("kind", "")).lower()
        if target.is_type(kinds.DATE):
            return self._dates.date(operand)
        if target.is_type(kinds.TIME):
            return self._dates.time(operand)
        if target.is_type(*exp.DataType.TEMPORAL_TYPES):
            return self._dates.instant(operand)
        if target.is_type(kinds.BOOLEAN):
            return Computed(operand.sql(Type.TRUTH), Type.TRUTH, (operand,))
        if target.is_type(*exp.DataType.TEXT_TYPES):
            return functions.as_text(operand)
        if target.is_type(*exp.DataType.INTEGER_TYPES) or user_defined in ("signed", "unsigned"):
            return functions.as_number(operand, is_whole=True)
        if not target.is_type(*exp.DataType.REAL_TYPES):
            raise ExpressionError("CAST takes INTEGER, REAL, TEXT, BOOLEAN, DATE, TIME or TIMESTAMP.")
        number = functions.as_number(operand, is_whole=False)
        if len(target.expressions) < 2:
            return number
        return functions.called("round", [number, Constant(target.expressions[1].name, is_quoted=False)])

    def _interval(self, node: exp.Interval) -> Operand:
        if not isinstance(node.this, exp.Literal):
            raise _unknown(node)
        return interval_of(f"{node.this.name} {node.text('unit')}")

    def _extract(self, node: exp.Extract) -> Operand:
        return self._dates.date_part(Constant(node.this.name, is_quoted=True), self.operand(node.expression))

    def _position(self, node: exp.StrPosition) -> Operand:
        return functions.called("instr", [self.operand(node.this), self.operand(node.args["substr"])])

    def _json(self, node: exp.Binary) -> Operand:
        if not isinstance(node.expression, exp.JSONPath):
            raise _unknown(node)
        path = node.expression.sql("sqlite")[1:-1].replace("''", "'")
        return functions.called("json_extract", [self.operand(node.this), Constant(path, is_quoted=True)])

    def _call(self, node: exp.Anonymous) -> Operand:
        name = node.name[1:]
        arguments = [self.operand(argument) for argument in node.expressions]
        if name not in self._functions:
            return functions.called(name, arguments)
        function = self._functions[name]
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError:
            raise ExpressionError(f"wrong number of arguments to function {name}().") from None
        return function(*arguments)


def _chain(node: exp.Binary) -> list[exp.Expr]:
    """The parts of `a OR b OR c`. Such a chain may be too long for recursion."""
    parts: list[exp.Expr] = []
    left: exp.Expr = node
    while type(left) is type(node):
        parts.append(left.expression)
        left = left.this
    return [left, *reversed(parts)]


def _pairs(left: exp.Tuple, right: exp.Expr) -> list[tuple[exp.Expr, exp.Expr]]:
    if not isinstance(right, exp.Tuple) or len(left.expressions) != len(right.expressions) or not left.expressions:
        raise _unknown(left)
    return list(zip(left.expressions, right.expressions, strict=True))


def _connected(word: str, operands: Sequence[Operand]) -> Computed:
    tests = [operand.sql(Type.TRUTH) for operand in operands]
    return Computed("(" + f" {word} ".join(tests) + ")", Type.TRUTH, operands)


def _opposite(operand: Operand) -> Computed:
    return Computed(f"(NOT {operand.sql(Type.TRUTH)})", Type.TRUTH, (operand,))


def _negated_if_marked(node: exp.Expr, test: Computed) -> Computed:
    """sqlglot parses some of NOT LIKE and IS NOT as the plain operator with a mark."""
    return _opposite(test) if node.args.get("negate") else test


def _ignores_case(comparison: exp.Expr) -> bool:
    sides = [side.unnest() for side in comparison.iter_expressions()]
    return any(isinstance(side, exp.Collate) and side.expression.name.lower() == "nocase" for side in sides)


def _unknown(node: exp.Expr) -> ExpressionError:
    if isinstance(node, exp.Star):
        return ExpressionError("it sees one row at a time, so it cannot count rows. The answer has the count.")
    if isinstance(node, exp.Alias | exp.Concat | exp.Tuple):
        return ExpressionError(f"two values follow each other with no operator between them. {ADVICE}")
    return ExpressionError(f"{excerpt(node.key.upper(), 40)} is not known in this form. {ADVICE}")
