"""Bytes to text, with lines as `grep -n` counts them."""

import re
from typing import NamedTuple

from .content import BinaryError

_HOLE = r"\x00{8,}"
END_OF_FILE = b"\x1a"
_WITHOUT_TERMINAL_CODES = bytes.maketrans(b"\x1b\x07\x08", b"[  ")
_CERTAIN = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_REPLACEMENT = "\ufffd"


class Decoded(NamedTuple):
    """The text of some bytes."""

    text: str
    guess: str | None
    """The encoding, if it was a guess."""


def decode(data: bytes) -> Decoded:
    """The text in whatever encoding the bytes have. Raises BinaryError."""
    data = data.removesuffix(END_OF_FILE)
    encoding = encoding_of(data)
    text = data.decode(encoding, "replace")
    return Decoded(with_newlines(without_holes(text, data)), guess_of(data, text, encoding))


def encoding_of(data: bytes) -> str:
    """The likeliest encoding. Raises BinaryError."""
    import chardet

    # A terminal's codes and the hole that a crash leaves would make a log look binary.
    plain = data.replace(b"\b\b", b"  ")
    if b"\x1b[" in data:
        plain = plain.translate(_WITHOUT_TERMINAL_CODES)
    if _has_hole(plain):
        plain = re.sub(_HOLE.encode(), b"", plain) or plain
    era = chardet.EncodingEra.MODERN_WEB
    verdict = chardet.detect(plain, max_bytes=len(data) + 1, prefer_superset=True, encoding_era=era)
    if verdict["encoding"] is None:
        raise BinaryError
    return verdict["encoding"]


def guess_of(data: bytes, text: str, encoding: str) -> str | None:
    """What to tell the caller of the encoding that made `text`, if it is not certain."""
    if _REPLACEMENT in text and _REPLACEMENT.encode() not in data:
        return f"{encoding} with invalid bytes replaced"
    is_ascii = text.isascii() and len(text) == len(data)
    return None if is_ascii or encoding.lower() in _CERTAIN else encoding


def without_holes(text: str, data: bytes) -> str:
    """The text of `data` without the runs of zeros that a crash leaves in a log."""
    return re.sub(_HOLE, "", text) if _has_hole(data) else text


def with_newlines(text: str) -> str:
    """The text with Unix line ends. A lone carriage return ends a line only in a text that has no other line ends."""
    if "\r" not in text:
        return text
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    if "\n" in text.rstrip():
        return text
    return text.replace("\r", "\n")


def _has_hole(data: bytes) -> bool:
    return bytes(8) in data
