"""One file for each format. A new format is a module with `read(Source) -> Content`, and a line in `formats.py`."""

import importlib

from ...errors import SemanticsError, first_line
from .content import Content, NotNowError, Source, UnreadableError
from .formats import Format, format_of, is_never_text

__all__ = ["format_of", "is_never_text", "read_content"]


def read_content(source: Source, form: Format | None = None) -> Content:
    """Read a file's bytes in a format, by default that of its ending. Raises UnreadableError and FieldError."""
    form = form or format_of(source.ending)
    try:
        # A format's libraries are imported when its first file is met.
        reader = importlib.import_module(f".{form.module}", __name__)
        return reader.read(source)
    except (UnreadableError, SemanticsError):
        raise
    except Exception as error:
        if not form.is_parsed:
            raise
        raise _explained(error) from error


def _explained(error: Exception) -> UnreadableError:
    """What to say of a parser's failure. Each parser has its own kinds."""
    # Parsers work on bytes in memory, so an error that the system numbered is not the file's fault.
    is_from_system = isinstance(error, OSError) and error.errno is not None
    if is_from_system or isinstance(error, ImportError | MemoryError):
        return NotNowError(f"could not be read ({first_line(error)}); check the memory and the install")
    return UnreadableError(f"is damaged, or not what its name says ({type(error).__name__}); open it and save it again")
