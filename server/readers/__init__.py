"""One file for each format. A new format is a module with `read(Source) -> Content`, and a line in `FORMATS`."""

import importlib
from typing import NamedTuple

from ...errors import SemanticsError, first_line
from .content import Content, NotNowError, Source, UnreadableError
from .unsupported import SAVE_AS


class Format(NamedTuple):
    module: str
    is_packed: bool = True
    """Not text on disk. What its parser extracts is kept."""

    @property
    def is_parsed(self) -> bool:
        """Whether it needs a parser, which runs in a process of its own."""
        return self.module != "text"


TEXT = Format("text", is_packed=False)
FORMATS = {
    ".pdf": Format("pdf"),
    **dict.fromkeys((".docx", ".docm"), Format("word")),
    ".odt": Format("opendocument"),
    ".epub": Format("epub"),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx"), Format("slides")),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), Format("workbook")),
    ".parquet": Format("parquet"),
    **dict.fromkeys((".eml", ".mbox"), Format("mail", is_packed=False)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format("webpage", is_packed=False)),
    ".ipynb": Format("notebook", is_packed=False),
    **dict.fromkeys(SAVE_AS, Format("unsupported")),
}


def format_of(ending: str) -> Format:
    return FORMATS.get(ending, TEXT)


def read_content(source: Source) -> Content:
    """A format's libraries are imported when its first file is met. Raises UnreadableError and FieldError."""
    form = format_of(source.ending)
    read = importlib.import_module(f".{form.module}", __name__).read
    try:
        return read(source)
    except (UnreadableError, SemanticsError):
        raise
    except Exception as error:
        if not form.is_parsed:
            raise
        if isinstance(error, ImportError | MemoryError):
            raise NotNowError(f"could not be read ({first_line(error)}); check the memory and the install") from error
        # Each parser has failures of its own.
        raise UnreadableError(
            f"is damaged, or not what its name says ({type(error).__name__}); open it and save it again"
        ) from error
