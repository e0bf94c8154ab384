"""CSV and TSV as people save them: any separator, a title above the header, empty rows, a broken line."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from .cells import Record, split_records
from .table import Row, Table, fold

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_SAMPLE_CHARS = 1 << 20
_SAMPLE_RECORDS = 60
_MAX_TITLE_RECORDS = 12
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_BY_POSITION = re.compile(r"column \d", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w.-]{0,30}")
_USUAL_NAMES = frozenset(
    "id text body title subject name label message content description comment question answer date summary".split()
)
_SHORT_TITLE = re.compile(r"(?:[^\W\d]|#)[^.!?]{0,40}\??")


def read_delimited(text: str, field: str | None) -> Table:
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators, text = declared[1], text[declared.end() - 1 :]
    separator, sample, place = _find_layout(text[:_SAMPLE_CHARS], separators, field)
    return _table(partial(split_records, text, separator), sample, place, field, separator)


def read_grid(records: Callable[[], Iterator[Record]], field: str | None, sheet: str | None) -> Table:
    """A sheet, whose header is found as that of a CSV file is."""
    sample = list(itertools.islice(records(), _SAMPLE_RECORDS))
    place = _place_naming(sample, field)
    return replace(
        _table(records, sample, _likeliest_header(sample) if place is None else place, field, ","), sheet=sheet
    )


def _table(
    records: Callable[[], Iterator[Record]], sample: list[Record], place: int, field: str | None, separator: str
) -> Table:
    if not sample:
        return Table(lambda: iter(()))
    heading, above = sample[place], place + 1
    is_doubtful = _may_be_data(heading, sample[above:]) and _place_naming([heading], field) is None
    if field and _BY_POSITION.match(field) and all(map(str.strip, heading.cells[: heading.reach])) and is_doubtful:
        heading, place, above, is_doubtful = Record([""] * len(heading.cells), 0, 0), 0, 0, False
    width = max(min(record.reach, len(heading.cells)) for record in sample[place:])
    if width < len(heading.cells):
        # A column without a name may be filled only further down.
        later = (record.reach for record in records() if any(record.cells[width:]))
        width = min(max(width, max(later, default=0)), len(heading.cells))
    header = _unique_names(heading.cells[:width])

    def rows() -> Iterator[Row]:
        for cells, line, end_line, broken in itertools.islice(records(), above, None):
            # Exports that were joined end to end repeat their header.
            if cells != heading.cells or width == 1:
                is_wide = any(map(str.strip, cells[len(heading.cells) :]))
                broken = broken or (is_wide and not _ends_in_prose(cells, width - 1))
                if broken or is_wide:
                    cells = [*cells[: width - 1], separator.join(cells[width - 1 :])]
                yield Row(dict(zip(header, map(str.strip, cells), strict=False)), line, end_line, broken)

    note = f"the header is line {heading.line}; what is above it was taken for a title" if place else ""
    if is_doubtful:
        title = ", and what is above it for a title" * bool(place)
        advice = 'if it is data, set `field` by position, such as "column 1"'
        note = f"line {heading.line} was taken for the header{title}; {advice}"
    return Table(rows, header, note)


def _may_be_data(heading: Record, below: list[Record]) -> bool:
    """A header is a row of names, or stands above a column that is not like it: numbers, dates or longer text."""
    if not _looks_like_header(heading):
        return True
    if _USUAL_NAMES.intersection(fold(cell) for cell in heading.cells) or not below:
        return False
    for n, name in enumerate(heading.cells):
        cells = [cell for record in below if n < len(record.cells) and (cell := record.cells[n].strip())]
        if cells and (
            not any(cell[0].isalpha() for cell in cells) or min(len(c.split()) for c in cells) > 3 * len(name.split())
        ):
            return False
    return True


def _ends_in_prose(cells: list[str], last: int) -> bool:
    """Whether the surplus cells are only an unquoted last cell's own commas: those alone have a space after them."""
    return all(cell.startswith(" ") == (n > last) for n, cell in enumerate(cells))


def _find_layout(text: str, separators: str, field: str | None) -> tuple[str, list[Record], int]:
    """The separator, the first records, and which of them is the header."""
    samples = {separator: _sample(text, separator) for separator in separators}
    separator = max(separators, key=lambda separator: (_is_exact(samples[separator]), _regularity(samples[separator])))
    sample, column = samples[separator], _sample(text, _NO_SEPARATOR)
    if _regularity(sample) > (0, 0):
        if (place := _place_naming(sample, field)) is not None and len(sample[place].cells) > 1:
            return separator, sample, place
        place = _likeliest_header(sample)
        # Otherwise it is one column, whose sentences happen to hold the separator.
        is_column = len(sample[0].cells) == 1 and not _looks_like_header(sample[place])
        if len(sample[place].cells) > 1 and not is_column and not _names_column(column, field, sample[place]):
            return separator, sample, place
    place = _place_naming(column, field)
    return _NO_SEPARATOR, column, _likeliest_header(column) if place is None else place


def _names_column(column: list[Record], field: str | None, rival: Record) -> bool:
    place = _place_naming(column, field)
    return place is not None and column[place].line < rival.line


def _sample(text: str, separator: str) -> list[Record]:
    return list(itertools.islice(split_records(text, separator), _SAMPLE_RECORDS))


def _is_exact(sample: list[Record]) -> bool:
    """Whether it starts with names and every record is as wide. The sample may cut the last one short."""
    widths = {0 if record.broken else len(record.cells) for record in sample[: max(2, len(sample) - 1)]}
    return len(widths) == 1 and min(widths) > 1 and _looks_like_header(sample[0])


def _regularity(sample: list[Record]) -> tuple[int, int]:
    """What share of the records have one width above one, and how header-like the first of them is.

    A share, since the wrong separator cuts the lines inside quoted cells into many more records.
    """
    widths = Counter(len(record.cells) for record in sample if len(record.cells) > 1 and not record.broken)
    if not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    return round(100 * count / len(sample)), round(
        100 * _name_share(next(record for record in sample if len(record.cells) == width))
    )


def _place_naming(sample: list[Record], field: str | None) -> int | None:
    """The widest of the first records that has `field` in it. A title may have it too, but is narrower."""
    wanted = {fold(part) for part in (field, *field.split(","))} if field else set[str]()
    records = sample[: max(_MAX_TITLE_RECORDS, _likeliest_header(sample) + 1)]
    places = [n for n, record in enumerate(records) if wanted & {fold(cell[:200]) for cell in record.cells if cell}]
    return max(places, key=lambda n: records[n].reach if _looks_like_header(records[n]) else 0, default=None)


def _likeliest_header(sample: list[Record]) -> int:
    if not sample:
        return 0
    reaches = Counter(record.reach for record in [r for r in sample if not _is_comment(r)] or sample)
    usual = max(reaches, key=lambda reach: (reaches[reach], reach))
    wide = [n for n, record in enumerate(sample) if record.reach >= usual] or [0]
    wide = [n for n in wide if not _is_comment(sample[n])] or wide
    # Rows may be wider than their header, if they are broken; a title is not a row of names.
    if sample[0].reach > 1 and _name_share(sample[0]) == 1 and _name_share(sample[wide[0]]) < 1:
        return 0
    first = wide[0]
    # The last column has no name.
    has_data = any(cell[:1].isdigit() for cell in sample[first].cells)
    if first and has_data and 1 < sample[first - 1].reach == usual - 1 and _looks_like_header(sample[first - 1]):
        return first - 1
    # A title can be as wide as the table. Then a gap sets it off from a row that is more like names than either side.
    for n in wide[1:4]:
        beside = [sample[first], *sample[n + 1 : n + 2]]
        if sample[n].line > sample[n - 1].end_line + 1 and all(_name_share(sample[n]) > _name_share(r) for r in beside):
            return n
    return first


def _is_comment(record: Record) -> bool:
    return record.reach == 1 and record.cells[0].startswith(("# ", "```"))


def _name_share(record: Record) -> float:
    filled = [cell.strip() for cell in record.cells if cell.strip()]
    return sum(bool(_NAME.fullmatch(cell)) for cell in filled) / len(filled)


def _looks_like_header(record: Record) -> bool:
    filled = [cell for cell in record.cells if cell.strip()]
    # A space after the separator is how prose uses commas.
    prose = any(cell.startswith(" ") for cell in filled[1:]) and _name_share(record) < 1
    return not prose and all(_SHORT_TITLE.fullmatch(cell.strip()) and len(cell.split()) < 5 for cell in filled)


def _unique_names(cells: list[str]) -> tuple[str, ...]:
    names = [cell.strip() or f"column {n}" for n, cell in enumerate(cells, 1)]
    repeats, seen = Counter(names), Counter[str]()
    unique: list[str] = []
    for name in names:
        seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if repeats[name] > 1 else name)
    return tuple(unique)
