"""The windows of an item that is too long for the model to read at once."""

from collections.abc import Iterator

from ...workers.models.tokens import Tokens
from ..readers.passages.packing import PROSE_CUTS, Span, pack

WINDOW_BYTES = 640
"""About 128 tokens. See docs/benchmarks.md."""


def windows_of(text: str, tokens: Tokens) -> list[Span] | None:
    """None if the text fits."""
    return None if tokens.fits(text) else list(_fitting(text, (0, len(text)), WINDOW_BYTES, tokens)) or [(0, 0)]


def _fitting(text: str, span: Span, size: int, tokens: Tokens) -> Iterator[Span]:
    for start, end in pack(text, span, size, PROSE_CUTS):
        if end - start == 1 or tokens.fits(text[start:end]):
            yield start, end
        else:
            yield from _fitting(text, (start, end), size // 2, tokens)
