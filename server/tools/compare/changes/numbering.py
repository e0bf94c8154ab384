"""The numbers of clauses, such as `4.2`, `(b)` and `Article 7`. They are not wording.

A number is taken for one only if it fits among the others of its style, so that `30 days` and `3. März` stay words.
"""

import re
from collections import defaultdict
from enum import Enum, auto
from typing import NamedTuple

_HEADING_WORD = r"(?i:article|section|clause|chapter|part|rule|step|artikel|abschnitt|art\.|§)"
_LETTERS = r"[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6}"
_NO_SMALL_LETTER = r"(?![.,]?\d|\s*[a-z%,;)])"
_MONTH = (
    r"(?:Januar|Februar|March|März|April|Mai|Jun[ei]|Jul[iy]|August|September|O[ck]tober|November|De[cz]ember)y?\b"
    r"|May \d{4}"
)
_FORMS = (
    rf"{_HEADING_WORD} ?(\d{{1,3}}(?:\.\d{{1,3}})*|[IVX]{{1,6}})\b{_NO_SMALL_LETTER}[.:]?",
    r"(\d{1,3}(?:\.\d{1,3}){2,5})(?![.,]?\d)\.?",
    rf"(\d{{1,3}}\.\d{{1,3}})(?:\.(?!\d)|{_NO_SMALL_LETTER})",
    rf"(\d{{1,3}})\.(?!\d| ?(?:{_MONTH}))",
    rf"\(?(\d{{1,3}}|{_LETTERS})\)",
    rf"({_LETTERS})\.(?=\s)",
    rf"(\d{{1,3}})(?= +[A-Z])(?! +(?:{_MONTH}))",
)
_NUMBER = re.compile("|".join(_FORMS))
_BARE_FORM = len(_FORMS)
_INITIAL_FORM = _BARE_FORM - 1
_ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN = {"x" * (value // 10) + _ROMAN_UNITS[value % 10]: value for value in range(1, 40)}
_WIDEST_STEP = 3
_LARGEST_INNER_NUMBER = 99


class Standing(Enum):
    """Where in the layout a number stands."""

    AT_A_START = auto()
    DOUBTFUL = auto()
    """In the middle of a sentence or of a line, in a format that may have lost the break before it."""
    IN_A_LINE = auto()


class _Value(NamedTuple):
    style: str
    parts: tuple[int, ...]


class Number(NamedTuple):
    """Something that looks like the number of a clause."""

    start: int
    end: int
    standing: Standing
    form: int
    values: list[_Value]
    """Two for `(i)`, which is a letter or a Roman one."""

    @property
    def has_parts(self) -> bool:
        """Whether it is dotted, as a version or an address is too."""
        return any(len(value.parts) > 1 for value in self.values)


def number_at(text: str, position: int, standing: Standing) -> Number | None:
    match = _NUMBER.match(text, position)
    if match is None or match.lastindex is None:
        return None
    form = match.lastindex
    values = [_Value(f"{form} {style}", parts) for style, parts in _readings(match[form])]
    return Number(position, match.end(), standing, form, values)


def clause_numbers(numbers: list[Number]) -> list[Number]:
    """Those that do number clauses, out of all that one version has in this order."""
    numbers = [number for number in numbers if number.standing is not Standing.IN_A_LINE]
    everywhere: defaultdict[str, set[tuple[int, ...]]] = defaultdict(set)
    for number in numbers:
        for style, parts in number.values:
            everywhere[style].add(parts)

    latest: dict[str, tuple[int, ...]] = {}
    accepted: list[Number] = []
    for number in numbers:
        for style, parts in number.values:
            if _fits(number, parts, latest.get(style), everywhere[style]):
                latest[style] = parts
                accepted.append(number)
                break
    return accepted


def _readings(written: str) -> list[tuple[str, tuple[int, ...]]]:
    if written[0].isdigit():
        return [("digits", tuple(map(int, written.split("."))))]
    small = written.lower()
    readings: list[tuple[str, tuple[int, ...]]] = []
    if small in _ROMAN:
        readings.append(("roman", (_ROMAN[small],)))
    if len(small) == 1:
        readings.append(("letter", (ord(small) - ord("a") + 1,)))
    return readings


def _fits(number: Number, parts: tuple[int, ...], latest: tuple[int, ...] | None, others: set[tuple[int, ...]]) -> bool:
    *parent, last = parts
    is_address = len(parts) == 4 and (min(parts) == 0 or max(parts) > _LARGEST_INNER_NUMBER)
    if is_address:
        return False
    if latest == (*parent, last - 1):
        return True
    # A bare number may be a quantity, and a letter an initial.
    is_sure = number.standing is Standing.AT_A_START and number.form not in (_BARE_FORM, _INITIAL_FORM)
    if last == 1:
        has_a_second = (*parent, 2) in others
        return is_sure or has_a_second or (bool(parent) and latest is not None)
    steps = range(1, _WIDEST_STEP + 1)
    below = {(*parent, last - step) for step in steps}
    above = {(*parent, last + step) for step in steps}
    if is_sure:
        # Clauses are removed and moved without a new count.
        return not others.isdisjoint(below | above)
    # The count goes on after a number that was missed.
    return number.form != _BARE_FORM and latest in below and (*parent, last + 1) in others
