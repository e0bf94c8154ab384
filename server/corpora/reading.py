"""Read one file into a document. Whatever is wrong with the file is said in the document's notes."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...errors import first_line
from .. import limits
from ..files import machine_made, secrets
from ..files.file import File, read_bytes, read_parts
from ..readers import TEXT, format_of, read_content
from ..readers.content import BinaryError, Content, NotNowError, ReadOptions, Source, UnreadableError
from ..readers.decode import decode
from ..readers.extract import Extract
from ..readers.formulas import ADDED_COLUMNS, unguarded
from ..readers.table import FieldError, Row, Table, fold
from .document import Document
from .items import document_of
from .log_items import collapse

_SNIFF_BYTES = 8192
_ARCHIVES = (".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".7z", ".rar")


class _LeftOutError(Exception):
    pass


def read_document(file: File, options: ReadOptions, extract: Extract | None = None) -> Document:
    """`extract` is what an earlier parse of a packed file gave, or takes what this one gives. Raises InputError."""
    try:
        if options.split == "templates":
            return collapse(_log_parts(file, options, extract), options, file.shown)
        return document_of(_screened(file, content_of(file, options, extract)), options, ADDED_COLUMNS * file.is_result)
    except _LeftOutError as reason:
        return Document(skipped=str(reason))
    except FieldError as error:
        return Document(is_table=True, field_error=str(error))
    except OSError as error:
        note = f"could not be read ({error.strerror or first_line(error)})"
        # A change of permissions shows in the stamp.
        return Document(notes=[note], is_passing=True, may_heal=not isinstance(error, PermissionError))
    except NotNowError as error:
        return Document(notes=[str(error)], is_passing=True)
    except UnreadableError as error:
        is_counted = isinstance(error, BinaryError) and not file.named
        return Document(skipped="binary") if is_counted else Document(notes=[str(error)])


def content_of(file: File, options: ReadOptions, extract: Extract | None = None) -> Content:
    """Raises OSError, UnreadableError and FieldError."""
    form = format_of(file.ending)
    if file.ending in _ARCHIVES:
        raise UnreadableError("is an archive; unpack it") if file.named else BinaryError
    if form is TEXT and file.size > 8 * _SNIFF_BYTES and starts_as_binary(file):
        raise BinaryError
    if form.is_packed and file.size > limits.FILE_BYTES:
        raise UnreadableError(f"is over the limit of {limits.FILE_BYTES >> 20} MB for one file; split it")
    if form.is_parsed and not file.size:
        return Content()
    if form.is_packed:
        content = (extract or Extract()).content(lambda: _source(file, options), options)
    else:
        content = read_content(_source(file, options))
    if file.is_result and file.ending == ".csv":
        content.tables = [
            replace(table, rows=partial(_unguarded_rows, table), header=tuple(map(unguarded, table.header)))
            for table in content.tables
        ]
    return content if file.sheet is None else _one_sheet(content, file.sheet)


def starts_as_binary(file: File) -> bool:
    try:
        decode(file.content[:_SNIFF_BYTES] if file.content else read_bytes(file.real, _SNIFF_BYTES))
    except BinaryError:
        return True
    return False


def _source(file: File, options: ReadOptions) -> Source:
    data = read_bytes(file.real, limits.FILE_BYTES) if file.content is None else file.content
    return Source(data, file.ending, file.named, options)


def _unguarded_rows(table: Table) -> Iterator[Row]:
    for row in table.rows():
        yield row._replace(cells={unguarded(name): unguarded(cell) for name, cell in row.cells.items()})


def _one_sheet(content: Content, sheet: str) -> Content:
    names = [table.sheet for table in content.tables if table.sheet]
    if not (
        found := [name for name in names if name == sheet] or [name for name in names if fold(name) == fold(sheet)]
    ):
        raise UnreadableError(
            f"has no sheet {sheet!r}; " + (f"name one of: {', '.join(names)}" if names else "drop the #")
        )
    return replace(content, tables=[table for table in content.tables if table.sheet == found[0]])


def _screened(file: File, content: Content) -> Content:
    """Raises if the text shows that this is no file for a walk."""
    if file.named:
        return content
    cells = (cell for table in content.tables for row in table.rows() for cell in row.cells.values() if len(cell) > 60)
    if any(map(secrets.holds_private_key, itertools.chain((block.text for block in content.blocks), cells))):
        raise _LeftOutError(secrets.REASON)
    is_code = content.is_verbatim and content.blocks[0].kind == "code"
    # A walk lets such a name through only if its glob spelled it out.
    is_meant = machine_made.is_machine_name(file.shown.rpartition("/")[2], is_folder=False)
    if is_code and not is_meant and machine_made.is_machine_code(content.blocks[0].text, file.ending):
        raise _LeftOutError(machine_made.REASON)
    return content


def _log_parts(file: File, options: ReadOptions, extract: Extract | None) -> Iterator[tuple[Content, int]]:
    """Each part with the number of lines before it. In parts, a long log takes no more memory than a short one."""
    is_lines = format_of(file.ending) is TEXT and file.ending not in (".csv", ".tsv", ".tab", ".json")
    if not is_lines or file.ending in _ARCHIVES or file.content is not None:
        yield _screened(file, content_of(file, options, extract)), 0
        return
    before = 0
    for part in read_parts(file.real):
        content = _screened(file, read_content(Source(part, file.ending, file.named, options)))
        yield content, before
        before += content.blocks[0].text.count("\n") if content.blocks else part.count(b"\n")
