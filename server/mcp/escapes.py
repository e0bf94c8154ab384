"""The SDK rejects a whole message for one lone surrogate."""

import re

_HINT = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


def without_lone_surrogates(message: str) -> str:
    """Takes and gives JSON."""
    if not _HINT.search(message):
        return message
    return _ESCAPE.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], message)
