"""A column's cells as values that compare rightly: numbers as numbers, dates as ISO dates, and the rest as text."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Literal, NamedTuple

from ...errors import InputError
from ..wording import listed

_MOSTLY = 0.8
_AMOUNT = re.compile(r"([-+−(]?)[$€£¥]? ?(\d[\d.,' \u00a0\u202f]*?|\.\d+)([eE][-+]?\d{1,3})? ?[$€£¥%]?\)?")
_WITH_POINT = re.compile(r"(?:0|[1-9]\d{0,17}|[1-9]\d{0,2}(?:[,' \u00a0\u202f]\d{3})+)?(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:0|[1-9]\d{0,17}|[1-9]\d{0,2}(?:[.' \u00a0\u202f]\d{3})+)(?:,\d+)?")
_DATE = re.compile(
    r"(?:[A-Za-z]{3,9},? )?(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?\.?[ -][A-Za-z]{3,9}\.?[ -]\d{2,4}"
    r"|[A-Za-z]{3,9}\.? \d\d?,? \d{4})"
    r"(?:(?:,? |T)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d)?) ?(?P<half>[AaPp][Mm])?.{0,16})?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_COMPACT_DATE = re.compile(r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)$")
_TRUTHS = {"true": 1, "false": 0}
_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%d %b %Y", "%b %d %Y", "%d %b %y")


Use = Literal["dates", "numbers"] | None


class Column(NamedTuple):
    affinity: str
    values: Sequence[Any]
    literals: dict[str, str]
    """Dates in the condition that are spelled as the column spells them, and their ISO forms."""


def typed(name: str, cells: Sequence[str], literals: list[str], notes: list[str], use: Use = None) -> Column:
    """Raises InputError where the cells can be read in two ways, or not as they are used."""
    if use == "dates":
        cells = [_COMPACT_DATE.sub(r"\1-\2-\3", cell) for cell in cells]
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    if distinct and all(cell.lower() in _TRUTHS for cell in distinct):
        respelled = {literal: str(_TRUTHS[literal.lower()]) for literal in literals if literal.lower() in _TRUTHS}
        return Column("NUMERIC", [_TRUTHS.get(cell.lower()) for cell in cells], respelled)
    usual = [cell for cell in distinct if any(map(str.isdigit, cell[:12]))] if len(distinct) < 50 else distinct
    affinity, known, respelled = "TEXT", None, {}
    if usual and sum(bool(_DATE.fullmatch(cell)) for cell in usual) >= _MOSTLY * len(usual):
        if read := _date_reader(name, [cell for cell in distinct if _DATE.fullmatch(cell)]):
            known = {cell: date for cell in distinct if (date := read(cell))}
            respelled = {literal: date for literal in literals if (date := read(literal))}
    elif usual and use != "dates" and (numbers := _numbers(name, usual, notes, use == "numbers")):
        affinity, known = "NUMERIC", numbers
        # A quoted amount, such as '$1,000', is read as the cells are.
        if quoted := list(filter(_AMOUNT.fullmatch, literals)):
            alike = _numbers(name, [*usual, *quoted], [], is_ordered=True)
            respelled = {literal: str(alike[literal]) for literal in quoted if literal in alike}
    # Text that begins with an ISO month, such as a log's lines, is in the order of its dates.
    is_in_order = use == "dates" and any(re.match(r"\d{4}-\d\d", cell) for cell in usual)
    if known is None and use and distinct and not is_in_order:
        raise InputError(
            f"The column {name} cannot be compared as {use}: it has values such as {listed(distinct, 3)}. "
            + ("Save its dates as YYYY-MM-DD." if use == "dates" else "To compare text, put it in single quotes.")
        )
    if known is None or (not use and 2 * sum(cell in known for cell in cells) < sum(map(bool, cells))):
        return Column("TEXT", cells, {})
    # In SQL any text is greater than any number.
    if others := [cell for cell in distinct if cell not in known and cell not in literals]:
        notes.append(f"In the column {name}, {listed(others, 3)} counted as empty.")
    return Column(affinity, [known.get(cell, cell if cell and cell in literals else None) for cell in cells], respelled)


def _numbers(name: str, cells: list[str], notes: list[str], is_ordered: bool) -> dict[str, float]:
    """Nothing if they are no numbers. What is too long to stay exact is an id, and so is `007` unless it is ordered."""
    amounts = [found for cell in cells if (found := _AMOUNT.fullmatch(cell))]
    if len(amounts) < _MOSTLY * len(cells):
        return {}
    digits = [re.sub(r"^0+(?=\d)", "", amount[2]) if is_ordered else amount[2] for amount in amounts]
    forms = [mark for mark, form in ((".", _WITH_POINT), (",", _WITH_COMMA)) if all(map(form.fullmatch, digits))]
    if len(forms) == 2 and (unclear := next((a[0] for a in amounts if "," in a[2] or "." in a[2]), None)):
        notes.append(f"In the column {name}, {unclear} was read with the point as the decimal mark.")

    def value(amount: re.Match[str]) -> float:
        digits = re.sub("[−(]", "-", amount[1]) + re.sub(rf"[^\d{forms[0]}]", "", amount[2]).replace(",", ".")
        return float(digits + (amount[3] or "")) if "." in digits or amount[3] or len(digits) > 18 else int(digits)

    return {amount[0]: value(amount) for amount in amounts} if forms else {}


def _date_reader(name: str, cells: list[str]) -> Callable[[str], str | None] | None:
    @cache
    def day(date: str, order: str) -> str | None:
        parts = " ".join(part[:3] if part.isalpha() else part for part in re.findall(r"\w+", date))
        try:
            return datetime.strptime(parts, order).date().isoformat()
        except ValueError:
            return None

    dates = {found["date"] for cell in cells if (found := _DATE.fullmatch(cell)) and not _ISO.match(cell)}
    in_digits = sorted(date for date in dates if not re.search("[A-Za-z]", date))
    orders = [order for order in _ORDERS[:5] if all(day(date, order) for date in in_digits)]
    # With points, the day always comes first. Such a column may also hold versions, which fit no order.
    if all("." in date for date in in_digits):
        orders = [order for order in orders if not order.startswith("%m")]
        if not orders:
            return None
    unclear = next((date for date in in_digits if len({day(date, order) for order in orders}) > 1), None)
    if unclear or not orders:
        cause = f"{unclear} can be day/month or month/day" if orders else "its dates fit no one order of day and month"
        raise InputError(f"The column {name} cannot be compared: {cause}. Save its dates as YYYY-MM-DD.")

    def read(cell: str) -> str | None:
        if _ISO.match(cell) or not (found := _DATE.fullmatch(cell)):
            return re.sub(r"^(.{10})T", r"\1 ", cell) if _ISO.match(cell) else None
        date = next(filter(None, (day(found["date"], order) for order in (orders[0], *_ORDERS[5:]))), None)
        if not (date and found["hour"]):
            return date
        hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "pm") if found["half"] else int(found["hour"])
        return f"{date} {hour:02}{found['rest']}"

    return read
