"""A column's cells as values that compare rightly: numbers as numbers, dates as ISO dates, and the rest as text."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ...errors import InputError
from ..wording import listed
from .dates import DATE, date_reader, spelled_out, zone_of

_MOSTLY = 0.8
_AMOUNT = re.compile(r"([-+−(]?)[$€£¥]? ?(\d[\d.,' \u00a0\u202f]*?|\.\d+)([eE][-+]?\d{1,3})? ?[$€£¥%]?\)?")
_WITH_POINT = re.compile(r"(?:0|[1-9]\d{0,17}|[1-9]\d{0,2}(?:[,' \u00a0\u202f]\d{3})+)?(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:0|[1-9]\d{0,17}|[1-9]\d{0,2}(?:[.' \u00a0\u202f]\d{3})+)(?:,\d+)?")
_SHORT_YEAR = re.compile(r"\d\d[-/]\d\d?[-/]\d\d\b")
_TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "y": 1, "n": 0}

Kind = Literal["dates", "numbers", "text", "text of dates"] | None


class Use(NamedTuple):
    """What an expression does with a column."""

    kind: Kind
    """`text` is the cell as written. So is `text of dates`, unless it is a date, which is then in ISO form."""
    quoted: list[str]
    """The texts that it is compared with."""
    bare: list[str]
    """The numbers that it is compared with, as written."""


class Column(NamedTuple):
    affinity: str
    values: Sequence[Any]
    respelled: dict[str, str]
    """What it is compared with, where that must be put as its own values are."""


def typed(name: str, cells: Sequence[str], use: Use, notes: list[str]) -> Column:
    """Raises InputError where the cells can be read in two ways, or not as they are used."""
    if use.kind == "text":
        return Column("TEXT", cells, {})
    if use.kind == "dates":
        cells = list(map(spelled_out, cells))
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    if distinct and use.kind != "text of dates" and all(cell.lower() in _TRUTHS for cell in distinct):
        respelled = {own: str(_TRUTHS[own.lower()]) for own in use.quoted if own.lower() in _TRUTHS}
        return Column("NUMERIC", [_TRUTHS.get(cell.lower()) for cell in cells], respelled)
    usual = [cell for cell in distinct if any(map(str.isdigit, cell[:12]))] if len(distinct) < 50 else distinct
    affinity, known = "TEXT", dict[str, Any]()
    if usual and sum(bool(DATE.fullmatch(cell)) for cell in usual) >= _MOSTLY * len(usual):
        known = _dates(name, distinct, use, notes)
    elif usual and use.kind in ("numbers", None):
        affinity, known = "NUMERIC", _amounts(name, usual, use, notes)
    # Text that begins with an ISO month, such as a log's lines, is in the order of its dates.
    is_in_order = use.kind == "dates" and any(re.match(r"\d{4}-\d\d", cell) for cell in usual)
    is_ordered = use.kind in ("dates", "numbers")
    if not known and is_ordered and distinct and not is_in_order:
        raise InputError(
            f"The column {name} cannot be compared as {use.kind}: it has values such as {listed(distinct, 3)}. "
            + ("Save its dates as YYYY-MM-DD." if use.kind == "dates" else "To compare text, put it in single quotes.")
        )
    if not known or (not is_ordered and 2 * sum(cell in known for cell in cells) < sum(map(bool, cells))):
        return _as_written(name, cells, use, notes)
    # In SQL any text is greater than any number.
    if others := [cell for cell in distinct if cell not in known and cell not in use.quoted]:
        notes.append(f"In the column {name}, {listed(others, 3)} counted as empty.")
    values = [known.get(cell, cell if cell and cell in use.quoted else None) for cell in cells]
    return Column(affinity, values, {own: str(known[own]) for own in use.quoted if own in known})


def number_in(text: str | None) -> float | None:
    """Of a text that an expression has made."""
    return _numbers("", [text], [], is_ordered=True).get(text) if text else None


def _as_written(name: str, cells: Sequence[str], use: Use, notes: list[str]) -> Column:
    """007 equals '007', and 7 does not."""
    asked = {*use.bare, *use.quoted}
    numbers = {own.lstrip("0") for own in use.bare if own.isdigit()}
    if others := [own for own in dict.fromkeys(cells) if own and own.lstrip("0") in numbers and own not in asked]:
        notes.append(f"In the column {name}, leading zeros count: to match {listed(others, 3)}, write it so.")
    return Column("TEXT", cells, {own: own for own in use.bare if re.match(r"0\d", own)})


def _dates(name: str, cells: list[str], use: Use, notes: list[str]) -> dict[str, str]:
    """Of the cells, and of what they are compared with. Only a value with a zone asks for instants."""
    in_utc = any(map(zone_of, use.quoted))
    if not (read := date_reader(name, [cell for cell in cells if DATE.fullmatch(cell)], in_utc=in_utc)):
        return {}
    known = {own: date for own in (*cells, *use.quoted) if (date := read(own))}
    zones = {zone_of(cell) for cell in cells if cell in known}
    if in_utc and None in zones:
        notes.append(f"In the column {name}, times without a zone were taken as UTC.")
    elif not in_utc and use.kind != "text of dates" and len(zones - {None}) > 1:
        notes.append(
            f"The column {name} has several time zones, which were ignored. A value that ends in Z heeds them."
        )
    respelled = [own for own in known if own[:10] != known[own][:10]]
    if respelled and (use.kind == "text of dates" or _SHORT_YEAR.match(respelled[0])):
        notes.append(f"In the column {name}, {respelled[0]} was read as {known[respelled[0]]}.")
    return (
        {own: own for own in known} | {own: known[own] for own in respelled} if use.kind == "text of dates" else known
    )


def _amounts(name: str, cells: list[str], use: Use, notes: list[str]) -> dict[str, float]:
    """Of the cells, and of a quoted amount such as '$1,000'. Nothing if quotes pick one spelling, as of a version."""
    known = _numbers(name, cells, notes, use.kind == "numbers")
    if known and use.kind is None:
        meant = {known[own] for own in use.quoted if own in known}
        if others := [cell for cell in known if known[cell] in meant and cell not in use.quoted]:
            notes.append(f"In the column {name}, quotes mean that very spelling, and not {listed(others, 3)}.")
            return {}
    quoted = list(filter(_AMOUNT.fullmatch, use.quoted)) if known else []
    return (_numbers(name, [*cells, *quoted], [], is_ordered=True) if quoted else {}) | known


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
