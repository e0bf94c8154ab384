"""ODS. Its cells hold what they show beside their values, so no format has to be applied."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ...documents.archive import Element
from . import (
    MOST_CELLS,
    Area,
    Cell,
    Sheet,
    SheetRow,
    TooManyCellsError,
    duration_text,
    error_cell,
    number_text,
    plain_cell,
    truth_cell,
)

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_FONT_WEIGHT = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}font-weight"
_LIBREOFFICE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"

_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_SPACES = {_TEXT + "s": " ", _TEXT + "tab": "\t", _TEXT + "line-break": "\n"}
_MOST_SPACES = 100
_MOST_ROWS = 1 << 20
_MOST_COLUMNS = 1 << 14


def read_sheets(archive: zipfile.ZipFile, notes: list[str]) -> Iterator[Sheet]:
    reader = _Reader()
    tags = (_STYLE + "style", _TABLE + "table-column", _TABLE + "table-row", _TABLE + "table")
    with archive.open("content.xml") as file:
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False, remove_comments=True):
            if element.tag == _STYLE + "style":
                reader.take_style(element)
            elif element.tag == _TABLE + "table-column":
                reader.take_columns(element)
            elif element.tag == _TABLE + "table-row":
                reader.take_rows(element)
            else:
                yield reader.finish_sheet(element)
            element.clear()
    if reader.has_asides:
        notes.append("only cells were read, and not its comments or text boxes")


class _Reader:
    """Takes the elements of a file in their order. One element may stand for many equal rows, columns or cells."""

    def __init__(self) -> None:
        self.has_asides = False
        self._bold_styles: set[str] = set()
        self._hidden_styles: set[str] = set()
        self._sheet = Sheet("")
        self._next_row = 1
        self._next_column = 0
        self._cell_count = 0

    def take_style(self, style: Element) -> None:
        name = style.get(_STYLE + "name")
        for properties in style.iterchildren("{*}*"):
            if properties.get(_FONT_WEIGHT) == "bold":
                self._bold_styles.add(name)
            if properties.get(_TABLE + "display") == "false":
                self._hidden_styles.add(name)

    def take_columns(self, element: Element) -> None:
        first = self._next_column
        self._next_column += _count(element, "number-columns-repeated")
        if _is_hidden(element):
            self._sheet.hidden_columns.append((first, self._next_column - 1))

    def take_rows(self, element: Element) -> None:
        row = self._row(element)
        repeats = _count(element, "number-rows-repeated")
        self._next_row += repeats
        if not row.shown:
            return
        self._cell_count += repeats * len(row.shown)
        if self._cell_count > MOST_CELLS or len(self._sheet.rows) + repeats > _MOST_ROWS:
            raise TooManyCellsError
        self._sheet.add(row)
        for number in range(row.number + 1, self._next_row):
            self._sheet.add(replace(row, number=number))

    def finish_sheet(self, element: Element) -> Sheet:
        sheet = self._sheet
        sheet.name = element.get(_TABLE + "name", "")
        sheet.is_hidden = element.get(_TABLE + "style-name") in self._hidden_styles
        self.has_asides |= element.find(f"{_TABLE}shapes//{_TEXT}p") is not None
        self._sheet = Sheet("")
        self._next_row = 1
        self._next_column = 0
        return sheet

    def _row(self, element: Element) -> SheetRow:
        row = SheetRow(self._next_row, is_hidden=_is_hidden(element))
        end = 0
        for child in element.iterchildren(_TABLE + "table-cell", _TABLE + "covered-table-cell"):
            attributes = dict(child.items())
            start = end
            end += _count(attributes, "number-columns-repeated")
            # What a merged cell covers is not shown.
            if child.tag != _TABLE + "table-cell":
                continue
            cell = _cell(attributes, self._shown_in(child))
            if not any(cell):
                continue
            for column in range(start, min(end, _MOST_COLUMNS)):
                row.put(column, cell)
            row.is_bold = attributes.get(_TABLE + "style-name") in self._bold_styles
            if _TABLE + "number-rows-spanned" in attributes or _TABLE + "number-columns-spanned" in attributes:
                bottom = row.number + _count(attributes, "number-rows-spanned") - 1
                right = start + _count(attributes, "number-columns-spanned") - 1
                self._sheet.merged.append(Area(row.number, start, bottom, right))
        return row

    def _shown_in(self, cell: Element) -> str | None:
        paragraphs: list[str] = []
        for child in cell:
            if child.tag == _TEXT + "p":
                paragraphs.append(_text_of(child))
            elif child.find(f".//{_TEXT}p") is not None:
                self.has_asides = True
        return "\n".join(paragraphs).strip() if paragraphs else None


def _cell(attributes: dict[str, str], shown: str | None) -> Cell:
    value_type = attributes.get(_OFFICE + "value-type")
    if attributes.get(_LIBREOFFICE_TYPE) == "error":
        return error_cell(shown or "")
    if value_type == "boolean":
        stored = truth_cell(attributes.get(_OFFICE + "boolean-value", "").lower() == "true").stored
    elif _OFFICE + "value" in attributes:
        stored = number_text(float(attributes[_OFFICE + "value"]))
    elif value_type == "date":
        moment = attributes.get(_OFFICE + "date-value", "").partition(".")[0]
        stored = moment.replace("T", " ").removesuffix(" 00:00:00")
    elif value_type == "time":
        stored = _duration(attributes.get(_OFFICE + "time-value", ""))
    else:
        return plain_cell(shown or attributes.get(_OFFICE + "string-value", ""))
    # Some programs write only the value.
    return Cell(stored if shown is None else shown, stored)


def _duration(iso: str) -> str:
    match = _DURATION.fullmatch(iso)
    if match is None:
        return iso
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return duration_text(-total if match[1] else total)


def _text_of(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        if child.tag in _SPACES:
            pieces.append(_SPACES[child.tag] * min(int(child.get(_TEXT + "c", 1)), _MOST_SPACES))
        elif isinstance(child.tag, str):
            pieces.append(_text_of(child))
        pieces.append(child.tail or "")
    return "".join(pieces)


def _count(element: Element, name: str) -> int:
    return max(1, int(element.get(_TABLE + name, 1)))


def _is_hidden(element: Element) -> bool:
    return element.get(_TABLE + "visibility", "visible") != "visible"
