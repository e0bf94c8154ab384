"""The numbers in a text, in one spelling however they are written."""

import re
from typing import NamedTuple

_UNDER_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_VALUES = {
    **{word: value for value, word in enumerate(_UNDER_TWENTY)},
    **{word: 10 * tens for tens, word in enumerate(_TENS, start=2)},
    **{word: value for value, word in enumerate(_ORDINALS, start=1)},
    "once": 1,
    "twice": 2,
    "dozen": 12,
}
_MAGNITUDES = {
    "hundred": 100,
    "thousand": 1000,
    "lakh": 10**5,
    "million": 10**6,
    "millions": 10**6,
    "millionen": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "milliarden": 10**9,
    "milliards": 10**9,
    "trillion": 10**12,
}
# "a new one" and "wait a second" state no number.
_VAGUE = {"one", "once", "twice", "first", "second"}

# Not the end of a code such as CCH1B.
_AMOUNT = r"\b(?<![A-Za-z]-)(\d{1,20})"
_RESPELLINGS = (
    # The last zero of a price, but not of version 1.10.
    (re.compile(r"([$€£¥] ?[\d,]{1,20}\.\d)0\b"), r"\1"),
    (re.compile(r"(hundred|thousand) and\b"), r"\1"),
    (re.compile(r"(?<![\w.)])\.(?=\d)"), "0."),
    (re.compile(rf"{_AMOUNT}[kK]\b"), r"\1 thousand"),
    (re.compile(r"([$€£¥][\d.]{1,20})[mM]\b"), r"\1 million"),
    (re.compile(rf"{_AMOUNT}(?:M| ?(?i:mn|mio|mln))\b"), r"\1 million"),
    (re.compile(rf"{_AMOUNT}(?:B| ?(?i:bn|mrd))\b"), r"\1 billion"),
    (re.compile(r"([$€£¥][\d.]{1,20})b\b"), r"\1 billion"),
)
_NEEDS_RESPELLING = re.compile(r"\d|hundred|thousand")
_THOUSANDS_COMMA = re.compile(r",(?=\d{3}(?!\d))")
_LAST_ZEROS = re.compile(r"(?<=\.\d)(\d*?)0+$")
# Anything else, such as a version or a long id, would be changed by reading it as a float.
_PLAIN_AMOUNT = re.compile(r"-?\d{1,12}(?:\.(?:0+|\d*[1-9]))?")


class Numbers(NamedTuple):
    """The numbers of one text, in order."""

    stated: list[str]
    vague: list[str]
    """Those that may be mere words. They count only against another number."""


def respelled(text: str) -> str:
    """The text with short forms written out, so that `$5k` reads as `$5 thousand`."""
    if not _NEEDS_RESPELLING.search(text):
        return text
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def is_figure(token: str) -> bool:
    """Whether a token is written in digits."""
    return token[-1].isdigit()


def numbers_in(tokens: list[str]) -> Numbers:
    """The numbers among tokens in lower case."""
    numbers = Numbers([], [])
    run: list[str] = []
    for position, token in enumerate(tokens):
        if not (token in _VALUES or token in _MAGNITUDES or is_figure(token)):
            continue
        run.append(token)
        if position + 1 < len(tokens) and _continues(token, tokens[position + 1]):
            continue
        if len(run) == 1 and token in _VAGUE:
            numbers.vague.append(_spelling(run))
        else:
            numbers.stated.append(_spelling(run))
        run = []
    return numbers


def _continues(token: str, following: str) -> bool:
    """Whether two tokens are parts of one number, as in "twenty five" and "3 million"."""
    if following in _MAGNITUDES:
        return True
    if following not in _VALUES:
        return False
    if token in _MAGNITUDES:
        return True
    return _VALUES.get(token, 0) >= 20 and _VALUES[following] < 10


def _spelling(run: list[str]) -> str:
    """The one spelling of the number that these tokens make."""
    first, *rest = run
    if not is_figure(first):
        return _amount(0.0, run)
    digits = _THOUSANDS_COMMA.sub("", first).removesuffix(":00")
    if rest:
        # Before a magnitude it is an amount, and no version: 1,5 and 1.50 are both 1.5.
        digits = _LAST_ZEROS.sub(r"\1", digits.replace(",", "."))
    if _PLAIN_AMOUNT.fullmatch(digits):
        return _amount(float(digits), rest)
    return " ".join([digits, *rest])


def _amount(figure: float, words: list[str]) -> str:
    total = 0.0
    part = figure
    for word in words:
        if word == "hundred":
            part = (part or 1) * 100
        elif word in _MAGNITUDES:
            total += (part or 1) * _MAGNITUDES[word]
            part = 0
        else:
            part += _VALUES[word]
    return f"{total + part:.15g}"
