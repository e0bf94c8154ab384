"""PPTX: each slide under its title, with its tables, grouped shapes and notes."""

import io
from collections.abc import Iterator
from typing import Any

from pptx.package import Package

from .archive import open_archive, parse_xml
from .content import Block, Content, Source
from .markdown import body, heading, paragraphs, table_row


def read(source: Source) -> Content:
    open_archive(source.data)
    part: Any = Package.open(io.BytesIO(source.data)).main_document_part
    blocks: list[Block] = []
    for number, slide in enumerate(part.presentation.slides, 1):
        title = slide.shapes.title
        name = " ".join(title.text_frame.text.split()) if title is not None and title.has_text_frame else ""
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        others = [*_texts(shape for shape in slide.shapes if shape != title), *_past_the_library(slide.part)]
        text = paragraphs([heading(name, 1), *map(body, [*others, notes.text if notes else ""])]).replace("\v", "\n")
        blocks += [Block(text, place={"slide": number, "section": name or None})] if text else []
    return Content(blocks)


def _texts(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _texts(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield "\n".join(filter(None, (table_row(cell.text for cell in row.cells) for row in shape.table.rows)))
        elif getattr(shape, "has_chart", False):
            yield _labels(shape.chart.part.blob)
        elif shape.has_text_frame:
            yield shape.text_frame.text


def _past_the_library(slide: Any) -> Iterator[str]:
    """Shapes in a wrapper for newer programs, such as those with an equation, and SmartArt."""
    xml = slide.blob
    wrapped = parse_xml(xml).iterfind(".//{*}AlternateContent/{*}Choice") if b"AlternateContent" in xml else ()
    diagrams = (parse_xml(own.target_part.blob) for own in slide.rels.values() if own.reltype.endswith("/diagramData"))
    return ("\n".join(filter(None, _lines(root))) for root in (*wrapped, *diagrams))


def _lines(root: Any) -> list[str]:
    return ["".join(run.text or "" for run in own.iter("{*}t")) for own in root.iter("{*}p")]


def _labels(chart: bytes) -> str:
    """Its titles, series and categories. From the XML, since the library refuses some kinds of chart."""
    root = parse_xml(chart)
    names = [own.text for cache in root.iter("{*}strCache", "{*}multiLvlStrCache") for own in cache.iter("{*}v")]
    return "\n".join(dict.fromkeys(filter(None, [*_lines(root), *names])))
