"""The XML spreadsheet of Office 2003, which many programs export under the name .xls."""

from collections.abc import Iterator

from ...documents.archive import Element, attribute, parse_xml
from . import Area, Cell, Sheet, SheetRow, error_cell, truth_cell
from .number_formats import PLAIN, Style

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"

_NAMED_CODES = {
    "General Number": "General",
    "General Date": "yyyy-mm-dd hh:mm",
    "Long Date": "dddd, mmmm d, yyyy",
    "Medium Date": "d-mmm-yy",
    "Short Date": "yyyy-mm-dd",
    "Long Time": "h:mm:ss AM/PM",
    "Medium Time": "h:mm AM/PM",
    "Short Time": "h:mm",
    "Currency": "#,##0.00",
    "Euro Currency": "€#,##0.00",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Percent": "0.00%",
    "Scientific": "0.00E+00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}
_DAY_OF_BARE_TIMES = "1899-12-31T"


def read_sheets(data: bytes) -> Iterator[Sheet]:
    workbook = parse_xml(data.lstrip())
    styles = {attribute(element, "ID"): _style(element) for element in workbook.iterfind("{*}Styles/{*}Style")}
    for element in workbook.iterfind("{*}Worksheet"):
        visibility = element.findtext("{*}WorksheetOptions/{*}Visible") or ""
        sheet = Sheet(attribute(element, "Name"), is_hidden="Hidden" in visibility)
        for first, last, columns in _placed(element.iterfind("{*}Table/{*}Column"), "Span"):
            if attribute(columns, "Hidden") == "1":
                sheet.hidden_columns.append((first - 1, last - 1))
        for number, _, row in _placed(element.iterfind("{*}Table/{*}Row"), "Span"):
            _add_row(sheet, number, row, styles)
        yield sheet


def _placed(elements: Iterator[Element], span_name: str) -> Iterator[tuple[int, int, Element]]:
    """Each row, column or cell with its first and last position, from 1. It follows the one before, or has an index."""
    last = 0
    for element in elements:
        first = int(attribute(element, "Index") or last + 1)
        last = first + int(attribute(element, span_name) or 0)
        yield first, last, element


def _add_row(sheet: Sheet, number: int, element: Element, styles: dict[str, Style]) -> None:
    row = SheetRow(number, is_hidden=attribute(element, "Hidden") == "1")
    for first, last, cell in _placed(element.iterfind("{*}Cell"), "MergeAcross"):
        data = cell.find("{*}Data")
        if data is None:
            continue
        style = styles.get(attribute(cell, "StyleID") or attribute(element, "StyleID"), PLAIN)
        row.put(first - 1, _cell(data, style))
        row.is_bold = style.is_bold
        bottom = number + int(attribute(cell, "MergeDown") or 0)
        if bottom > number or last > first:
            sheet.merged.append(Area(number, first - 1, bottom, last - 1))
    sheet.add(row)


def _cell(data: Element, style: Style) -> Cell:
    text = "".join(data.itertext())
    value_type = attribute(data, "Type")
    if value_type == "Number":
        return style.of_written_number(text)
    if value_type == "DateTime":
        return style.of_iso_time(text.removeprefix(_DAY_OF_BARE_TIMES))
    if value_type == "Boolean":
        return truth_cell(text == "1")
    if value_type == "Error":
        return error_cell(text)
    return style.of_text(text)


def _style(element: Element) -> Style:
    number_format = element.find("{*}NumberFormat")
    code = "" if number_format is None else attribute(number_format, "Format")
    is_bold = any(attribute(font, "Bold") == "1" for font in element.iterfind("{*}Font"))
    return Style(_NAMED_CODES.get(code, code), is_bold=is_bold)
