"""PDF: each page's text in reading order, with what is filled in or noted on it."""

import re
from collections import defaultdict
from typing import NamedTuple

import pypdfium2

from ....text.wording import counted, listed
from ... import ocr
from ...content import HIDDEN_TEXT_NOTE, Block, Content, PasswordError, Source, UnreadableError
from .. import markdown, runs
from . import paragraphs
from .annotations import Asides, add_annotations
from .cells import with_wrapped_cells_joined
from .layout import is_blank, is_picture, text_of, with_amounts_in_their_rows, without_line_numbers
from .paragraphs import Bookmark, as_paragraphs
from .words import Page, lines_of

_STAMP_CHARS = 200
_GARBAGE = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uefff\ufffd]")
_MOST_GARBAGE = 0.12
_OCR_SCALE = 200 / 72
_MOST_OCR_PIXELS = 3000


class _PageText(NamedTuple):
    text: str
    asides: Asides
    has_line_numbers: bool
    is_unread: bool
    """It is a picture, or its letters have no known meaning."""


def read(source: Source) -> Content:
    document = _open(source.data)
    document.init_forms()
    bookmarks = _bookmarks_by_page(document)
    pages = [_page_text(page) for page in document]
    vocabulary = paragraphs.Vocabulary([page.text for page in pages])
    content = Content()
    for index, page in enumerate(pages):
        place = _place(document, index)
        text = page.text
        if page.is_unread and ocr.is_installed():
            text = _recognised(document[index])
            place |= ocr.PLACE
        parts = [
            as_paragraphs(text, bookmarks[index], vocabulary),
            *map(markdown.body, page.asides.texts),
        ]
        if any(parts):
            content.blocks.append(Block(markdown.paragraphs(parts), place=place))
    content.notes += _notes(pages, has_text=bool(content.blocks))
    if any(paragraphs.has_right_to_left(block.text) for block in content.blocks):
        content.notes.append(paragraphs.NOTE)
    return content


def _notes(pages: list[_PageText], *, has_text: bool) -> list[str]:
    """Raises UnreadableError if nothing at all could be read."""
    notes = ["skipped the line numbers in its margin"] if any(page.has_line_numbers for page in pages) else []
    notes += [HIDDEN_TEXT_NOTE] if any(page.asides.has_hidden_value for page in pages) else []
    unread = [number for number, page in enumerate(pages, 1) if page.is_unread]
    which = f"{counted(len(unread), 'page')} ({listed(unread)})"
    if unread and ocr.is_installed():
        notes.append(f"read {which} by OCR, which may mistake letters and digits")
    elif unread and has_text:
        notes.append(f"could not read {which}: a picture, or garbled text; {ocr.ADVICE}")
    elif unread:
        raise UnreadableError(f"is a scan or a picture, or its text is garbled; {ocr.ADVICE}")
    return notes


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


def _page_text(page: Page) -> _PageText:
    lines = lines_of(page)
    letters = "".join(span.text for line in lines for span in line)
    is_garbled = len(_GARBAGE.findall(letters)) > _MOST_GARBAGE * len(letters)
    # A scanner may stamp its name or a date on the picture.
    is_scan = len(letters) < _STAMP_CHARS and is_picture(page) if letters else not is_blank(page)
    unnumbered = without_line_numbers(lines)
    lines = [] if is_garbled else with_amounts_in_their_rows(with_wrapped_cells_joined(unnumbered or lines))
    asides = add_annotations(page, lines)
    text = runs.with_signs(text_of(lines, page))
    if paragraphs.has_right_to_left(text):
        text = paragraphs.with_ligatures_mended(text, page)
    page.close()
    return _PageText(text, asides, unnumbered is not None, is_garbled or is_scan)


def _recognised(page: Page) -> str:
    scale = min(_OCR_SCALE, _MOST_OCR_PIXELS / max(page.get_size()))
    return ocr.text_in(page.render(scale=scale).to_pil())
