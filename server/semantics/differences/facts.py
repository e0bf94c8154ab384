"""What one text states that can turn its meaning."""

import re
import unicodedata
from typing import NamedTuple

from .dates import dates_in, with_months_named
from .negations import negations_in
from .numbers import Numbers, is_figure, numbers_in, respelled

_MINUS = r"(?:(?<![\w)-])-)?"
_WITH_THOUSANDS = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?"
_FIGURE = r"\d+(?:[.,:/]\d+)*"
_WORD = r"[^\W\d_]+(?:'t\b)?"
_TOKEN = re.compile(f"{_MINUS}(?:{_WITH_THOUSANDS}|{_FIGURE})|{_WORD}")
_UNIT = re.compile(r"\d ?([kmgt]i?b|[mk]?g|[mck]m|ms|[kmg]hz|[kmg]w)\b")
_CODE = re.compile(r"\b(?:[A-Z]{1,6}-?\d[A-Z\d]*|\d+[A-Z][A-Z\d]*)\b")
_BEYOND_ASCII = re.compile(r"[^\w\s\x00-\x7f]")
# Other symbols, mathematical symbols, and characters that are newer than this Python.
_SIGN_CATEGORIES = ("So", "Sm", "Cn")


class Facts(NamedTuple):
    """The parts of one text that are compared with another's."""

    words: list[str]
    """All tokens but the figures, in order and in lower case."""
    numbers: Numbers
    dates: list[str]
    negations: list[str]
    units: list[str]
    codes: list[str]
    """Such as A-1001, whose letters count too."""
    signs: list[str]
    """Emoji and other symbols, which a model often cannot read at all."""


def facts_of(text: str) -> Facts:
    text = unicodedata.normalize("NFKC", text)
    text = text.replace("’", "'").replace("−", "-")
    text = respelled(with_months_named(text))
    written: list[str] = _TOKEN.findall(text)
    tokens = [token.lower() for token in written]
    words = [token for token in tokens if not is_figure(token)]
    return Facts(
        words=words,
        numbers=numbers_in(tokens),
        dates=dates_in(text, written),
        negations=negations_in(text, words),
        units=_UNIT.findall(text.lower()),
        codes=[code.replace("-", "") for code in _CODE.findall(text)],
        signs=[sign for sign in _BEYOND_ASCII.findall(text) if unicodedata.category(sign) in _SIGN_CATEGORIES],
    )
