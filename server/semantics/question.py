"""A query, taken apart into what keywords can look for."""

import re
from typing import NamedTuple, Self

from .terms import literals, query_terms

_WORD = re.compile(r"[\w$]+")
_SHAPED_LIKE_A_NAME = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_")
_DECLARING_WORDS = frozenset("class def fn func function interface struct enum trait".split())
_MAX_NAMES = 8
_CALL_CHARS = 500
_TOPIC_TERMS = 2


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

    @property
    def breadth(self) -> float:
        """1 for a topic, which is a whole file's matter. A long description means a few lines, and gives less."""
        if self.text.lower().startswith("how "):
            return 1
        return min(1, _TOPIC_TERMS / max(len(self.terms), 1))


def _names_in(text: str) -> list[str]:
    words = _WORD.findall(text)
    parts = text.split()
    is_declaration = len(parts) == 2 and parts[0] in _DECLARING_WORDS
    if len(parts) == 1 or is_declaration:
        return words[-1:]
    start = text[:_CALL_CHARS]
    names = [word for word in words if _SHAPED_LIKE_A_NAME.search(word) or f"{word}(" in start]
    return list(dict.fromkeys(names))[:_MAX_NAMES]
