"""Mask what varies in one line of a log: its times, numbers, ids and addresses."""

import itertools
import re

from ....workers.memo import WordMemo
from ...text.calendar_names import MONTHS, WEEKDAYS
from .levels import error_positions, is_level, warning_positions
from .statuses import CLASS_SIGNS, status_offsets, with_class_names, with_class_signs

VARIABLE = "<*>"

_ALL_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_TOKEN = re.compile(r"""[^\s|=,;()\[\]{}"'<>]+""")
_CALENDAR = frozenset(name[:3] for name in (*WEEKDAYS, *MONTHS))
_HEX_WITHOUT_DIGITS = re.compile(r"(?:[a-f]{2}:){3,}[a-f]{2}|[a-f]{6,}|[A-F]{6,}")
_NAME_OR_ROUTE = re.compile(r"[A-Za-z_]{3,}:(?!/)|(?:/[A-Za-z_-]+(?=/|\?))+[/?]")
_NOT_A_WORD = re.compile(r"\W+")
_VARIABLES_IN_A_ROW = re.compile(r"<\*>(?:[ ,]+<\*>)+")
_ENTRY_BYTES = 100
_MOST_SHAPE_BYTES = 16 << 20

_MOST_CHARS = 1000
_START_CHARS = 300
_END_CHARS = 150
_TROUBLE_CHARS = 150
_LEAD_CHARS = 30
_MOST_TROUBLES = 3
_GAP = " … "


class Masker:
    """Masks lines. Those that differ only in their digits have one shape, which is masked once."""

    def __init__(self) -> None:
        self._by_shape: dict[bytes, str | list[int]] = {}
        """A shape's pattern, or else where it has HTTP statuses."""
        self._by_signed_shape: dict[bytes, str] = {}
        self._shape_bytes = 0
        self._tokens = WordMemo(_masked_token)

    def patterns(self, text: str) -> list[str]:
        """Each line with its variables masked."""
        if self._shape_bytes > _MOST_SHAPE_BYTES:
            self._shape_bytes = 0
            self._by_shape.clear()
            self._by_signed_shape.clear()
        data = text.encode()
        patterns: list[str] = []
        start = 0
        for shape in shapes_of(data):
            end = start + len(shape)
            known = self._by_shape.get(shape)
            if known is None:
                known = status_offsets(shape) or self._pattern_of(shape)
                self._by_shape[shape] = known
                self._shape_bytes += len(shape) + _ENTRY_BYTES
            if isinstance(known, list):
                known = self._pattern_with_statuses(shape, known, data[start:end])
            patterns.append(known)
            start = end + 1
        return patterns

    def _pattern_with_statuses(self, shape: bytes, offsets: list[int], line: bytes) -> str:
        signed = with_class_signs(shape, offsets, line)
        if signed not in self._by_signed_shape:
            self._by_signed_shape[signed] = self._pattern_of(signed)
        return self._by_signed_shape[signed]

    def _pattern_of(self, shape: bytes) -> str:
        masked = _TOKEN.sub(lambda token: self._tokens[token[0]], shape.decode())
        return shortened(_VARIABLES_IN_A_ROW.sub(VARIABLE, " ".join(masked.split())))


def shapes_of(data: bytes) -> list[bytes]:
    """Each line with all its digits as 0."""
    return data.translate(_ALL_ZEROS).split(b"\n")


def _masked_token(token: str) -> str:
    if token[0] in CLASS_SIGNS or token[-1] in CLASS_SIGNS:
        return with_class_names(token.replace("0", "*"))
    if not _varies(token):
        return token
    # A name in front of a value, a route in front of an id, and a level that is glued to either, all stay.
    name = _NAME_OR_ROUTE.match(token)
    kept = name[0] if name else ""
    words = _NOT_A_WORD.split(token[len(kept) :])
    levels = [word for word in words if len(word) > 2 and is_level(word)]
    return ":".join([kept + VARIABLE, *levels])


def _varies(token: str) -> bool:
    return "0" in token or token in _CALENDAR or bool(_HEX_WITHOUT_DIGITS.fullmatch(token))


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
