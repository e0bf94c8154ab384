"""Decode a file that need not fit in memory, in parts that end with a line."""

import codecs
from collections.abc import Iterable, Iterator

from .. import limits
from .content import UnreadableError
from .decode import END_OF_FILE, Decoded, encoding_of, guess_of, without_holes

_PART_BYTES = 1 << 20


def decoded_parts(chunks: Iterable[bytes]) -> Iterator[Decoded]:
    """The text as `decode` gives it, but its encoding is told from the first part that is not ASCII.

    Raises UnreadableError.
    """
    decoder = _Decoder()
    line_end = ""
    unfinished: list[str] = []
    for data, is_last in _blocks(chunks):
        text = decoder.decode(data, is_last)
        # A lone carriage return ends a line only in a file that has no other line ends.
        line_end = line_end or ("\r" if "\r" in text and "\n" not in text.rstrip() else "\n")
        end = len(text) if is_last else text.rfind(line_end) + 1
        if end or is_last:
            yield Decoded(_with_unix_ends("".join([*unfinished, text[:end]]), line_end), decoder.guess)
            unfinished = []
        unfinished.append(text[end:])
        if sum(map(len, unfinished)) > limits.FILE_BYTES:
            raise UnreadableError(f"has a line of over {limits.FILE_BYTES >> 20} MB; split it")


class _Decoder:
    """Takes the blocks of one file in their order."""

    def __init__(self) -> None:
        self.guess: str | None = None
        """The encoding, if it was a guess."""
        self._encoding = ""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._is_first = True

    def decode(self, data: bytes, is_last: bool) -> str:
        if is_last:
            data = data.removesuffix(END_OF_FILE)
        if self._decoder is None and (self._is_first or not data.isascii()):
            self._detect(data)
        self._is_first = False
        text = self._decoder.decode(data, is_last) if self._decoder else data.decode()
        guess = guess_of(data, text, self._encoding) if self._decoder else None
        # The longer one also tells of invalid bytes.
        if len(guess or "") > len(self.guess or ""):
            self.guess = guess
        return without_holes(text, data)

    def _detect(self, data: bytes) -> None:
        encoding = encoding_of(data)
        if not data.isascii() or data.decode(encoding, "replace") != data.decode():
            self._encoding = encoding
            self._decoder = codecs.getincrementaldecoder(encoding)("replace")


def _blocks(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Blocks of one size however the bytes come, each with whether it is the last."""
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        while len(buffer) > _PART_BYTES:
            yield bytes(buffer[:_PART_BYTES]), False
            del buffer[:_PART_BYTES]
    yield bytes(buffer), True


def _with_unix_ends(text: str, line_end: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace(line_end, "\n")
