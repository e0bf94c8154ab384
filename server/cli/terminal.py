"""Users' text stays text: it cannot steer a terminal."""

import io
import re
import sys

# C0 and C1 controls, the marks that reverse text, and lone surrogates.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_controls(text: str) -> str:
    """Tabs and newlines stay."""
    return _CONTROL.sub("\ufffd", text.replace("\r", " "))


def printable(text: str) -> str:
    """On one line."""
    return without_controls(" ".join(text.split()))


def escaped_json(text: str) -> str:
    """JSON escapes only the C0 controls by itself."""
    escaped = _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)
    return escaped.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def set_output(form: str) -> None:
    """Text is in the terminal's encoding. What programs read is UTF-8."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if form == "text" and sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="" if form == "csv" else None)
