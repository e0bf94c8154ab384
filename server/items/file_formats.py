"""Which format a file has, and which version of its reader applies."""

import errno
from functools import lru_cache

from ..files.file import File, Stamp, read_bytes
from ..readers import formats
from ..readers.content import ReadOptions
from ..readers.formats import HEAD_BYTES, Format, format_by_head, needs_a_look

_REMEMBERED_FILES = 1 << 15


def format_of_file(file: File) -> Format:
    """The format of a file. While it cannot be opened, that of its ending."""
    try:
        return sure_format_of_file(file)
    except OSError:
        return formats.format_of(file.ending)


def sure_format_of_file(file: File) -> Format:
    """The format of a file, by its ending and its first bytes. Raises OSError."""
    if not file.size or not needs_a_look(file.ending):
        return formats.format_of(file.ending)
    if file.content is not None:
        return format_by_head(file.ending, file.content[:HEAD_BYTES])
    return _format_on_disk(file.real, file.ending, file.stamp)


def reader_version(file: File, options: ReadOptions | None) -> int:
    """The version that a stored document of this file must have. `options` is None for an extract."""
    form = format_of_file(file)
    if options is None or form is not formats.TEXT:
        return form.version
    # A caller can have any text read as a log or a table.
    if options.split == "templates":
        return formats.LOG.version
    if options.field or options.split == "rows":
        return formats.TEXT_TABLE.version
    return form.version


@lru_cache(_REMEMBERED_FILES)
def _format_on_disk(path: str, ending: str, stamp: Stamp) -> Format:
    """`stamp` is part of the key, so that an edited file is looked at again."""
    head = read_bytes(path, HEAD_BYTES)
    if not head:
        raise OSError(errno.EAGAIN, "it gave no bytes")
    return format_by_head(ending, head)
