"""The types of columns and of what is computed from them, and how truth values and versions are spelled."""

import re
from collections.abc import Collection
from enum import Enum

from ..text.marks import narrowed

Value = int | float | str
"""A value as SQLite holds it."""

_TRUE = frozenset("true t yes y 1 on ja wahr oui vrai sí si verdadero".split())
_FALSE = frozenset("false f no n 0 off nein falsch non faux falso".split())
_LONGEST = 12

_VERSION = re.compile(
    r"[vV]?(?P<parts>\d{1,12}(?:\.\d{1,12}){0,7})"
    r"(?P<early>[-._]?(?:a|b|rc|alpha|beta|dev|pre|preview|snapshot)(?![a-z])[\w.]{0,20})?"
    r"(?:\+[\w.]{1,40})?",
    re.IGNORECASE,
)
_PARTS = 8
_NAME = re.compile(r"(?:^| )(?:ver|versions?|release|firmware|semver|python|sdk)(?: (?:no|nr|num|number|name))?$")
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")


class Type(Enum):
    """Each has its name in messages for its value."""

    TEXT = "text"
    NUMBER = "numbers"
    TRUTH = "true or false"
    """In SQL, 1 or 0."""
    INSTANT = "dates"
    """In SQL, a text that sorts; see instants.py."""
    TIME = "times"
    """In SQL, seconds."""
    MONTH = "months"
    """In SQL, `2026-11`. Only month() and its kind give one."""
    VERSION = "versions"
    """In SQL, a text that sorts. A column is read so only to be put in order."""


def quoted(value: Value | None) -> str:
    """A value as SQL."""
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    # Two minus signs in a row would begin a comment.
    return f"({value!r})" if value < 0 else repr(value)


def truth_in(cell: str) -> int | None:
    if len(cell) > _LONGEST:
        return None
    word = narrowed(cell).lower()
    if word in _TRUE:
        return 1
    return 0 if word in _FALSE else None


def are_truths(cells: Collection[str]) -> bool:
    """Whether all the cells say true or false."""
    if any(truth_in(cell) is None for cell in cells):
        return False
    words = {narrowed(cell).lower() for cell in cells}
    # Codes such as F and N, or SI and NO beside ON, are not two spellings of one answer.
    families = ({"t", "f"}, {"y", "n"}, {"on", "off"})
    return sum(bool(words & family) for family in families) <= 1


def is_named_as_versions(column: str) -> bool:
    words = _BETWEEN_WORDS.sub(" ", column).strip().lower()
    return bool(_NAME.search(words))


def version_key(cell: str) -> str | None:
    """A text that sorts as the version does."""
    match = _VERSION.fullmatch(narrowed(cell))
    if match is None:
        return None
    parts = match["parts"].split(".")
    parts += ["0"] * (_PARTS - len(parts))
    # 2.0-rc1 comes before 2.0.
    stage = (match["early"] or "~").lstrip("-._").lower()
    return with_padded_numbers(".".join([*parts, stage]))


def with_padded_numbers(text: str) -> str:
    """A text that sorts by the values of the numbers in it."""
    return _DIGITS.sub(lambda digits: digits[0].lstrip("0").zfill(20), text)
