"""The names of a table's fields, and which of them a caller means."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SPACING = re.compile(r"[\s_-]+")
_REPEAT_NUMBER = re.compile(r" \((\d{1,6})\)$")
_BY_POSITION = re.compile(r"column ([1-9]\d{0,5})")
_LEVEL_MARK = " / "
_ANY_LEVEL_MARK = re.compile(r"[/>:.|]")
_MOST_COMMAS_IN_A_GUESS = 12


class Resolution(NamedTuple):
    """The fields that a caller named."""

    names: list[str]
    """As the table spells them, in the caller's order."""
    unclear: list[str]
    """What the caller wrote that names no field, or several that differ."""


def fold(name: str) -> str:
    """A field's name apart from letter case and spacing."""
    return _SPACING.sub(" ", name.casefold()).strip()


def unique_names(cells: Sequence[str]) -> tuple[str, ...]:
    """A header's cells as names. An empty one is "column 3", and a repeated one "name (1)" and "name (2)"."""
    names = [cell.strip() or f"column {position}" for position, cell in enumerate(cells, 1)]
    repeats = Counter(names)
    seen = Counter[str]()
    unique: list[str] = []
    for name in names:
        seen[name] += 1
        if repeats[name] > 1:
            unique.append(f"{name} ({seen[name]})")
        else:
            unique.append(name)
    return tuple(unique)


def matching_fields(fields: Sequence[str], wanted: str) -> list[str]:
    """The fields that one name could mean: those that have it, or else those that have it as one of their levels."""
    if wanted in fields:
        return [wanted]
    folded = fold(wanted)
    alike = [name for name in fields if folded in (fold(name), fold(_unnumbered(name)))]
    return alike or _stacked_matches(fields, wanted)


def stacked_name(levels: Sequence[str]) -> str:
    """The name of a column under a header of several rows, such as "Autumn / Remark"."""
    names = [" ".join(level.split()) for level in levels]
    return _LEVEL_MARK.join(dict.fromkeys(name for name in names if name))


def position_named(name: str) -> int | None:
    """The position from 0 that a name such as "column 3" stands for."""
    match = _BY_POSITION.fullmatch(fold(name))
    return int(match[1]) - 1 if match else None


def resolve_fields(fields: Sequence[str], wanted: str | Sequence[str]) -> Resolution:
    """The fields in a list of names, or in a string that lists them with commas.

    A name may hold commas itself, with or without CSV's quotes around it. One that several columns share means all.
    """
    entries = [wanted] if isinstance(wanted, str) else wanted
    resolution = Resolution([], [])
    for entry in entries:
        for spelling in _split_names(fields, entry):
            matches = matching_fields(fields, spelling)
            spelled_alike = [name for name in matches if fold(name) == fold(spelling)]
            if matches and len(spelled_alike) <= 1:
                resolution.names.extend(matches)
            else:
                resolution.unclear.append(spelling)
    return resolution


def possible_names(wanted: str) -> set[str]:
    """Every folded name that a string could hold, for when the fields are not known yet."""
    pieces = wanted.split(",")
    names = {fold(wanted)}
    for start in range(len(pieces)):
        for _, spelling in _spellings_from(pieces, start, _MOST_COMMAS_IN_A_GUESS):
            names.add(fold(spelling))
    return names


def starts_with_a_field(fields: Sequence[str], wanted: str) -> bool:
    """Whether the first name in a string is one of these fields."""
    spellings = _spellings_from(wanted.split(","), 0, _MOST_COMMAS_IN_A_GUESS)
    return any(matching_fields(fields, spelling) for _, spelling in spellings if spelling)


def _stacked_matches(fields: Sequence[str], wanted: str) -> list[str]:
    """Those of "Spring / Remark" and "Autumn / Remark" that are "Autumn Remark", "Remark" or "Remark (2)"."""
    stacked = [name for name in fields if _LEVEL_MARK in name]
    whole = [name for name in stacked if _run_together(name) == _run_together(wanted)]
    if whole:
        return whole
    level = fold(_unnumbered(wanted))
    matches = [name for name in stacked if level in map(fold, _unnumbered(name).split(_LEVEL_MARK))]
    number = _REPEAT_NUMBER.search(wanted)
    if number:
        return matches[int(number[1]) - 1 : int(number[1])]
    return matches


def _run_together(name: str) -> str:
    return fold(_ANY_LEVEL_MARK.sub(" ", name))


def _split_names(fields: Sequence[str], entry: str) -> list[str]:
    """Cut a string at those commas that leave only names of fields. Failing that, at all outside of quotes."""
    whole = entry.strip()
    if matching_fields(fields, whole):
        return [whole]
    pieces = entry.split(",")
    most_commas = max((name.count(",") for name in fields), default=0)
    # For each piece, the names from there to the end, if they all are fields.
    names_from: dict[int, list[str]] = {len(pieces): []}
    for start in reversed(range(len(pieces))):
        for end, spelling in _spellings_from(pieces, start, most_commas):
            if end not in names_from:
                continue
            if not spelling:
                names_from[start] = names_from[end]
                break
            if matching_fields(fields, spelling):
                names_from[start] = [spelling, *names_from[end]]
                break
    return names_from.get(0) or _split_outside_quotes(entry) or [whole]


def _spellings_from(pieces: list[str], start: int, most_commas: int) -> Iterator[tuple[int, str]]:
    """Each name that could begin at a piece, the shortest first, with the piece that follows it."""
    last_end = min(len(pieces), start + most_commas + 1)
    for end in range(start + 1, last_end + 1):
        spelling = ",".join(pieces[start:end]).strip()
        yield end, spelling
        if _is_quoted(spelling):
            yield end, _unquoted(spelling)


def _split_outside_quotes(entry: str) -> list[str]:
    pieces = re.findall(r'\s*"(?:[^"]|"")*"\s*(?=,|$)|[^,]+', entry)
    spellings = [piece.strip() for piece in pieces if piece.strip()]
    return [_unquoted(spelling) if _is_quoted(spelling) else spelling for spelling in spellings]


def _is_quoted(spelling: str) -> bool:
    return len(spelling) > 2 and spelling.startswith('"') and spelling.endswith('"')


def _unquoted(spelling: str) -> str:
    return spelling[1:-1].replace('""', '"').strip()


def _unnumbered(name: str) -> str:
    return _REPEAT_NUMBER.sub("", name)
