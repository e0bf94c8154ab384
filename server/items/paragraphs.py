"""A paragraph that was cut into several passages is ranked by them, and shown whole."""

import re
from collections.abc import Sequence

from .document import Document

HIT_CHARS = 1200
"""A hit shows its whole paragraph up to this size."""
OPENED_CHARS = 4000
"""A place opens its whole paragraph up to this size."""

_UNSPACED_END = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]$")


def paragraph_of(document: Document, position: int, most_chars: int) -> range:
    """The passages on this one's line, if they are prose and not too long. Else only this item."""
    alone = range(position, position + 1)
    if not document.is_passages or document.is_code:
        return alone
    on_its_line = document.sharing_a_line(position)
    if len(on_its_line) > most_chars:
        return alone
    chars = sum(len(document.texts[other]) for other in on_its_line)
    return on_its_line if chars <= most_chars else alone


def joined(passages: Sequence[str]) -> str:
    """The passages of one line as one text."""
    text = passages[0]
    for passage in passages[1:]:
        gap = "" if _UNSPACED_END.search(text[-1:]) else " "
        text += gap + passage
    return text
