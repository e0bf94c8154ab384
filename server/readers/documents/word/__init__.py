"""DOCX: the body with its tables and text boxes, then notes, comments, headers, footers, diagrams and charts."""

import posixpath
import re
import zipfile

from ...content import EMBEDDED_OBJECT_NOTE, HIDDEN_TEXT_NOTE, Block, Content, ScanError, Source
from .. import markdown
from ..archive import Element, member, open_archive, parse_xml
from ..drawings import chart_text, text_of
from ..transcript import transcript_blocks
from .numbering import Numbering
from .story import Story
from .styles import Styles

_ASIDES = {
    "footnotes": "Footnotes",
    "endnotes": "Endnotes",
    "comments": "Comments",
    "header": "Page header",
    "footer": "Page footer",
}
_DRAWINGS = {
    "Diagrams": (r"word/diagrams/data\d*\.xml", text_of),
    "Charts": (r"word/charts/chart\d*\.xml", chart_text),
}


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    main_name = _related(archive, "", "officeDocument")
    document = parse_xml(archive.read(main_name))
    styles = Styles(_optional_part(archive, _related(archive, main_name, "styles")))
    numbering = Numbering(_optional_part(archive, _related(archive, main_name, "numbering")), styles)
    story = Story(styles, numbering)
    parts = list(story.paragraphs(document, with_headings=True))
    text = markdown.paragraphs(parts)
    asides = markdown.paragraphs(_asides(archive, story))
    if not text and not asides and any(name.startswith("word/media/") for name in archive.namelist()):
        raise ScanError
    return Content(_blocks(text, asides), notes=_notes(document, story, numbering))


def _related(archive: zipfile.ZipFile, name: str, relation: str) -> str:
    """The name of the part that another part, or the archive itself, has in this role, or else its usual name."""
    folder, file_name = posixpath.split(name)
    relationships = _optional_part(archive, posixpath.join(folder, "_rels", f"{file_name}.rels"))
    for relationship in [] if relationships is None else relationships:
        if relationship.get("Type", "").endswith(f"/{relation}"):
            target = posixpath.join("/", folder, relationship.get("Target"))
            return posixpath.normpath(target).lstrip("/")
    return posixpath.join(folder, f"{relation}.xml")


def _optional_part(archive: zipfile.ZipFile, name: str) -> Element | None:
    xml = member(archive, name)
    return parse_xml(xml) if xml else None


def _asides(archive: zipfile.ZipFile, story: Story) -> list[str]:
    """Each kind of text that stands outside the body, under a heading. What is repeated stands once."""
    parts: list[str] = []
    for part_type, title in _ASIDES.items():
        texts: list[str] = []
        for name in sorted(archive.namelist()):
            if re.fullmatch(rf"word/{part_type}\d*\.xml", name):
                texts += story.paragraphs(parse_xml(archive.read(name)))
        distinct = [text for text in dict.fromkeys(texts) if text.strip()]
        if distinct:
            parts += [markdown.heading(title, 1), *distinct]
    for title, (pattern, read_drawing) in _DRAWINGS.items():
        names = [name for name in sorted(archive.namelist()) if re.fullmatch(pattern, name)]
        texts = [markdown.body(read_drawing(parse_xml(archive.read(name)))) for name in names]
        if any(texts):
            parts += [markdown.heading(title, 1), *texts]
    return parts


def _blocks(text: str, asides: str) -> list[Block]:
    # Teams exports its transcripts as documents.
    speech = transcript_blocks(text.split("\n"), is_certain=False)
    if not speech:
        return [Block(markdown.paragraphs([text, asides]))]
    blocks = [block._replace(lines=None) for block in speech]
    return [*blocks, Block(asides)] if asides else blocks


def _notes(document: Element, story: Story, numbering: Numbering) -> list[str]:
    notes: list[str] = []
    if document.find(".//{*}altChunk") is not None:
        notes.append("skipped a file that is inserted in it; save it again in Word")
    if document.find(".//{*}OLEObject") is not None:
        notes.append(EMBEDDED_OBJECT_NOTE)
    if story.has_hidden_text:
        notes.append(HIDDEN_TEXT_NOTE)
    if numbering.has_unknown_style:
        notes.append("some automatic numbers are given in digits, where Word shows other signs")
    return notes
