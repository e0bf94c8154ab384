"""One page of a PDF: its columns in order, what is filled in or noted on it, and whether it is a picture."""

import ctypes
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

_SAMPLED_RUNS = 16
_TABLE_RULES = 4
_FAR = 1e6


def in_reading_order(page: Any) -> str:
    """Most programs write one column after another. The rest write each line across all of them."""
    text = page.get_textpage()
    # Text lies in the page's own frame, however the page is turned.
    first, _, last, _ = page.get_mediabox()
    count, width = text.count_rects(), last - first
    middle = range(max(0, (count - _SAMPLED_RUNS) // 2), min(count, (count + _SAMPLED_RUNS) // 2))
    if not _gutters([text.get_rect(n) for n in middle], width):
        return text.get_text_range()
    runs = [text.get_rect(n) for n in range(count)]
    edges = [-_FAR, *_gutters(runs, width), _FAR]
    beside = [run for run in runs if any(abs(run[0] - edge) < 4 for edge in edges[1:-1])]
    top, bottom = max(run[3] for run in beside or runs) + 1, min(run[1] for run in runs if not _crosses(run, edges)) - 1
    if _is_ruled(page, bottom, top):
        return text.get_text_range()
    columns = [text.get_text_bounded(left, bottom, right, top) for left, right in itertools.pairwise(edges)]
    above, below = text.get_text_bounded(-_FAR, top, _FAR, _FAR), text.get_text_bounded(-_FAR, -_FAR, _FAR, bottom)
    return "\n\n".join([above, *columns, below])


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


def _boxes(page: Any, kind: int) -> Iterator[tuple[float, ...]]:
    for own in page.get_objects([kind]):
        sides = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(own, *sides)
        yield tuple(side.value for side in sides)


def _is_ruled(page: Any, bottom: float, top: float) -> bool:
    """Lines between the rows make it a table, whose cells belong side by side."""
    rules = (box for box in _boxes(page, raw.FPDF_PAGEOBJ_PATH) if box[2] - box[0] > 50 and bottom < box[1] < top)
    return len({round(box[1]) for box in rules}) >= _TABLE_RULES


def is_picture(page: Any) -> bool:
    most = 0.7 * page.get_width() * page.get_height()
    return any((box[2] - box[0]) * (box[3] - box[1]) > most for box in _boxes(page, raw.FPDF_PAGEOBJ_IMAGE))


def remarks(page: Any) -> Iterator[str]:
    """The values of a form's fields, and comments."""
    for n in range(raw.FPDFPage_GetAnnotCount(page)):
        own = raw.FPDFPage_GetAnnot(page, n)
        kind = raw.FPDFAnnot_GetSubtype(own)
        if kind == raw.FPDF_ANNOT_WIDGET and (value := _string(own, b"V")) not in ("", "Off"):
            yield ": ".join(filter(None, (_string(own, b"TU") or _string(own, b"T"), value)))
        elif kind not in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _string(own, b"Contents")
        raw.FPDFPage_CloseAnnot(own)


def _string(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "replace").split())
