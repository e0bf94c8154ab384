"""EML and mbox, as a table with a row for each message. So `where` and `by` work on senders and dates."""

import email
import email.policy
import itertools
import re
from contextlib import suppress
from email.message import EmailMessage
from typing import cast

from ..wording import counted, excerpt, listed, well_formed
from .content import BinaryError, Content, Source
from .decode import decode, with_newlines
from .table import Row, Table
from .visible_text import visible_text

_FIELDS = ("subject", "from", "to", "cc", "date", "body")
_TEXTS = ("text/plain", "text/html")
# What mail programs mean by these labels.
_MEANT = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}
_NEXT_MESSAGE = re.compile(rb"^From \S+ +[^\n]*\d\d:\d\d[^\n]*\n(?=[\w-]+:)", re.MULTILINE)


def read(source: Source) -> Content:
    data, rows, attached, line = source.data.removeprefix(b"\xef\xbb\xbf"), list[Row](), list[str](), 1
    starts = [found.start() for found in _NEXT_MESSAGE.finditer(data)] if source.ending == ".mbox" else []
    for start, end in itertools.pairwise(sorted({0, *starts, len(data)})):
        own, last = data[start:end], line + data[start:end].rstrip().count(b"\n")
        try:
            cells = _cells(re.sub(rb"(?m)^>(>*From )", rb"\1", own) if starts else own, attached)
            rows.append(
                Row(cells, line, last, section=f"{excerpt(cells['subject'], 100)} (from {excerpt(cells['from'], 80)})")
            )
        except (ValueError, LookupError, AttributeError, TypeError, BinaryError):
            rows.append(Row({}, line, last, broken=True))
        line += own.count(b"\n")
    notes = [f"skipped {counted(len(attached), 'attachment')} ({listed(attached, 3)}); save one to read it"] * bool(
        attached
    )
    if garbled := [row.line for row in rows if any("\ufffd" in cell for cell in row.cells.values())]:
        notes.append(f"some letters could not be decoded in the mail at line {listed(garbled)}")
    fields = ("subject", "from", "body") if source.options.searching else ("subject", "body")
    return Content(tables=[Table(lambda: iter(rows), _FIELDS, text_fields=fields)], notes=notes)


def _cells(data: bytes, attached: list[str]) -> dict[str, str]:
    message = cast(EmailMessage, email.message_from_bytes(data, policy=email.policy.default))
    cells = {name: " ".join(str(message.get(name, "")).split()) for name in _FIELDS[:-1]}
    with suppress(AttributeError):
        cells["date"] = message["date"].datetime.strftime("%Y-%m-%d %H:%M:%S")
    forwarded = [part.get_payload(0) for part in message.walk() if part.get_content_type() == "message/rfc822"]
    attached += [part.get_filename() or part.get_content_type() for part in message.walk() if _is_skipped(part)]
    cells["body"] = "\n\n".join(filter(None, (_body(cast(EmailMessage, own)) for own in (message, *forwarded))))
    return {name: well_formed(cell) for name, cell in cells.items()}


def _is_skipped(part: EmailMessage) -> bool:
    """Pictures in the text and signatures are no loss."""
    if part.is_multipart() or "signature" in part.get_content_subtype():
        return False
    return part.is_attachment() or not (part.get_content_type() in _TEXTS or part.get_content_maintype() == "image")


def _body(part: EmailMessage) -> str:
    """All text that is no attachment, and one of each set of alternatives."""
    if part.is_attachment() or part.get_content_maintype() == "message":
        return ""
    if part.is_multipart():
        parts = cast(list[EmailMessage], list(part.iter_parts()))
        if part.get_content_subtype() != "alternative":
            return "\n\n".join(filter(None, map(_body, parts)))
        # The plain one, unless it is a stub such as "View this mail in your browser".
        bodies = [(_body(own), 2 if own.get_content_type() == "text/plain" else 1) for own in parts]
        return max(bodies, key=lambda body: len(body[0]) * body[1], default=("", 0))[0]
    if part.get_content_type() not in _TEXTS:
        return ""
    data = cast(bytes, part.get_payload(decode=True))
    try:
        text = data.decode(_MEANT.get(charset := part.get_content_charset() or "", charset))
    except (LookupError, ValueError):
        text = decode(data)[0]
    return (visible_text(text).text if part.get_content_subtype() == "html" else with_newlines(text)).strip()
