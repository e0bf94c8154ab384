"""Passages of code: each starts at a definition, with its comments, and knows what encloses it."""

from collections.abc import Iterator

from . import LINE_CUTS, Passage, Span, pack, trim
from .definitions import Definition, definitions

PASSAGE_BYTES = 720
"""About 160 tokens. Code spends many on punctuation, and none on its indentation."""

_PREAMBLE = ("@", "#", "//", "/*", "*", "[", "--", "template")
_PREAMBLE_LINES = 60
_COMMENT = ("*", "/", "# ")
_MARGIN_CHARS = 200
_MAX_INDENT = 200
_NAMES_SOUGHT = 50
"""In one part. Without a bound, a long table of constants would take quadratic time."""


def passages(text: str) -> Iterator[Passage]:
    start = 0
    enclosing: list[Definition] = []
    names: list[str] = []
    for definition in definitions(text):
        cut = definition.start
        if definition.name or definition.scope:
            cut = start_of_preamble(text, start, cut)
        if _ends_passage(text, (start, cut), definition, enclosing):
            yield from _parts(text, (start, cut), enclosing, names)
            start = cut
            names = []
        enclosing = [outer for outer in enclosing if outer.indent < definition.indent]
        if definition.scope:
            enclosing.append(definition)
        if definition.name:
            names.append(definition.name)
    yield from _parts(text, (start, len(text)), enclosing, names)


def start_of_preamble(text: str, floor: int, line: int) -> int:
    """The start of the comments and decorators right above a line, but not before `floor`."""
    for _ in range(_PREAMBLE_LINES):
        if line <= floor:
            break
        above = text.rfind("\n", 0, line - 1) + 1
        opening = text[above : min(line, above + 80)].lstrip()
        if above < floor or not opening.startswith(_PREAMBLE):
            break
        line = above
    return line


def _ends_passage(text: str, before: Span, definition: Definition, enclosing: list[Definition]) -> bool:
    """Whether the code before a definition is a passage by itself."""
    first, last = trim(text, *before)
    if not definition.scope:
        # A few lines at the margin, such as imports, stay together.
        is_after_gap = text.startswith("\n\n", before[1] - 2)
        return bool(enclosing) or (last - first > _MARGIN_CHARS and is_after_gap)
    if first == last:
        return False
    # The line that opens a class stays with its first member.
    is_one_line = text.find("\n", first, last) < 0
    return not (is_one_line and text[last - 1] in ":{")


def _parts(text: str, span: Span, enclosing: list[Definition], names: list[str]) -> Iterator[Passage]:
    """A span in parts that fit. A name is defined in the first part that has it outside a comment."""
    parts = list(pack(text, span, PASSAGE_BYTES, LINE_CUTS))
    if len(parts) == 1:
        yield Passage(*parts[0], _section(enclosing), tuple(names))
        return
    for number, (first, last) in enumerate(parts):
        if number and not names and len(enclosing) > 1:
            enclosing = _still_enclosing(text, first, enclosing)
        sought = names[:_NAMES_SOUGHT]
        defined = _outside_comments(sought, text[first:last]) if sought else []
        names = [name for name in sought if name not in defined] + names[_NAMES_SOUGHT:]
        yield Passage(first, last, _section(enclosing), tuple(defined))


def _outside_comments(names: list[str], part: str) -> list[str]:
    code = "\n".join(line for line in part.split("\n") if not line.lstrip().startswith(_COMMENT))
    return [name for name in names if name in code]


def _still_enclosing(text: str, position: int, enclosing: list[Definition]) -> list[Definition]:
    """What encloses a statement. After a nested function, that is the outer one again."""
    line = text.rfind("\n", max(0, position - _MAX_INDENT), position) + 1
    if not (text[position].isalpha() and text[line:position].isspace()):
        return enclosing
    return [outer for outer in enclosing if outer.indent < position - line]


def _section(enclosing: list[Definition]) -> str | None:
    return ".".join(outer.scope for outer in enclosing) or None
