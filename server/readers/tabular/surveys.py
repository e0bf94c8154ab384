"""The headers that survey tools export, which have more rows than the one with the names."""

import re
from typing import NamedTuple

from .header import header_naming
from .names import stacked_name
from .raw_rows import RawRow

_FIRST_ROWS = 8
_IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']""")
_QUESTION_CODE = re.compile(r"(?:Q|QID|V)\d+(?:[._#]\w+)*", re.IGNORECASE)
_QUALTRICS_FIELDS = {"startdate", "enddate", "recordeddate", "responseid"}
_ANSWER_TYPES = ("Response", "Open-Ended Response")
_NOT_A_LETTER = re.compile(r"[\W_]+")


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
