"""Versions and IP addresses, which are ordered part by part: 1.9 comes before 1.10."""

import re

from .marks import narrowed

_VERSION = re.compile(
    r"[vV]?(?P<parts>\d{1,12}(?:\.\d{1,12}){0,7})"
    r"(?P<early>[-._]?(?:a|b|rc|alpha|beta|dev|pre|preview|snapshot)(?![a-z])[\w.]{0,20})?"
    r"(?:\+[\w.]{1,40})?",
    re.IGNORECASE,
)
_PARTS = 8
_NAME = re.compile(r"(?:^| )(?:ver|versions?|release|firmware|semver|python|sdk)(?: (?:no|nr|num|number|name))?$")
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")


def is_named_as_versions(column: str) -> bool:
    words = _BETWEEN_WORDS.sub(" ", column).strip().lower()
    return bool(_NAME.search(words))


def version_key(cell: str) -> str | None:
    """A text that sorts as the version does."""
    match = _VERSION.fullmatch(narrowed(cell))
    if match is None:
        return None
    parts = match["parts"].split(".")
    parts += ["0"] * (_PARTS - len(parts))
    # 2.0-rc1 comes before 2.0.
    stage = (match["early"] or "~").lstrip("-._").lower()
    return with_padded_numbers(".".join([*parts, stage]))


def with_padded_numbers(text: str) -> str:
    """A text that sorts by the values of the numbers in it."""
    return _DIGITS.sub(lambda digits: digits[0].lstrip("0").zfill(20), text)
