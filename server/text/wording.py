"""Small pieces of the sentences in notes and errors, and of the text that leaves the process."""

import re
from collections.abc import Sequence

_SURROGATE = re.compile("[\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def well_formed(text: str) -> str:
    """Lone surrogates become U+FFFD: they cannot be tokenised or sent."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def with_halves_joined(text: str) -> str:
    """Some formats give a character beyond the first 65,536 as two halves. A lone half becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def counted(number: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def excerpt(text: str, limit: int) -> str:
    """The text in at most `limit` characters. One that was cut ends in "…"."""
    if len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…"


def listed(names: Sequence[object], most: int = 5) -> str:
    """Such as "a, b and 3 more"."""
    shown = ", ".join(excerpt(str(name), 120) for name in names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"


def either(names: Sequence[str]) -> str:
    """Such as "a, b or c"."""
    *others, last = names
    if not others:
        return last
    return f"{', '.join(others)} or {last}"
