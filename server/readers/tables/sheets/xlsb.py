"""XLSB. calamine gives the values, and this adds what it lacks: formats, hidden rows and merged cells ([MS-XLSB])."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from . import ERROR_TEXTS, Area, Sheet, calamine, error_cell
from .number_formats import PLAIN, Style, format_code
from .package import Package

_CELLS = (*range(1, 12), 62)
_SHORT_CELLS = range(12, 19)
"""These types of entry leave their column out: it is the next."""
_ERRORS = (3, 11, 14)
_NO_STRING = 0xFFFFFFFF
_BOLD_WEIGHT = 700


class _Entry(IntEnum):
    """The types of entry that are read."""

    ROW = 0
    FONT = 43
    FORMAT = 44
    STYLE = 47
    COLUMNS = 60
    SHEET_END = 130
    PROPERTIES = 153
    SHEET = 156
    MERGED = 176
    FIRST_CELL_STYLE = 617


def read_sheets(data: bytes, package: Package) -> Iterator[Sheet]:
    entries = list(_entries(package.read(package.workbook)))
    is_from_1904 = any(entry == _Entry.PROPERTIES and body[0] & 1 for entry, body in entries)
    styles = _styles(package, is_from_1904)
    links = package.links(package.workbook)
    link_ids: dict[str, str] = {}
    for body in (body for entry, body in entries if entry == _Entry.SHEET):
        link_id, end = _string(body, 8)
        name, _ = _string(body, end)
        link_ids[name] = link_id
    for sheet, values in calamine.worksheets(data):
        cell_styles, hidden_rows = _layout(sheet, values, package.read(links[link_ids[sheet.name]].part), styles)
        for row in calamine.filled(sheet, values, cell_styles).rows:
            row.is_hidden = row.number in hidden_rows
        yield sheet


def _layout(
    sheet: Sheet, values: list[list[Any]], data: bytes, styles: list[Style]
) -> tuple[calamine.Styles, set[int]]:
    """The style of each cell, and the hidden rows. The sheet takes its layout, and `values` the errors."""
    cell_styles: dict[tuple[int, int], Style] = {}
    hidden_rows: set[int] = set()
    number = 0
    column = -1
    for entry, body in _entries(data):
        if entry == _Entry.ROW:
            index, flags = struct.unpack_from("<I7xB", body)
            number = index + 1
            column = -1
            if flags & 0x10:
                hidden_rows.add(number)
        elif entry in _CELLS or entry in _SHORT_CELLS:
            column, style = struct.unpack_from("<IH", body) if entry in _CELLS else (column + 1, body[0] | body[1] << 8)
            cell_styles[number, column] = styles[style] if style < len(styles) else PLAIN
            if entry in _ERRORS:
                values[number - 1][column] = error_cell(ERROR_TEXTS.get(body[8 if entry in _CELLS else 4], "#N/A"))
        elif entry == _Entry.MERGED:
            top, bottom, left, right = struct.unpack_from("<4I", body)
            sheet.merged.append(Area(top + 1, left, bottom + 1, right))
        elif entry == _Entry.COLUMNS:
            first, last, flags = struct.unpack_from("<II8xB", body)
            if flags & 1:
                sheet.hidden_columns.append((first, last))
        elif entry == _Entry.SHEET_END:
            return cell_styles, hidden_rows
    raise ValueError("cut short")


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
