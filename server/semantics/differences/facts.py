"""What one text states that can turn its meaning."""

import re
import unicodedata
from typing import NamedTuple

from .dates import dates_in, is_date, with_months_named
from .negations import negations_in
from .numbers import Numbers, is_figure, numbers_in, respelled
from .turning_words import Terms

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
_UNIT_SIGNS = {
    "$": "dollars",
    "€": "euros",
    "£": "pounds",
    "¥": "yen",
    "%": "percent",
    "°C": "celsius",
    "°F": "fahrenheit",
}
_ASKING = {"can", "could", "may", "should", "shall", "will", "must"}


class Facts(NamedTuple):
    """The parts of one text that are compared with another's."""

    words: list[str]
    """All tokens but the figures, in order and in lower case."""
    terms: Terms
    """The words that can stand in a contrast, with phrases and currency signs as words."""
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
        terms=_terms(text, written),
        numbers=numbers_in(tokens),
        dates=dates_in(text, written),
        negations=negations_in(text, words),
        units=_UNIT.findall(text.lower()),
        codes=[code.replace("-", "") for code in _CODE.findall(text)],
        signs=[sign for sign in _BEYOND_ASCII.findall(text) if unicodedata.category(sign) in _SIGN_CATEGORIES],
    )


def _terms(text: str, written: list[str]) -> Terms:
    words: list[str] = []
    for position, token in enumerate(written):
        word = token.lower()
        is_month = word == "may" and is_date(written, position)
        # "Can I" and "should I" ask the same, and bind nobody.
        is_a_question = word in _ASKING and written[position + 1 : position + 2] in (["I"], ["i"], ["we"])
        if not (is_figure(word) or is_month or is_a_question):
            words.append(word)
    units = [name for sign, name in _UNIT_SIGNS.items() if sign in text]
    return Terms(words + units)
