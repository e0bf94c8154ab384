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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def excerpt(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def listed(names: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(excerpt(str(name), 120) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def either(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else names[0]
