"""PPTX: each slide under its title, with its tables, grouped shapes and notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx.package import Package

from ..content import Block, Content, Source
from . import markdown
from .archive import Element, open_archive, parse_xml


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
            content.blocks.append(Block(text.replace("\v", "\n"), place=place))
    return content


def _title(slide: Any) -> str:
    shape = slide.shapes.title
    if shape is None or not shape.has_text_frame:
        return ""
    return markdown.single_spaced(shape.text_frame.text)


def _texts_below_title(slide: Any) -> Iterator[str]:
    title = slide.shapes.title
    yield from _shape_texts(shape for shape in slide.shapes if shape != title)
    for root in _unknown_to_library(slide.part):
        yield markdown.lines(_lines(root))
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
        yield slide.notes_slide.notes_text_frame.text


def _shape_texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shape_texts(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield markdown.lines(_row_text(row) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield _chart_labels(shape.chart.part.blob)
        elif shape.has_text_frame:
            yield shape.text_frame.text


def _row_text(row: Any) -> str:
    return markdown.table_row(cell.text for cell in row.cells)


def _unknown_to_library(slide_part: Any) -> Iterator[Element]:
    """Shapes in a wrapper for newer programs, such as those with an equation, and SmartArt."""
    xml = slide_part.blob
    if b"AlternateContent" in xml:
        yield from parse_xml(xml).iterfind(".//{*}AlternateContent/{*}Choice")
    for relation in slide_part.rels.values():
        if relation.reltype.endswith("/diagramData"):
            yield parse_xml(relation.target_part.blob)


def _lines(root: Element) -> Iterator[str]:
    for paragraph in root.iter("{*}p"):
        yield "".join(run.text or "" for run in paragraph.iter("{*}t"))


def _chart_labels(chart: bytes) -> str:
    """A chart's titles, series and categories. From the XML, since the library refuses some kinds of chart."""
    root = parse_xml(chart)
    labels = list(_lines(root))
    for cache in root.iter("{*}strCache", "{*}multiLvlStrCache"):
        labels += [value.text for value in cache.iter("{*}v")]
    return markdown.lines(dict.fromkeys(labels))
