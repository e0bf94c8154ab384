"""What every reader takes and gives: bytes in, located blocks or rows out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from .tables import Table

if TYPE_CHECKING:
    from .tables.sheets import Sheet

Genre = Literal["prose", "asciidoc", "speech", "code", "log", "diff"]
"""What a text is, which decides how it is cut into passages."""

LineRange = tuple[int, int]
"""A first and a last line of a file, counted from 1."""

EMBEDDED_OBJECT_NOTE = "skipped an embedded object, such as a sheet or an equation"
HIDDEN_TEXT_NOTE = "skipped text that is hidden in it"


class ReadOptions(NamedTuple):
    """What a call asks of the readers. The keys of the stored index hold these fields, in this order."""

    field: str | None = None
    split: str = "auto"
    """What the caller asked for."""
    text_split: str = "passages"
    """What that means for a file that is not a table."""
    searching: bool = False
    argument: str = "field"
    """Where `field` came from, for messages."""
    besides: str = ""
    """A field that is known not to be the text."""
    where: str = ""
    """Only for templates, whose lines must be chosen before they are collapsed."""
    by: str = ""
    """Likewise, what to count their lines by."""

    @property
    def wants_rows(self) -> bool:
        return bool(self.field) or self.split in ("auto", "rows", "templates")


class Source(NamedTuple):
    """A file as a reader gets it."""

    data: bytes
    ending: str
    named: bool
    """The caller named this very file."""
    options: ReadOptions
    name: str = ""
    """The file's name, without its folder."""
    attachment_levels: int = 0
    """How deep to open the files that are attached to a mail. With 0 they are only named."""
    path: str = ""
    """Where it is on disk, if it is."""
    root: str = ""
    """The folder outside which no other file may be read for it."""


class Block(NamedTuple):
    """A run of text with one place, such as a page or a notebook's cell."""

    text: str
    """Headings in prose are written as in Markdown."""
    genre: Genre = "prose"
    place: Mapping[str, int | str | None] = {}
    """Such as its page."""
    lines: list[LineRange] | None = None
    """Where in the file each line of the text is. Without it, lines count as `Content.printed` has them."""
    speaker: str = ""
    """Of speech, in which each line is a sentence and the block is one passage."""
    times: list[str] | None = None
    """Of speech: when each line starts."""

    def printed(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


class Attachment(NamedTuple):
    """A file that was attached to a mail, and what its reader found in it."""

    row: int
    """The message, counted from 1."""
    name: str
    content: "Content"


@dataclass
class Content:
    """All that a reader found in a file."""

    blocks: list[Block] = field(default_factory=list[Block])
    tables: list[Table] = field(default_factory=list[Table])
    notes: list[str] = field(default_factory=list[str])
    sheets: list["Sheet"] = field(default_factory=list["Sheet"])
    """A workbook's cells. They become tables once the caller's `field` is known."""
    guessed_encoding: str | None = None
    is_verbatim: bool = False
    """Whether the one block is the file's own text, line for line."""
    attachments: list[Attachment] = field(default_factory=list[Attachment])
    is_passing: bool = False
    """A part is missing through a fault of this moment, so it must not be stored."""

    def printed(self) -> str:
        """The text as the command `text` shows it."""
        parts = [block.printed() for block in self.blocks]
        parts += [table.printed() for table in self.tables]
        for attachment in self.attachments:
            parts += [f"# Attachment {attachment.name} (message {attachment.row})", attachment.content.printed()]
        return "\n\n".join(parts)


class UnreadableError(Exception):
    """A file gives no text. The message follows its name, and says what to do."""


class NotNowError(UnreadableError):
    """The fault is this installation's or this moment's, so it is neither stored nor remembered."""


class PasswordError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("has a password; save a copy without one")


class ScanError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("is a scan or a picture, with no text; save it as PDF, to read it by OCR")


class BinaryError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("is binary, not text")
