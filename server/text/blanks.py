"""Texts and names that stand for nothing in particular."""

import re

from .lists import word_list

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_LONGEST_NON_ANSWER = 45
_NO_ANSWER = word_list("no_answer")
_NO_ANSWER_PADDING = word_list("no_answer_padding")
_REST = word_list("rest")
_REST_PADDING = word_list("rest_padding")
_PLACEHOLDERS = frozenset(
    ("n/a", "n.a.", "na", "#n/a", "null", "none", "nan", "nil", "unknown", "tbd", "(blank)", "\\n")
)
_ONLY_MARKS = re.compile(r"[\s!-/:-@\[-`{-~–—…]*")


def is_placeholder_cell(cell: str) -> bool:
    """Whether a cell only stands for an empty one."""
    return len(cell) < 10 and (cell.strip().lower() in _PLACEHOLDERS or _ONLY_MARKS.fullmatch(cell) is not None)


def says_nothing(reply: str) -> bool:
    """Such as "none", "idk" and "?". An emoji says something."""
    if len(reply) > _LONGEST_NON_ANSWER:
        return False
    is_one_letter = len(reply.strip()) == 1 and reply.isascii() and not reply.strip().isdigit()
    return is_one_letter or is_placeholder_cell(reply) or _is_made_of(reply, _NO_ANSWER, _NO_ANSWER_PADDING)


def means_the_rest(label: str) -> bool:
    """Such as "other" and "none of these"."""
    return _is_made_of(label, _REST, _REST_PADDING)


def _is_made_of(text: str, telling: frozenset[str], padding: frozenset[str]) -> bool:
    words = set(_WORD.findall(text.lower().replace("’", "'")))
    return not words.isdisjoint(telling) and (words - telling) <= padding
