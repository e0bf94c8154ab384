"""What one text states that can turn its meaning: its numbers, dates and negations."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from ....text.calendar_names import MONTHS, WEEKDAYS
from .numbers import Numbers, is_figure, numbers_in, respelled
from .turning_words import Terms

_NAMES = {
    **{name.lower(): name for name in MONTHS + WEEKDAYS},
    **{name[:3].lower(): name for name in MONTHS + WEEKDAYS},
    "sept": "September",
    "tues": "Tuesday",
    "thurs": "Thursday",
    "today": "today",
    "tonight": "today",
    "tomorrow": "tomorrow",
    "yesterday": "yesterday",
}
_ALSO_PLAIN_WORDS = {"may", "march", "mar", "sat", "sun", "wed", "mon", "dec", "sep"}
_BEFORE_A_DATE = {"in", "of", "by", "until", "since", "for", "last", "next"}

_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:T|\b)")
_HALF_OF_DAY = re.compile(r"\d ?([ap])\.?m\b", re.IGNORECASE)

_ENGLISH = "not no never none nothing nobody nowhere neither without cannot unable non".split()
_WITHOUT_APOSTROPHE = """dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt cant wont couldnt shouldnt
    wouldnt""".split()
_OTHER_LANGUAGES = """nicht nie ohne kein keine keinem keinen keiner keines keins jamais pas nunca não не нет без
    никогда""".split()
_NEGATIONS = frozenset(_ENGLISH + _WITHOUT_APOSTROPHE + _OTHER_LANGUAGES)
_IN_UNSPACED_SCRIPTS = re.compile("[不没未无無]|ない|ません")
_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "de")
_SHORTEST_ROOT = 4

_MINUS = r"(?:(?<![\w)-])-)?"
_WITH_THOUSANDS = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?"
_FIGURE = r"\d+(?:[.,:/]\d+)*"
_WORD = r"[^\W\d_]+(?:'t\b)?"
_TOKEN = re.compile(f"{_MINUS}(?:{_WITH_THOUSANDS}|{_FIGURE})|{_WORD}")
_UNIT = re.compile(r"\d ?([kmgt]i?b|[mk]?g|[mck]m|ms|[kmg]hz|[kmg]w)\b")
_CODE = re.compile(r"\b(?:[A-Z]{1,6}-?\d[A-Z\d]*|\d+[A-Z][A-Z\d]*)\b")
_LETTER_OR_NAME = re.compile(r"(?<=\w )[A-HJ-Z](?![\w.'+#])|(?<=\d)[a-h]\b|\b[A-Z][+#]+|\b[a-z]+(?:_[a-z]+)+\b")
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


def with_months_named(text: str) -> str:
    """The text with `2026-03-04` written as `04 March 2026`."""
    return _ISO_DATE.sub(_written_out, text)


def dates_in(text: str, tokens: list[str]) -> list[str]:
    """The dates of a text, in one spelling. `tokens` are its tokens as they are written."""
    dates: list[str] = []
    for position, token in enumerate(tokens):
        name = _NAMES.get(token.lower())
        if name and is_date(tokens, position):
            dates.append(name)
    for half in _HALF_OF_DAY.findall(text):
        dates.append(half.lower() + "m")
    return dates


def _written_out(date: re.Match[str]) -> str:
    year, month, day = date.groups()
    return f"{day} {MONTHS[int(month) - 1]} {year} "


def is_date(tokens: list[str], position: int) -> bool:
    """Whether a token that can name a month or a day does so here."""
    token = tokens[position]
    if token.lower() not in _ALSO_PLAIN_WORDS:
        return True
    if position > 0 and token.istitle():
        return True
    if position > 0 and tokens[position - 1].lower() in _BEFORE_A_DATE:
        return True
    neighbours = tokens[max(position - 1, 0) : position + 2]
    return token != "may" and any(map(is_figure, neighbours))


def negations_in(text: str, words: Iterable[str]) -> list[str]:
    """The negations of a text. `words` are its words in lower case."""
    negations = [word for word in words if word in _NEGATIONS or word.endswith("n't")]
    return negations + _IN_UNSPACED_SCRIPTS.findall(text)


def negated_by_prefix(words: set[str], other_words: set[str]) -> list[str]:
    """Words such as "invalid" or "disabled", where the other text has "valid" or "enabled" instead."""
    only_other = other_words - words
    # "unable" is a negation wherever it stands.
    only_here = words - other_words - {"unable"}
    prefixed = [word for word in only_here if word.startswith(_PREFIXES)]
    return sorted(word for word in prefixed if only_other.intersection(_affirmations(word)))


def _affirmations(word: str) -> list[str]:
    """The words that this one would negate."""
    affirmations: list[str] = []
    for prefix in _PREFIXES:
        root = word.removeprefix(prefix)
        if root == word or len(root) < _SHORTEST_ROOT:
            continue
        affirmations.append(root)
        if prefix == "dis":
            affirmations.append("en" + root)
    return affirmations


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
    letters: list[str]
    """A flat's letter, a grade or a name of code."""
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
        letters=_LETTER_OR_NAME.findall(text),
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
