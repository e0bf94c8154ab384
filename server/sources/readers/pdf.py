"""PDF: each page's text in reading order, with wrapped lines and broken words joined."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

import pypdfium2
import pypdfium2.raw as raw

from ...wording import counted, listed
from .content import Block, Content, PasswordError, Source, UnreadableError, heading

# PDFium marks the hyphens that it knows to end a line.
_BREAK = re.compile(r"[\x02\ufffe\xad]\n?|-\n(?<=\w-\n)(?=\w)")
_WORD = re.compile(r"\w+")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SAMPLED_RUNS = 16
_NO_OCR = "make it searchable with an OCR program"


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
        if text := _flowed(_in_reading_order(page), titles[number]):
            content.blocks.append(Block(text, place={"page": number + 1}))
        elif raw.FPDFPage_CountObjects(page):
            scanned.append(number + 1)
        page.close()
    if scanned and not content.blocks:
        raise UnreadableError(f"is a scan or a picture, with no text; {_NO_OCR}")
    content.notes += [f"skipped {counted(len(scanned), 'page')} without text ({listed(scanned)}); {_NO_OCR}"] * bool(
        scanned
    )
    return content


def _in_reading_order(page: Any) -> str:
    """Most programs write one column after another. The rest write each line across all of them."""
    text = page.get_textpage()
    count, width = text.count_rects(), page.get_width()
    middle = range(max(0, (count - _SAMPLED_RUNS) // 2), min(count, (count + _SAMPLED_RUNS) // 2))
    if not _gutters([text.get_rect(n) for n in middle], width):
        return text.get_text_range()
    runs = [text.get_rect(n) for n in range(count)]
    edges = [0, *_gutters(runs, width), width]
    beside = [run for run in runs if any(abs(run[0] - edge) < 4 for edge in edges[1:-1])]
    top, bottom = max(run[3] for run in beside or runs) + 1, min(run[1] for run in runs if not _crosses(run, edges)) - 1
    columns = [text.get_text_bounded(left, bottom, right, top) for left, right in itertools.pairwise(edges)]
    return "\n\n".join([text.get_text_bounded(bottom=top), *columns, text.get_text_bounded(top=bottom)])


def _gutters(runs: list[tuple[float, ...]], width: float) -> list[float]:
    """Where several lines go on after a gap, with prose on both sides. The cells of a table are shorter."""
    starts = Counter(
        round(right[0])
        for left, right in itertools.pairwise(runs)
        if abs(left[1] - right[1]) < 4
        and right[0] - left[2] > 10
        and min(left[2] - left[0], right[2] - right[0]) > width / 6
    )
    merged = Counter(min(other for other in starts if abs(other - start) < 3) for start in starts.elements())
    return sorted(start - 2 for start, count in merged.items() if count >= max(3, len(runs) // 8))


def _crosses(run: tuple[float, ...], edges: list[float]) -> bool:
    return any(run[0] < edge < run[2] for edge in edges[1:-1])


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
    lines = [line.strip() for line in text.split("\n")]
    full = 0.7 * sorted(map(len, lines))[len(lines) * 3 // 4]
    ends = [" " if len(line) > max(full, 30) else "\n\n" if not line or line[-1] in ".!?" else "\n" for line in lines]
    for title, level in titles:
        same = (n for n, line in enumerate(lines) if line.endswith(title.strip()) and len(line) < len(title) + 12)
        if title.strip() and (n := next(same, None)) is not None:
            lines[n], ends[n] = "\n\n" + heading(lines[n], level), "\n\n"
    return re.sub(r"\n\n\n+", "\n\n", "".join(map(str.__add__, lines, ends))).strip()
