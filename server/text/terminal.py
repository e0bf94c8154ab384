"""Print users' text so that it stays text, and cannot steer a terminal."""

import io
import re
import sys

# C0 and C1 controls, the marks that reverse text, and lone surrogates.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_CONTROL_OR_LINE_END = re.compile(f"[{_CONTROLS}\u2028\u2029]")


def without_controls(text: str) -> str:
    """The text with a replacement mark for each control character. Tabs and newlines stay."""
    return _CONTROL.sub("\ufffd", text.replace("\r", " "))


def printable(text: str) -> str:
    """The text on one line, without control characters."""
    return without_controls(" ".join(text.split()))


def escaped_json(text: str) -> str:
    """JSON text with every control character escaped. JSON itself escapes only the C0 controls."""
    return _CONTROL_OR_LINE_END.sub(_escape, text)


def _escape(control: re.Match[str]) -> str:
    return f"\\u{ord(control[0]):04x}"


def set_output(form: str) -> None:
    """Set the encoding of standard output: the terminal's for a person, and UTF-8 for a program."""
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    is_for_a_person = form == "text" and sys.stdout.isatty()
    encoding = None if is_for_a_person else "utf-8"
    # CSV brings its own line ends.
    newline = "" if form == "csv" else None
    sys.stdout.reconfigure(encoding=encoding, errors="replace", newline=newline)
