"""XLSX: the workbook's list of sheets, its styles and its shared strings."""

from collections.abc import Iterator

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ....text.wording import counted
from ...documents.archive import Element, attribute, parse_xml, tag_of
from . import Sheet
from .number_formats import Style, format_code
from .package import Package, area_of
from .xlsx_cells import CellReader, cell_text, is_true


def read_sheets(package: Package, notes: list[str]) -> Iterator[Sheet]:
    workbook = parse_xml(package.read(package.workbook))
    is_from_1904 = any(is_true(element.get("date1904")) for element in workbook.iterfind("{*}workbookPr"))
    cells = CellReader(_shared_strings(package), _styles(package, is_from_1904))
    links = package.links(package.workbook)
    for element in workbook.iterfind("{*}sheets/{*}sheet"):
        link = links.get(attribute(element, "id"))
        if link is None or link.role != "worksheet":
            continue
        sheet = Sheet(element.get("name", ""), is_hidden=element.get("state", "visible") != "visible")
        with package.open(link.part) as file:
            cells.fill(sheet, file)
        for part in package.all_linked(link.part, "table"):
            table = parse_xml(package.read(part))
            sheet.declared_tables.append(area_of(table.get("ref")))
        yield sheet
    if cells.uncalculated_count:
        formulas = counted(cells.uncalculated_count, "formula")
        notes.append(f"{formulas} had no saved result, and read as empty; open the file and save it again")


def _styles(package: Package, is_from_1904: bool) -> list[Style]:
    part = package.beside_workbook("styles")
    if part is None:
        return []
    root = parse_xml(package.read(part))
    codes: dict[int, str] = {}
    for element in root.iterfind("{*}numFmts/{*}numFmt"):
        codes[int(element.get("numFmtId"))] = element.get("formatCode", "")
    fonts = root.iterfind("{*}fonts/{*}font")
    bold_fonts = {str(number) for number, font in enumerate(fonts) if _is_bold(font)}
    styles: list[Style] = []
    for element in root.iterfind("{*}cellXfs/{*}xf"):
        code = format_code(int(element.get("numFmtId") or 0), codes)
        styles.append(Style(code, is_bold=element.get("fontId") in bold_fonts, is_from_1904=is_from_1904))
    return styles


def _is_bold(font: Element) -> bool:
    bold = font.find("{*}b")
    return bold is not None and is_true(bold.get("val", "1"))


def _shared_strings(package: Package) -> list[str]:
    part = package.beside_workbook("sharedStrings")
    if part is None:
        return []
    strings: list[str] = []
    with package.open(part) as file:
        for _, element in etree.iterparse(file, tag="{*}si", resolve_entities=False, remove_comments=True):
            strings.append(cell_text(_text_of(element)))
            element.clear()
    return strings


def _text_of(string: Element) -> str:
    """The text of a string's runs. A guide to its pronunciation is no part of it."""
    if len(string) == 1 and tag_of(string[0]) == "t":
        return string[0].text or ""
    pieces: list[str] = []
    for child in string:
        tag = tag_of(child)
        if tag == "t":
            pieces.append(child.text or "")
        elif tag == "r":
            pieces.append(child.findtext("{*}t") or "")
    return "".join(pieces)
