"""Replaces lone surrogates in JSON, since the SDK rejects a whole message for one."""

import re

_ANY_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash, a whole pair, or in the group a lone half.
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


def without_lone_surrogates(message: str) -> str:
    """The same JSON text, with U+FFFD for each escape of half a pair."""
    if not _ANY_SURROGATE.search(message):
        return message
    return _ESCAPE.sub(_replacement, message)


def _replacement(escape: re.Match[str]) -> str:
    return "\\ufffd" if escape[1] else escape[0]
