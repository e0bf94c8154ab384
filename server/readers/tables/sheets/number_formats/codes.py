"""Cut the code of a number format into its sections and their tokens."""

import operator
import re
from enum import Enum, auto
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"?
    | \\(?P<escaped>.)
    | _(?P<padding>.)
    | \*(?P<filling>.)
    | \[(?P<elapsed>h+|m+|s+)\]
    | \[(?P<comparison><=|>=|<>|<|>|=)\ *(?P<limit>-?\d*\.?\d+)\]
    | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | \[(?P<colour>[^\]]*)\]
    | (?P<general>General)
    | (?P<exponent>e[+-])
    | (?P<era>g+)
    | (?P<time>AM/PM|A/P|y+|e+|m+|d+|h+|s+)
    | (?P<digit>[0\#?])
    | (?P<other>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


class Role(Enum):
    """What a token does."""

    LITERAL = auto()
    DIGIT = auto()
    POINT = auto()
    COMMA = auto()
    PERCENT = auto()
    SLASH = auto()
    EXPONENT = auto()
    GENERAL = auto()
    TEXT = auto()
    TIME = auto()
    """A part of a date or a time of day."""
    ELAPSED = auto()
    """Hours, minutes or seconds that do not start again at 24 or 60."""


_ROLE_OF_SIGN = {".": Role.POINT, ",": Role.COMMA, "%": Role.PERCENT, "/": Role.SLASH, "@": Role.TEXT}
_ROLE_OF_GROUP = {
    "quoted": Role.LITERAL,
    "escaped": Role.LITERAL,
    "currency": Role.LITERAL,
    "elapsed": Role.ELAPSED,
    "general": Role.GENERAL,
    "exponent": Role.EXPONENT,
    "time": Role.TIME,
    "digit": Role.DIGIT,
}


class Token(NamedTuple):
    role: Role
    text: str


class Condition(NamedTuple):
    """Which numbers a section is for."""

    comparison: str
    limit: float

    def holds(self, number: float) -> bool:
        return _COMPARISONS[self.comparison](number, self.limit)


class Section(NamedTuple):
    """The part of a code between two semicolons."""

    tokens: list[Token]
    condition: Condition | None = None

    def has(self, *roles: Role) -> bool:
        return any(token.role in roles for token in self.tokens)


def sections_of(code: str) -> list[Section]:
    """The sections of a code. Colours, eras, and what only fills a column's width, are left out."""
    sections = [Section([])]
    for match in _TOKEN.finditer(code):
        group = match.lastgroup or ""
        text = match[group]
        tokens = sections[-1].tokens
        if group in _ROLE_OF_GROUP:
            tokens.append(Token(_ROLE_OF_GROUP[group], text))
        elif group == "padding":
            tokens.append(Token(Role.LITERAL, " "))
        elif group == "limit":
            sections[-1] = Section(tokens, Condition(match["comparison"], float(text)))
        elif group == "other" and text == ";":
            sections.append(Section([]))
        elif group == "other":
            tokens.append(Token(_ROLE_OF_SIGN.get(text, Role.LITERAL), text))
    return sections


def written(tokens: list[Token]) -> str:
    """Tokens as the text that they are written with."""
    return "".join(token.text for token in tokens)


def positions_of(role: Role, tokens: list[Token]) -> list[int]:
    return [position for position, token in enumerate(tokens) if token.role is role]
