"""The values of a workbook's cells, by a library that reads XLSB, and that forgives an XLS file more than xlrd."""

import datetime
import io
from collections.abc import Iterator, Mapping
from typing import Any

import python_calamine

from . import MOST_CELLS, Cell, Sheet, SheetRow, TooManyCellsError, plain_cell, value_text
from .number_formats import PLAIN, Style

Styles = Mapping[tuple[int, int], Style]
"""By the number of a row and a column."""


def worksheets(data: bytes) -> Iterator[tuple[Sheet, list[list[Any]]]]:
    """Each sheet, still empty, with its values from cell A1 on."""
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    for entry in book.sheets_metadata:
        if entry.typ != python_calamine.SheetTypeEnum.WorkSheet:
            continue
        values = book.get_sheet_by_name(entry.name, load_merged_cells=False)
        if (values.total_height + 1) * (values.total_width + 1) > MOST_CELLS:
            raise TooManyCellsError
        sheet = Sheet(entry.name, is_hidden=entry.visible != python_calamine.SheetVisibleEnum.Visible)
        yield sheet, values.to_python(skip_empty_area=False)


def filled(sheet: Sheet, values: list[list[Any]], styles: Styles) -> Sheet:
    for number, of_row in enumerate(values, 1):
        row = SheetRow(number)
        for column, value in enumerate(of_row):
            if value != "":
                style = styles.get((number, column), PLAIN)
                row.put(column, _cell(value, style))
                row.is_bold = style.is_bold
        sheet.add(row)
    return sheet


def _cell(value: Any, style: Style) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, str):
        return style.of_text(value)
    if isinstance(value, bool) or style is PLAIN:
        return plain_cell(value_text(value))
    if isinstance(value, datetime.timedelta):
        return style.of_number(value / datetime.timedelta(days=1))
    if isinstance(value, datetime.date | datetime.time):
        return style.of_iso_time(value.isoformat())
    return style.of_number(float(value))
