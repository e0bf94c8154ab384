"""Workbooks. What a file holds chooses its reader, since programs export all sorts of things under these names."""

import re
from collections.abc import Iterable

from .. import text
from ..content import BinaryError, Content, Source
from ..decoding import decode
from ..documents import webpage
from ..documents.archive import COMPOUND_FILE, open_archive
from ..documents.visible_text import decode_page
from .sheets import Sheet, html_tables, ods, xlsx, xml_2003
from .sheets.package import Package

_ARCHIVE = b"PK\x03\x04"
_BARE_WORKBOOK = re.compile(rb"\x09[\x00\x02\x04\x08][\x04-\x14]\x00")
"""How an XLS file begins that has no container around it."""
_MARKUP = re.compile(r"\s*<")
_TABLE_TAG = re.compile(r"<table[\s>]", re.IGNORECASE)
_HEAD_CHARS = 4000


def read(source: Source) -> Content:
    data = source.data
    notes: list[str] = []
    if data.startswith(_ARCHIVE):
        sheets = _sheets_in_archive(data, notes)
    elif data.startswith(COMPOUND_FILE) or _BARE_WORKBOOK.match(data):
        sheets = _sheets_of_xls(data, notes)
    else:
        return _read_as_text(source)
    return _content_of(sheets, notes)


def _sheets_in_archive(data: bytes, notes: list[str]) -> Iterable[Sheet]:
    archive = open_archive(data)
    if "content.xml" in archive.namelist():
        return ods.read_sheets(archive, notes)
    package = Package(archive)
    if package.has_asides():
        notes.append("only cells were read, and not its comments or text boxes")
    if package.workbook.endswith(".bin"):
        from .sheets import xlsb

        return xlsb.read_sheets(data, package)
    return xlsx.read_sheets(package, notes)


def _sheets_of_xls(data: bytes, notes: list[str]) -> Iterable[Sheet]:
    from .sheets import xls

    return xls.read_sheets(data, notes)


def _read_as_text(source: Source) -> Content:
    """A web page, XML or separated text under a workbook's name. Raises ValueError for anything else."""
    try:
        head = decode(source.data[:_HEAD_CHARS]).text
    except BinaryError:
        raise ValueError("no workbook") from None
    if _MARKUP.match(head) or _TABLE_TAG.search(head):
        return _read_markup(source, head)
    content = text.read(source._replace(ending=".csv"))
    is_one_column = all(len(table.header) < 2 for table in content.tables)
    if is_one_column and source.ending != ".xls":
        raise ValueError("no workbook")
    return content


def _read_markup(source: Source, head: str) -> Content:
    if xml_2003.NAMESPACE in head and not re.search("<html", head, re.IGNORECASE):
        return _content_of(xml_2003.read_sheets(source.data), [])
    html, guess = decode_page(source.data)
    sheet = html_tables.read_sheet(html)
    if sheet is None:
        return webpage.read(source)
    # Unlike `guessed_encoding`, a note is stored with the sheet.
    notes = [f"its encoding was guessed to be {guess}"] if guess else []
    return _content_of([sheet], notes)


def _content_of(sheets: Iterable[Sheet], notes: list[str]) -> Content:
    """`notes` may grow while the sheets are read. Raises ValueError."""
    every_sheet = list(sheets)
    if not every_sheet:
        raise ValueError("no sheet")
    return Content(sheets=[sheet for sheet in every_sheet if sheet.rows], notes=notes)
