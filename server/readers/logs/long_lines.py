"""Shorten the pattern of a very long line, and keep whatever in it tells of trouble."""

import itertools

from .levels import error_positions, warning_positions

_MOST_CHARS = 1000
_START_CHARS = 300
_END_CHARS = 150
_TROUBLE_CHARS = 150
_LEAD_CHARS = 30
_MOST_TROUBLES = 3
_GAP = " … "


def shortened(pattern: str) -> str:
    """Its start, its end, and the first words of trouble between them."""
    if len(pattern) <= _MOST_CHARS:
        return pattern
    positions = itertools.chain(error_positions(pattern), warning_positions(pattern))
    unseen = (position for position in positions if position > _START_CHARS - _TROUBLE_CHARS)
    spans = [(0, _START_CHARS), (len(pattern) - _END_CHARS, len(pattern))]
    for position in itertools.islice(unseen, _MOST_TROUBLES):
        spans.append((position - _LEAD_CHARS, position + _TROUBLE_CHARS))
    pieces: list[str] = []
    reached = 0
    for start, end in sorted(spans):
        if start > reached:
            pieces.append(_GAP)
        pieces.append(pattern[max(start, reached) : end])
        reached = max(reached, end)
    return "".join(pieces)
