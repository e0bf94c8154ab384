"""Messages as a table, with a row for each."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...text.wording import counted, excerpt, listed, well_formed
from ..content import Content, Source
from ..tables import Row, Table
from . import phrases
from .attachments import Attachments
from .message import Letter, Message
from .quotes import divide
from .signatures import without_signatures

_FIELDS: tuple[str, ...] = ("subject", "from", "to", "cc", "date", "body")
_LEFT_OUT_NOTE = "quoted mail and signatures were left out of the text; the column `body` has them"

_EMPTY_LINES = re.compile(r"\n\s*\n")
_TRAILING_RULE = re.compile(r"[-_=*]{2,}")


def mail_content(letters: Iterable[Letter], source: Source) -> Content:
    rows: list[Row] = []
    attachments = Attachments(source)
    deleted = 0
    for letter in letters:
        if letter.is_deleted:
            deleted += 1
        elif letter.message is None:
            rows.append(Row({}, letter.line, letter.end_line, broken=True))
        else:
            rows.append(_row(letter.message, letter))
            for message in _with_enclosed(letter.message):
                attachments.take(message.files, row=len(rows))
    notes = [*attachments.notes(), *_notes_on_rows(rows)]
    if deleted:
        notes.append(f"skipped {counted(deleted, 'message')} marked as deleted")
    text_fields = ("subject", "from", "body") if source.options.searching else ("subject", "body")
    table = Table(lambda: iter(rows), _FIELDS, text_fields=text_fields)
    return Content(
        tables=[table], notes=notes, attachments=attachments.opened, is_passing=attachments.has_passing_failure
    )


def _row(message: Message, letter: Letter) -> Row:
    forwarded = [_as_forwarded(enclosed) for enclosed in _with_enclosed(message) if enclosed is not message]
    values = (message.subject, message.sender, message.to, message.cc, message.date, _joined(message.body, forwarded))
    cells = dict(zip(_FIELDS, map(well_formed, values), strict=True))
    words = new_words(message)
    wording = {} if words.is_all else {"body": well_formed(_joined(words.text, forwarded))}
    if not cells["body"] and not cells["subject"]:
        # Without any text it would be no item, and its attachments would have no place.
        names = [file.name for enclosed in _with_enclosed(message) for file in enclosed.files]
        wording = {"body": well_formed(" ".join(names))}
    section = f"{excerpt(cells['subject'], 100)} (from {excerpt(cells['from'], 80)})"
    return Row(cells, letter.line, letter.end_line, section=section, wording=wording)


def _with_enclosed(message: Message) -> Iterator[Message]:
    yield message
    for enclosed in message.enclosed:
        yield from _with_enclosed(enclosed)


def _as_forwarded(message: Message) -> str:
    return "\n".join(filter(None, (message.subject, message.sender, message.body)))


def _joined(text: str, forwarded: list[str]) -> str:
    return "\n\n".join(filter(None, (text, *forwarded)))


def _notes_on_rows(rows: list[Row]) -> list[str]:
    notes: list[str] = []
    garbled = [row.line for row in rows if "\ufffd" in "".join(row.cells.values())]
    if garbled:
        notes.append(f"some letters could not be decoded in the mail at line {listed(garbled)}")
    if any(row.wording and row.cells["body"] for row in rows):
        notes.append(_LEFT_OUT_NOTE)
    return notes


class NewWords(NamedTuple):
    text: str
    is_all: bool
    """Nothing was left out."""


def new_words(message: Message) -> NewWords:
    is_forward = bool(phrases.FORWARD_SUBJECT.match(message.subject))
    is_reply = not is_forward and (message.is_in_thread or bool(phrases.REPLY_SUBJECT.match(message.subject)))
    parts = divide(message.body, is_reply=is_reply, is_forward=is_forward)
    unsigned = without_signatures(parts.written, message.sender)
    if not parts.has_quotes and unsigned == parts.written:
        return NewWords(message.body, is_all=True)
    runs = [_joined_lines(lines) for lines in (*unsigned, parts.passed_on)]
    text = "\n\n".join(filter(None, runs))
    # Whoever only quotes means what is quoted.
    if not text:
        return NewWords(message.body, is_all=True)
    return NewWords(text, is_all=False)


def _joined_lines(lines: list[str]) -> str:
    """Lines as a text, without the rule that stood above what was taken away."""
    text = _EMPTY_LINES.sub("\n\n", "\n".join(lines).strip())
    above, _, last_line = text.rpartition("\n")
    return above.rstrip() if _TRAILING_RULE.fullmatch(last_line) else text
