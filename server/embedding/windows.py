"""The windows of an item that is too long for the model to read at once."""

from collections.abc import Callable, Iterator

from ...workers.models.tokens import Tokens
from ..readers.passages import PROSE_CUTS, Span, pack

WINDOW_BYTES = 640
"""About 128 tokens. See docs/benchmarks.md."""

_JUDGED_WHOLE_CHARS = 2000
"""In a longer text, the rest would drown an answer."""


def windows_of(text: str, tokens: Tokens) -> list[Span] | None:
    """Where a text's windows begin and end. None if it fits in one."""
    if tokens.fits(text):
        return None
    spans = list(_fitting(text, (0, len(text)), WINDOW_BYTES, tokens.fits))
    # A text of only white space has no parts.
    return spans or [(0, 0)]


def fitting_parts(text: str, tokens: Tokens, room: int) -> list[str]:
    """A text as the reranker reads it: in parts of at most `room` tokens."""

    def fits(part: str) -> bool:
        return tokens.fits(part) and tokens.count(part) <= room

    if len(text) <= _JUDGED_WHOLE_CHARS and fits(text):
        return [text]
    spans = _fitting(text, (0, len(text)), WINDOW_BYTES, fits)
    return [text[start:end] for start, end in spans] or [""]


def _fitting(text: str, span: Span, size: int, fits: Callable[[str], bool]) -> Iterator[Span]:
    for start, end in pack(text, span, size, PROSE_CUTS):
        if end - start == 1 or fits(text[start:end]):
            yield start, end
        else:
            yield from _fitting(text, (start, end), size // 2, fits)
