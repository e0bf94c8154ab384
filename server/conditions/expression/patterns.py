"""LIKE and GLOB. A pattern is written for the cells that the caller has seen."""

import re

from ..types import Type
from .choices import Choice
from .fields import Field
from .operands import Constant, Operand

_ISO_START = re.compile(r"\d{4}[-%*]")
_ESCAPED_WILDCARD = re.compile(r"\\[%_]")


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
