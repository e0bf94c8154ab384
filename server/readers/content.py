"""What every reader takes and gives: bytes in, located blocks or rows out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .table import Table

Kind = Literal["prose", "code", "log"]

_LIKE_A_HEADING = re.compile(r"^(?=[#=]{1,6}[ \t])", re.MULTILINE)


class ReadOptions(NamedTuple):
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

    @property
    def wants_rows(self) -> bool:
        return bool(self.field) or self.split in ("auto", "rows", "templates")


class Source(NamedTuple):
    data: bytes
    ending: str
    named: bool
    options: ReadOptions


class Block(NamedTuple):
    text: str
    """Headings in prose are written as in Markdown."""
    kind: Kind = "prose"
    place: Mapping[str, int | str | None] = {}
    """Such as its page."""
    lines: list[tuple[int, int]] | None = None
    """The first and last line in the file of each line of the text. Else lines count as `printed` has them."""


@dataclass
class Content:
    blocks: list[Block] = field(default_factory=list[Block])
    tables: list[Table] = field(default_factory=list[Table])
    notes: list[str] = field(default_factory=list[str])
    grids: dict[str, list[list[str]]] = field(default_factory=dict[str, list[list[str]]])
    """A workbook's cells by sheet, from row 1. They become tables once the caller's `field` is known."""
    guessed_encoding: str | None = None
    is_verbatim: bool = False
    """Whether the one block is the file's own text, line for line."""

    def printed(self) -> str:
        return "\n\n".join([*(block.text for block in self.blocks), *(table.printed() for table in self.tables)])


def heading(text: str, level: int) -> str:
    return f"{'#' * min(max(level, 1), 6)} {' '.join(text.split())}" if text.strip() else ""


def table_row(cells: Iterable[str]) -> str:
    own = [" ".join(cell.split()) for cell in cells]
    return f"| {' | '.join(own)} |" if any(own) else ""


def body(text: str) -> str:
    """Text that is no heading, even if it begins as Markdown's do."""
    return _LIKE_A_HEADING.sub(" ", text.strip())


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(part.rstrip() for part in parts if part.strip())


class UnreadableError(Exception):
    """A file gives no text. The message follows its name, and says what to do."""


class NotNowError(UnreadableError):
    """The fault is this installation's or this moment's, so it is not stored."""


class PasswordError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("has a password; save a copy without one")


class ScanError(UnreadableError):
    ADVICE = "make it searchable with an OCR program"

    def __init__(self) -> None:
        super().__init__(f"is a scan or a picture, with no text; {self.ADVICE}")


class BinaryError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("is binary, not text")
