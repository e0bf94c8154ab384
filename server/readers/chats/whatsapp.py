"""A chat as lines that begin with a time and a sender, which is how WhatsApp exports it."""

import re
from collections.abc import Iterator

from ..content import Content, Source
from ..decoding import decode
from ..tables import Row, Table

_TIME = r"\d{1,4}[./-]\d\d?[./-]\d{1,4},?\s\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
# A colon inside open quotes is part of a notice, such as of a new name for the group.
_SENDER = r'(?:[^:\n"“]|"[^:\n"]*"|“[^:\n”]*”){1,60}'
_MESSAGE = re.compile(rf"\u200e?(?:\[({_TIME})\]\s|({_TIME})\s[-–]\s)(?:({_SENDER}):\s)?(.*)")
_NO_WORDS = re.compile(r"\u200e.*|<[^<>]{1,60}>|(?:This message was deleted|You deleted this message)\.?|null")
_LOG_LEVEL = re.compile(r"\b(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|TRACE)\b|[][=]")
_SAMPLE_LINES = 40


def is_whatsapp(head: str) -> bool:
    """A log has such lines too, but no people who take turns."""
    lines = head.splitlines()[:_SAMPLE_LINES]
    if not lines or not _MESSAGE.match(lines[0]):
        return False
    starts = list(filter(None, map(_MESSAGE.match, lines)))
    senders = [start[3] for start in starts if start[3]]
    are_people = not any(_LOG_LEVEL.search(sender) for sender in senders)
    return are_people and 2 * len(senders) > len(starts) and len(set(senders)) < len(senders)


def read(source: Source) -> Content:
    from .. import text

    if not source.options.wants_rows:
        return text.read(source)
    decoded = decode(source.data)
    table = Table(lambda: _rows(decoded.text), ("time", "sender", "text"), text_fields=("text",))
    return Content(tables=[table], guessed_encoding=decoded[1])


def _rows(text: str) -> Iterator[Row]:
    """A notice, such as of a picture or a new member, is a row without text."""
    lines = text.rstrip().split("\n" if "\n" in text else "\r")
    starts = [(index, start) for index, line in enumerate(lines) if (start := _MESSAGE.match(line))]
    ends = [index for index, _ in starts[1:]] + [len(lines)]
    for (index, start), end in zip(starts, ends, strict=False):
        words = "\n".join([start[4], *lines[index + 1 : end]]).strip()
        time = " ".join((start[1] or start[2]).replace(",", "").split())
        is_notice = not start[3] or _NO_WORDS.fullmatch(words)
        cells = {"time": time, "sender": (start[3] or "").strip("\u200e\u202a\u202c~\u202f "), "text": words}
        yield Row(cells, index + 1, end, wording={"text": ""} if is_notice else {})
