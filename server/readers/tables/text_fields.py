"""Choose the fields that hold a table's text."""

import itertools
import re
from collections.abc import Sequence

from ...text.wording import excerpt, listed
from . import FILE, FieldError, Row, Table
from .names import matching_fields, position_named, resolve_fields

_SAMPLE_ROWS = 1000
_SAMPLE_CHARS = 200
_MOST_FIELDS_SHOWN = 40
_LETTER = re.compile(r"[^\W\d_]")
# Two words, or a few letters of a script that has no spaces.
_PHRASE = re.compile(r"[^\W\d_]\S{0,40}\s+\S{0,40}[^\W\d_]|[\u0e00-\u0e7f\u3040-\u9fff]{5}")


def named_fields(table: Table, wanted: str, argument: str = "field") -> list[str]:
    """The fields that the caller named in `argument`. Raises FieldError."""
    fields = table.fields(_SAMPLE_ROWS)
    resolution = resolve_fields(fields, wanted)
    if resolution.unclear and not table.header:
        # A key may first appear further down.
        fields = table.fields()
        resolution = resolve_fields(fields, wanted)
    if not resolution.unclear:
        return resolution.names
    position = position_named(wanted)
    if position is not None and position < len(table.header):
        return [table.header[position]]
    choices = listed(fields, _MOST_FIELDS_SHOWN)
    meanings = [matching_fields(fields, spelling) for spelling in resolution.unclear]
    if all(meanings):
        raise FieldError(
            f"`{argument}` {wanted!r} could mean {listed(meanings[0])} in {_name_of(table)}. "
            f"Give one of its fields exactly: {choices}."
        )
    raise FieldError(
        f"{_name_of(table)} has no field {excerpt(wanted, 80)!r}. "
        f"Set `{argument}` to one of: {choices}.{_note_of(table)}"
    )


def only_text_field(table: Table, besides: Sequence[str] = (), argument: str = "field") -> str:
    """The only field that could be meant: the only one, the only one with phrases, or the only one with letters.

    `besides` are fields that cannot be the text. Raises FieldError.
    """
    fields = table.fields(_SAMPLE_ROWS)
    excluded = {name for other in besides for name in matching_fields(fields, other)}
    candidates = [name for name in fields if name not in excluded]
    if len(candidates) > 1:
        sample = itertools.islice(table.rows(), _SAMPLE_ROWS)
        rows = [row for row in sample if not row.broken]
        with_phrases = [name for name in candidates if _mostly_matches(_PHRASE, rows, name)]
        candidates = with_phrases or [name for name in candidates if _mostly_matches(_LETTER, rows, name)]
        candidates = [name for name in candidates if not _is_stray_cell(rows, name)] or candidates
    if len(candidates) != 1:
        choices = listed(fields, _MOST_FIELDS_SHOWN)
        raise FieldError(
            f"It is unclear which field of {_name_of(table)} holds the text. "
            f"Set `{argument}` to one of these, or to several with commas: {choices}.{_note_of(table)}"
        )
    return candidates[0]


def _mostly_matches(pattern: re.Pattern[str], rows: list[Row], field: str) -> bool:
    filled = [row.cells[field] for row in rows if row.cells.get(field)]
    matching = [cell for cell in filled if pattern.search(cell[:_SAMPLE_CHARS])]
    return bool(filled) and 2 * len(matching) >= len(filled)


def _is_stray_cell(rows: list[Row], field: str) -> bool:
    """Whether a column has no name, and only one cell."""
    filled = [row for row in rows if row.cells.get(field)]
    return position_named(field) is not None and len(filled) == 1


def _name_of(table: Table) -> str:
    return f"{FILE}#{table.sheet}" if table.sheet else FILE


def _note_of(table: Table) -> str:
    """The table's notes as a sentence in brackets. A wrong header is a likely cause of a missing field."""
    notes = "; ".join(table.notes)
    if not notes:
        return ""
    return f" ({notes[0].upper()}{notes[1:]}.)"
