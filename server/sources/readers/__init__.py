"""One file for each format. A new format is a module with `read(Source) -> Content`, and a line in `FORMATS`."""

import importlib
from typing import NamedTuple

from .content import Content, Source


class Format(NamedTuple):
    module: str
    is_packed: bool = True
    """Not text on disk. What its parser extracts is kept."""

    @property
    def is_parsed(self) -> bool:
        """Whether it needs a parser, which runs in a process of its own."""
        return self.module != "text"


TEXT = Format("text", is_packed=False)
FORMATS: dict[str, Format] = {}


def format_of(ending: str) -> Format:
    return FORMATS.get(ending, TEXT)


def read_content(source: Source) -> Content:
    """A format's libraries are imported when its first file is met. Raises UnreadableError and FieldError."""
    return importlib.import_module(f".{format_of(source.ending).module}", __name__).read(source)
