"""A cell's style: the format that turns its value into what it shows."""

import math
from collections.abc import Mapping

from .. import Cell, number_text, plain_cell
from .codes import Condition, Role, Section, sections_of, written
from .numbers import number_shower
from .times import TimeLayout, days_of, iso_text

_MOST_CODE_CHARS = 255
_MOST_NUMBER_SECTIONS = 3

# These follow the country in which the file is opened, so they are shown in ISO form.
_LOCAL_DATES = (14, *range(27, 32), 34, 35, 36, *range(50, 59))

BUILT_IN_CODES = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "yyyy-mm-dd hh:mm",
    32: "h:mm",
    33: "h:mm:ss",
    37: "#,##0;(#,##0)",
    38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    41: '#,##0;(#,##0);"-"',
    42: '$#,##0;$(#,##0);$"-"',
    43: '#,##0.00;(#,##0.00);"-"',
    44: '$#,##0.00;$(#,##0.00);$"-"',
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    **dict.fromkeys(_LOCAL_DATES, "yyyy-mm-dd"),
}


def format_code(number: int, declared: Mapping[int, str]) -> str:
    """The code of a format that a workbook names by its number. `declared` are the workbook's own."""
    return declared.get(number) or BUILT_IN_CODES.get(number, "General")


class Style:
    """As much of a cell's style as changes what is read."""

    def __init__(self, code: str = "General", *, is_bold: bool = False, is_from_1904: bool = False) -> None:
        self.is_bold = is_bold
        self._is_from_1904 = is_from_1904
        sections = sections_of(code[:_MOST_CODE_CHARS])
        self._text_section = sections.pop() if _is_for_text(sections) else Section([])
        # A format that would hide a text is not heeded.
        self.changes_text = self._text_section.has(Role.TEXT) and written(self._text_section.tokens).strip() != "@"
        self._layouts: list[_Layout] = []
        if code and code.lower() != "general":
            self._layouts = _layouts_of(sections[:_MOST_NUMBER_SECTIONS], is_from_1904)
        self.changes_numbers = bool(self._layouts)

    def of_number(self, number: float) -> Cell:
        if self._layouts and math.isfinite(number):
            for layout in self._layouts:
                if layout.condition is None or layout.condition.holds(number):
                    return layout.cell(number)
        text = number_text(number)
        return Cell(text, text)

    def of_written_number(self, text: str) -> Cell:
        """The cell of a number that the file has as text. Some programs put any text there."""
        try:
            number = float(text)
        except ValueError:
            return self.of_text(text)
        return self.of_number(number)

    def of_iso_time(self, text: str) -> Cell:
        """The cell of a date or a time that the file has as ISO text, and not as a number of days."""
        try:
            days = days_of(text.strip(), self._is_from_1904)
        except ValueError:
            return plain_cell(text)
        if any(layout.is_for_time for layout in self._layouts):
            return self.of_number(days)
        return plain_cell(iso_text(days, self._is_from_1904))

    def of_text(self, text: str) -> Cell:
        cell = plain_cell(text)
        if not cell.shown or not self.changes_text:
            return cell
        pieces = [cell.shown if role is Role.TEXT else literal for role, literal in self._text_section.tokens]
        return Cell("".join(pieces).strip(), cell.stored)


class _Layout:
    """How one section shows the numbers that it is for."""

    def __init__(self, section: Section, condition: Condition | None, shows_minus: bool, is_from_1904: bool) -> None:
        self.condition = condition
        self._shows_minus = shows_minus
        self._has_digits = section.has(Role.DIGIT)
        self._show_number = number_shower(section)
        self.is_for_time = section.has(Role.TIME, Role.ELAPSED)
        self._time = TimeLayout(section, is_from_1904) if self.is_for_time else None

    def cell(self, number: float) -> Cell:
        if self._time is None:
            shown = self._show_number(abs(number))
            stored = number_text(number)
        elif self._time.can_show(number):
            shown = self._time.show(abs(number))
            stored = self._time.stored(number)
        else:
            return plain_cell(number_text(number))
        shown = shown.strip()
        if number < 0 and self._shows_minus and not self._is_shown_as_zero(shown):
            shown = "-" + shown
        return Cell(shown, stored)

    def _is_shown_as_zero(self, shown: str) -> bool:
        return not shown or (self._has_digits and shown == self._show_number(0.0).strip())


def _is_for_text(sections: list[Section]) -> bool:
    """Whether the last section is the one for text."""
    return len(sections) > _MOST_NUMBER_SECTIONS or sections[-1].has(Role.TEXT)


def _layouts_of(sections: list[Section], is_from_1904: bool) -> list[_Layout]:
    """Unless they name conditions, the sections are for positive numbers, negative ones and zero."""
    usual: list[Condition | None] = [None]
    if len(sections) == 2:
        usual = [Condition(">=", 0), None]
    elif len(sections) == 3:
        usual = [Condition(">", 0), Condition("<", 0), None]
    is_by_sign = not any(section.condition for section in sections)
    layouts: list[_Layout] = []
    for position, section in enumerate(sections):
        condition = section.condition or usual[position]
        # A section for negative numbers alone writes their sign itself.
        is_for_negatives = position == 1 if is_by_sign else _is_only_negative(condition)
        layouts.append(_Layout(section, condition, not is_for_negatives, is_from_1904))
    return layouts


def _is_only_negative(condition: Condition | None) -> bool:
    return condition is not None and condition.comparison in ("<", "<=") and condition.limit <= 0


PLAIN = Style()
"""For a cell whose style is missing."""
