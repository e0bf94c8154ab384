"""Passages of code: each starts at a definition, with its comments, and knows what encloses it.

A few patterns and the indentation do this for any language. tree-sitter would need a grammar for each.
"""

import bisect
import re
from collections.abc import Iterator

from .packing import LINE_CUTS, Passage, pack, trim

PASSAGE_BYTES = 720
"""About 160 tokens. Code spends many on punctuation, and none on its indentation."""

_MODIFIERS = (
    r"(?:(?:export|default|declare|async|pub(?:\([\w ]+\))?|public|private|protected|internal|abstract|final|static"
    r"|sealed|open|override|suspend|data|partial|readonly|unsafe|inline|local|const|typedef|extern(?:[ ]\"C\")?)[ ])*+"
)
_NAME = r"[A-Za-z_$][\w$]*+"
_STATEMENT = (
    r"(?:if|else|for|foreach|while|switch|match|when|catch|try|return|function|new|await|go|defer|synchronized)\b"
)
_DEFINITION = re.compile(
    rf"""\n(?P<indent>[ \t]*+)(?:
        {_MODIFIERS}(?:
            (?:def|defp|fn|func|fun|function\*?|sub|class|interface|struct|enum|union|trait|module|defmodule|mod|namespace
                |object|record|protocol|extension|type|macro_rules!)[ ]
            (?:<[^\n>]*>[ ])?(?:\(\w*[ ]?\*?(?P<receiver>\w+)[^)\n]*\)[ ]|(?:\w+(?:\.|::))*+)
            (?P<declared>{_NAME}[?!=]?)(?=[ ]?(?:[(:<{{=\[\n]|extends|implements|struct|interface|func|where|do\b))
          | impl(?:<[^\n]*?>)?[ ](?:[^\n]{{1,200}}?[ ]for[ ])?(?P<extended>\w+)
        )
      | (?:public|private|protected|internal|static|override)[ ][^\n=;(]{{0,200}}?(?P<method>{_NAME})(?:<[^\n(]*>)?\(
      | (?=[^\n]{{1,300}}+(?<=[{{(])\n)(?!{_STATEMENT})
        (?:[\w:]++(?:<[^\n(=]{{0,60}}>)?[\[\]?*&]*+[ ][*&]?){{0,3}}(?:\w++::)*+(?!{_STATEMENT})
        (?P<member>{_NAME})(?:<[^\n(]{{0,60}}>)?\((?:[^\n;"'()]*+|\n(?:[ \t]++\w++\??:[^\n]*+\n){{1,20}}[ \t]*+)\)
        (?::[^\n;=]+?|[ ](?:const|throws|override|async|noexcept)[\w ,.]*?)?[ ]\{{(?=\n)
      | (?P<arrow>{_NAME})[ ](?:=[ ](?:async[ ])?\([^\n()]*+\)(?::[^\n=]+?)?[ ]=>[ ]\{{(?=\n)|<-[ ]function\b)
      | (?<=\n)(?:
            (?:export[ ])?(?:const|let|var)[ ](?P<constant>{_NAME})(?=[ ]=|:)
          | (?:\w++[ *]++){{1,6}}(?P<routine>[\w:]++)\((?=[^;{{}}:]{{0,400}}\)\s*\{{)
          | (?:\#[ ]*define[ ]|(?=\w++(?::[^\n=]+)?[ ]=[ ]))(?P<assigned>\w+)
          | (?<=\n\n)(?P<loose>)(?=[^\s{{}})\]])
        )
    )""",
    re.VERBOSE,
)
_DOCSTRING = re.compile(r'(?:\A|:\n[ \t]++)r?"""(?:[^"]++|"(?!""))*+"""')
_PREAMBLE = ("@", "#", "//", "/*", "*", "[", "--", "template")
_PREAMBLE_LINES = 60
_LOOSE_CHARS = 200


def passages(text: str) -> Iterator[Passage]:
    enclosing: list[tuple[int, str]] = []
    start, defines = 0, list[str]()
    docstrings = [edge for found in _DOCSTRING.finditer(text) for edge in found.span()] if '"""' in text else []
    # With a newline in front, a match starts where its line does in the text.
    for found in _DEFINITION.finditer("\n" + text):
        kind, line, indent = found.lastgroup or "", found.start(), len(found["indent"])
        # An example in a docstring defines nothing.
        if kind != "loose" and bisect.bisect_left(docstrings, line) % 2:
            continue
        is_loose = kind in ("loose", "assigned")
        cut = line if kind == "loose" else _with_preamble(text, start, line)
        first, last = trim(text, start, cut)
        if is_loose:
            # A few lines at the margin, such as imports, stay together.
            ends_passage = bool(enclosing) or (last - first > _LOOSE_CHARS and text.startswith("\n\n", cut - 2))
        else:
            ends_passage = first < last and (text[last - 1] not in ":{" or text.find("\n", first, last) >= 0)
        if ends_passage:
            yield from _parts(text, start, cut, enclosing, defines)
            start, defines = cut, []
        enclosing = [outer for outer in enclosing if outer[0] < indent]
        if not is_loose:
            enclosing.append((indent, ".".join(filter(None, (found["receiver"], found[kind])))))
        defines += [found[kind]] * (kind not in ("loose", "extended"))
    yield from _parts(text, start, len(text), enclosing, defines)


def _with_preamble(text: str, floor: int, line: int) -> int:
    """The start of the comments and decorators right above a line."""
    for _ in range(_PREAMBLE_LINES):
        above = text.rfind("\n", 0, max(line - 1, 0)) + 1
        if line <= floor or above < floor or not text[above : min(line, above + 80)].lstrip().startswith(_PREAMBLE):
            break
        line = above
    return line


def _parts(text: str, start: int, end: int, enclosing: list[tuple[int, str]], defines: list[str]) -> Iterator[Passage]:
    """A name is defined in the first part that has it outside a comment."""
    parts = list(pack(text, (start, end), PASSAGE_BYTES, LINE_CUTS))
    for first, last in parts:
        own = defines
        if len(parts) > 1 and defines:
            code = "\n".join(
                line for line in text[first:last].split("\n") if not line.lstrip().startswith(("*", "/", "# "))
            )
            own = [name for name in defines[:50] if name in code]
            defines = [name for name in defines[:50] if name not in own] + defines[50:]
        # What follows a nested function is the outer one's again.
        if len(enclosing) > 1 and first > parts[0][0] and not (defines or own) and text[first].isalpha():
            indent = first - text.rfind("\n", max(0, first - 200), first) - 1
            if text[first - indent : first].isspace():
                enclosing = [outer for outer in enclosing if outer[0] < indent]
        yield Passage(first, last, ".".join(name for _, name in enclosing) or None, tuple(own))
