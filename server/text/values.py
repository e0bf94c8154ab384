"""Quantities, dates and phone numbers in one spelling, however they are written."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from .calendar_names import MONTHS

# Each unit, as so many of the smallest of its kind.
_UNITS = {
    "ml": {"ml|millilit(?:re|er)s?": "1", "cl": "10", "dl": "100", "l|ltr|lit(?:re|er)s?": "1000"},
    "mg": {"mcg|[µμ]g": "0.001", "mg|milligrams?": "1", "g|gr|grams?": "1000", "kg|kilos?|kilograms?": "1000000"},
    "mm": {
        "mm|millimet(?:re|er)s?": "1",
        "cm|centimet(?:re|er)s?": "10",
        "met(?:re|er)s?|(?-i:m)": "1000",
        "km": "1000000",
    },
    "mb": {"mb": "1", "gb": "1000", "tb": "1000000"},
    "oz": {"oz|ounces?": "1", "lbs?": "16"},
    "in": {'inch(?:es)?|"': "1", "ft|foot|feet": "12"},
}
_UNIT_RULES = [
    (re.compile(names, re.IGNORECASE), base, Decimal(size))
    for base, own in _UNITS.items()
    for names, size in own.items()
]
_MONTH = "|".join(rf"{month[:3]}(?:{month[3:]}|t)?" for month in MONTHS)
_MONTH_NUMBERS = {month[:3].lower(): number for number, month in enumerate(MONTHS, 1)}
_VALUE = re.compile(
    rf"""(?<![\w.,/$€£-])(?:
        (?P<year>\d{{4}})(?P<joint>[-/.])(?P<month>[01]?\d)(?P=joint)(?P<day>[0-3]?\d)(?![\d])
      | (?P<first>[0-3]?\d)(?P<mark>[-/.])(?P<second>[0-3]?\d)(?P=mark)(?P<last>(?:19|20)\d\d)(?!\d)
      | (?P<day_first>[0-3]?\d)(?:st|nd|rd|th|\.)?[ -](?:of[ ])?(?P<name>{_MONTH})\.?,?[ -](?P<year_after>\d{{4}})(?!\d)
      | (?P<name_first>{_MONTH})\.?[ ](?P<day_after>[0-3]?\d)(?:st|nd|rd|th)?,?[ ](?P<year_last>\d{{4}})(?!\d)
      | (?P<amount>\d{{1,3}}(?:,\d{{3}})+|\d{{0,9}}[.,]\d{{1,6}}|\d{{1,9}})[ -]?
        (?P<unit>{"|".join(names for own in _UNITS.values() for names in own)})(?!\w)
      | (?P<phone>(?:\+[ ]?)?\(?\d{{1,5}}\)?
        (?:(?:[-./][ ]?|[ ])?\(\d{{1,4}}\)|(?:[-./][ ]?|[ ]|(?<=\)))\d{{1,8}}){{1,6}})(?![\w.,]?\d|\w)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_NO_PHONE = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|\d{1,3}(?:[ .]\d{3})+|\d+\.\d+|\d+ \d+|\d{4}(?:[ -]\d{4})+")
_PHONE_DIGITS = range(9, 16)


class Value(NamedTuple):
    start: int
    end: int
    spellings: tuple[str, ...]
    """A date such as 3/4/2026 has two."""


def values_in(text: str) -> Iterator[Value]:
    for match in _VALUE.finditer(text) if _DIGIT.search(text) else ():
        spellings = _spellings(match)
        if spellings:
            yield Value(*match.span(), spellings)


def in_one_spelling(text: str, *, is_day_first: bool = True) -> str:
    """`is_day_first` settles a date such as 3/4/2026."""
    for value in reversed(list(values_in(text))):
        text = text[: value.start] + value.spellings[0 if is_day_first else -1] + text[value.end :]
    return text


def is_day_first(texts: list[str]) -> bool:
    """By the dates in some texts that can be read in only one way."""
    lead = 0
    for match in _VALUE.finditer("\n".join(texts)):
        if match["first"]:
            lead += (int(match["first"]) > 12) - (int(match["second"]) > 12)
    return lead >= 0


def _spellings(match: re.Match[str]) -> tuple[str, ...]:
    if match["year"]:
        return _dates(match["year"], (int(match["month"]), int(match["day"])))
    if match["first"]:
        first, second = int(match["first"]), int(match["second"])
        return _dates(match["last"], (second, first), (first, second))
    name = match["name"] or match["name_first"]
    if name:
        day = int(match["day_first"] or match["day_after"])
        return _dates(match["year_after"] or match["year_last"], (_MONTH_NUMBERS[name[:3].lower()], day))
    if match["amount"]:
        return _quantity(match["amount"], match["unit"])
    digits = "".join(_DIGIT.findall(match["phone"]))
    if len(digits) not in _PHONE_DIGITS or _NO_PHONE.fullmatch(match["phone"]):
        return ()
    # Without a country's code or a leading zero.
    return (digits[-_PHONE_DIGITS.start :],)


def _dates(year: str, *readings: tuple[int, int]) -> tuple[str, ...]:
    return tuple(f"{year}{month:02}{day:02}" for month, day in readings if 1 <= month <= 12 and 1 <= day <= 31)


def _quantity(amount: str, unit: str) -> tuple[str, ...]:
    has_thousands = re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+", amount)
    number = Decimal(amount.replace(",", "" if has_thousands else "."))
    return tuple(
        f"{(number * size).normalize():f}{base}" for names, base, size in _UNIT_RULES if names.fullmatch(unit)
    )[:1]
