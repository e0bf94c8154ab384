"""How a page of a PDF is laid out: its columns in order, and whether it is a picture."""

import ctypes
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as raw

Page = Any
TextPage = Any

_SAMPLED_RUNS = 16
_TABLE_RULES = 4
_PICTURE_SHARE = 0.7

# Lengths in points.
_ALIGNED = 4
_SAME_GUTTER = 3
_LEAST_GUTTER = 10
_GUTTER_MARGIN = 2
_LEAST_RULE = 50
_FAR = 1e6


class _Box(NamedTuple):
    """A rectangle on a page. Heights count upwards."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def area(self) -> float:
        return self.width * (self.top - self.bottom)


def in_reading_order(page: Page) -> str:
    """A page's text. Most programs write one column after another; the rest write each line across all of them."""
    text_page = page.get_textpage()
    # Text lies in the page's own frame, however the page is turned.
    page_width = _Box(*page.get_mediabox()).width
    count = text_page.count_rects()
    first_sampled = max(0, (count - _SAMPLED_RUNS) // 2)
    last_sampled = min(count, (count + _SAMPLED_RUNS) // 2)
    if not _gutters(_runs(text_page, range(first_sampled, last_sampled)), page_width):
        return text_page.get_text_range()
    runs = _runs(text_page, range(count))
    gutters = _gutters(runs, page_width)
    bottom, top = _height_of_columns(runs, gutters)
    if _is_ruled(page, bottom, top):
        return text_page.get_text_range()
    boxes = [_Box(-_FAR, top, _FAR, _FAR)]
    for left, right in itertools.pairwise([-_FAR, *gutters, _FAR]):
        boxes.append(_Box(left, bottom, right, top))
    boxes.append(_Box(-_FAR, -_FAR, _FAR, bottom))
    return "\n\n".join(text_page.get_text_bounded(*box) for box in boxes)


def is_blank(page: Page) -> bool:
    return not raw.FPDFPage_CountObjects(page)


def is_picture(page: Page) -> bool:
    """Whether one image covers most of the page."""
    least_area = _PICTURE_SHARE * page.get_width() * page.get_height()
    return any(box.area > least_area for box in _objects(page, raw.FPDF_PAGEOBJ_IMAGE))


def _runs(text_page: TextPage, indices: range) -> list[_Box]:
    return [_Box(*text_page.get_rect(index)) for index in indices]


def _gutters(runs: list[_Box], page_width: float) -> list[float]:
    """The places where several lines go on after a gap."""
    starts = [round(right.left) for left, right in itertools.pairwise(runs) if _is_gutter(left, right, page_width)]
    distinct = set(starts)
    counts: Counter[int] = Counter()
    for start in starts:
        leftmost = min(other for other in distinct if abs(other - start) < _SAME_GUTTER)
        counts[leftmost] += 1
    least_lines = max(3, len(runs) // 8)
    return sorted(start - _GUTTER_MARGIN for start, lines in counts.items() if lines >= least_lines)


def _is_gutter(left: _Box, right: _Box, page_width: float) -> bool:
    """Whether two runs are prose on one line with a gap between them. The cells of a table are shorter."""
    is_one_line = abs(left.bottom - right.bottom) < _ALIGNED
    is_apart = right.left - left.right > _LEAST_GUTTER
    return is_one_line and is_apart and min(left.width, right.width) > page_width / 6


def _height_of_columns(runs: list[_Box], gutters: list[float]) -> tuple[float, float]:
    """The bottom and the top of the part of the page that is in columns."""
    in_later_column = [run for run in runs if any(abs(run.left - gutter) < _ALIGNED for gutter in gutters)]
    in_one_column = [run for run in runs if not any(run.left < gutter < run.right for gutter in gutters)]
    bottom = min(run.bottom for run in in_one_column)
    top = max(run.top for run in in_later_column or runs)
    return bottom - 1, top + 1


def _is_ruled(page: Page, bottom: float, top: float) -> bool:
    """Whether lines between the rows make it a table, whose cells belong side by side."""
    heights: set[int] = set()
    for box in _objects(page, raw.FPDF_PAGEOBJ_PATH):
        if box.width > _LEAST_RULE and bottom < box.bottom < top:
            heights.add(round(box.bottom))
    return len(heights) >= _TABLE_RULES


def _objects(page: Page, object_type: int) -> Iterator[_Box]:
    for page_object in page.get_objects([object_type]):
        sides = [ctypes.c_float() for _ in _Box._fields]
        raw.FPDFPageObj_GetBounds(page_object, *sides)
        yield _Box(*(side.value for side in sides))
