"""Open the files that are attached to the messages of one file, within limits, and name those that are not read."""

import io
import os
import zipfile
from collections import defaultdict
from contextlib import suppress
from functools import partial

from ....errors import InputError
from ...files import secrets
from ...text.wording import counted, listed, well_formed
from .. import formats, read_content
from ..content import Attachment, BinaryError, Content, NotNowError, ReadOptions, Source, UnreadableError
from ..extract import Extract
from ..formats import HEAD_BYTES, format_by_head
from .message import AttachedFile

MAX_BYTES = 64 << 20
"""Of one attachment, unpacked."""
MAX_TOTAL_BYTES = 512 << 20
"""Of all attachments in one file, unpacked."""

_MAX_REASONS = 3
_NOT_READ = "save one to read it"
_OPTIONS = ReadOptions(searching=True)


class Attachments:
    """What became of the attachments in one file."""

    def __init__(self, source: Source) -> None:
        self.opened: list[Attachment] = []
        self.has_passing_failure = False
        self._levels = source.attachment_levels
        self._bytes_left = MAX_TOTAL_BYTES
        self._skipped: defaultdict[str, list[str]] = defaultdict(list)
        """The names of those that were not read, by the reason."""
        self._inner_notes: list[str] = []

    def take(self, files: list[AttachedFile], row: int) -> None:
        for file in files:
            name = well_formed(file.name)
            if not self._levels:
                self._skipped[_NOT_READ].append(name)
                continue
            try:
                content = self._content(name, file)
            except (UnreadableError, InputError) as error:
                self._skipped[_reason(error)].append(name)
                self.has_passing_failure |= isinstance(error, NotNowError)
                continue
            self.has_passing_failure |= content.is_passing
            self.opened.append(Attachment(row, name, content))
            self._inner_notes += [f"{note} (in {name})" for note in _notes_of(content)]

    def notes(self) -> list[str]:
        notes: list[str] = []
        for reason, names in self._skipped.items():
            told = reason if len(names) > 1 else reason.replace("each ", "it ", 1)
            notes.append(f"skipped {counted(len(names), 'attachment')} ({listed(names, 3)}); {told}")
        notes += self._inner_notes
        if len(notes) > _MAX_REASONS:
            notes[_MAX_REASONS:] = ["more was skipped or guessed in other attachments"]
        return notes

    def _content(self, name: str, file: AttachedFile) -> Content:
        if formats.is_never_text(name):
            raise BinaryError
        if secrets.is_secret_name(name):
            raise UnreadableError(f"is a {secrets.REASON}")
        data = file.load()
        self._count(_unpacked_size(data))
        ending = os.path.splitext(name)[1].lower()
        form = format_by_head(ending, data[:HEAD_BYTES])
        source = Source(data, ending, False, _OPTIONS, name, self._levels - 1)
        if not data:
            return Content()
        read = partial(read_content, source, form)
        return Extract().content(read, _OPTIONS) if form.is_packed else read()

    def _count(self, size: int) -> None:
        if size > MAX_BYTES:
            raise UnreadableError(f"unpacks to more than {MAX_BYTES >> 20} MB; {_NOT_READ}")
        if size > self._bytes_left:
            raise UnreadableError(f"is past the {MAX_TOTAL_BYTES >> 20} MB of attachments for one file; {_NOT_READ}")
        self._bytes_left -= size


def _notes_of(content: Content) -> list[str]:
    notes = list(content.notes)
    for table in content.tables:
        notes += table.located_notes()
    if content.guessed_encoding:
        notes.append(f"guessed the encoding: {content.guessed_encoding}")
    return notes


def _unpacked_size(data: bytes) -> int:
    if data.startswith(b"PK"):
        # The attachment's own reader says what is wrong with a damaged archive.
        with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
            return sum(entry.file_size for entry in archive.infolist())
    return len(data)


def _reason(error: Exception) -> str:
    if isinstance(error, BinaryError):
        return "no reader opens that kind"
    if isinstance(error, InputError):
        return _NOT_READ
    return f"each {error}"
