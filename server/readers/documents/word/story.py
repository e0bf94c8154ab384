"""The paragraphs and tables of a part of a Word document, as Markdown."""

from collections.abc import Iterator

from .. import markdown, runs
from ..archive import Element, attribute, tag_of
from .numbering import Numbering
from .styles import Style, Styles, switch_at, value_at, with_properties

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_EQUATIONS = {"den": "/", "sup": "^", "sub": "_"}
# A fallback repeats a text box for older programs.
_UNSEEN = ("Fallback", "del", "moveFrom", "pPr", "rPr", "txbxContent")
_MOST_COLUMNS = 63
_POSITIONS: dict[str | None, runs.Position] = {"superscript": "raised", "subscript": "lowered"}


class Story:
    """Goes through a document in order, since its numbers depend on all that comes before."""

    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self.has_hidden_text = False
        self._styles = styles
        self._numbering = numbering

    def paragraphs(self, parent: Element, *, with_headings: bool = False) -> Iterator[str]:
        """The text of each paragraph and table in an element."""
        for element in parent:
            tag = tag_of(element)
            if tag == "p":
                yield from self._paragraph_and_boxes(element, with_headings=with_headings)
            elif tag == "tbl":
                yield markdown.lines(self._row(row) for row in _outermost(element, "tr"))
            elif tag not in _UNSEEN:
                yield from self.paragraphs(element, with_headings=with_headings)

    def _row(self, row: Element) -> str:
        cells = [""] * _columns_at(row, "trPr/gridBefore", 0)
        for cell in _outermost(row, "tc"):
            cells += [" ".join(self.paragraphs(cell))] + [""] * (_columns_at(cell, "tcPr/gridSpan", 1) - 1)
        return markdown.table_row(cells)

    def _paragraph_and_boxes(self, paragraph: Element, *, with_headings: bool) -> Iterator[str]:
        properties = paragraph.find("{*}pPr")
        style = with_properties(self._styles.get(value_at(properties, "pStyle")), properties)
        boxes: list[Element] = []
        text = runs.finished("".join(self._pieces(paragraph, style, boxes)))
        if style.list_id and (text.strip() or self._shows_its_end(properties, style)):
            text = self._numbering.next_label(style) + text.lstrip()
        if with_headings and style.heading_level:
            yield markdown.heading(text, style.heading_level)
        else:
            yield markdown.body(text)
        for box in boxes:
            yield from self.paragraphs(box)

    def _shows_its_end(self, properties: Element | None, style: Style) -> bool:
        """Whether an empty paragraph takes a number. One that is deleted, hidden or only ends a section does not."""
        if any(value_at(properties, path) is not None for path in ("rPr/del", "rPr/moveFrom", "sectPr")):
            return False
        return not self._is_hidden(None if properties is None else properties.find("{*}rPr"), style)

    def _pieces(self, parent: Element, style: Style, boxes: list[Element]) -> Iterator[str]:
        """The pieces of a paragraph's text. Its text boxes go to `boxes`."""
        for element in parent:
            tag = tag_of(element)
            if tag == "t":
                yield element.text or ""
            elif tag == "r":
                yield from self._run(element, style, boxes)
            elif tag in _SIGNS:
                yield _SIGNS[tag]
            elif tag == "sym":
                yield runs.in_font(chr(int(attribute(element, "char") or "20", 16)), attribute(element, "font"))
            elif tag == "ffData":
                yield _form_choice(element)
            elif tag == "ruby":
                reading, base = ("".join(self._pieces(part, style, boxes)) for part in element[-2:])
                yield f"{base} ({reading})"
            elif tag == "txbxContent":
                boxes.append(element)
            elif tag not in _UNSEEN and len(element):
                yield _IN_EQUATIONS.get(tag, "")
                yield from self._pieces(element, style, boxes)

    def _run(self, run: Element, style: Style, boxes: list[Element]) -> Iterator[str]:
        properties = run.find("{*}rPr")
        if self._is_hidden(properties, style):
            self.has_hidden_text |= any((text.text or "").strip() for text in run.iter("{*}t"))
            return
        fonts = None if properties is None else properties.find("{*}rFonts")
        text = "".join(self._pieces(run, style, boxes))
        if run.find("{*}sym") is None and fonts is not None:
            text = runs.in_font(text, attribute(fonts, "ascii"))
        is_struck = bool(switch_at(properties, "strike") or switch_at(properties, "dstrike"))
        yield runs.marked(text, _position(properties), is_struck=is_struck)

    def _is_hidden(self, run_properties: Element | None, paragraph_style: Style) -> bool:
        is_set = switch_at(run_properties, "vanish")
        if is_set is not None:
            return is_set
        # A character style turns over what the paragraph's style says.
        return paragraph_style.is_hidden != self._styles.get(value_at(run_properties, "rStyle")).is_hidden


def _position(properties: Element | None) -> runs.Position:
    shift = value_at(properties, "position") or "0"
    by_shift = "lowered" if shift.startswith("-") else "" if shift.startswith("0") else "raised"
    return _POSITIONS.get(value_at(properties, "vertAlign"), by_shift)


def _form_choice(field: Element) -> str:
    """A box of a form, or what is chosen in one of its lists."""
    box = field.find("{*}checkBox")
    if box is not None:
        is_ticked = switch_at(box, "checked")
        return "☒" if (switch_at(box, "default") if is_ticked is None else is_ticked) else "☐"
    entries = [attribute(entry, "val") for entry in field.iter("{*}listEntry")]
    chosen = int(value_at(field, "ddList/result") or 0)
    return "".join(entries[chosen : chosen + 1])


def _columns_at(element: Element, path: str, default: int) -> int:
    return min(int(value_at(element, path) or default), _MOST_COLUMNS)


def _outermost(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or a row's cells, through any wrapper, but not those of a table inside one."""
    for element in parent:
        if tag_of(element) == tag:
            yield element
        else:
            yield from _outermost(element, tag)
