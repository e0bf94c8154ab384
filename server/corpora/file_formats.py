"""Which format a file has, and which version of its reader applies."""

from ..files.file import File
from ..readers import formats
from ..readers.content import ReadOptions
from ..readers.formats import Format


def format_of_file(file: File) -> Format:
    return formats.format_of(file.ending)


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
