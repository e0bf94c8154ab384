"""PPTX: each slide under its title, with its tables, charts, notes and comments."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx.package import Package

from ..content import EMBEDDED_OBJECT_NOTE, Block, Content, Source
from . import markdown
from .archive import Element, open_archive, parse_xml
from .drawings import chart_text, text_of


def read(source: Source) -> Content:
    open_archive(source.data)
    # Not pptx.Presentation, which refuses a slide show.
    part: Any = Package.open(io.BytesIO(source.data)).main_document_part
    content = Content()
    for number, slide in enumerate(part.presentation.slides, 1):
        title = _title(slide)
        bodies = [markdown.body(text) for text in _texts_below_title(slide)]
        text = markdown.paragraphs([markdown.heading(title, 1), *bodies])
        if text:
            place = {"slide": number, "section": title or None}
            if slide.element.get("show") in ("0", "false"):
                place["hidden"] = "slide"
            content.blocks.append(Block(text, place=place))
        if slide.element.find(".//{*}oleObj") is not None:
            content.notes = [EMBEDDED_OBJECT_NOTE]
    return content


def _title(slide: Any) -> str:
    shape = slide.shapes.title
    return "" if shape is None else markdown.single_spaced(text_of(shape.element))


def _texts_below_title(slide: Any) -> Iterator[str]:
    title = slide.shapes.title
    yield from _shape_texts(shape for shape in slide.shapes if shape != title)
    # The library does not know shapes in a wrapper for newer programs, such as those with an equation.
    yield from map(text_of, slide.element.iterfind(".//{*}AlternateContent/{*}Choice"))
    yield from map(text_of, _related(slide, "diagramData"))
    if slide.has_notes_slide and slide.notes_slide.notes_placeholder:
        yield text_of(slide.notes_slide.notes_placeholder.element)
    for comments in _related(slide, "comments"):
        for comment in comments.iter("{*}cm"):
            yield f"Comment: {comment.findtext('{*}text') or text_of(comment)}"


def _shape_texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shape_texts(shape.shapes)
        elif getattr(shape, "has_table", False):
            rows = shape.element.iter("{*}tr")
            yield markdown.lines(markdown.table_row(map(text_of, row.iterfind("{*}tc"))) for row in rows)
        elif getattr(shape, "has_chart", False):
            # From the XML, since the library refuses some kinds of chart.
            yield chart_text(parse_xml(shape.chart.part.blob))
        elif shape.has_text_frame:
            yield text_of(shape.element)


def _related(slide: Any, role: str) -> Iterator[Element]:
    for relation in slide.part.rels.values():
        if relation.reltype.endswith(f"/{role}"):
            yield parse_xml(relation.target_part.blob)
