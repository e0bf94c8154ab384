"""The cells of an XLSX sheet.

No library gives their formats without holding the whole grid or taking ten times as long, and an XML parser's
object for each cell would double the time. So this regular part of the file is scanned as text.
"""

import codecs
import functools
import html
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from .....workers.memo import WordMemo
from ...decoding import with_newlines
from . import Cell, Sheet, SheetRow, error_cell, number_text, truth_cell
from .number_formats import PLAIN, Style
from .package import area_of, column_of

_PART_CHARS = 1 << 20
_REMEMBERED_VALUES = 4096
_EXACT_DIGITS = 15
_PLAIN_NUMBER = re.compile(r"-?[1-9][0-9]*+(?:\.[0-9]++(?<!0))?")
_TEXT_CODES = ("str", "inlineStr")
_ROOT = re.compile(r"<(\w+:)?worksheet\b[^<>]*?(/?)>")
_ROW = re.compile(r'<row(?: r="(\d+)")?(\s[^<>]*+|/)?>')
# The last group has whatever the usual forms before it did not take.
_CELL = re.compile(
    r"""
    <c (?:\ r="([A-Z]{1,3})\d+")? (\s[^<>/]*+)?
    (?: /> | >
        (?: (?:<f[^<>]*+(?<=/)>|<f[^<>]*+>[^<]*+</f>)? <v>([^<]++)</v> | <is><t>([^<]*+)</t></is> )?
        ( (?:[^<]++|<(?!/?c[\s/>]))*+ )
    </c\s*> )
    """,
    re.VERBOSE,
)
_VALUE = re.compile(r"<v(?:\s[^<>]*+)?>([^<]++)<")
_RUN = re.compile(r"<rPh\b.*?(?:</rPh>|\Z)|<t(?:\s[^<>]*+)?(?<!/)>([^<]*+)", re.DOTALL)
_LAYOUT = re.compile(r"<(col|mergeCell)\s([^<>]*+)>")
_ATTRIBUTE = re.compile(r"""\s([\w:]++)\s*=\s*["']([^"']*+)""")
_UNPARSED = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_ESCAPED_CHARACTER = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


@dataclass(frozen=True, slots=True)
class _CellType:
    """What a cell's attributes say."""

    read: Callable[[str], Cell | str]
    """Takes the value as it is written. Most cells show just their value, and for speed are only that text."""
    is_bold: bool
    holds_text: bool
    column: int | None


class CellReader:
    """Reads the sheets of one workbook."""

    def __init__(self, shared_strings: list[str], styles: list[Style]) -> None:
        self.uncalculated_count = 0
        """How many formulas had no result."""
        self._shared_strings = shared_strings
        self._styles = styles
        self._columns = WordMemo(column_of)
        self._types = WordMemo(self._type_of)
        self._row_attributes = functools.lru_cache(_REMEMBERED_VALUES)(_attributes)

    def fill(self, sheet: Sheet, file: IO[bytes]) -> None:
        """Put the rows and the layout of a sheet's XML into `sheet`. Raises ValueError and LookupError."""
        number = 0
        for xml in _parts(file):
            _add_layout(sheet, xml)
            pieces = _ROW.split(xml)
            for written_number, attribute_text, cells in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
                attributes = self._row_attributes(attribute_text or "")
                number = int(written_number or attributes.get("r") or number + 1)
                row = SheetRow(number, {}, {}, is_true(attributes.get("hidden")))
                self._put_cells(row, cells)
                sheet.add(row)
        sheet.rows.sort(key=lambda row: row.number)

    def _put_cells(self, row: SheetRow, xml: str) -> None:
        column = -1
        for letters, attribute_text, value, inline, rest in _CELL.findall(xml):
            cell_type = self._types[attribute_text]
            if letters:
                column = self._columns[letters]
            elif cell_type.column is None:
                column += 1
            else:
                column = cell_type.column
            written = value or inline or (rest and self._written_in(rest, cell_type))
            if not written:
                continue
            cell = cell_type.read(written)
            row.is_bold = cell_type.is_bold
            if not isinstance(cell, str):
                row.put(column, cell)
            elif cell:
                row.shown[column] = cell

    def _written_in(self, xml: str, cell_type: _CellType) -> str:
        """The value in a cell of any form."""
        if "<is" in xml:
            return "".join(_RUN.findall(xml))
        value = _VALUE.search(xml)
        if value:
            return value[1]
        if "<f" in xml and not cell_type.holds_text:
            self.uncalculated_count += 1
        return ""

    def _type_of(self, attribute_text: str) -> _CellType:
        attributes = _attributes(attribute_text)
        style_number = int(attributes.get("s") or 0)
        style = self._styles[style_number] if style_number < len(self._styles) else PLAIN
        code = attributes.get("t", "n")
        column = area_of(attributes["r"]).left if "r" in attributes else None
        return _CellType(self._value_reader(code, style), style.is_bold, code == "str", column)

    def _value_reader(self, code: str, style: Style) -> Callable[[str], Cell | str]:
        strings = self._shared_strings
        if code == "s" and style.changes_text:
            return lambda written: style.of_text(strings[int(written)])
        if code == "s":
            return lambda written: strings[int(written)]
        if code in _TEXT_CODES and style.changes_text:
            return lambda written: style.of_text(_text_of(written))
        if code in _TEXT_CODES:
            return _text_of
        if code == "b":
            return lambda written: truth_cell(is_true(written))
        if code == "e":
            return error_cell
        if code == "d":
            return style.of_iso_time
        if style.changes_numbers:
            # Dates and prices repeat, and are slow to format.
            return functools.lru_cache(_REMEMBERED_VALUES)(style.of_written_number)
        return _plain_number


def is_true(written: str | None) -> bool:
    """The meaning of XML's truth values."""
    return written in ("1", "true")


def cell_text(text: str) -> str:
    """A string of the file as a cell's text. Excel writes a control character as _x000D_."""
    if "_x00" in text:
        text = _ESCAPED_CHARACTER.sub(lambda escape: chr(int(escape[1], 16)), text)
    return with_newlines(text).strip()


def _parts(file: IO[bytes]) -> Iterator[str]:
    """A sheet's XML in parts that end with a row, without prefixes, comments and CDATA. Raises ValueError."""
    is_utf_16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    file.seek(0)
    text = io.TextIOWrapper(file, "utf-16" if is_utf_16 else "utf-8", errors="replace")
    unfinished = text.read(_PART_CHARS)
    root = _ROOT.search(unfinished)
    if root is None:
        raise ValueError("no worksheet")
    prefix = root[1] or ""
    is_empty = bool(root[2])
    row_end = f"</{prefix}row>"
    while more := text.read(max(_PART_CHARS, len(unfinished))):
        rows, end_tag, unfinished = (unfinished + more).rpartition(row_end)
        yield _plain_xml(rows + end_tag, prefix)
    if not is_empty and f"</{prefix}worksheet" not in unfinished:
        raise ValueError("cut short")
    yield _plain_xml(unfinished, prefix)


def _plain_xml(xml: str, prefix: str) -> str:
    if "<!" in xml:
        xml = _UNPARSED.sub(lambda unparsed: html.escape(unparsed[1] or ""), xml)
    if prefix:
        xml = xml.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
    return xml


def _add_layout(sheet: Sheet, xml: str) -> None:
    if "<col" not in xml and "<mergeCell" not in xml:
        return
    for tag, attribute_text in _LAYOUT.findall(xml):
        attributes = _attributes(attribute_text)
        if tag == "mergeCell":
            sheet.merged.append(area_of(attributes["ref"]))
        elif is_true(attributes.get("hidden")):
            sheet.hidden_columns.append((int(attributes["min"]) - 1, int(attributes["max"]) - 1))


def _attributes(text: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(" " + text))


def _plain_number(written: str) -> str:
    if len(written) <= _EXACT_DIGITS and _PLAIN_NUMBER.fullmatch(written):
        return written
    try:
        return number_text(float(written))
    except ValueError:
        # Some programs write text without saying so.
        return _text_of(written)


def _text_of(written: str) -> str:
    return cell_text(html.unescape(written))
