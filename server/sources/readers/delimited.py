"""CSV and TSV as people save them: any separator, a title above the header, empty rows, a broken line."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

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
_SHORT_TITLE = re.compile(r"(?:[^\W\d]|#)[^.!?]{0,40}\??")


def read_delimited(text: str, field: str | None) -> Table:
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators, text = declared[1], text[declared.end() - 1 :]
    separator, sample, place = _find_layout(text[:_SAMPLE_CHARS], separators, field)
    if not sample:
        return Table(lambda: iter(()))
    heading = sample[place]
    is_doubtful = not _looks_like_header(heading) and _place_naming([heading], field) is None
    if is_doubtful and field and _BY_POSITION.match(field):
        heading, place, is_doubtful = Record([""] * len(heading.cells), 0, heading.line - 1), 0, False
    header = _unique_names(heading.cells[: max(min(record.reach, len(heading.cells)) for record in sample[place:])])

    def rows() -> Iterator[Row]:
        for record in split_records(text, separator):
            # Exports that were joined end to end repeat their header.
            if record.line > heading.end_line and (record.cells != heading.cells or len(header) == 1):
                cells, last, is_wide = record.cells, len(header) - 1, record.reach > len(heading.cells)
                broken = record.broken or (is_wide and not _ends_in_prose(cells, last))
                if broken or is_wide:
                    cells = [*cells[:last], separator.join(cells[last:])]
                yield Row(dict(zip(header, map(str.strip, cells), strict=False)), record.line, record.end_line, broken)

    note = ""
    if place and not is_doubtful:
        note = f"the header is line {heading.line}; what is above it was taken for a title"
    elif is_doubtful:
        note = (
            f'line {heading.line} was taken for the header; if it is data, set `field` by position, such as "column 1"'
        )
    return Table(rows, header, note)


def _ends_in_prose(cells: list[str], last: int) -> bool:
    """Whether the surplus cells are only an unquoted last cell's own commas: those alone have a space after them."""
    return all(cell.startswith(" ") == (n > last) for n, cell in enumerate(cells))


def _find_layout(text: str, separators: str, field: str | None) -> tuple[str, list[Record], int]:
    """The separator, the first records, and which of them is the header."""
    samples = {separator: _sample(text, separator) for separator in separators}
    separator = max(separators, key=lambda separator: _regularity(samples[separator]))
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


def _regularity(sample: list[Record]) -> tuple[int, int]:
    """How many records share a width above one, and how header-like the first of them is."""
    widths = Counter(len(record.cells) for record in sample if len(record.cells) > 1 and not record.broken)
    if not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    return count, round(100 * _name_share(next(record for record in sample if len(record.cells) == width)))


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
