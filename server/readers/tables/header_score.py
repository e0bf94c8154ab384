"""Which of a table's rows is a header. `header_score` is the one judge of that, for CSV files and for sheets."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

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


_PLACEHOLDERS = frozenset("n/a na tbd tba tbc none null unknown pending new total subtotal".split())

HINT = 1
PROOF = 2
"""The least scores for a row that may be a header, and for one that surely is."""


class Line(NamedTuple):
    """A row as the scorer sees it."""

    cells: Mapping[int, str]
    """Those that are filled, by their column."""
    is_bold: bool = False

    @classmethod
    def of(cls, row: RawRow) -> "Line":
        return cls({column: cell.strip() for column, cell in enumerate(row.cells) if cell.strip()})


def header_score(row: Line, others: Sequence[Line]) -> int:
    """How much speaks for a row's being names, and the others' being data."""
    if not others:
        return 0
    score = HINT * any(fold(name) in _USUAL_NAMES for name in row.cells.values())
    if row.is_bold and 2 * sum(other.is_bold for other in others) < len(others):
        score += PROOF
    contrasts = [
        _contrast(name, [other.cells[column] for other in others if column in other.cells])
        for column, name in row.cells.items()
    ]
    return score + max(contrasts, default=0)


def may_be_data(header: RawRow, below: list[RawRow]) -> bool:
    """Whether a row that was taken for the header could as well be the first row of data."""
    if not below:
        return not looks_like_header(header)
    return header_score(Line.of(header), list(map(Line.of, below))) < _least_score(header)


def _least_score(header: RawRow) -> int:
    return HINT if looks_like_header(header) else PROOF


def _contrast(name: str, cells: list[str]) -> int:
    """How unlike its column a name is: a word above numbers or dates, or a word or two above longer texts."""
    if not cells or fold(name) in _PLACEHOLDERS or is_value(name):
        return 0
    if all(map(is_value, cells)):
        return PROOF
    return HINT * (min(len(cell.split()) for cell in cells) > len(name.split()) + 1)


def is_value(cell: str) -> bool:
    return cell.lstrip("-+$€£¥(.")[:1].isdigit()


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
    """The header's index in the sample. As a rule it is the first row of full width."""
    if not sample:
        return 0
    usual_reach = _usual_reach(sample)
    wide = [index for index, row in enumerate(sample) if row.reach >= usual_reach]
    wide = [index for index in wide if not _is_comment(sample[index])] or wide
    first = wide[0]
    # Rows may be wider than their header, if they are broken. A title is not a row of names.
    if sample[0].reach > 1 and name_share(sample[0]) == 1 and name_share(sample[first]) < 1:
        return 0
    # The last column may have no name, and a title above a gap may be as wide as the table.
    one_short = [first - 1] if first and 1 < sample[first - 1].reach == usual_reach - 1 else []
    after_gaps = [index for index in wide[1:4] if sample[index].line > sample[index - 1].end_line + 1]
    lines = list(map(Line.of, sample))

    def merit(index: int) -> tuple[bool, bool, float, int]:
        score = header_score(lines[index], lines[index + 1 :])
        is_rival = index == first or looks_like_header(sample[index])
        return is_rival, index < first and score >= PROOF, name_share(sample[index]), score

    return max([first, *one_short, *after_gaps], key=merit)


def looks_like_header(row: RawRow) -> bool:
    """Whether all that is in a row is short titles."""
    filled = row.filled
    # A space after the separator is how prose uses commas.
    is_spaced = any(cell.startswith(" ") for cell in filled[1:])
    if is_spaced and name_share(row) < 1:
        return False
    return all(map(is_short_title, filled))


def name_share(row: RawRow) -> float:
    """What share of a row's cells are single words, as a program would name a field."""
    filled = row.filled
    names = [cell for cell in filled if _NAME.fullmatch(cell.strip())]
    return len(names) / len(filled)


def is_short_title(cell: str) -> bool:
    return bool(_SHORT_TITLE.fullmatch(cell.strip())) and len(cell.split()) < 5


def _usual_reach(sample: list[RawRow]) -> int:
    rows = [row for row in sample if not _is_comment(row)] or sample
    counts = Counter(row.reach for row in rows)
    return max(counts, key=lambda reach: (counts[reach], reach))


def _is_comment(row: RawRow) -> bool:
    return row.reach == 1 and row.cells[0].startswith(("# ", "```"))
