"""Make tables and logs, and read them with no server."""

import io
import zipfile
from types import SimpleNamespace

import xlsxwriter

from mcp_local_semantics.server.files.file import File, stamp_of
from mcp_local_semantics.server.items.reading import read_document
from mcp_local_semantics.server.readers.content import ReadOptions

TEXT_SPLITS = {"auto": "passages", "rows": "lines"}


class Bold(list):
    """A row in bold type."""


def read(name, content, field=None, split="auto", *, searching=False, extract=None):
    """The document of a named file, with its `items`."""
    data = content if isinstance(content, bytes) else content.encode()
    file = File(name, name, "", (len(data), 0, 0, 0), named=True, content=data)
    return read_file(file, field, split, searching=searching, extract=extract)


def read_file(file, field=None, split="auto", *, searching=False, extract=None, where=""):
    options = ReadOptions(field, split, TEXT_SPLITS.get(split, split), searching, where=where)
    document = read_document(file, options, extract)
    absent = dict.fromkeys(("row", "section", "hidden"))
    document.items = [
        SimpleNamespace(text=text, **absent | document.place(position)) for position, text in enumerate(document.texts)
    ]
    return document


def on_disk(path, content, named=True):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return File(str(path), path.name, str(path.parent), stamp_of(path.stat()), named=named)


def workbook(finish=None, options=None, **sheets):
    """An XLSX file with these rows on each sheet. `finish` gets the book and its first sheet."""
    data = io.BytesIO()
    settings = {"in_memory": True, "default_date_format": "yyyy-mm-dd"} | (options or {})
    with xlsxwriter.Workbook(data, settings) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row, bold if isinstance(row, Bold) else None)
        if finish:
            finish(book, book.worksheets()[0])
    return data.getvalue()


def members_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()
