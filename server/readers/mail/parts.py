"""Take a MIME message apart.

The standard library goes through a message line by line, also through megabytes of base64. So a well-formed one is
cut at its boundaries here, and only the rest is left to the library.
"""

import codecs
import copy
import email
import quopri
import re
from email.message import Message as Part
from email.policy import Compat32
from typing import cast

from .message import MAX_NESTING

_HEAD = re.compile(rb"(?:From [^\n]*+\n)?(?P<fields>(?:[\w-]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++)\r?\n")
_FIELD = re.compile(r"([\w-]++):([^\n]*+(?:\n[ \t][^\n]*+)*+)\n")
_PADDED_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")
_BOUNDARY = re.compile(r'boundary="([ -!#-\[\]-~]*[!#-\[\]-~])"|boundary=([\w.=-]+)(?=;|$)')


class _RawHeaders(Compat32):
    """Leaves each header as it is written, for `headers` to decode."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value.strip()


POLICY = _RawHeaders()


def as_sent(data: bytes) -> bytes:
    """A file's mail without what an editor or a terminal did to it: a byte order mark, other line ends, padding."""
    data = data.removeprefix(codecs.BOM_UTF8)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    # Headers end at an empty line, so a file without one has padded lines.
    if b"\n\n" not in data and b"\n\r\n" not in data:
        data = b"\n".join(line.rstrip() for line in data.split(b"\n"))
    return data


def parse_parts(data: bytes) -> Part:
    part = _well_formed(data, depth=0)
    return email.message_from_bytes(data, policy=POLICY) if part is None else part


def payload(part: Part) -> bytes:
    """The bytes that a part stands for."""
    is_quoted_printable = part.get("content-transfer-encoding", "").lower() == "quoted-printable"
    if not is_quoted_printable:
        return cast(bytes, part.get_payload(decode=True))
    # A server may pad lines, and the library then fails to join those that "=" breaks.
    encoded = copy.copy(part)
    del encoded["content-transfer-encoding"]
    return quopri.decodestring(_PADDED_BREAK.sub(b"=", cast(bytes, encoded.get_payload(decode=True))))


def _well_formed(data: bytes, depth: int) -> Part | None:
    head = _HEAD.match(data)
    if not head or depth > MAX_NESTING:
        return None
    part = Part(POLICY)
    for name, value in _FIELD.findall(head["fields"].decode("ascii", "surrogateescape")):
        part.set_raw(name, value)
    body = data[head.end() :]
    content_type = part.get_content_type()
    if content_type.startswith("message/") or content_type == "multipart/digest":
        return None
    if not content_type.startswith("multipart/"):
        part.set_payload(body)
        return part
    children = [_well_formed(piece, depth + 1) for piece in _between_boundaries(body, part.get("content-type", ""))]
    for child in children:
        if child is None:
            return None
        part.attach(child)
    return part if children else None


def _between_boundaries(body: bytes, content_type: str) -> list[bytes]:
    """The parts of a multipart. None at all, unless every boundary is alone on its line and the last one closes."""
    boundary = _BOUNDARY.search(content_type)
    if not boundary:
        return []
    delimiter = f"\n--{boundary[1] or boundary[2]}".encode()
    _, *pieces = (b"\n" + body).split(delimiter)
    if not pieces or not pieces.pop().startswith(b"--"):
        return []
    if not all(piece.startswith((b"\n", b"\r\n")) for piece in pieces):
        return []
    return [piece.partition(b"\n")[2].removesuffix(b"\r") for piece in pieces]
