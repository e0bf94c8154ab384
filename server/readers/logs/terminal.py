"""A program's output as a terminal shows it: no colour codes, and only the last state of a line that was redrawn."""

import re
from typing import NamedTuple

# These move to the first column, as a carriage return does.
_TO_LINE_START = re.compile(r"\x1b\[(?:[01]?G|\d{3,}D)")
_ERASED_LINE = re.compile(r"\x1b\[[12]K")
_CODE = re.compile(
    r"""
      \x1b \[ [0-?]*+ [ -/]*+ [@-~]                  # colours, moves and modes
    | \x1b \] [^\x07\x1b\n]*+ (?:\x07|\x1b\\)?       # titles and links
    | \x1b [ -/]*+ [0-~]                             # character sets and the like
    | \x07
    """,
    re.VERBOSE,
)
_BACKSPACES = re.compile(r"(\x08+)")


class Screen(NamedTuple):
    """What is left to see. It has as many lines as the output had."""

    text: str
    is_redrawn: bool
    """Whether any words were written over."""


def has_codes(text: str) -> bool:
    return "\x1b[" in text


def screen_of(output: str) -> Screen:
    text = output
    if "\x1b" in text:
        text = _TO_LINE_START.sub("\r", text)
        text = _ERASED_LINE.sub("\r", text)
        text = _CODE.sub("", text)
    if "\r" not in text and "\b" not in text:
        return Screen(text, is_redrawn=False)
    lines: list[str] = []
    is_redrawn = False
    for line in text.split("\n"):
        # A terminal would leave the end of a longer state standing, which is noise.
        states = [state for state in line.split("\r") if state.strip()]
        is_redrawn |= len(states) > 1
        lines.append(_after_backspaces(states[-1]) if states else "")
    return Screen("\n".join(lines), is_redrawn)


def _after_backspaces(line: str) -> str:
    if "\b" not in line:
        return line
    characters: list[str] = []
    for piece in _BACKSPACES.split(line):
        if piece.startswith("\b"):
            del characters[-len(piece) :]
        else:
            characters += piece
    return "".join(characters)
