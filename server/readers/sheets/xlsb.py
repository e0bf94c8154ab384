"""XLSB: the parts of XLSX, written as binary entries ([MS-XLSB]). No library gives their formats."""

import struct
from collections.abc import Iterator
from enum import IntEnum

from .number_formats.style import PLAIN, Style, format_code
from .package import Package
from .sheet import Area, Cell, Sheet, SheetRow
from .values import ERROR_TEXTS, error_cell, truth_cell

_VALUE_OFFSET = 8
_NO_STRING = 0xFFFFFFFF
_BOLD_WEIGHT = 700


class _Entry(IntEnum):
    """The types of entry that are read."""

    ROW = 0
    SHORT_NUMBER = 2
    ERROR = 3
    TRUTH = 4
    NUMBER = 5
    TEXT = 6
    SHARED_TEXT = 7
    TEXT_FORMULA = 8
    NUMBER_FORMULA = 9
    TRUTH_FORMULA = 10
    ERROR_FORMULA = 11
    SHARED_STRING = 19
    FONT = 43
    FORMAT = 44
    STYLE = 47
    COLUMNS = 60
    RICH_TEXT = 62
    SHEET_END = 130
    PROPERTIES = 153
    SHEET = 156
    MERGED = 176
    FIRST_CELL_STYLE = 617


def read_sheets(package: Package) -> Iterator[Sheet]:
    entries = list(_entries(package.read(package.workbook)))
    is_from_1904 = any(entry == _Entry.PROPERTIES and body[0] & 1 for entry, body in entries)
    styles = _styles(package, is_from_1904)
    strings = _shared_strings(package)
    links = package.links(package.workbook)
    for entry, body in entries:
        if entry != _Entry.SHEET:
            continue
        link_id, end = _string(body, 8)
        name, _ = _string(body, end)
        link = links.get(link_id)
        if link and link.role == "worksheet":
            sheet = Sheet(name, is_hidden=body[0] != 0)
            _fill(sheet, package.read(link.part), styles, strings)
            yield sheet


def _fill(sheet: Sheet, data: bytes, styles: list[Style], strings: list[str]) -> None:
    row = SheetRow(0)
    for entry, body in _entries(data):
        if entry == _Entry.ROW:
            sheet.add(row)
            index, flags = struct.unpack_from("<I7xB", body)
            row = SheetRow(index + 1, is_hidden=bool(flags & 0x10))
        elif _Entry.SHORT_NUMBER <= entry <= _Entry.ERROR_FORMULA or entry == _Entry.RICH_TEXT:
            column, style_number = struct.unpack_from("<IH", body)
            style = styles[style_number] if style_number < len(styles) else PLAIN
            row.put(column, _cell(entry, body, style, strings))
            row.is_bold = style.is_bold
        elif entry == _Entry.MERGED:
            top, bottom, left, right = struct.unpack_from("<4I", body)
            sheet.merged.append(Area(top + 1, left, bottom + 1, right))
        elif entry == _Entry.COLUMNS:
            first, last, flags = struct.unpack_from("<II8xB", body)
            if flags & 1:
                sheet.hidden_columns.append((first, last))
        elif entry == _Entry.SHEET_END:
            sheet.add(row)
            return
    raise ValueError("cut short")


def _cell(entry: int, body: bytes, style: Style, strings: list[str]) -> Cell:
    if entry == _Entry.SHORT_NUMBER:
        return style.of_number(_short_number(body))
    if entry in (_Entry.NUMBER, _Entry.NUMBER_FORMULA):
        [number] = struct.unpack_from("<d", body, _VALUE_OFFSET)
        return style.of_number(number)
    if entry == _Entry.SHARED_TEXT:
        [index] = struct.unpack_from("<I", body, _VALUE_OFFSET)
        return style.of_text(strings[index])
    if entry in (_Entry.TRUTH, _Entry.TRUTH_FORMULA):
        return truth_cell(bool(body[_VALUE_OFFSET]))
    if entry in (_Entry.ERROR, _Entry.ERROR_FORMULA):
        return error_cell(ERROR_TEXTS.get(body[_VALUE_OFFSET], "#N/A"))
    offset = _VALUE_OFFSET + 1 if entry == _Entry.RICH_TEXT else _VALUE_OFFSET
    text, _ = _string(body, offset)
    return style.of_text(text)


def _short_number(body: bytes) -> float:
    """Thirty bits that are an integer or the top of a float, and may stand for hundredths."""
    [bits] = struct.unpack_from("<i", body, _VALUE_OFFSET)
    if bits & 2:
        number = float(bits >> 2)
    else:
        [number] = struct.unpack("<d", struct.pack("<4xi", bits & ~3))
    return number / 100 if bits & 1 else number


def _styles(package: Package, is_from_1904: bool) -> list[Style]:
    part = package.beside_workbook("styles")
    codes: dict[int, str] = {}
    weights: dict[int, int] = {}
    styles: list[Style] = []
    for entry, body in _entries(package.read(part) if part else b""):
        if entry == _Entry.FORMAT:
            [number] = struct.unpack_from("<H", body)
            codes[number], _ = _string(body, 2)
        elif entry == _Entry.FONT:
            [weight] = struct.unpack_from("<4xH", body)
            weights[len(weights)] = weight
        elif entry == _Entry.FIRST_CELL_STYLE:
            # Those before it are named styles, which no cell points to.
            styles.clear()
        elif entry == _Entry.STYLE:
            number, font = struct.unpack_from("<2xHH", body)
            is_bold = weights.get(font, 0) >= _BOLD_WEIGHT
            styles.append(Style(format_code(number, codes), is_bold=is_bold, is_from_1904=is_from_1904))
    return styles


def _shared_strings(package: Package) -> list[str]:
    part = package.beside_workbook("sharedStrings")
    entries = _entries(package.read(part) if part else b"")
    return [_string(body, 1)[0] for entry, body in entries if entry == _Entry.SHARED_STRING]


def _entries(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The type and the body of each entry of a part. Raises IndexError."""
    position = 0
    while position < len(data):
        entry, position = _short_integer(data, position)
        size, position = _short_integer(data, position)
        yield entry, data[position : position + size]
        position += size


def _short_integer(data: bytes, position: int) -> tuple[int, int]:
    """A number of up to four bytes with seven bits each, and the position after it."""
    number = 0
    for shift in range(0, 28, 7):
        byte = data[position]
        position += 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number, position


def _string(body: bytes, offset: int) -> tuple[str, int]:
    """A string with its length in front, and the offset after it."""
    [length] = struct.unpack_from("<I", body, offset)
    start = offset + 4
    end = start if length == _NO_STRING else start + 2 * length
    return body[start:end].decode("utf-16-le", "replace"), end
