"""What the table readers produce, and choosing the field that holds the text."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError
from ..wording import excerpt, listed

_SAMPLE_ROWS = 1000
_LETTER = re.compile(r"[^\W\d_]")
_PHRASE = re.compile(r"[^\W\d_]\S{0,40}\s+\S{0,40}[^\W\d_]|[\u0e00-\u0e7f\u3040-\u9fff]{5}")


class Row(NamedTuple):
    cells: dict[str, str]
    line: int
    end_line: int
    broken: bool = False
    section: str | None = None
    raw: str = ""
    """Of a broken row that is one line."""


@dataclass(frozen=True)
class Table:
    rows: Callable[[], Iterator[Row]]
    """Reads from the start each time. Empty rows are left out."""
    header: tuple[str, ...] = ()
    """Empty where each row names its own fields."""
    note: str = ""
    sheet: str | None = None
    text_fields: tuple[str, ...] = ()
    """Where the text is, if the format itself says so."""

    def printed(self) -> str:
        fields = self.fields()
        rows = ([" ".join(row.cells.get(name, "").split()) for name in fields] for row in self.rows())
        return "\n".join([*([f"# {self.sheet}"] if self.sheet else []), *map("\t".join, [fields, *rows])])

    def fields(self, most_rows: int | None = None) -> list[str]:
        named = (name for row in itertools.islice(self.rows(), most_rows) for name in row.cells)
        return list(self.header or dict.fromkeys(named))


class FieldError(InputError):
    """A table's text cannot be found."""


FILE = "\0"
"""Stands in a message for the file's name, which depends on how the caller spelled it."""


def _name(table: Table) -> str:
    return f"{FILE}#{table.sheet}" if table.sheet else FILE


def fold(name: str) -> str:
    """A field's name apart from letter case and spacing."""
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


def named_fields(table: Table, wanted: str, argument: str = "field") -> list[str]:
    """The field that `wanted` names, or else those that it lists with commas."""
    for most_rows in (_SAMPLE_ROWS, None):
        fields = table.fields(most_rows)
        for parts in ([wanted], [part for part in wanted.split(",") if part.strip()]):
            found = [matching_fields(fields, part.strip()) for part in parts]
            if found and all(found):
                if clash := next((names for names in found if len(names) > 1), None):
                    raise FieldError(
                        f"`{argument}` {wanted!r} could mean {listed(clash)} in {_name(table)}. "
                        f"Give one of its fields exactly: {listed(fields, 40)}."
                    )
                return [names[0] for names in found]
    raise FieldError(
        f"{_name(table)} has no field {excerpt(wanted, 80)!r}. "
        f"Set `{argument}` to one of: {listed(table.fields(), 40)}." + _aside(table)
    )


def text_field(table: Table, besides: Sequence[str] = (), argument: str = "field") -> str:
    """The only field that could be meant: the only one, the only one with phrases, or the only one with letters."""
    fields = table.fields(_SAMPLE_ROWS)
    rows = [row.cells for row in itertools.islice(table.rows(), _SAMPLE_ROWS) if not row.broken]
    excluded = {name for other in besides for name in matching_fields(fields, other)}
    candidates = others = [name for name in fields if name not in excluded]
    for pattern in (_PHRASE, _LETTER) if len(others) > 1 else ():
        if candidates := [name for name in others if _mostly(pattern, [row.get(name, "") for row in rows])]:
            break
    if len(candidates) != 1:
        raise FieldError(
            f"It is unclear which field of {_name(table)} holds the text. "
            f"Set `{argument}` to one of these, or to several with commas: {listed(fields, 40)}." + _aside(table)
        )
    return candidates[0]


def _aside(table: Table) -> str:
    return f" ({table.note[0].upper()}{table.note[1:]}.)" if table.note else ""


def matching_fields(fields: list[str], wanted: str) -> list[str]:
    if wanted in fields:
        return [wanted]
    # A repeated column is "name (1)" and "name (2)".
    return [name for name in fields if fold(wanted) in (fold(name), fold(re.sub(r" \(\d+\)$", "", name)))]


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(bool(pattern.search(cell[:200])) for cell in filled) >= len(filled) > 0
