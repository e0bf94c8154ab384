"""The windows of an item that is too long for the model to read at once."""

from collections.abc import Iterator

from ...workers.models.tokens import Tokens
from ..readers.passages.packing import PROSE_CUTS, Span, pack

WINDOW_BYTES = 640
"""About 128 tokens. See docs/benchmarks.md."""


def windows_of(text: str, tokens: Tokens) -> list[Span] | None:
    """Where a text's windows begin and end. None if it fits in one."""
    if tokens.fits(text):
        return None
    spans = list(_fitting(text, (0, len(text)), WINDOW_BYTES, tokens))
    # A text of only white space has no parts.
    return spans or [(0, 0)]


def _fitting(text: str, span: Span, size: int, tokens: Tokens) -> Iterator[Span]:
    for start, end in pack(text, span, size, PROSE_CUTS):
        if end - start == 1 or tokens.fits(text[start:end]):
            yield start, end
        else:
            yield from _fitting(text, (start, end), size // 2, tokens)
