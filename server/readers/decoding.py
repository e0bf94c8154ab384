"""Bytes to text, with lines as `grep -n` counts them. webencodings knows the labels, and chardet guesses the rest."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import webencodings

from .. import limits
from .content import BinaryError, UnreadableError

_PART_BYTES = 1 << 20
_CERTAIN = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_REPLACEMENT = "\ufffd"
_END_OF_FILE = b"\x1a"
_HOLE = re.compile("\0{8,}")
"""What a crash leaves in a log."""
_NOT_TEXT = re.compile("[\0-\x06\x0e-\x1a\x1c-\x1f\ufffd]")
"""A terminal's own codes are not among these."""
_MOST_NOT_TEXT = 0.01


class Decoded(NamedTuple):
    """The text of some bytes."""

    text: str
    guess: str | None
    """The encoding, if it was a guess."""


def decode(data: bytes) -> Decoded:
    """The text in whatever encoding the bytes have. Raises BinaryError."""
    decoder = _Decoder()
    return Decoded(with_newlines(decoder.decode(data, is_last=True)), decoder.guess)


def decode_labelled(data: bytes, label: str | None) -> Decoded:
    """The text in the encoding that a mail or a page declares, unless its bytes do not fit. Raises BinaryError."""
    declared = webencodings.lookup(label or "")
    if declared is None:
        return decode(data)
    # The Western label is many programs' default, and Western text is never valid UTF-8 by chance.
    candidates = [webencodings.UTF8, declared] if declared.name == "windows-1252" else [declared]
    for encoding in candidates:
        with suppress(ValueError):
            text, _ = webencodings.decode(data, encoding, errors="strict")
            return Decoded(with_newlines(text), None)
    return decode(data)


def decoded_parts(chunks: Iterable[bytes]) -> Iterator[Decoded]:
    """The text of a file that need not fit in memory, in parts that end with a line. Raises UnreadableError."""
    decoder = _Decoder()
    line_end = ""
    unfinished: list[str] = []
    for data, is_last in _blocks(chunks):
        text = decoder.decode(data, is_last)
        line_end = line_end or _line_end_of(text)
        end = len(text) if is_last else text.rfind(line_end) + 1
        if end or is_last:
            yield Decoded(with_newlines("".join([*unfinished, text[:end]]), line_end), decoder.guess)
            unfinished = []
        unfinished.append(text[end:])
        if sum(map(len, unfinished)) > limits.FILE_BYTES:
            raise UnreadableError(f"has a line of over {limits.FILE_BYTES >> 20} MB; split it")


def with_newlines(text: str, line_end: str = "") -> str:
    """The text with Unix line ends."""
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace(line_end or _line_end_of(text), "\n")


def _line_end_of(text: str) -> str:
    """A lone carriage return ends a line only in a text that has no other line ends."""
    return "\r" if "\r" in text and "\n" not in text.rstrip() else "\n"


class _Decoder:
    """Takes the blocks of one file in their order. The first that is not ASCII tells the encoding."""

    def __init__(self) -> None:
        self.guess: str | None = None
        """The encoding, if it was a guess."""
        self._encoding = ""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._is_first = True

    def decode(self, data: bytes, is_last: bool) -> str:
        data = data.removesuffix(_END_OF_FILE) if is_last else data
        if self._decoder is None and (self._is_first or not data.isascii()):
            self._detect(data)
        self._is_first = False
        if self._decoder is None:
            return _without_holes(data.decode())
        text = self._decoder.decode(data, is_last)
        if _REPLACEMENT in text and _REPLACEMENT.encode() not in data:
            self.guess = f"{self._encoding} with invalid bytes replaced"
        elif self._encoding.lower() not in _CERTAIN:
            self.guess = self.guess or self._encoding
        return _without_holes(text)

    def _detect(self, data: bytes) -> None:
        import chardet

        era = chardet.EncodingEra.MODERN_WEB
        encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, encoding_era=era)["encoding"]
        if encoding is None and not _is_terminal_output(data):
            raise BinaryError
        self._encoding = encoding or "utf-8"
        if not data.isascii() or data.decode(self._encoding, "replace") != data.decode():
            self._decoder = codecs.getincrementaldecoder(self._encoding)("replace")


def _is_terminal_output(data: bytes) -> bool:
    """Whether bytes that look binary are a log, with its colours and its holes."""
    text = _without_holes(data[:_PART_BYTES].decode(errors="replace"))
    return len(_NOT_TEXT.findall(text)) < _MOST_NOT_TEXT * len(text)


def _without_holes(text: str) -> str:
    return _HOLE.sub("", text) if "\0" in text else text


def _blocks(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Blocks of one size however the bytes come, each with whether it is the last."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        while len(buffer) > _PART_BYTES:
            yield bytes(buffer[:_PART_BYTES]), False
            del buffer[:_PART_BYTES]
    yield bytes(buffer), True
