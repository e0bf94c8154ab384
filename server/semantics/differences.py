"""The numbers, units, dates, negations and signs in which two texts differ. Embeddings barely notice any of them."""

import itertools
import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ..wording import listed

_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_DATES = (
    {name.lower(): name for name in (*_MONTHS, *_DAYS)}
    | {name[:3].lower(): name for name in (*_MONTHS, *_DAYS)}
    | {"sept": "September", "tues": "Tuesday", "thurs": "Thursday", "tonight": "today"}
    | {word: word for word in ("today", "tomorrow", "yesterday")}
)
_ALSO_PLAIN_WORDS = {"may", "march", "mar", "sat", "sun", "wed", "mon", "dec", "sep"}

_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMBERS = (
    {word: n for n, word in enumerate(f"{_CARDINALS} seventeen eighteen nineteen".split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
    | {"once": 1, "twice": 2, "dozen": 12}
)
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {
    "lakh": 10**5,
    "crore": 10**7,
    "millions": 10**6,
    "millionen": 10**6,
    "milliarden": 10**9,
    "milliards": 10**9,
}
# "a new one" and "wait a second" state no number. These count only against another number.
_VAGUE = {"one", "once", "twice", "first", "second"}

_NEGATIONS = re.compile(
    r"not|no|never|none|nothing|nobody|nowhere|neither|without|cannot|unable|non|\w+n't"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|should|would)nt"
    r"|nicht|nie|ohne|kein\w{0,2}|jamais|pas|nunca|não|не|нет|без|никогда"
)
_UNSPACED_NEGATIONS = re.compile("[不没未无無]|ない|ません")
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "de")

_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:T|\b)")
_HALF_OF_DAY = re.compile(r"\d ?([ap])\.?m\b", re.IGNORECASE)
_RESPELLINGS = (
    # The last zero of a price, but not of version 1.10.
    (re.compile(r"([$€£¥] ?[\d,]{1,20}\.\d)0\b"), r"\1"),
    (re.compile(r"(hundred|thousand) and\b"), r"\1"),
    (re.compile(r"(?<![\w.)])\.(?=\d)"), "0."),
    (re.compile(r"(?<=\d)[kK]\b"), " thousand"),
    (re.compile(r"([$€£¥][\d.]{1,20})[mM]\b"), r"\1 million"),
    (re.compile(r"(?<=\d)(?:M| ?(?i:mn|mio|mln))\b"), " million"),
    (re.compile(r"(?<=\d)(?:B| ?(?i:bn|mrd))\b"), " billion"),
    (re.compile(r"([$€£¥][\d.]{1,20})b\b"), r"\1 billion"),
)
_SIGN = re.compile(r"[^\w\s\x00-\x7f]")
_UNIT = re.compile(r"(?i)\d ?([kmgt]i?b|[mk]?g|[mck]m|ms|[kmg]hz|[kmg]w)\b")
_CODE = re.compile(r"\b(?:[A-Z]{1,6}-?\d[A-Z\d]*|\d+[A-Z][A-Z\d]*)\b")
_TOKEN = re.compile(r"(?:(?<![\w)-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,:/]\d+)*)|[^\W\d_]+(?:'t\b)?")


class Facts(NamedTuple):
    numbers: list[str]
    vague_numbers: list[str]
    dates: list[str]
    negations: list[str]
    words: tuple[str, ...]
    """All but the digits, in order."""
    units: list[str]
    codes: list[str]
    """Such as A-1001, whose letters count too."""
    signs: list[str]
    """Emoji and other symbols, which a model often cannot read at all."""


class Differ:
    """Remembers the facts of the texts that it has seen, since one text is in many pairs."""

    def __init__(self) -> None:
        self._facts = lru_cache(4096)(facts_of)

    def __call__(self, first: str, second: str) -> list[str]:
        return [] if first == second else differences(self._facts(first), self._facts(second))


def differences(first: Facts, second: Facts) -> list[str]:
    """Such as `number: 3 vs 4`. Empty if the texts agree in all of these, however each is written."""
    found = [*_numbers_differ(first, second), *_describe("date", first.dates, second.dates)]
    negated = [*first.negations, *_opposites(first, second)], [*second.negations, *_opposites(second, first)]
    # "isn't" and "never" are one negation each, whichever is used.
    if len(negated[0]) != len(negated[1]):
        found += _describe("negation", *negated)
    elif sorted(first.words) == sorted(second.words):
        found += _describe("negation", _negated_words(first), _negated_words(second))
    if first.units and second.units:
        found += _describe("unit", first.units, second.units)
    if first.codes and second.codes and not found:
        found += _describe("id", first.codes, second.codes)
    return found + _describe("sign", first.signs, second.signs)


def _negated_words(facts: Facts) -> list[str]:
    return [f"{word} {following}" for word, following in itertools.pairwise(facts.words) if word in facts.negations]


def _numbers_differ(first: Facts, second: Facts) -> list[str]:
    if set(first.numbers) == set(second.numbers):
        # A paraphrase may move its numbers. The same sentence may not.
        if first.numbers != second.numbers and first.words == second.words:
            return [f"number order: {listed(first.numbers)} vs {listed(second.numbers)}"]
        if not (first.vague_numbers and second.vague_numbers):
            return []
    return _describe("number", first.numbers + first.vague_numbers, second.numbers + second.vague_numbers)


def _describe(kind: str, first: list[str], second: list[str]) -> list[str]:
    if kind not in ("negation", "sign"):
        first, second = list(dict.fromkeys(first)), list(dict.fromkeys(second))
    only = [list((Counter(own) - Counter(other)).elements()) for own, other in ((first, second), (second, first))]
    return [f"{kind}: {listed(only[0]) or '(none)'} vs {listed(only[1]) or '(none)'}"] if any(only) else []


def _opposites(own: Facts, other: Facts) -> list[str]:
    """Words such as "invalid" or "disabled", where the other text has "valid" or "enabled"."""
    theirs = set(other.words).difference(own.words)
    return [
        word
        for word in sorted(set(own.words).difference(other.words))
        for prefix in _NEGATIVE_PREFIXES
        if word.startswith(prefix)
        and len(rest := word[len(prefix) :]) > 3
        and word != "unable"
        and (rest in theirs or (prefix == "dis" and "en" + rest in theirs))
    ]


def facts_of(text: str) -> Facts:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("−", "-")
    text = _ISO_DATE.sub(lambda date: f"{date[3]} {_MONTHS[int(date[2]) - 1]} {date[1]} ", text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    tokens: list[str] = _TOKEN.findall(text)
    words = [token.lower() for token in tokens]
    dates = [_DATES[word] for n, word in enumerate(words) if word in _DATES and _is_date(tokens, n)]
    dates += [f"{half.lower()}m" for half in _HALF_OF_DAY.findall(text)]
    negations = [word for word in words if _NEGATIONS.fullmatch(word)] + _UNSPACED_NEGATIONS.findall(text)
    signs = [sign for sign in _SIGN.findall(text) if unicodedata.category(sign) in ("So", "Sm", "Cn")]
    return Facts(
        *_numbers(words),
        dates,
        negations,
        tuple(word for word in words if not word[-1].isdigit()),
        _UNIT.findall(text.lower()),
        [code.replace("-", "") for code in _CODE.findall(text)],
        signs,
    )


def _is_date(tokens: list[str], n: int) -> bool:
    if tokens[n].lower() not in _ALSO_PLAIN_WORDS:
        return True
    after_preposition = n > 0 and tokens[n - 1].lower() in ("in", "of", "by", "until", "since", "for", "last", "next")
    beside_number = any(token[-1].isdigit() for token in tokens[max(n - 1, 0) : n + 2])
    return after_preposition or (tokens[n].istitle() and n > 0) or (beside_number and tokens[n] != "may")


def _numbers(words: list[str]) -> tuple[list[str], list[str]]:
    """Numbers in one spelling, and those that may be mere words."""
    numbers: list[str] = []
    vague: list[str] = []
    run: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word[-1].isdigit() or word in _NUMBERS or word in _SCALES:
            run.append(word)
            if not _continues(word, following):
                (vague if len(run) == 1 and word in _VAGUE else numbers).append(_value(run))
                run = []
    return numbers, vague


def _continues(word: str, following: str) -> bool:
    if following in _SCALES:
        return True
    return following in _NUMBERS and (word in _SCALES or (_NUMBERS.get(word, 0) >= 20 and _NUMBERS[following] < 10))


def _value(run: list[str]) -> str:
    digits = re.sub(r",(?=\d{3}(?!\d))", "", run[0]).removesuffix(":00")
    if len(run) > 1:
        # Before a magnitude it is an amount, and no version: 1,5 and 1.50 are both 1.5.
        digits = re.sub(r"(?<=\.\d)(\d*?)0+$", r"\1", digits.replace(",", "."))
    if run[0][-1].isdigit() and not re.fullmatch(r"-?\d{1,12}(?:\.(?:0+|\d*[1-9]))?", digits):
        return " ".join([digits, *run[1:]])
    total, part = 0.0, float(digits) if run[0][-1].isdigit() else 0.0
    for word in run:
        if word == "hundred":
            part = (part or 1) * 100
        elif word in _SCALES:
            total, part = total + (part or 1) * _SCALES[word], 0
        else:
            part += _NUMBERS.get(word, 0)
    return f"{total + part:.15g}"
