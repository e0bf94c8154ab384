"""A query, taken apart into what keywords can look for."""

import re
from typing import NamedTuple, Self

from ...text.terms import literals, query_terms

_WORD = re.compile(r"[\w$]+")
_SHAPED_LIKE_A_NAME = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_")
_DECLARING_WORDS = frozenset("class def fn func function interface struct enum trait".split())
_MAX_NAMES = 8
_CALL_CHARS = 500
_TOPIC_TERMS = 2
_MAX_ITEM_TERMS = 1000


class Question(NamedTuple):
    """What a query asks for."""

    text: str
    terms: list[str]
    literals: list[str]
    """What must match with its punctuation, such as a version."""
    names: list[str]
    """The names of code that it spells out."""

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text, query_terms(text), literals(text), _names_in(text))

    @classmethod
    def like(cls, text: str) -> Self:
        """The question for more that is like a text. The names in it are not asked for."""
        return cls(text, query_terms(text)[:_MAX_ITEM_TERMS], literals=[], names=[])

    @property
    def is_declaration(self) -> bool:
        """Whether it is a name behind its keyword, as in `class Config`."""
        return _is_declaration(self.text)

    @property
    def breadth(self) -> float:
        """1 for a topic, which is a whole file's matter. A long description means a few lines, and gives less."""
        return min(1, _TOPIC_TERMS / max(len(self.terms), 1))


def is_shaped_like_a_name(word: str) -> bool:
    return _SHAPED_LIKE_A_NAME.search(word) is not None


def _is_declaration(text: str) -> bool:
    parts = text.split()
    return len(parts) == 2 and parts[0] in _DECLARING_WORDS


def _names_in(text: str) -> list[str]:
    words = _WORD.findall(text)
    if len(text.split()) == 1 or _is_declaration(text):
        return words[-1:]
    start = text[:_CALL_CHARS]
    names = [word for word in words if is_shaped_like_a_name(word) or f"{word}(" in start]
    return list(dict.fromkeys(names))[:_MAX_NAMES]
