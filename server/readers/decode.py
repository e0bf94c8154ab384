"""Bytes to text, with lines as `grep -n` counts them."""

import re
from typing import NamedTuple

from .content import BinaryError

_HOLE = r"\x00{8,}"
_END_OF_FILE = b"\x1a"
_CERTAIN = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_REPLACEMENT = "\ufffd"


class Decoded(NamedTuple):
    """The text of some bytes."""

    text: str
    guess: str | None
    """The encoding, if it was a guess."""


def decode(data: bytes) -> Decoded:
    """The text in whatever encoding the bytes have. Raises BinaryError."""
    data = data.removesuffix(_END_OF_FILE)
    return decode_as(data, encoding_of(data))


def encoding_of(data: bytes) -> str:
    """The likeliest encoding. Raises BinaryError."""
    import chardet

    # A terminal's codes and the hole that a crash leaves would make a log look binary.
    plain = data.replace(b"\x1b[", b"[[").replace(b"\b\b", b"  ")
    if _has_hole(plain):
        plain = re.sub(_HOLE.encode(), b"", plain) or plain
    era = chardet.EncodingEra.MODERN_WEB
    verdict = chardet.detect(plain, max_bytes=len(data) + 1, prefer_superset=True, encoding_era=era)
    if verdict["encoding"] is None:
        raise BinaryError
    return verdict["encoding"]


def decode_as(data: bytes, encoding: str) -> Decoded:
    """The text in an encoding that was detected."""
    text = data.decode(encoding, "replace")
    is_ascii = text.isascii() and len(text) == len(data)
    guess = None if is_ascii or encoding.lower() in _CERTAIN else encoding
    if _REPLACEMENT in text and _REPLACEMENT.encode() not in data:
        guess = f"{encoding} with invalid bytes replaced"
    if _has_hole(data):
        text = re.sub(_HOLE, "", text)
    return Decoded(with_newlines(text), guess)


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
