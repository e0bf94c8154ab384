"""Write a document's headings, paragraphs and table rows as Markdown, which is what passages are cut from."""

import re
from collections.abc import Iterable

_DEEPEST_HEADING = 6
_LIKE_A_HEADING = re.compile(r"^(?=[#=]{1,6}[ \t])", re.MULTILINE)


def single_spaced(text: str) -> str:
    """The text on one line, with one space between its words."""
    return " ".join(text.split())


def heading(text: str, level: int) -> str:
    if not text.strip():
        return ""
    marks = "#" * min(max(level, 1), _DEEPEST_HEADING)
    return f"{marks} {single_spaced(text)}"


def body(text: str) -> str:
    """Text that is no heading, even if it begins as Markdown's do."""
    return _LIKE_A_HEADING.sub(" ", text.strip())


def table_row(cells: Iterable[str]) -> str:
    texts = [single_spaced(cell) for cell in cells]
    if not any(texts):
        return ""
    return f"| {' | '.join(texts)} |"


def lines(parts: Iterable[str]) -> str:
    """The parts that are not empty, each on a line."""
    return "\n".join(part for part in parts if part)


def paragraphs(parts: Iterable[str]) -> str:
    """The parts that are not blank, with an empty line between them."""
    return "\n\n".join(part.rstrip() for part in parts if part.strip())
