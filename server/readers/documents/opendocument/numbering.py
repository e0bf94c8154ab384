"""The automatic numbers of an OpenDocument's lists and headings."""

import re
from dataclasses import dataclass, field

from ..archive import Element, attribute
from ..numerals import numeral
from .styles import Styles

_NUMBER_STYLES = {
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "01": "decimalZero",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
    "一": "chineseCounting",
    "①": "decimalEnclosedCircle",
    "а": "russianLower",
    "А": "russianUpper",
}
_PLACEHOLDER = re.compile(r"%(\d{1,2})%")
_MAX_LEVEL = 10


@dataclass
class NumberedList:
    """A list, with those that are nested in it or continue it."""

    style: str
    counts: dict[int, int] = field(default_factory=dict[int, int])
    """The last number of each level, from 1."""


class Numbering:
    def __init__(self, styles: Styles) -> None:
        self.outline = NumberedList(styles.outline)
        self._levels = {name: _numbered_levels(style) for name, style in styles.lists.items()}
        self._by_id: dict[str, NumberedList] = {}
        self._last_by_style = {styles.outline: self.outline}

    def open_list(self, element: Element) -> NumberedList:
        """The counts for a list that is in no other."""
        style = attribute(element, "style-name")
        earlier = self._by_id.get(attribute(element, "continue-list"))
        if not earlier and attribute(element, "continue-numbering") == "true":
            earlier = self._last_by_style.get(style)
        numbered = NumberedList(style, earlier.counts) if earlier else NumberedList(style)
        self._last_by_style[style] = numbered
        if attribute(element, "id"):
            self._by_id[attribute(element, "id")] = numbered
        return numbered

    def next_label(self, numbered: NumberedList, level: int, start: str) -> str:
        """Count a paragraph, and give what stands in front of it. `start` is a number that it is set to, if any."""
        levels = self._levels.get(numbered.style, {})
        level = min(level, _MAX_LEVEL)
        counts = numbered.counts
        for deeper in range(level + 1, _MAX_LEVEL + 1):
            counts.pop(deeper, None)
        for above in range(1, level):
            counts.setdefault(above, _first_number(levels.get(above)))
        if start.isdecimal():
            counts[level] = int(start)
        elif level in counts:
            counts[level] += 1
        else:
            counts[level] = _first_number(levels.get(level))
        if level not in levels:
            return ""
        template = _template(levels[level], level)
        return _PLACEHOLDER.sub(lambda match: _numeral(levels, counts, int(match[1])), template).strip()


def _numbered_levels(style: Element) -> dict[int, Element]:
    levels = style.iter("{*}list-level-style-number", "{*}outline-level-style")
    return {_number(level, "level"): level for level in levels if attribute(level, "num-format")}


def _template(element: Element, level: int) -> str:
    """Such as "%1%.%2%". LibreOffice writes it out, since the standard's attributes cannot say all that Word can."""
    written = attribute(element, "num-list-format")
    if written:
        return written
    top = max(1, level - _number(element, "display-levels") + 1)
    numbers = ".".join(f"%{shown}%" for shown in range(top, level + 1))
    return attribute(element, "num-prefix") + numbers + attribute(element, "num-suffix")


def _numeral(levels: dict[int, Element], counts: dict[int, int], level: int) -> str:
    if level not in levels or level not in counts:
        return ""
    # A format is named by its first numbers, as "1st, 2nd, 3rd, ...".
    first = attribute(levels[level], "num-format").partition(",")[0]
    return numeral(counts[level], _NUMBER_STYLES.get(first, "decimal")) or str(counts[level])


def _first_number(level: Element | None) -> int:
    return 1 if level is None else _number(level, "start-value")


def _number(element: Element, name: str) -> int:
    value = attribute(element, name)
    return int(value) if value.isdecimal() else 1
