"""A message in MIME: its headers, the parts that make its text, and the files that are attached."""

import codecs
import copy
import email
import mimetypes
import quopri
import re
from email.message import Message as Part
from email.policy import Compat32
from functools import partial
from typing import cast

from ..decoding import decode_labelled
from ..documents.visible_text import decode_page
from .headers import addresses, header_text, sortable_date
from .html_body import html_body
from .message import MAX_NESTING, AttachedFile, Message

_TEXTS = ("text/plain", "text/html")
_PLAIN_WEIGHT = 2
_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)

_PADDED_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")


class _RawHeaders(Compat32):
    """Leaves each header as it is written, for `headers` to decode."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value.strip()


POLICY = _RawHeaders()


def parse_message(data: bytes) -> Message:
    return _message(parse_parts(data), depth=0)


def _message(root: Part, depth: int) -> Message:
    # Reversed, so that the first of two headers with one name counts.
    raw = {name.lower(): value for name, value in reversed(list(root.raw_items()))}
    charset = None if all(map(str.isascii, raw.values())) else _charset(root)

    def header(name: str) -> str:
        return header_text(raw[name], charset) if name in raw else ""

    message = Message(
        subject=header("subject"),
        sender=addresses(header("from")),
        to=addresses(header("to")),
        cc=addresses(header("cc")),
        date=sortable_date(header("date")),
        is_in_thread="in-reply-to" in raw or "references" in raw,
    )
    message.body = _text_of(root, message, depth)
    return message


def _text_of(part: Part, message: Message, depth: int) -> str:
    """The text of a part. What is forwarded or attached in it goes to `message`."""
    if depth > MAX_NESTING:
        raise ValueError("nested too deeply")
    content_type = part.get_content_type()
    if part.is_multipart():
        parts = cast(list[Part], part.get_payload())
        if content_type == "multipart/alternative":
            return _best_alternative(parts, message, depth + 1)
        if content_type.startswith("multipart/"):
            texts = [_text_of(inner, message, depth + 1) for inner in parts]
            return "\n\n".join(filter(None, texts))
        if content_type in ("message/rfc822", "message/global"):
            message.enclosed += [_message(inner, depth + 1) for inner in parts]
            return ""
        return _report_text(parts)
    is_attached = part.get_content_disposition() == "attachment"
    # A multipart whose boundary is missing has its text as it stands.
    if not is_attached and (content_type in _TEXTS or content_type.startswith("multipart/")):
        return _decoded_text(part, content_type)
    # Pictures in the text and cryptographic signatures are no loss.
    if "signature" not in content_type and (is_attached or not content_type.startswith("image/")):
        message.files.append(AttachedFile(_file_name(part), partial(payload, part)))
    return ""


def _report_text(parts: list[Part]) -> str:
    """A report on a delivery is written as headers."""
    fields = [field for part in parts for field in part.raw_items()]
    return "\n".join(f"{name}: {header_text(value)}" for name, value in fields)


def _best_alternative(parts: list[Part], message: Message, depth: int) -> str:
    """The plain text, unless it is a stub such as "View this mail in your browser"."""
    best = ""
    best_weight = 0
    for part in parts:
        content_type = part.get_content_type()
        # The text of a page is shorter than its source, so this one cannot win.
        if content_type == "text/html" and len(payload(part)) <= best_weight:
            continue
        text = _text_of(part, message, depth)
        weight = len(text) * (_PLAIN_WEIGHT if content_type == "text/plain" else 1)
        if weight > best_weight:
            best = text
            best_weight = weight
    return best


def _decoded_text(part: Part, content_type: str) -> str:
    data = payload(part)
    label = _charset(part)
    if content_type == "text/html":
        page = decode_page(data, label)
        return html_body(page.text)
    return decode_labelled(data, label or ("ascii" if data.isascii() else None)).text.strip()


def _charset(part: Part) -> str | None:
    label = _CHARSET.search(part.get("content-type", ""))
    return label[1] if label else None


def _file_name(part: Part) -> str:
    name = header_text(part.get_filename() or "")
    if name:
        return name
    return "unnamed" + (mimetypes.guess_extension(part.get_content_type()) or "")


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
    return email.message_from_bytes(data, policy=POLICY)


def payload(part: Part) -> bytes:
    """The bytes that a part stands for."""
    is_quoted_printable = part.get("content-transfer-encoding", "").lower() == "quoted-printable"
    if not is_quoted_printable:
        return cast(bytes, part.get_payload(decode=True))
    # A server may pad lines, and the library then fails to join those that "=" breaks.
    encoded = copy.copy(part)
    del encoded["content-transfer-encoding"]
    return quopri.decodestring(_PADDED_BREAK.sub(b"=", cast(bytes, encoded.get_payload(decode=True))))
