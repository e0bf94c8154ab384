"""All that stands above a table's data, and the names that it gives the columns."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .header_score import header_naming, looks_like_header, may_be_data
from .names import stacked_name, unique_names
from .raw_rows import RawRow

ReadRawRows = Callable[[], Iterator[RawRow]]
"""Reads from the start each time."""

_BY_POSITION = re.compile(r"column \d", re.IGNORECASE)

Spans = Mapping[int, Sequence[range]]
"""For each line, the positions of its merged cells that are wider than one."""

_MOST_ROWS = 4
_MOST_LABEL_CHARS = 120

_FIRST_ROWS = 8
_IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']""")
_QUESTION_CODE = re.compile(r"(?:Q|QID|V)\d+(?:[._#]\w+)*", re.IGNORECASE)
_QUALTRICS_FIELDS = {"startdate", "enddate", "recordeddate", "responseid"}
_ANSWER_TYPES = ("Response", "Open-Ended Response")
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Heading(NamedTuple):
    """A table's title and header."""

    row_count: int
    """How many rows are above the data."""
    header_rows: list[list[str]]
    """The cells of each row of the header."""
    width: int
    """Of the header, with any empty cells at its end."""
    names: tuple[str, ...]
    note: str
    title: tuple[str, ...] = ()
    """The lines above the header."""


def heading_of(read: ReadRawRows, sample: list[RawRow], index: int, field: str | None, spans: Spans) -> Heading:
    """`sample` is the first rows that `read` gives, and `index` the one that is likeliest the header."""
    survey = survey_header(sample, index, field)
    rows = survey.rows if survey else stack_around(sample, index, spans)
    header = sample[rows.start : rows.stop]
    if survey:
        cells = survey.names
        note = f"lines {header[0].line} to {header[-1].end_line} were taken for the header of a survey"
    elif len(header) > 1:
        cells = stacked_names(header, spans)
        note = f"lines {header[0].line} to {header[-1].end_line} were taken for one header"
    elif not _is_doubtful(sample, index, field):
        cells = header[0].cells
        note = f"the header is line {header[0].line}; what is above it was taken for a title" if index else ""
    elif _is_meant_as_data(header[0], field):
        return _without_header(read, sample, len(header[0].cells))
    else:
        cells = header[0].cells
        note = _doubt_note(header[0], has_title=index > 0)
    if len(header) > 1 and rows.start:
        note += ", and what is above them for a title"
    used = _used_width(read, sample[rows.start :], len(cells))
    header_rows = [row.cells for row in header]
    title = tuple(" ".join(row.filled) for row in sample[: rows.start])
    return Heading(rows.stop, header_rows, len(cells), unique_names(cells[:used]), note, title)


def _without_header(read: ReadRawRows, sample: list[RawRow], width: int) -> Heading:
    names = unique_names([""] * _used_width(read, sample, width))
    return Heading(0, [], width, names, "")


def _is_doubtful(sample: list[RawRow], index: int, field: str | None) -> bool:
    header = sample[index]
    return may_be_data(header, sample[index + 1 :]) and header_naming([header], field) is None


def _doubt_note(header: RawRow, *, has_title: bool) -> str:
    title = ", and what is above it for a title" if has_title else ""
    advice = 'if it is data, set `field` by position, such as "column 1"'
    return f"line {header.line} was taken for the header{title}; {advice}"


def _is_meant_as_data(header: RawRow, field: str | None) -> bool:
    """Whether the caller names a column by its position, though this row would give each a name."""
    if not field or not _BY_POSITION.match(field):
        return False
    return len(header.filled) == header.reach


def _used_width(read: ReadRawRows, sample: list[RawRow], header_width: int) -> int:
    width = max(row.reach for row in sample)
    if width < header_width:
        # A column without a name may be filled only further down.
        for row in read():
            if any(row.cells[width:]):
                width = max(width, row.reach)
            if width >= header_width:
                break
    return min(width, header_width)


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


class SurveyHeader(NamedTuple):
    rows: range
    """Their indices in the sample."""
    names: list[str]


def survey_header(sample: list[RawRow], index: int, field: str | None) -> SurveyHeader | None:
    """The header of a survey's export, if this is one. `index` is the row that would else be taken for the header."""
    for lower in range(1, min(len(sample), index + 3, _FIRST_ROWS)):
        questions = sample[lower - 1]
        if _has_answer_types(questions, sample[lower]):
            return SurveyHeader(range(lower - 1, lower + 1), _questions_with_choices(questions, sample[lower]))
        rows = _coded_rows(sample, lower)
        if rows and rows.start <= index:
            # The codes are the names, unless the caller names a question.
            is_by_question = header_naming([sample[rows.start]], field) is None and index == rows.start + 1
            names = sample[index] if field and is_by_question else sample[rows.start]
            return SurveyHeader(rows, names.cells)
    return None


def _coded_rows(sample: list[RawRow], second: int) -> range | None:
    """Qualtrics' rows, if `second` is the second of them: codes, their questions, and in CSV a row of ids."""
    first = second - 1
    if second + 1 < len(sample) and _is_import_ids(sample[second + 1]):
        return range(first, second + 2)
    if _is_import_ids(sample[second]) or _spells_out(sample[first], sample[second]):
        return range(first, second + 1)
    return None


def _is_import_ids(row: RawRow) -> bool:
    return all(_IMPORT_ID.match(cell) for cell in row.filled)


def _spells_out(codes: RawRow, row: RawRow) -> bool:
    """Whether a row has the words for the codes above it: Start Date for StartDate, or a question for each Q1."""
    if codes.cells == row.cells or len(row.filled) < len(codes.filled):
        return False
    questions: list[str] = []
    for code, cell in zip(codes.cells, row.cells, strict=False):
        is_coded = bool(_QUESTION_CODE.fullmatch(code.strip()))
        if _letters(cell) in _QUALTRICS_FIELDS and (is_coded or _letters(cell) == _letters(code)):
            return True
        if is_coded:
            questions.append(cell)
    has_values = any(cell.strip()[:1].isdigit() for cell in row.cells)
    asked = [question for question in questions if "?" in question]
    return not has_values and bool(asked) and 2 * len(asked) >= len(questions)


def _has_answer_types(questions: RawRow, row: RawRow) -> bool:
    """Whether a row is SurveyMonkey's second: empty under the respondent's id, and then each answer's type."""
    starts_empty = not row.cells[0].strip() and bool(questions.cells[0].strip())
    cells = {cell.strip() for cell in row.cells}
    return len(questions.filled) > 1 and starts_empty and not cells.isdisjoint(_ANSWER_TYPES)


def _questions_with_choices(questions: RawRow, choices: RawRow) -> list[str]:
    """A question with several choices stands only above the first of them."""
    names: list[str] = []
    question = ""
    for position in range(max(len(questions.cells), len(choices.cells))):
        above = "".join(questions.cells[position : position + 1]).strip()
        choice = "".join(choices.cells[position : position + 1]).strip()
        if above or not choice:
            question = above
        names.append(question if choice in _ANSWER_TYPES else stacked_name([question, choice]))
    return names


def _letters(cell: str) -> str:
    return _NOT_A_LETTER.sub("", cell).lower()
