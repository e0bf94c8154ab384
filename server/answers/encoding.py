"""An answer as JSON text, and its size."""

import json

from pydantic_core import PydanticSerializationError, to_json

from ..wording import well_formed

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False, check_circular=False)
# JSON allows these raw, but many readers end a line at them.
_LINE_ENDS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def text_form(value: object) -> str:
    return well_formed(_ENCODER.encode(value))


def json_line(value: object) -> str:
    """One line of a JSON Lines file."""
    line = text_form(value)
    for line_end, escape in _LINE_ENDS.items():
        line = line.replace(line_end, escape)
    return line + "\n"


def size_of(value: object) -> int:
    """The size in bytes, which hosts count, and which are never fewer than characters."""
    try:
        # The same bytes as `text_form`, several times as fast. Fitting an answer measures it many times.
        return len(to_json(value))
    except PydanticSerializationError:
        # A file's name may have a lone surrogate.
        return len(text_form(value).encode())
