"""ODT: the body with its tables, frames, notes and comments, then the page's header and footer."""

from collections.abc import Iterator

from . import markdown
from .archive import Element, attribute, member, open_archive, parse_xml, tag_of
from .content import Block, Content, Source

_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_ASIDES = ("text-box", "note-body", "annotation", "custom-shape")
_UNSEEN = ("tracked-changes", "note-citation", "binary-data")


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    document = parse_xml(archive.read("content.xml"))
    parts = list(_paragraphs(document.find("{*}body")))
    margins = _margins(member(archive, "styles.xml"))
    if margins:
        parts += [markdown.heading("Page header and footer", 1), *margins]
    return Content([Block(markdown.paragraphs(parts))])


def _margins(styles: bytes) -> list[str]:
    """The texts of the headers and footers, each once. A bare page number is none."""
    texts: list[str] = []
    if styles:
        for page in parse_xml(styles).iter("{*}master-page"):
            texts += _paragraphs(page)
    return [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]


def _paragraphs(parent: Element) -> Iterator[str]:
    for element in parent:
        tag = tag_of(element)
        if tag in ("p", "h"):
            yield from _paragraph_and_asides(element)
        elif tag == "table":
            yield markdown.lines(_paragraphs(element))
        elif tag == "table-row":
            yield markdown.table_row(" ".join(_paragraphs(cell)) for cell in element)
        elif tag not in _UNSEEN:
            yield from _paragraphs(element)


def _paragraph_and_asides(paragraph: Element) -> Iterator[str]:
    asides: list[Element] = []
    text = "".join(_runs(paragraph, asides))
    if tag_of(paragraph) == "h":
        level = int(attribute(paragraph, "outline-level") or 1)
        yield markdown.heading(text, level)
    else:
        yield markdown.body(text)
    for aside in asides:
        yield from _paragraphs(aside)


def _runs(parent: Element, asides: list[Element]) -> Iterator[str]:
    """The pieces of a paragraph's text. What is anchored in it goes to `asides`."""
    yield parent.text or ""
    for element in parent:
        tag = tag_of(element)
        if tag in _ASIDES:
            asides.append(element)
        elif tag in ("title", "desc") and tag_of(parent) == "frame":
            yield f" {element.text or ''} "
        elif tag in _SIGNS:
            yield _SIGNS[tag]
        elif tag and tag not in _UNSEEN:
            yield from _runs(element, asides)
        yield element.tail or ""
