"""DOCX: the body with its tables and text boxes, then notes, comments, headers and footers."""

import io
import re
from collections.abc import Iterator
from typing import Any

from docx.opc.package import OpcPackage

from .archive import attribute, open_archive, parse_xml, tag_of
from .content import Block, Content, ScanError, Source
from .markdown import body, heading, paragraphs, table_row

_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_EQUATIONS = {"den": "/", "sup": "^"}
_MAX_BASES = 10
# A fallback repeats a text box for older programs.
_UNSEEN = ("Fallback", "del", "moveFrom", "pPr", "txbxContent")
_ASIDES = {
    "footnotes": "Footnotes",
    "endnotes": "Endnotes",
    "comments": "Comments",
    "header": "Page header",
    "footer": "Page footer",
}


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    # Not docx.Document, which refuses a file that may hold macros. None is ever run.
    part: Any = OpcPackage.open(io.BytesIO(source.data)).main_document_part
    styles = parse_xml(archive.read("word/styles.xml")) if "word/styles.xml" in archive.namelist() else []
    document = parse_xml(part.blob)
    parts = list(_blocks(document, _levels({attribute(style, "styleId"): style for style in styles})))
    for kind, title in _ASIDES.items():
        names = sorted(name for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name))
        own = dict.fromkeys(
            text for name in names for text in _blocks(parse_xml(archive.read(name)), {}) if text.strip()
        )
        parts += [heading(title, 1), *own] if own else []
    text, is_inserted = paragraphs(parts), document.find(".//{*}altChunk") is not None
    if not text and any(name.startswith("word/media/") for name in archive.namelist()):
        raise ScanError
    return Content([Block(text)], notes=["skipped a file that is inserted in it; save it again in Word"] * is_inserted)


def _levels(styles: dict[str, Any]) -> dict[str, int]:
    """A style that is based on a heading is one too."""

    def level(name: str, depth: int = 0) -> int:
        if (style := styles.get(name)) is None or depth > _MAX_BASES:
            return 0
        base = style.find("{*}basedOn")
        is_own = base is None or style.find(".//{*}outlineLvl") is not None
        return _level_of(style) or (0 if is_own else level(attribute(base, "val"), depth + 1))

    return {name: level(name) for name in styles}


def _level_of(element: Any) -> int:
    """Of a style or a paragraph's properties. Built-in styles have English names in every language."""
    name = attribute(found, "val").lower() if (found := element.find("{*}name")) is not None else ""
    if title := re.fullmatch(r"heading (\d)|title", name):
        return int(title[1] or 1)
    outline = element.find(".//{*}outlineLvl")
    return 0 if outline is None else (int(attribute(outline, "val")) + 1) % 10


def _blocks(parent: Any, levels: dict[str, int]) -> Iterator[str]:
    for element in parent:
        if (tag := tag_of(element)) == "p":
            style, boxes = element.find("{*}pPr/{*}pStyle"), list[Any]()
            text, level = "".join(_runs(element, boxes)), 0 if style is None else levels.get(attribute(style, "val"), 0)
            if levels and (outline := element.find("{*}pPr/{*}outlineLvl")) is not None:
                level = _level_of(outline.getparent())
            text = re.sub(r"(?<=\d)\0(?=[-\d])", "^", text).replace("\0", "")
            yield heading(text, level) if level else body(text)
            yield from (text for box in boxes for text in _blocks(box, {}))
        elif tag == "tbl":
            rows = ((" ".join(_blocks(cell, {})) for cell in _own(row, "tc")) for row in _own(element, "tr"))
            yield "\n".join(filter(None, map(table_row, rows)))
        elif tag not in _UNSEEN:
            yield from _blocks(element, levels)


def _own(parent: Any, tag: str) -> Iterator[Any]:
    """Its rows or cells, through any wrapper, but not those of a table inside one."""
    for element in parent:
        yield from [element] if tag_of(element) == tag else _own(element, tag)


def _runs(parent: Any, boxes: list[Any]) -> Iterator[str]:
    for element in parent:
        if (tag := tag_of(element)) == "t" or tag in _SIGNS:
            yield _SIGNS.get(tag) or element.text or ""
        elif tag == "txbxContent":
            boxes.append(element)
        elif tag == "vertAlign":
            # It is a power only between digits, which the paragraph knows.
            yield "\0" * (attribute(element, "val") == "superscript")
        elif tag not in _UNSEEN:
            yield _IN_EQUATIONS.get(tag, "") if len(element) else ""
            yield from _runs(element, boxes)
