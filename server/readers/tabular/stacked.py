"""Headers of several rows, in which a name above spans several names below: Autumn over Visitors and Remark."""

import itertools
from collections.abc import Mapping, Sequence

from .header import looks_like_header, may_be_data
from .names import stacked_name
from .raw_rows import RawRow

Spans = Mapping[int, Sequence[range]]
"""For each line, the positions of its merged cells that are wider than one."""

_MOST_ROWS = 4
_MOST_LABEL_CHARS = 120


def stack_around(sample: list[RawRow], index: int, spans: Spans) -> range:
    """The indices of all the rows of the header that has the row at `index`."""
    first = index
    last = index
    while first > 0 and last - first + 1 < _MOST_ROWS and _is_over_next(sample, first - 1, spans):
        first -= 1
    while last - first + 1 < _MOST_ROWS and _is_over_next(sample, last, spans):
        last += 1
    return range(first, last + 1)


def stacked_names(rows: list[RawRow], spans: Spans) -> list[str]:
    """For each position, the names above it from the top down, as one name."""
    width = max(len(row.cells) for row in rows)
    levels = [_spread(upper, _groups(upper, lower, spans), width) for upper, lower in itertools.pairwise(rows)]
    levels.append(_spread(rows[-1], [], width))
    return [stacked_name(parts) for parts in zip(*levels, strict=True)]


def _is_over_next(sample: list[RawRow], index: int, spans: Spans) -> bool:
    """Whether a row and the next are two levels of one header. A title is not, nor is a header above its data."""
    if index + 2 >= len(sample):
        return False
    upper = sample[index]
    lower = sample[index + 1]
    if lower.line != upper.end_line + 1 or upper.broken or lower.broken or _is_title(upper, lower):
        return False
    groups = [group for group in _groups(upper, lower, spans) if len(_names_in(lower, group)) > 1]
    if not groups or any(len(cell) > _MOST_LABEL_CHARS for cell in lower.cells):
        return False
    # A name that spans nothing stands above an empty cell in a header, and above a filled one in data.
    grouped = set(itertools.chain.from_iterable(groups))
    lone = [position for position in _filled_positions(upper) if position not in grouped]
    beneath_lone = _names_in(lower, lone)
    starts_late = _filled_positions(lower)[0] > _filled_positions(sample[index + 2])[0]
    is_set_apart = not beneath_lone and (bool(lone) or starts_late)
    is_names = looks_like_header(lower)
    is_unlike_data = not may_be_data(lower, sample[index + 2 :])
    if upper.line in spans or _repeats_its_names(lower, groups):
        return is_set_apart or is_unlike_data or (is_names and not beneath_lone)
    # Without merged cells, as in CSV, the groups themselves are a guess.
    return is_set_apart and is_unlike_data


def _is_title(upper: RawRow, lower: RawRow) -> bool:
    """Whether a row is one name that begins where the row below does."""
    names = {cell.strip() for cell in upper.filled}
    return len(names) == 1 and _filled_positions(upper)[0] <= _filled_positions(lower)[0]


def _groups(upper: RawRow, lower: RawRow, spans: Spans) -> Sequence[range]:
    """The positions under each name of a row. Without merged cells, a name reaches up to the next other name."""
    if upper.line in spans:
        return spans[upper.line]
    starts: list[int] = []
    for position in _filled_positions(upper):
        if not starts or upper.cells[position] != upper.cells[starts[-1]]:
            starts.append(position)
    end = max(upper.reach, lower.reach)
    return [range(start, stop) for start, stop in itertools.pairwise([*starts, end])]


def _repeats_its_names(lower: RawRow, groups: list[range]) -> bool:
    """Whether two groups have the same several names beneath them."""
    under_each = [tuple(_names_in(lower, group)) for group in groups]
    varied = [names for names in under_each if len(set(names)) == len(names)]
    return len(set(varied)) < len(varied)


def _spread(row: RawRow, groups: Sequence[range], width: int) -> list[str]:
    """A row's cells, with the name of each group in all of its positions."""
    cells = row.cells + [""] * (width - len(row.cells))
    for group in groups:
        for position in group:
            cells[position] = cells[group.start]
    return cells


def _names_in(row: RawRow, positions: Sequence[int]) -> list[str]:
    cells = [row.cells[position].strip() for position in positions if position < len(row.cells)]
    return [cell for cell in cells if cell]


def _filled_positions(row: RawRow) -> list[int]:
    return [position for position, cell in enumerate(row.cells) if cell.strip()]
