"""Numbers as people spell them: `1,234.50`, `1.234,50 €`, `($9.50)`, `35%`, `12 kg`."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .marks import narrowed
from .refusals import UnclearError

POINT = "."
COMMA = ","
LARGEST_WHOLE = 2**63 - 1

_DIGITS_OF_LARGEST = len(str(LARGEST_WHOLE))
_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|KRW|SGD|HKD"
_CURRENCY = rf"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[€£¥₹₩₽₺₪₫฿円元]|kr\.?|zł|Kč|(?:{_CODES})"
# Letters such as the k of 5k change the number itself, so they are no unit.
_UNIT = r"(?!(?i:k|m|b|bn|mn|mio|mrd|mil|million|billion|thousand|e)\b)[^\W\d_]{1,10}(?:/[a-z]{1,3})?|°[CF]?"
_AMOUNT = re.compile(
    rf"(?P<opening>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<late_sign>[-(])?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?|\.\d+)\.?(?P<exponent>[eE][-+]?\d{1,3})?"
    rf" ?(?:(?P<after>{_CURRENCY}|%)|(?P<unit>{_UNIT}))?(?P<closing>[-)])?"
)
_FORMS = {
    # The last choice is India's grouping.
    POINT: re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    COMMA: re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_NO_GROUPS = {POINT: str.maketrans("", "", ",' "), COMMA: str.maketrans(",", ".", ".' ")}
_PLAIN_DECIMAL = re.compile(r"[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})")
_CENTS = re.compile(r"([.,])\d\d?$")
_LEADING = re.compile(r"\s*[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_LONGEST = 60


class Amount(NamedTuple):
    """A number as it is spelled, before its decimal mark is known."""

    digits: str
    marks: tuple[str, ...]
    """The decimal marks that the digits allow."""
    is_negative: bool = False
    exponent: str = ""
    symbol: str = ""
    """A currency or the percent sign."""
    unit: str = ""

    @property
    def is_padded(self) -> bool:
        return self.digits[0] == "0" and self.digits[1:2].isdigit()

    @property
    def is_code(self) -> bool:
        return self.is_padded or (len(self.digits) >= _DIGITS_OF_LARGEST and self.value() is None)

    @property
    def is_unclear(self) -> bool:
        """Whether its value depends on the decimal mark, as that of 1.250 does."""
        return len(self.marks) == 2 and (POINT in self.digits or COMMA in self.digits)

    def value(self, likely_mark: str = POINT) -> int | float | None:
        """None if it is too large to stay exact."""
        mark = likely_mark if likely_mark in self.marks else self.marks[0]
        plain = self.digits.translate(_NO_GROUPS[mark]) + self.exponent
        number = int(plain) if plain.isdigit() else float(plain)
        if not math.isfinite(number) or (plain.isdigit() and number > LARGEST_WHOLE):
            return None
        return tidied(-number if self.is_negative else number)


def tidied(number: float) -> int | float:
    """5 for 5.0."""
    if isinstance(number, float) and number.is_integer() and abs(number) < 2**53:
        return int(number)
    return number


def amount_in(cell: str) -> Amount | None:
    if len(cell) > _LONGEST:
        return None
    # Most numbers are as plain as these two kinds, and the full expression takes several times as long.
    if cell.isdecimal():
        return Amount(narrowed(cell), (POINT, COMMA))
    if _PLAIN_DECIMAL.fullmatch(cell):
        return Amount(cell, (POINT,))
    match = _AMOUNT.fullmatch(narrowed(cell))
    if match is None:
        return None
    signs = "".join(filter(None, match.group("opening", "sign", "late_sign", "closing")))
    marks = tuple(mark for mark, form in _FORMS.items() if form.fullmatch(match["digits"]))
    if not marks or signs not in ("", "+", "-", "()", "(-)"):
        return None
    return Amount(
        digits=match["digits"],
        marks=marks,
        is_negative=signs not in ("", "+"),
        exponent=match["exponent"] or "",
        symbol=match["before"] or match["after"] or "",
        unit=match["unit"] or "",
    )


def number_in(text: str) -> int | float | None:
    """The number that a text is, by itself."""
    amount = amount_in(text)
    if amount is None or amount.unit:
        return None
    return amount.value()


def leading_number_in(text: str) -> int | float | None:
    """The number that a text is or begins with."""
    number = number_in(text)
    if number is not None:
        return number
    match = _LEADING.match(narrowed(text))
    return number_in(match[0]) if match else None


def mark_shown_by(cells: Iterable[str]) -> str | None:
    """The decimal mark of a column that is all numbers, if it leaves no doubt."""
    marks: set[str] = set()
    for cell in cells:
        amount = amount_in(cell)
        if amount is None:
            return None
        cents = _CENTS.search(amount.digits)
        if cents:
            marks.add(cents[1])
    return marks.pop() if len(marks) == 1 else None


class DecimalMark(NamedTuple):
    mark: str
    guessed_for: str | None = None
    """A cell that the other mark would give another value."""


def decimal_mark(amounts: dict[str, Amount], marks_nearby: Callable[[], set[str]]) -> DecimalMark:
    """The decimal mark of a column's cells, or failing that of the table's other columns. Raises UnclearError."""
    telling = {amount.marks[0]: cell for cell, amount in amounts.items() if len(amount.marks) == 1}
    if len(telling) == 2:
        raise UnclearError(f"{telling[POINT]} and {telling[COMMA]} have different decimal marks")
    if telling:
        return DecimalMark(next(iter(telling)))
    unclear = next((cell for cell, amount in amounts.items() if amount.is_unclear), None)
    if unclear is None:
        return DecimalMark(POINT)
    spellings = [amount.digits for amount in amounts.values()]
    if COMMA in amounts[unclear].digits:
        mark = _mark_beside_commas(spellings, marks_nearby())
    else:
        mark = _mark_beside_points(spellings, marks_nearby())
    if mark is None:
        raise UnclearError(f"in {unclear} the sign can mark thousands or decimals")
    return DecimalMark(mark, unclear)


def _mark_beside_commas(spellings: list[str], nearby: set[str]) -> str | None:
    """The decimal mark of a column with 1,250. None if the signs of it disagree."""
    if nearby != {COMMA}:
        return POINT
    has_whole_numbers = any(map(str.isdigit, spellings))
    return None if has_whole_numbers else COMMA


def _mark_beside_points(spellings: list[str], nearby: set[str]) -> str | None:
    """The same for 1.250. Beside 980 its point marks thousands: with decimals, they would be 1.25 or 980.000."""
    has_hundreds = any(len(digits) == 3 and digits.isdigit() for digits in spellings)
    has_last_zeros = any(POINT in digits and digits.endswith("0") for digits in spellings)
    looks_grouped = has_hundreds and has_last_zeros
    if COMMA not in nearby:
        return None if looks_grouped else POINT
    return COMMA if looks_grouped or POINT not in nearby else None
