"""ODT."""

from collections.abc import Iterator
from typing import Any

from .archive import attribute, open_archive, parse_xml, tag_of
from .content import Block, Content, Source
from .markdown import body, heading, paragraphs, table_row

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_ASIDES = ("text-box", "note-body", "annotation", "custom-shape")
_UNSEEN = ("tracked-changes", "note-citation", "binary-data")


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    parts = list(_blocks(parse_xml(archive.read("content.xml")).find("{*}body")))
    pages = parse_xml(archive.read("styles.xml")).iter("{*}master-page") if "styles.xml" in archive.namelist() else ()
    if margins := dict.fromkeys(text for page in pages for text in _blocks(page) if any(map(str.isalpha, text))):
        parts += [heading("Page header and footer", 1), *margins]
    return Content([Block(paragraphs(parts))])


def _blocks(parent: Any) -> Iterator[str]:
    for element in parent:
        if (tag := tag_of(element)) in ("p", "h"):
            asides = list[Any]()
            text = "".join(_runs(element, asides))
            yield heading(text, int(attribute(element, "outline-level") or 1)) if tag == "h" else body(text)
            yield from (text for aside in asides for text in _blocks(aside))
        elif tag == "table":
            yield "\n".join(filter(None, _blocks(element)))
        elif tag == "table-row":
            yield table_row(" ".join(_blocks(cell)) for cell in element)
        elif tag not in _UNSEEN:
            yield from _blocks(element)


def _runs(parent: Any, asides: list[Any]) -> Iterator[str]:
    yield parent.text or ""
    for element in parent:
        if (tag := tag_of(element)) in _ASIDES:
            asides.append(element)
        elif tag in ("title", "desc") and tag_of(parent) == "frame":
            yield f" {element.text or ''} "
        elif tag and tag not in _UNSEEN:
            yield _SIGNS.get(tag) or "".join(_runs(element, asides))
        yield element.tail or ""
