"""EML, mbox and Maildir. Each message is a row of a table, so `where` and `by` work on senders and dates."""

import itertools
import re
from collections.abc import Iterator

from ..content import BinaryError, Content, Source
from .message import Letter
from .mime import as_sent, parse_message
from .table import mail_content

# Thunderbird may write no sender and no date there.
_SEPARATOR = re.compile(rb"\nFrom (?:\S+ +[^\n]{0,100}\d\d:\d\d[^\n]*|-? ?\r?)\n(?=[\w-]+:)")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_APPLE_LENGTH = re.compile(rb"(\d{1,10}) *\n")
_THUNDERBIRD_STATUS = re.compile(rb"\nX-Mozilla-Status: ([0-9a-fA-F]{4})")
_DELETED_FLAG = 0x0008
_STATUS_BYTES = 500
_BROKEN = (ValueError, LookupError, AttributeError, TypeError, RecursionError, BinaryError)


def read(source: Source) -> Content:
    return mail_content(letters_in(source.data, source.ending), source)


def letters_in(data: bytes, ending: str) -> Iterator[Letter]:
    data = as_sent(data)
    length = _APPLE_LENGTH.match(data)
    if length:
        # Apple Mail puts the length before a message, and its own notes behind it.
        yield _letter(data[length.end() : length.end() + int(length[1])], 2, is_in_mbox=False)
    elif ending == ".mbox" or data.lstrip().startswith(b"From "):
        yield from _letters_of_mbox(data)
    else:
        yield _letter(data, 1, is_in_mbox=False)


def _letters_of_mbox(data: bytes) -> Iterator[Letter]:
    starts = [separator.start() + 1 for separator in _SEPARATOR.finditer(data)]
    line = 1
    for start, end in itertools.pairwise([0, *starts, len(data)]):
        stored = data[start:end]
        if not stored.isspace():
            yield _letter(stored, line, is_in_mbox=True)
        line += stored.count(b"\n")


def _letter(stored: bytes, line: int, *, is_in_mbox: bool) -> Letter:
    end_line = line + stored.rstrip().count(b"\n")
    if is_in_mbox and _is_deleted(stored):
        return Letter(None, line, end_line, is_deleted=True)
    if is_in_mbox and b">From " in stored:
        stored = _ESCAPED_FROM.sub(rb"\1", stored)
    try:
        return Letter(parse_message(stored.lstrip()), line, end_line)
    except _BROKEN:
        return Letter(None, line, end_line)


def _is_deleted(stored: bytes) -> bool:
    """Thunderbird only marks a message that is deleted or moved, until the folder is compacted."""
    status = _THUNDERBIRD_STATUS.search(stored, 0, _STATUS_BYTES)
    return bool(status and int(status[1], 16) & _DELETED_FLAG)
