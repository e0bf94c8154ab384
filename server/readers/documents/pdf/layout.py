"""How the lines of a PDF's page are laid out: numbers in the margin, tables and columns."""

import bisect
import ctypes
import itertools
import re
from collections import Counter
from collections.abc import Iterator

import pypdfium2.raw as raw

from .. import markdown
from .cells import AMOUNT
from .words import Line, Page, Span

_TABLE_RULES = 4
_PICTURE_SHARE = 0.7
_LEAST_RULE = 50
_LEAST_NUMBERED_LINES = 6
_LEAST_RUNNING_ON = 0.3
_LEAST_COLUMN_LINES = 3
_MOST_ROWS = 300
_MOST_LABEL_WORDS = 8
_MOST_WRAPPED_LINES = 2
_LIST_MARK = re.compile(r"[^\w\s]|o|\[.\]|\(?(?:\d{1,3}(?:\.\d+)*[.)]|\d{1,2}(?:\.\d)+|[a-zA-Z][.)]|[ivx]+[.)])")


def with_amounts_in_their_rows(lines: list[Line]) -> list[Line]:
    """Some programs draw a table column by column."""
    placed: list[Line] = []
    for line in lines:
        row = None
        if all(span.words <= 2 and AMOUNT.fullmatch(span.text) for span in line):
            row = next((other for other in placed[-_MOST_ROWS:] if _continues(other, line)), None)
        if row is None:
            placed.append(line)
        else:
            row += line
    return placed


def _continues(row: Line, amounts: Line) -> bool:
    is_prose = len(row) == 1 and row[0].words > _MOST_LABEL_WORDS
    return not is_prose and row[-1].is_level_with(amounts[0]) and row[-1].right < amounts[0].left


def without_line_numbers(lines: list[Line]) -> list[Line] | None:
    """None if the margin has none. Unlike those of a list or a table, they count lines of running text."""
    numbers = [line[0] for line in lines if line[0].text.isdecimal() and len(line[0].text) < 6]
    if len(numbers) < _LEAST_NUMBERED_LINES:
        return None
    numbered = set(map(id, numbers))
    margin = min((span.left for line in lines for span in line if id(span) not in numbered), default=0)
    numbers = [number for number in numbers if number.right < margin]
    steps = {int(after.text) - int(before.text) for before, after in itertools.pairwise(numbers)}
    if len(numbers) < _LEAST_NUMBERED_LINES or len(steps) > 1 or not steps <= {1, 2, 5, 10}:
        return None
    numbered = set(map(id, numbers))
    rest = list(filter(None, ([span for span in line if id(span) not in numbered] for line in lines)))
    is_running_on = [len(line) == 1 and line[0].text[0].islower() for line in rest]
    return rest if sum(is_running_on) >= _LEAST_RUNNING_ON * len(rest) else None


def text_of(lines: list[Line], page: Page) -> str:
    """A table's rows keep their empty cells. Columns of prose come one after another."""
    texts: list[str] = []
    for block in _blocks([_with_its_mark(line) for line in lines]):
        edges = _column_edges(block)
        if not edges or not _is_aligned(block):
            texts += [" ".join(span.text for span in line) for line in block]
            continue
        rows = [_cells(line, edges) for line in block]
        if _is_prose(block, page):
            texts += ["\n".join(filter(None, column)) + "\n" for column in zip(*rows, strict=True)]
        else:
            texts += ["", *map(markdown.table_row, rows), ""]
    return "\n".join(texts)


def _with_its_mark(line: Line) -> Line:
    """A bullet or the number of a clause is no column."""
    if len(line) != 2 or not _LIST_MARK.fullmatch(line[0].text):
        return line
    mark, words = line
    return [Span(f"{mark.text} {words.text}", mark.left, words.right, words.middle, words.height, words.words)]


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Each run of lines with gaps, with those between them that stay within a column. Any other line is alone."""
    block: list[Line] = []
    for position, line in enumerate(lines):
        is_near = bool(block) and _is_close_below(block[-1][0], line[0])
        if is_near and len(line) == 1:
            goes_on = any(len(later) > 1 for later in lines[position + 1 : position + 1 + _MOST_WRAPPED_LINES])
            is_in_a_later_column = line[0].left > block[0][0].right
            is_near = (goes_on or is_in_a_later_column) and _is_within_a_column(line[0], block)
        if block and not is_near:
            yield block
            block = []
        if block or len(line) > 1:
            block.append(line)
        else:
            yield [line]
    if block:
        yield block


def _is_close_below(above: Span, below: Span) -> bool:
    return 0 < above.middle - below.middle < 4 * below.height + above.reach + below.reach


def _is_aligned(block: list[Line]) -> bool:
    """Whether gaps stand below one another. Those of justified prose do not."""
    later = [span for line in block for span in line[1:]]
    if sum(len(line) > 1 for line in block) < 2:
        return False
    if 3 * sum(bool(AMOUNT.fullmatch(span.text)) for span in later) >= len(later) - len(block[0][1:]):
        return True
    lefts = Counter(round(span.left / 2) for span in later)
    middles = Counter(round((span.left + span.right) / 4) for span in later)
    return any(2 * sum(count for count in places.values() if count > 1) >= len(later) for places in (lefts, middles))


def _is_within_a_column(span: Span, block: list[Line]) -> bool:
    return not any(span.left < edge < span.right for edge in _column_edges(block))


def _column_edges(block: list[Line]) -> list[float]:
    """Where each column but the first begins. The fullest rows decide, since a heading may span several."""
    most = max(map(len, block))
    columns: list[tuple[float, float]] = []
    for line in sorted(block, key=len, reverse=True) if most > 1 else []:
        for span in line:
            met = [column for column in columns if span.left < column[1] and column[0] < span.right]
            if len(met) == 1 and sum(other.left < met[0][1] and met[0][0] < other.right for other in line) == 1:
                columns[columns.index(met[0])] = (min(met[0][0], span.left), max(met[0][1], span.right))
            elif not met:
                columns.append((span.left, span.right))
    return [left for left, _ in _under_their_headings(sorted(columns), block)[1:]]


def _under_their_headings(columns: list[tuple[float, float]], block: list[Line]) -> list[tuple[float, float]]:
    """A centred heading may stand beside its sums, and not above them. The two are one column."""

    def is_filled(column: tuple[float, float], lines: list[Line]) -> bool:
        return any(span.left < column[1] and column[0] < span.right for line in lines for span in line)

    joined = columns[:1]
    for column in columns[1:]:
        pair = (joined[-1], column)
        has_headings = [is_filled(one, block[:1]) for one in pair]
        # The word "Total" may stand below any heading.
        has_values = [
            is_filled(one, block[1:-1] if has else block[1:]) for one, has in zip(pair, has_headings, strict=True)
        ]
        are_apart = not any(all(is_filled(one, [line]) for one in pair) for line in block[:-1])
        if are_apart and has_headings == has_values[::-1] and has_headings[0] != has_headings[1]:
            joined[-1] = (joined[-1][0], column[1])
        else:
            joined.append(column)
    return joined


def _cells(line: Line, edges: list[float]) -> list[str]:
    cells = [""] * (len(edges) + 1)
    for span in line:
        column = bisect.bisect(edges, span.left + min(span.right - span.left, span.height))
        cells[column] = f"{cells[column]} {span.text}".lstrip()
    return cells


def _is_prose(block: list[Line], page: Page) -> bool:
    """The cells of a table are shorter, or have lines between their rows."""
    left, _, right, _ = page.get_mediabox()
    wide = sum(all(6 * (span.right - span.left) > right - left for span in line) for line in block if len(line) > 1)
    if wide < max(_LEAST_COLUMN_LINES, len(block) / 2):
        return False
    bottom, top = block[-1][0].middle, block[0][0].middle
    rules = (box for box in _boxes(page, raw.FPDF_PAGEOBJ_PATH) if box[2] - box[0] > _LEAST_RULE)
    return len({round(box[1]) for box in rules if bottom < box[1] < top}) < min(_TABLE_RULES, len(block) - 1)


def is_blank(page: Page) -> bool:
    return not raw.FPDFPage_CountObjects(page)


def is_picture(page: Page) -> bool:
    """Whether images cover most of the page."""
    areas = ((right - left) * (top - bottom) for left, bottom, right, top in _boxes(page, raw.FPDF_PAGEOBJ_IMAGE))
    return sum(areas) > _PICTURE_SHARE * page.get_width() * page.get_height()


def _boxes(page: Page, object_type: int) -> Iterator[list[float]]:
    """Left, bottom, right and top."""
    for page_object in page.get_objects([object_type]):
        sides = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(page_object, *sides)
        yield [side.value for side in sides]
