"""Cut RTF into its control words, braces and runs of text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""
      \\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})?[ ]?
    | (?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)
    | \\(?P<symbol>.)
    | (?P<brace>[{}])
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'([0-9a-fA-F]{2})|\\(.)")


class Control(NamedTuple):
    """A control word or symbol without its backslash, or a brace."""

    name: str
    number: int | None = None


def tokens(data: bytes) -> Iterator[Control | bytes]:
    """Text comes as bytes, since its encoding depends on the font."""
    position = 0
    while token := _TOKEN.match(data, position):
        position = token.end()
        if token["text"]:
            yield _unescaped(token["text"])
        elif token["word"] == b"bin":
            position += max(0, int(token["number"] or 0))
        elif token["word"]:
            yield Control(token["word"].decode(), int(token["number"]) if token["number"] else None)
        else:
            yield Control((token["symbol"] or token["brace"]).decode("latin-1"))


def _unescaped(text: bytes) -> bytes:
    # The file's own line ends mean nothing.
    text = text.translate(None, b"\r\n\0")
    return _ESCAPE.sub(_escaped_byte, text) if b"\\" in text else text


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]) if escape[1] else escape[2]
