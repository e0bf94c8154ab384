"""A web page as a spreadsheet opens it: its tables one below another, and any other text in rows of its own."""

import re

import lxml.html

from ...documents.archive import Element
from . import Area, Sheet, SheetRow, plain_cell

_UNSEEN = ("head", "script", "style", "template", "xml")
_ON_A_LINE_OF_THEIR_OWN = ("br", "p", "div", "li", "caption", "h1", "h2", "h3", "h4", "h5", "h6")
_LINE_END = "\u2028"
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")
_MOST_SPANNED_COLUMNS = 1000


def read_sheet(html: str) -> Sheet | None:
    """The page as a sheet without a name, or None if it has no table."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = lxml.html.document_fromstring(html.encode(), parser)
    for element in list(page.iter(*_UNSEEN)):
        element.drop_tree()
    for element in page.iter(*_ON_A_LINE_OF_THEIR_OWN):
        element.text = _LINE_END + (element.text or "")
        element.tail = _LINE_END + (element.tail or "")
    writer = _Writer()
    writer.add(page)
    writer.end_text()
    return writer.sheet if writer.sheet.declared_tables else None


class _Writer:
    """Fills a sheet from the top."""

    def __init__(self) -> None:
        self.sheet = Sheet("")
        self._next_row = 1
        self._text: list[str] = []
        """What was met outside of tables since the last one."""

    def add(self, element: Element) -> None:
        if _holds_data(element):
            self._text += [caption.text_content() for caption in element.iterfind("caption")]
            self.end_text()
            self._add_table(element)
            return
        self._text.append(element.text or "")
        for child in element:
            self.add(child)
            self._text.append(child.tail or "")

    def end_text(self) -> None:
        for line in _lines_of("".join(self._text)):
            self.sheet.add(SheetRow(self._next_row, {0: line}))
            self._next_row += 1
        self._text = []

    def _add_table(self, table: Element) -> None:
        top = self._next_row
        covered_until: dict[int, int] = {}
        for element in _rows_of(table):
            self._add_row(element, covered_until)
        self.sheet.declared_tables.append(Area(top, 0, self._next_row - 1, max(covered_until, default=0)))
        self._next_row += 1

    def _add_row(self, element: Element, covered_until: dict[int, int]) -> None:
        """`covered_until` has, for each column, the last row that a cell of it reaches."""
        is_hidden = "hidden" in element.attrib or bool(_HIDDEN_STYLE.search(element.get("style", "")))
        row = SheetRow(self._next_row, is_hidden=is_hidden)
        self._next_row += 1
        column = 0
        for cell in element.iterchildren("td", "th"):
            while covered_until.get(column, 0) >= row.number:
                column += 1
            bottom = row.number + _span(cell, "rowspan") - 1
            right = column + min(_span(cell, "colspan"), _MOST_SPANNED_COLUMNS) - 1
            if bottom > row.number or right > column:
                self.sheet.merged.append(Area(row.number, column, bottom, right))
            covered_until.update(dict.fromkeys(range(column, right + 1), bottom))
            row.put(column, plain_cell("\n".join(_lines_of(cell.text_content()))))
            row.is_bold = cell.tag == "th"
            column = right + 1
        self.sheet.add(row)


def _holds_data(element: Element) -> bool:
    """Whether an element is a table, and not one that lays out a page around a longer table."""
    if element.tag != "table":
        return False
    row_count = len(_rows_of(element))
    inner_counts = [len(_rows_of(inner)) for inner in element.iterdescendants("table")]
    return row_count > max(inner_counts, default=0)


def _rows_of(table: Element) -> list[Element]:
    return table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")


def _lines_of(text: str) -> list[str]:
    lines = [" ".join(line.split()) for line in text.split(_LINE_END)]
    return [line for line in lines if line]


def _span(cell: Element, name: str) -> int:
    written = cell.get(name, "").strip()
    return max(1, int(written[:6])) if written.isdecimal() else 1
