"""A message, whichever format it was stored in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_NESTING = 20
"""Of a message's parts, and of messages that are forwarded inside each other."""


class AttachedFile(NamedTuple):
    name: str
    load: Callable[[], bytes]
    """Gives its bytes. Most attachments are never opened."""


@dataclass
class Message:
    subject: str = ""
    sender: str = ""
    to: str = ""
    cc: str = ""
    date: str = ""
    body: str = ""
    """All its text, with quoted lines marked as in plain mail."""
    is_in_thread: bool = False
    """Its headers say that it follows another."""
    enclosed: list["Message"] = field(default_factory=list["Message"])
    """The messages that it forwards whole."""
    files: list[AttachedFile] = field(default_factory=list[AttachedFile])


class Letter(NamedTuple):
    """A message at its place in a file."""

    message: Message | None
    """None if it is broken or deleted."""
    line: int
    end_line: int
    is_deleted: bool = False
