"""Bytes to text, with lines as `grep -n` counts them."""

import re

from .content import BinaryError

_HOLE = r"\x00{8,}"
_CERTAIN = ("utf-8-sig", "utf-16", "utf-32")


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, and the encoding if it was a guess. Raises BinaryError."""
    import chardet

    # A terminal's codes, an old end-of-file mark and the hole that a crash leaves would make a log look binary.
    data = data.removesuffix(b"\x1a")
    plain = data.replace(b"\x1b[", b"[[").replace(b"\b\b", b"  ")
    has_holes = bytes(8) in plain
    plain = (re.sub(_HOLE.encode(), b"", plain) or plain) if has_holes else plain
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(plain, max_bytes=len(data) + 1, prefer_superset=True, encoding_era=era)["encoding"]
    if encoding is None:
        raise BinaryError
    text = data.decode(encoding, "replace")
    is_sure = encoding.lower() in (*_CERTAIN, "utf-8") or (text.isascii() and len(text) == len(data))
    if "\ufffd" in text and "\ufffd".encode() not in data:
        encoding, is_sure = f"{encoding} with invalid bytes replaced", False
    return with_newlines(re.sub(_HOLE, "", text) if has_holes else text), None if is_sure else encoding


def with_newlines(text: str) -> str:
    """A lone carriage return ends a line only in a file that has no other line ends."""
    if "\r" not in text:
        return text
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    return text if "\n" in text.rstrip() else text.replace("\r", "\n")
