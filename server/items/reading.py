"""Read one file into a document. Whatever is wrong with the file is said in the document's notes."""

import posixpath
from collections.abc import Iterator
from functools import partial

from ...errors import first_line
from .. import limits
from ..files.file import File, read_bytes
from ..readers import formats, read_content
from ..readers.content import BinaryError, Content, NotNowError, ReadOptions, Source, UnreadableError
from ..readers.decoding import decode
from ..readers.extract import Extract
from ..readers.formats import Format
from ..readers.tables import FieldError, Table
from ..readers.tables.formulas import ADDED_COLUMNS
from ..readers.tables.names import fold
from .document import Document
from .file_formats import sure_format_of_file
from .filling import document_of
from .log_items import collapse, comes_in_parts, log_parts
from .screening import LeftOutError, may_hold_secret, screen

ATTACHMENT_LEVELS = 3
"""An attached mail may have attachments of its own."""

_SAMPLE_BYTES = 8192
_LEAST_SAMPLED_BYTES = 8 * _SAMPLE_BYTES
"""A smaller file is read whole as soon as a sample of it."""


def read_document(
    file: File, options: ReadOptions, extract: Extract | None = None, *, is_wary: bool = False
) -> Document:
    """The document of a file. `is_wary` leaves attachments alone. Raises InputError past a limit of the whole call."""
    try:
        if options.split == "templates":
            return collapse(_screened_parts(file, options, extract), options, file.shown, file.modified)
        levels = ATTACHMENT_LEVELS if searches_attachments(options) and not is_wary else 0
        content = content_of(file, options, extract, levels)
        content.is_passing |= is_wary
        screen(file, content)
        document = document_of(content, options, ADDED_COLUMNS if file.is_result else ())
        if sure_format_of_file(file) is formats.SQLITE:
            # A writer may change a database, through its log, and leave the file itself as it was.
            document.is_passing = document.may_heal = True
        return document
    except LeftOutError as reason:
        return Document(skipped=str(reason))
    except FieldError as error:
        return Document(is_table=True, field_error=str(error))
    except OSError as error:
        # Even "Permission denied" may pass with no change to the file: on Windows it is another program's lock.
        return _passing_failure(f"could not be read ({error.strerror or first_line(error)})")
    except NotNowError as error:
        return _passing_failure(str(error))
    except UnreadableError as error:
        if isinstance(error, BinaryError) and not file.named:
            return Document(skipped="binary")
        return Document(notes=[str(error)])


def searches_attachments(options: ReadOptions) -> bool:
    """To group or label mail, each message must stay one item."""
    return options.searching and not options.field and options.split not in ("templates", "files")


def content_of(file: File, options: ReadOptions, extract: Extract | None = None, attachment_levels: int = 0) -> Content:
    """What a file's reader finds in it. Raises OSError, UnreadableError and FieldError."""
    form = sure_format_of_file(file)
    _refuse_unread(file, form)
    if form.is_parsed and not file.size:
        return Content()
    read = partial(_read, file, form, options, attachment_levels)
    extract = extract or Extract()
    content = extract.content(read, options) if form.is_packed else read()
    if may_hold_secret(extract.packed):
        # It is stored before any masking.
        extract.packed = b""
    if file.sheet is not None:
        content.tables = _tables_on_sheet(content.tables, file.sheet)
    return content


def starts_as_binary(file: File) -> bool:
    sample = file.content[:_SAMPLE_BYTES] if file.content else read_bytes(file.real, _SAMPLE_BYTES)
    try:
        decode(sample)
    except BinaryError:
        return True
    return False


def _passing_failure(note: str) -> Document:
    return Document(notes=[note], is_passing=True, may_heal=True)


def _refuse_unread(file: File, form: Format) -> None:
    """Raise UnreadableError for a file that is not worth reading whole."""
    if form is formats.ARCHIVE:
        raise UnreadableError("is an archive; unpack it") if file.named else BinaryError
    if form is formats.SQLITE and not file.named:
        raise BinaryError
    if form.module == "text" and file.size > _LEAST_SAMPLED_BYTES and starts_as_binary(file):
        raise BinaryError
    if form.is_packed and file.size > limits.FILE_BYTES:
        raise UnreadableError(f"is over the limit of {limits.FILE_BYTES >> 20} MB for one file; split it")


def _read(file: File, form: Format, options: ReadOptions, attachment_levels: int) -> Content:
    most_bytes = formats.HEAD_BYTES if form is formats.SQLITE else limits.FILE_BYTES
    data = read_bytes(file.real, most_bytes) if file.content is None else file.content
    if file.size and not data:
        raise NotNowError("could not be read (it gave no bytes); if it is on a cloud drive, download it")
    source = Source(data, file.ending, file.named, options, posixpath.basename(file.shown), attachment_levels)
    if file.content is None:
        source = source._replace(path=file.real, root=file.root)
    return read_content(source, form)


def _screened_parts(file: File, options: ReadOptions, extract: Extract | None) -> Iterator[tuple[Content, int]]:
    """The parts of a log, each with the number of lines before it."""
    if comes_in_parts(file, sure_format_of_file(file)):
        parts = log_parts(file, options)
    else:
        parts = [(content_of(file, options, extract), 0)]
    for content, lines_before in parts:
        screen(file, content)
        yield content, lines_before


def _tables_on_sheet(tables: list[Table], sheet: str) -> list[Table]:
    names = list(dict.fromkeys(table.sheet for table in tables if table.sheet))
    if not names:
        raise UnreadableError(f"has no sheet {sheet!r}; drop the #")
    alike = [name for name in names if fold(name) == fold(sheet)]
    if not alike:
        raise UnreadableError(f"has no sheet or table {sheet!r}; name one of: {', '.join(names)}")
    meant = sheet if sheet in names else alike[0]
    return [table for table in tables if table.sheet == meant]
