"""Show a number that is not negative by one section of a format: as a decimal, with an exponent, or as a fraction."""

import decimal
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from .. import number_text
from .codes import Role, Section, Token, positions_of, written

ShowNumber = Callable[[float], str]

# Room for all the digits of any float under any code.
_ARITHMETIC = decimal.Context(prec=2000, rounding=decimal.ROUND_HALF_UP)
_DENOMINATOR = re.compile(r"[1-9]\d*|[0#?]+")


def number_shower(section: Section) -> ShowNumber:
    """The function that shows numbers as a section asks."""
    tokens = section.tokens
    if section.has(Role.GENERAL, Role.TEXT):
        return lambda number: _as_general(tokens, number)
    if not section.has(Role.DIGIT):
        return lambda _: written(tokens)
    if section.has(Role.EXPONENT):
        return _Scientific(tokens).show
    slashes = positions_of(Role.SLASH, tokens)
    if slashes and _is_fraction(tokens, slashes[0]):
        return _CommonFraction(tokens, slashes[0]).show
    layout = _DecimalLayout(tokens)
    return lambda number: layout.show(_exact(number))


class _Digits:
    """A run of places for digits, with the literal text between and around them."""

    def __init__(self, tokens: list[Token]) -> None:
        """`tokens` run away from the decimal point, as do the digits that `filled` takes."""
        self.places = 0
        self.least = 0
        """So many digits are shown even if they are zeros."""
        self._literals: list[tuple[int, str]] = []
        """Each with the number of places before it."""
        for token in tokens:
            if token.role is Role.DIGIT:
                self.places += 1
                if token.text == "0":
                    self.least = self.places
            elif token.role is not Role.COMMA:
                self._literals.append((self.places, token.text))

    def filled(self, digits: str) -> list[str]:
        """Digits and literals in turn. Digits that have no place go beside the last one."""
        pieces: list[str] = []
        start = 0
        for places, literal in self._literals:
            end = len(digits) if places == self.places else places
            pieces += (digits[start:end], literal)
            start = end
        pieces.append(digits[start:])
        return pieces


class _DecimalLayout:
    """A code such as `#,##0.00`, `0%` or `(000) 000-0000`."""

    def __init__(self, tokens: list[Token]) -> None:
        point = _point_of(tokens)
        whole_tokens = tokens[:point]
        whole_places = positions_of(Role.DIGIT, whole_tokens) or [point]
        between = whole_tokens[whole_places[0] : whole_places[-1]]
        self._prefix = written(whole_tokens[: whole_places[0]])
        self._is_grouped = any(token.role is Role.COMMA for token in between)
        self._scale = 2 * len(positions_of(Role.PERCENT, tokens)) - 3 * _scaling_commas(tokens, point)
        # The whole part is filled from right to left.
        backwards = [Token(role, text[::-1]) for role, text in reversed(whole_tokens[whole_places[0] :])]
        self.whole = _Digits(backwards)
        self.decimals = _Digits(tokens[point + 1 :])
        self._step = Decimal(1).scaleb(-self.decimals.places)

    def rounded(self, number: Decimal) -> Decimal:
        return _ARITHMETIC.quantize(number.scaleb(self._scale), self._step)

    def show(self, number: Decimal) -> str:
        whole, _, decimals = f"{self.rounded(number):f}".partition(".")
        whole = whole.lstrip("0").zfill(self.whole.least)
        backwards = whole[::-1]
        if self._is_grouped:
            backwards = ",".join([backwards[start : start + 3] for start in range(0, len(whole), 3)])
        decimals = decimals.rstrip("0").ljust(self.decimals.least, "0")
        before_point = "".join(self.whole.filled(backwards))[::-1]
        after_point = "".join(self.decimals.filled(decimals))
        point = "." if decimals else ""
        return self._prefix + before_point + point + after_point


class _Scientific:
    """A code such as `0.00E+00`. With several places before the point, exponents are multiples of their number."""

    def __init__(self, tokens: list[Token]) -> None:
        position = positions_of(Role.EXPONENT, tokens)[0]
        self._mantissa = _DecimalLayout(tokens[:position])
        self._letter = tokens[position].text[0]
        self._plus = tokens[position].text[1:].replace("-", "")
        self._exponent = _DecimalLayout(tokens[position + 1 :])
        self._step = max(1, self._mantissa.whole.places)

    def show(self, number: float) -> str:
        exact = _exact(number)
        exponent = exact.adjusted() // self._step * self._step if number else 0
        if self._mantissa.rounded(exact.scaleb(-exponent)) >= 10**self._step:
            exponent += self._step
        mantissa = self._mantissa.show(exact.scaleb(-exponent))
        sign = "-" if exponent < 0 else self._plus
        return mantissa + self._letter + sign + self._exponent.show(Decimal(abs(exponent)))


class _CommonFraction:
    """A code such as `# ?/?` or `?/16`."""

    def __init__(self, tokens: list[Token], slash: int) -> None:
        places = positions_of(Role.DIGIT, tokens[:slash])
        self._has_whole_part = len(places) < slash - places[0]
        self._prefix = written(tokens[: places[0]])
        below = written(tokens[slash + 1 :])
        denominator = _DENOMINATOR.match(below)
        assert denominator
        self._denominator = denominator[0]
        self._suffix = below[denominator.end() :]

    def show(self, number: float) -> str:
        numerator, denominator = self._nearest(Fraction(number))
        text = f"{numerator}/{denominator}"
        if self._has_whole_part:
            whole, numerator = divmod(numerator, denominator)
            if not numerator:
                text = str(whole)
            elif whole:
                text = f"{whole} {numerator}/{denominator}"
        return self._prefix + text + self._suffix

    def _nearest(self, number: Fraction) -> tuple[int, int]:
        if self._denominator[0] in "0#?":
            nearest = number.limit_denominator(10 ** len(self._denominator) - 1)
            return nearest.numerator, nearest.denominator
        denominator = int(self._denominator)
        return int(number * denominator + Fraction(1, 2)), denominator


def _exact(number: float) -> Decimal:
    """The number as a spreadsheet rounds it: from its 15 digits, so that 2.675 gives 2.68."""
    return Decimal(f"{number:.15g}")


def _as_general(tokens: list[Token], number: float) -> str:
    pieces = [number_text(number) if role in (Role.GENERAL, Role.TEXT) else text for role, text in tokens]
    return "".join(pieces)


def _is_fraction(tokens: list[Token], slash: int) -> bool:
    """Whether a slash stands between places, and is no literal as in `00/00/0000`."""
    has_numerator = slash > 0 and tokens[slash - 1].role is Role.DIGIT
    is_only_slash = len(positions_of(Role.SLASH, tokens)) == 1
    return has_numerator and is_only_slash and bool(_DENOMINATOR.match(written(tokens[slash + 1 :])))


def _point_of(tokens: list[Token]) -> int:
    points = positions_of(Role.POINT, tokens)
    return points[0] if points else len(tokens)


def _scaling_commas(tokens: list[Token], point: int) -> int:
    """How many commas follow the last place, before the point or after it. Each divides by a thousand."""
    count = 0
    for side in (tokens[:point], tokens[point:]):
        places = positions_of(Role.DIGIT, side)
        following = side[places[-1] + 1 :] if places else []
        for token in following:
            if token.role is not Role.COMMA:
                break
            count += 1
    return count
