"""PDF: each page's text in reading order, with wrapped lines and broken words joined."""

import re
import unicodedata
from collections import defaultdict

import pypdfium2
import pypdfium2.raw as raw

from ..wording import counted, listed
from .content import Block, Content, PasswordError, ScanError, Source
from .markdown import body, heading, paragraphs
from .pdf_page import in_reading_order, is_picture, remarks

# PDFium marks the hyphens that it knows to end a line.
_BREAK = re.compile(r"[\x02\ufffe\xad]\n?|-\n(?<=\w-\n)(?=\w)")
_WORD = re.compile(r"\w+")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_STAMP_CHARS = 60


def read(source: Source) -> Content:
    try:
        document = pypdfium2.PdfDocument(source.data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise PasswordError from None
        raise
    titles: defaultdict[int | None, list[tuple[str, int]]] = defaultdict(list)
    for mark in document.get_toc():
        titles[target.get_index() if (target := mark.get_dest()) else None].append((mark.get_title(), mark.level + 1))
    content, scanned = Content(), list[int]()
    for number, page in enumerate(document):
        text = paragraphs([_flowed(in_reading_order(page), titles[number]), *map(body, remarks(page))])
        content.blocks += [Block(text, place={"page": number + 1})] if text else []
        # A scanner may stamp its name or a date on the picture.
        if len(text) < _STAMP_CHARS and (is_picture(page) if text else raw.FPDFPage_CountObjects(page)):
            scanned.append(number + 1)
        page.close()
    if scanned and not content.blocks:
        raise ScanError
    if scanned:
        pages = f"{counted(len(scanned), 'page')} with little or no text ({listed(scanned)})"
        content.notes.append(f"skipped the pictures on {pages}; {ScanError.ADVICE}")
    return content


def _joint(found: re.Match[str]) -> str:
    """The hyphen stays in AB-1234 and anti-Irish, and in a word that has it elsewhere on the page."""
    page, (start, end) = found.string, found.span()
    left, right = _WORD.match(page[max(0, start - 30) : start][::-1]), _WORD.match(page, end, end + 30)
    if found[0][0] == "\xad" or not (left and right):
        return ""
    left, right = left[0][::-1], right[0]
    is_one_word = (left[-1] + right[0]).isalpha() and (not right[0].isupper() or (left + right).isupper())
    return "" if is_one_word and f"{left}-{right}" not in page else "-"


def _flowed(text: str, titles: list[tuple[str, int]]) -> str:
    """A line that stops well short of the others ends its paragraph."""
    text = _BREAK.sub(_joint, text.replace("\r\n", "\n").replace("\r", "\n"))
    if not text.isascii():
        text = _LIGATURE.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    lines = [body(line) if "#" in line or "=" in line else line.strip() for line in text.split("\n")]
    full = 0.7 * sorted(map(len, lines))[len(lines) * 3 // 4]
    ends = [" " if len(line) > max(full, 30) else "\n\n" if not line or line[-1] in ".!?" else "\n" for line in lines]
    for title, level in titles:
        same = (n for n, line in enumerate(lines) if line.endswith(title.strip()) and len(line) < len(title) + 12)
        if title.strip() and (n := next(same, None)) is not None:
            lines[n], ends[n] = "\n\n" + heading(lines[n], level), "\n\n"
    return re.sub(r"\n\n\n+", "\n\n", "".join(map(str.__add__, lines, ends))).lstrip("\n").rstrip()
