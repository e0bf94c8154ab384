"""Functions of text and numbers, with the types that they take and give."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...text.refusals import ExpressionError
from ..types import Type
from .arithmetic import calculated
from .choices import Choice, first_filled
from .equality import equals_any
from .fields import Field
from .operands import Computed, Constant, Null, Operand
from .order import in_order

_MOST_TO_CHOOSE_FROM = 30
_TEXT = Type.TEXT
_NUMBER = Type.NUMBER

_ISO_START = re.compile(r"\d{4}[-%*]")
_ESCAPED_WILDCARD = re.compile(r"\\[%_]")


class _Signature(NamedTuple):
    """A function that SQLite has, or is given."""

    sql_name: str
    takes: tuple[Type, ...]
    """The last stands for all further arguments."""
    gives: Type


def _signatures(names: str, takes: tuple[Type, ...], gives: Type) -> dict[str, _Signature]:
    return {name: _Signature(name, takes, gives) for name in names.split()}


_SIGNATURES = {
    **_signatures("lower upper trim ltrim rtrim replace", (_TEXT,), _TEXT),
    **_signatures("substr substring", (_TEXT, _NUMBER), _TEXT),
    **_signatures("length instr unicode", (_TEXT,), _NUMBER),
    **_signatures("abs round sign floor ceil ceiling trunc sqrt pow power exp ln log log10 log2", (_NUMBER,), _NUMBER),
    **dict.fromkeys(("len", "char_length"), _Signature("length", (_TEXT,), _NUMBER)),
    **dict.fromkeys(("starts_with", "startswith"), _Signature("_starts_with", (_TEXT,), Type.TRUTH)),
    **dict.fromkeys(("ends_with", "endswith"), _Signature("_ends_with", (_TEXT,), Type.TRUTH)),
    "contains": _Signature("_contains", (_TEXT,), Type.TRUTH),
    "strpos": _Signature("instr", (_TEXT,), _NUMBER),
    "left": _Signature("_left", (_TEXT, _NUMBER), _TEXT),
    "right": _Signature("_right", (_TEXT, _NUMBER), _TEXT),
    "split_part": _Signature("_split_part", (_TEXT, _TEXT, _NUMBER), _TEXT),
}


def called(name: str, arguments: Sequence[Operand]) -> Operand:
    """The result of a function that SQLite evaluates."""
    if name not in _SIGNATURES:
        return _untyped(name, arguments)
    first = arguments[0] if len(arguments) == 1 else None
    if name == "trim" and isinstance(first, Field) and first.type not in (_TEXT, None):
        return first
    sql_name, takes, gives = _SIGNATURES[name]
    types = [*takes, *[takes[-1]] * len(arguments)]
    sql = ", ".join(argument.sql(wanted) for argument, wanted in zip(arguments, types, strict=False))
    result = Computed(f"{sql_name}({sql})", gives, arguments)
    if name == "abs" and isinstance(first, Computed) and first.counts_days:
        result.other_forms[Type.TIME] = f"abs({first.sql(Type.TIME)})"
    return result


def _untyped(name: str, arguments: Sequence[Operand]) -> Computed:
    """Any other function of SQLite, such as json_extract. What it gives is read as what it meets."""
    if not (name.isascii() and name.isidentifier()) or name.startswith("_"):
        raise ExpressionError(f"no such function: {name}.")
    values = [argument.sql(_plain_type(argument)) for argument in arguments]
    call = f"{name}({', '.join(values)})"
    text = f"CAST({call} AS TEXT)"
    return Computed(text, _TEXT, arguments, other_forms={Type.TRUTH: f"_truth_in({text})"})


def _plain_type(operand: Operand) -> Type:
    is_bare = isinstance(operand, Constant) and not operand.is_quoted
    return _NUMBER if is_bare or operand.type in (_NUMBER, Type.TRUTH) else _TEXT


def joined(*operands: Operand) -> Computed:
    """What `||` and concat() give. An empty value adds nothing."""
    texts = [f"coalesce({operand.sql(_TEXT)}, '')" for operand in operands]
    return Computed(f"({' || '.join(texts)})", _TEXT, operands)


def as_text(operand: Operand) -> Computed:
    return Computed(operand.sql(_TEXT), _TEXT, (operand,))


def as_number(operand: Operand, *, is_whole: bool) -> Computed:
    """What CAST gives. Of a text, that is the number that it begins with."""
    if isinstance(operand, Choice):
        expression = operand.each(lambda outcome: as_number(outcome, is_whole=False).expression)
    elif operand.type in (_NUMBER, Type.TRUTH) or _has_clear_numbers(operand):
        expression = operand.sql(_NUMBER)
    else:
        expression = f"_leading_number_in({operand.sql(_TEXT)})"
    if is_whole:
        expression = f"CAST({expression} AS INTEGER)"
    return Computed(expression, _NUMBER, (operand,))


def _has_clear_numbers(operand: Operand) -> bool:
    return isinstance(operand, Field) and operand.column.survey.has_only_numbers and operand.column.is_clear_as(_NUMBER)


def _coalesce(first: Operand, second: Operand, *others: Operand) -> Choice:
    return first_filled([first, second, *others])


def _choose(condition: Operand, then: Operand, otherwise: Operand) -> Choice:
    return Choice([condition.sql(Type.TRUTH)], [then, otherwise])


def _null_if(operand: Operand, unwanted: Operand) -> Choice:
    return Choice([equals_any(operand, [unwanted])], [Null(), operand])


def _extreme(sign: str, skips_empty: bool, *operands: Operand) -> Choice:
    """The least or the greatest. SQLite's min and max are empty if any value is; least and greatest skip those."""
    if not 1 < len(operands) <= _MOST_TO_CHOOSE_FROM:
        raise ExpressionError(f"it sees one row at a time, where min and max take 2 to {_MOST_TO_CHOOSE_FROM} values.")
    conditions: list[str] = []
    for place, operand in enumerate(operands):
        tests = [f"NOT {operand.is_empty()}"]
        for other in operands[:place] + operands[place + 1 :]:
            tests.append(f"coalesce({in_order(operand, sign, other)}, {int(skips_empty)})")
        conditions.append(" AND ".join(tests))
    return Choice(conditions, [*operands, Null()])


def _version(operand: Operand) -> Computed:
    return Computed(operand.sql(Type.VERSION), Type.VERSION, (operand,), other_forms={_TEXT: operand.sql(_TEXT)})


def _like(pattern: Operand, subject: Operand, escape: Operand | None = None) -> Computed:
    return Computed(is_like(subject, pattern, escape), Type.TRUTH, (subject, pattern))


def _glob(pattern: Operand, subject: Operand) -> Computed:
    return Computed(matches_glob(subject, pattern), Type.TRUTH, (subject, pattern))


def _is_null(operand: Operand, default: Operand | None = None) -> Operand:
    """MySQL's test with one argument, and SQL Server's default with two."""
    if default is None:
        return Computed(operand.is_empty(), Type.TRUTH, (operand,))
    return first_filled([operand, default])


COMPOSED: dict[str, Callable[..., Operand]] = {
    "coalesce": _coalesce,
    "ifnull": _coalesce,
    "nvl": _coalesce,
    "isnull": _is_null,
    "nullif": _null_if,
    "iif": _choose,
    "if": _choose,
    "min": functools.partial(_extreme, "<=", False),
    "max": functools.partial(_extreme, ">=", False),
    "least": functools.partial(_extreme, "<=", True),
    "greatest": functools.partial(_extreme, ">=", True),
    "concat": joined,
    "mod": lambda left, right: calculated(left, "%", right),
    "version": _version,
    "like": _like,
    "glob": _glob,
}
"""The functions that are made of other operators."""


def is_like(subject: Operand, pattern: Operand, escape: Operand | None = None) -> str:
    """SQL for LIKE, to which letter case is nothing."""
    ending = f" ESCAPE {escape.sql(Type.TEXT)}" if escape else _implied_escape(subject, pattern)
    pattern_sql = pattern.sql(Type.TEXT)
    texts = _texts(subject, pattern)
    # SQLite knows the cases of ASCII's letters alone.
    if not (isinstance(pattern, Constant) and pattern.text.isascii()):
        texts = [f"lower({text})" for text in texts]
        pattern_sql = f"lower({pattern_sql})"
    return _any([f"{text} LIKE {pattern_sql}{ending}" for text in texts])


def matches_glob(subject: Operand, pattern: Operand) -> str:
    return _any([f"{text} GLOB {pattern.sql(Type.TEXT)}" for text in _texts(subject, pattern)])


def _any(tests: list[str]) -> str:
    return f"({' OR '.join(tests)})"


def _texts(subject: Operand, pattern: Operand) -> list[str]:
    """SQL for each text of the subject that may match."""
    if isinstance(subject, Choice):
        return [subject.each(lambda outcome: _texts(outcome, pattern)[0])]
    if not isinstance(subject, Field):
        return [subject.sql(Type.TEXT)]
    if isinstance(pattern, Constant) and _ISO_START.match(pattern.text) and subject.type is Type.INSTANT:
        # This refuses dates whose order is unclear.
        subject.column.values(Type.INSTANT)
        return [subject.sql(Type.TEXT)]
    return list(dict.fromkeys([subject.shown(), subject.stored()]))


def _implied_escape(subject: Operand, pattern: Operand) -> str:
    """Postgres and MySQL take `\\%` for the sign itself, and SQLite for a backslash and anything after it."""
    if not (isinstance(pattern, Constant) and _ESCAPED_WILDCARD.search(pattern.text)):
        return ""
    for column in subject.columns:
        if any("\\" in cell for cell in column.spellings):
            column.note("backslash", "a backslash in a pattern is itself. Add ESCAPE '\\' if it should escape.")
            return ""
    return " ESCAPE '\\'"
