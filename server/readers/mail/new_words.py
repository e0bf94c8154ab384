"""The words of a message that are new: without the mail that it quotes, its signature and its footer."""

import re
from typing import NamedTuple

from . import phrases
from .message import Message
from .quotes import divide
from .signatures import without_signatures

_EMPTY_LINES = re.compile(r"\n\s*\n")
_TRAILING_RULE = re.compile(r"[-_=*]{2,}")


class NewWords(NamedTuple):
    text: str
    is_all: bool
    """Nothing was left out."""


def new_words(message: Message) -> NewWords:
    is_forward = bool(phrases.FORWARD_SUBJECT.match(message.subject))
    is_reply = not is_forward and (message.is_in_thread or bool(phrases.REPLY_SUBJECT.match(message.subject)))
    parts = divide(message.body, is_reply=is_reply, is_forward=is_forward)
    unsigned = without_signatures(parts.written, message.sender)
    if not parts.has_quotes and unsigned == parts.written:
        return NewWords(message.body, is_all=True)
    runs = [_joined(lines) for lines in (*unsigned, parts.passed_on)]
    text = "\n\n".join(filter(None, runs))
    # Whoever only quotes means what is quoted.
    if not text:
        return NewWords(message.body, is_all=True)
    return NewWords(text, is_all=False)


def _joined(lines: list[str]) -> str:
    """Lines as a text, without the rule that stood above what was taken away."""
    text = _EMPTY_LINES.sub("\n\n", "\n".join(lines).strip())
    above, _, last_line = text.rpartition("\n")
    return above.rstrip() if _TRAILING_RULE.fullmatch(last_line) else text
