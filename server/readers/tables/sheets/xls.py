"""XLS, Excel's binary format until 2003."""

import io
from typing import Any

import xlrd

from ....text.wording import well_formed
from ...content import PasswordError
from . import ERROR_TEXTS, Area, Cell, Sheet, SheetRow, calamine, error_cell, truth_cell
from .number_formats import BUILT_IN_CODES, PLAIN, Style, format_code

_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")
_BOLD_WEIGHT = 700
_FIRST_VERSION_WITH_FIXED_FORMATS = 50
_MONEY_FORMATS = (5, 6, 7, 8, 42, 44)


def read_sheets(data: bytes, notes: list[str]) -> list[Sheet]:
    try:
        # Without a log of its own, xlrd would warn on standard output.
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except Exception as error:
        if "encrypted" in str(error) or _ENCRYPTED_XLSX in data:
            raise PasswordError from None
        notes.append("is slightly damaged, so number formats and hidden rows were not seen; open it and save it again")
        return [calamine.filled(sheet, values, {}) for sheet, values in calamine.worksheets(data)]
    styles = _styles(book)
    return [_sheet(source, styles) for source in book.sheets()]


def _styles(book: Any) -> dict[int, Style]:
    codes = {number: entry.format_str for number, entry in book.format_map.items()}
    if book.biff_version >= _FIRST_VERSION_WITH_FIXED_FORMATS:
        # xlrd adds its own idea of the built-in formats. Only those for money are really in the file.
        codes |= {number: code for number, code in BUILT_IN_CODES.items() if number not in _MONEY_FORMATS}
    bold_fonts = {number for number, font in enumerate(book.font_list) if font.weight >= _BOLD_WEIGHT}
    styles: dict[int, Style] = {}
    for number, entry in enumerate(book.xf_list):
        code = format_code(entry.format_key, codes)
        styles[number] = Style(code, is_bold=entry.font_index in bold_fonts, is_from_1904=bool(book.datemode))
    return styles


def _sheet(source: Any, styles: dict[int, Style]) -> Sheet:
    sheet = Sheet(well_formed(source.name), is_hidden=bool(source.visibility))
    hidden_rows = {index for index, layout in source.rowinfo_map.items() if layout.hidden}
    for index in filter(source.row_len, range(source.nrows)):
        row = SheetRow(index + 1, is_hidden=index in hidden_rows)
        types = source.row_types(index)
        for column, value in enumerate(source.row_values(index)):
            if value != "":
                style = styles.get(source.cell_xf_index(index, column), PLAIN)
                row.put(column, _cell(types[column], value, style))
                row.is_bold = style.is_bold
        sheet.add(row)
    for top, below, left, beyond in source.merged_cells:
        sheet.merged.append(Area(top + 1, left, below, beyond - 1))
    sheet.hidden_columns = [(column, column) for column, layout in source.colinfo_map.items() if layout.hidden]
    return sheet


def _cell(cell_type: int, value: Any, style: Style) -> Cell:
    if cell_type == xlrd.XL_CELL_TEXT:
        return style.of_text(well_formed(value))
    if cell_type == xlrd.XL_CELL_BOOLEAN:
        return truth_cell(bool(value))
    if cell_type == xlrd.XL_CELL_ERROR:
        return error_cell(ERROR_TEXTS.get(value, "#N/A"))
    return style.of_number(float(value))
