"""Which of a table's rows is a header."""

import re
from collections import Counter

from .names import fold, possible_names
from .raw_rows import RawRow

SAMPLE_ROWS = 60

_MOST_TITLE_ROWS = 12
_MOST_NAME_CHARS = 200
_NAME = re.compile(r"[^\W\d][\w.-]{0,30}")
_SHORT_TITLE = re.compile(r"(?:[^\W\d]|#)[^.!?]{0,40}\??")
_USUAL_NAMES = frozenset(
    """id text body title subject name label message content description comment question answer date summary
    comments remark remarks note notes feedback complaint reason status category owner""".split()
)


def find_header(sample: list[RawRow], field: str | None) -> int:
    """The header's index in the sample. The caller's `field` settles it, if a row has that name."""
    index = header_naming(sample, field)
    return likeliest_header(sample) if index is None else index


def header_naming(sample: list[RawRow], field: str | None) -> int | None:
    """The widest of the first rows that has `field` in it. A title may have it too, but is narrower."""
    if not field:
        return None
    wanted = possible_names(field)
    first_rows = sample[: max(_MOST_TITLE_ROWS, likeliest_header(sample) + 1)]
    widths: dict[int, int] = {}
    for index, row in enumerate(first_rows):
        names = {fold(cell[:_MOST_NAME_CHARS]) for cell in row.cells if cell}
        if names & wanted:
            widths[index] = row.reach if looks_like_header(row) else 0
    return max(widths, key=widths.__getitem__, default=None)


def likeliest_header(sample: list[RawRow]) -> int:
    """The header's index in the sample, by the rows' shapes alone. As a rule it is the first row of full width."""
    if not sample:
        return 0
    usual_reach = _usual_reach(sample)
    wide = [index for index, row in enumerate(sample) if row.reach >= usual_reach]
    wide = [index for index in wide if not _is_comment(sample[index])] or wide
    first = wide[0]
    # Rows may be wider than their header, if they are broken. A title is not a row of names.
    if sample[0].reach > 1 and name_share(sample[0]) == 1 and name_share(sample[first]) < 1:
        return 0
    if first and _lacks_last_name(sample[first - 1], sample[first], usual_reach):
        return first - 1
    for index in wide[1:4]:
        if _is_set_off_from_title(sample, index, sample[first]):
            return index
    return first


def looks_like_header(row: RawRow) -> bool:
    """Whether all that is in a row is short titles."""
    filled = row.filled
    # A space after the separator is how prose uses commas.
    is_spaced = any(cell.startswith(" ") for cell in filled[1:])
    if is_spaced and name_share(row) < 1:
        return False
    return all(map(is_short_title, filled))


def may_be_data(header: RawRow, below: list[RawRow]) -> bool:
    """Whether a row that was taken for the header could as well be the first row of data."""
    if not looks_like_header(header):
        return True
    if not below or any(map(is_usual_name, header.cells)):
        return False
    return not any(_is_unlike_its_column(name, position, below) for position, name in enumerate(header.cells))


def name_share(row: RawRow) -> float:
    """What share of a row's cells are single words, as a program would name a field."""
    filled = row.filled
    names = [cell for cell in filled if _NAME.fullmatch(cell.strip())]
    return len(names) / len(filled)


def is_short_title(cell: str) -> bool:
    return bool(_SHORT_TITLE.fullmatch(cell.strip())) and len(cell.split()) < 5


def is_usual_name(cell: str) -> bool:
    return fold(cell) in _USUAL_NAMES


def _usual_reach(sample: list[RawRow]) -> int:
    rows = [row for row in sample if not _is_comment(row)] or sample
    counts = Counter(row.reach for row in rows)
    return max(counts, key=lambda reach: (counts[reach], reach))


def _lacks_last_name(header: RawRow, first_wide: RawRow, usual_reach: int) -> bool:
    """Whether a row is a header that is one short, since the last column has no name."""
    is_one_short = header.reach > 1 and header.reach == usual_reach - 1
    is_above_data = any(cell[:1].isdigit() for cell in first_wide.cells)
    return is_one_short and is_above_data and looks_like_header(header)


def _is_set_off_from_title(sample: list[RawRow], index: int, title: RawRow) -> bool:
    """Whether a row follows a gap, and is more like names than either side. A title can be as wide as the table."""
    row = sample[index]
    if row.line <= sample[index - 1].end_line + 1:
        return False
    neighbours = [title, *sample[index + 1 : index + 2]]
    return all(name_share(row) > name_share(neighbour) for neighbour in neighbours)


def _is_unlike_its_column(name: str, position: int, below: list[RawRow]) -> bool:
    """Whether a name stands above numbers, dates or much longer text."""
    cells = [row.cells[position].strip() for row in below if position < len(row.cells)]
    filled = [cell for cell in cells if cell]
    if not filled:
        return False
    if not any(cell[0].isalpha() for cell in filled):
        return True
    fewest_words = min(len(cell.split()) for cell in filled)
    return fewest_words > 3 * len(name.split())


def _is_comment(row: RawRow) -> bool:
    return row.reach == 1 and row.cells[0].startswith(("# ", "```"))
