"""Make one line of a table's row, where its cells are wrapped and drawn one after another."""

import re

from .words import Line, Span

AMOUNT = re.compile(r"[-−+(]?[$€£¥]? ?\d[\d.,' \xa0]*[%)]?(?: ?[$€£¥]| [A-Z]{2,3})?")
_MOST_CELL_LINES = 8
# In heights of a line.
_NEXT_LINE = 1.5
_LEVEL = 0.55

Cell = list[Span]


def with_wrapped_cells_joined(lines: list[Line]) -> list[Line]:
    joined: list[Line] = []
    start = 0
    while start < len(lines):
        cells = [[span] for span in lines[start]]
        end = start + 1
        while end < len(lines) and _take(cells, lines[end]):
            end += 1
        is_row = len(cells) > 2 or (len(cells) == 2 and any(AMOUNT.fullmatch(cell[0].text) for cell in cells))
        # A sum that comes later and yet stands beside this row shows that the table is drawn column by column.
        lowest = min(cell[-1].middle for cell in cells)
        following = lines[end][0] if end < len(lines) else None
        is_by_columns = following and AMOUNT.fullmatch(following.text) and following.middle > lowest - 1
        if is_row and end > start + 1 and not is_by_columns:
            _take_back_first_cell(cells, joined)
            joined.append(_as_line(cells))
        else:
            joined += lines[start:end]
        start = end
    return joined


def _take(cells: list[Cell], line: Line) -> bool:
    """Add a line to a row, if it goes on with the last cell or begins the next."""
    span = line[0]
    bottom = min(cell[-1].middle for cell in cells)
    is_beside = -_LEVEL < (span.middle - bottom) / (span.height or 1) < _MOST_CELL_LINES
    above = cells[-1][-1]
    is_lower_sum = AMOUNT.fullmatch(span.text) and len(cells) > 1 and AMOUNT.fullmatch(above.text)
    if is_lower_sum and not span.is_level_with(above):
        return False
    if is_beside and span.left > max(other.right for other in cells[-1]):
        cells.append([span])
    elif len(cells) > 1 and _is_next_line(cells[-1][-1], span) and span.left > cells[-2][0].right:
        cells[-1].append(span)
    else:
        return False
    cells += [[later] for later in line[1:]]
    return True


def _is_next_line(above: Span, below: Span) -> bool:
    is_under = above.left < below.right and below.left < above.right
    is_amount = AMOUNT.fullmatch(above.text) is not None
    return is_under and not is_amount and 0 < above.middle - below.middle < _NEXT_LINE * below.height


def _take_back_first_cell(cells: list[Cell], earlier: list[Line]) -> None:
    """Its lines looked like prose, until the next cell began further up."""
    first, second = cells[0], cells[1][0]
    top = 2 * second.middle - first[0].middle + _LEVEL * second.height
    while earlier and len(earlier[-1]) == 1:
        [span] = earlier[-1]
        if span.middle > top or span.right > second.left or not _is_next_line(span, first[0]):
            return
        first.insert(0, earlier.pop()[0])


def _as_line(cells: list[Cell]) -> Line:
    top = max(cell[0].middle for cell in cells)
    bottom = min(cell[-1].middle for cell in cells)
    line: Line = []
    for cell in cells:
        # PDFium's mark for a hyphen at a line's end is judged later.
        text = re.sub("([\x02\ufffe]) ", r"\1", " ".join(span.text for span in cell))
        left, right = min(span.left for span in cell), max(span.right for span in cell)
        line.append(Span(text, left, right, (top + bottom) / 2, cell[0].height, cell[0].words, (top - bottom) / 2))
    return line
