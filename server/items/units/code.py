"""The unit of code: a definition with its comments. It ends where the indentation returns to its own."""

import bisect
import itertools
import re
from typing import NamedTuple

from ...readers.passages import Span, trim
from ...readers.passages.code import start_of_preamble
from ...readers.passages.definitions import Definition, definitions
from .whole_text import MOST_LINES, WholeText

_SMALL_CONTAINER_LINES = 25
_CONTAINER = re.compile(
    r"\s*(?:\w+(?:\(\w+\))? )*?(?:class|interface|struct|enum|union|trait|impl|(?:def)?module|mod|namespace|object)[ <]"
)
# Each is matched whole, so that a quote inside one opens nothing.
_STRING_OR_COMMENT = re.compile(
    r"""
      (?P<long>
          \"\"\"(?s:.*?)\"\"\" | '''(?s:.*?)''' | r\#"(?s:.*?)"\# | /\*(?<![\w"'/.*]/\*)(?s:.*?)\*/
        | `(?<![\w$]\$`)(?:[^`\\]|\\(?s:.)){0,20000}+`
        | <<[<~-]?["']?(?P<tag>[A-Z_]{3,})["']?[^\n]*\n(?s:.{0,20000}?)^[ \t]*(?P=tag)\b )
    | "(?:[^"\\\n]|\\(?s:.))*+" | '(?:[^'\\\n]|\\.){0,80}+' | //[^\n]* | \#[ :!][^\n]*
    """,
    re.VERBOSE | re.MULTILINE,
)
_ASIDE = re.compile(r"\#|//|/\*|\w+:\s*$")
"""A comment, a line for the preprocessor or a label may stand further left than the code around it."""
_GOES_ON = re.compile(r"[{)\]>|&.?:]|(?:where|rescue|ensure|else|elsif|elif|except|finally|when|throws)\b")
_CLOSES = re.compile(r"\}|end\b")
_OPENERS = ("{", "(", "[", "=>", "=")


class Extent(NamedTuple):
    """A definition, or a statement at the margin, from its comments to its end."""

    span: Span
    name: str
    """With the names of those around it. Empty for a statement."""
    depth: int
    is_container: bool
    is_local: bool
    """It lies in a function."""


def extents(text: str) -> list[Extent]:
    """In the order in which they begin."""
    lines = _without_long_strings(text).split("\n")
    line_starts = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    found: list[Extent] = []
    enclosing: list[Extent] = []
    floor = 0
    for definition in definitions(text):
        first = bisect.bisect_right(line_starts, definition.start) - 1
        if not lines[first].strip():
            continue
        end = min(line_starts[_last_line(lines, first, definition.indent) + 1], len(text))
        enclosing = [outer for outer in enclosing if outer.span[1] > definition.start]
        span = trim(text, start_of_preamble(text, floor, definition.start), end)
        found.append(_extent(text, definition, span, enclosing))
        enclosing.append(found[-1])
        floor = line_starts[first + 1] if definition.name or definition.scope else definition.start
    return found


def unit_around(whole: WholeText, all_extents: list[Extent], passage: Span, section: str) -> tuple[Span, str]:
    """The span and the name of the outermost function that can be shown whole, or else of the innermost."""
    start, end = passage
    touching = [extent for extent in all_extents if extent.span[0] <= end and start <= extent.span[1]]
    around = [extent for extent in touching if 2 * _overlap(extent.span, passage) >= end - start]
    chosen = next((extent for extent in around if _is_shown_whole(whole, extent)), None)
    if chosen is None and around and around[-1].name and not around[-1].is_container:
        chosen = around[-1]
    is_bare = chosen is None or whole.line_count(chosen.span) <= 1
    short_containers = [one for one in around if one.is_container and whole.line_count(one.span) <= MOST_LINES]
    if is_bare and short_containers:
        chosen = short_containers[-1]
    if chosen is None:
        return passage, section
    # A passage may have the line that opens a class before its first member, or the brace that closes it after.
    span = (min(chosen.span[0], passage[0]), chosen.span[1])
    rest = whole.text[span[1] : passage[1]]
    if any(character.isalnum() for character in rest.replace("end", "")):
        span = (span[0], passage[1])
    return span, chosen.name or section


def _is_shown_whole(whole: WholeText, extent: Extent) -> bool:
    return whole.line_count(extent.span) <= (_SMALL_CONTAINER_LINES if extent.is_container else MOST_LINES)


def _overlap(one: Span, other: Span) -> int:
    return min(one[1], other[1]) - max(one[0], other[0])


def _extent(text: str, definition: Definition, span: Span, enclosing: list[Extent]) -> Extent:
    named = [outer for outer in enclosing if outer.name]
    name = definition.scope or definition.name
    if name and named:
        name = f"{named[-1].name}.{name}"
    is_container = _CONTAINER.match(text, definition.start) is not None
    is_local = any(not outer.is_container for outer in named)
    return Extent(span, name, len(named), is_container and not _is_function_of_c(text, definition), is_local)


def _is_function_of_c(text: str, definition: Definition) -> bool:
    """As in `static struct node* next(`, which only returns a container."""
    line = text[definition.start : definition.start + 200].partition("\n")[0]
    return f"{definition.name}(" in line and "class " not in line and f"struct {definition.name}(" not in line


def _without_long_strings(text: str) -> str:
    """Of a string or a comment of several lines, the later lines are as if they were indented without end."""

    def blanked(match: re.Match[str]) -> str:
        if "\n" not in match[0]:
            return match[0]
        first, *others = match[0].split("\n")
        last = others[-1][:-1] + "\0" if others[-1] else ""
        return "\n".join([first, *(" " * len(line) for line in others[:-1]), " " * len(last[:-1]) + last[-1:]])

    return _STRING_OR_COMMENT.sub(blanked, text)


def _last_line(lines: list[str], first: int, indent: int) -> int:
    last = first
    for number in range(first + 1, len(lines)):
        line = lines[number]
        code = line.lstrip()
        if not code:
            continue
        if len(line) - len(code) > indent or code[0] == "\0":
            last = number
        elif len(line) - len(code) < indent and not _ASIDE.match(code):
            break
        elif _CLOSES.match(code):
            last = number
            if not code.rstrip().endswith(_OPENERS):
                break
        elif _GOES_ON.match(code):
            last = number
        elif not _ASIDE.match(code) or _has_ended(lines[last]):
            break
    return last


def _has_ended(line: str) -> bool:
    return line.rstrip().endswith(("}", "};")) and not line.startswith((" ", "\t"))
