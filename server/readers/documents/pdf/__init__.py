"""PDF: each page's text in reading order, with what is filled in or noted on it."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as raw

from ....text.wording import counted, listed
from ...content import Block, Content, PasswordError, ScanError, Source
from .. import markdown
from ..markdown import single_spaced
from . import paragraphs
from .layout import Page, in_reading_order, is_blank, is_picture
from .paragraphs import Bookmark, as_paragraphs

_STAMP_CHARS = 60


def read(source: Source) -> Content:
    document = _open(source.data)
    bookmarks = _bookmarks_by_page(document)
    content = Content()
    scanned: list[int] = []
    for index, page in enumerate(document):
        text = _page_text(page, bookmarks[index])
        if text:
            content.blocks.append(Block(text, place=_place(document, index)))
        if _is_scanned(page, text):
            scanned.append(index + 1)
        page.close()
    if scanned and not content.blocks:
        raise ScanError
    if scanned:
        pages = f"{counted(len(scanned), 'page')} with little or no text ({listed(scanned)})"
        content.notes.append(f"skipped the pictures on {pages}; {ScanError.ADVICE}")
    if any(paragraphs.has_right_to_left(block.text) for block in content.blocks):
        content.notes.append(paragraphs.NOTE)
    return content


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise PasswordError from None
        raise


def _bookmarks_by_page(document: pypdfium2.PdfDocument) -> defaultdict[int | None, list[Bookmark]]:
    bookmarks: defaultdict[int | None, list[Bookmark]] = defaultdict(list)
    for entry in document.get_toc():
        target = entry.get_dest()
        title = entry.get_title()
        if target and title.strip():
            bookmarks[target.get_index()].append(Bookmark(title, entry.level + 1))
    return bookmarks


def _place(document: pypdfium2.PdfDocument, index: int) -> dict[str, int | str]:
    """A page's number, and its printed one if that differs."""
    place: dict[str, int | str] = {"page": index + 1}
    label = document.get_page_label(index).strip()
    if label and label != str(index + 1):
        place["page_label"] = label
    return place


def _page_text(page: Page, bookmarks: list[Bookmark]) -> str:
    text = in_reading_order(page)
    if paragraphs.has_right_to_left(text):
        text = paragraphs.with_ligatures_mended(text, page)
    parts = [as_paragraphs(text, bookmarks)]
    parts += [markdown.body(annotation) for annotation in annotation_texts(page)]
    return markdown.paragraphs(parts)


def _is_scanned(page: Page, text: str) -> bool:
    if not text:
        return not is_blank(page)
    # A scanner may stamp its name or a date on the picture.
    return len(text) < _STAMP_CHARS and is_picture(page)


def annotation_texts(page: Page) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        if subtype == raw.FPDF_ANNOT_WIDGET:
            yield _field_text(annotation)
        elif subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _entry(annotation, b"Contents")
        raw.FPDFPage_CloseAnnot(annotation)


def _field_text(field: Any) -> str:
    value = _entry(field, b"V")
    if value in ("", "Off"):
        return ""
    # TU is the name that people see, and T the one for programs.
    name = _entry(field, b"TU") or _entry(field, b"T")
    return f"{name}: {value}" if name else value


def _entry(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    without_terminator = bytes(buffer)[:-2]
    return single_spaced(without_terminator.decode("utf-16-le", "replace"))
