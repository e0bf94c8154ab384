"""Users' text stays text: it cannot steer a terminal or run in a spreadsheet."""

import re

# C0 and C1 controls, the marks that reverse text, and lone surrogates.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


def without_controls(text: str) -> str:
    """Tabs and newlines stay."""
    return _CONTROL.sub("\ufffd", text)


def printable(text: str) -> str:
    """On one line."""
    return without_controls(" ".join(text.split()))


def escaped_json(text: str) -> str:
    """JSON escapes only the C0 controls by itself."""
    escaped = _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
    return escaped.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def spreadsheet_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    is_formula = _FORMULA.match(value) and not _PLAIN_NUMBER.fullmatch(value)
    return "'" * bool(is_formula) + without_controls(value)
