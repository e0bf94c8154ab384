"""Find the lines of code at which a definition starts.

A few patterns and the indentation do this for any language. tree-sitter would need a grammar for each.
"""

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"[A-Za-z_$][\w$]*+"
_MODIFIERS = r"""(?:(?:
    export|default|declare|async|pub(?:\([\w ]+\))?|public|private|protected|internal|abstract|final|static|sealed
    |open|override|suspend|data|partial|readonly|unsafe|inline|local|const|typedef|extern(?:[ ]"C")?
)[ ])*+"""
_STATEMENT = r"""(?:
    if|else|for|foreach|while|switch|match|when|catch|try|return|function|new|await|go|defer|synchronized
)\b"""

# def load(, class Store:, func (s *Store) Load(
_DECLARED = rf"""
    (?:def|defp|fn|func|fun|function\*?|sub|class|interface|struct|enum|union|trait|module|defmodule|mod|namespace
        |object|record|protocol|extension|type|macro_rules!)[ ]
    (?:<[^\n>]*>[ ])?
    (?:\(\w*[ ]?\*?(?P<receiver>\w+)[^)\n]*\)[ ]|(?:\w+(?:\.|::))*+)
    (?P<declared>{_NAME}[?!=]?)
    (?=[ ]?(?:[(:;<{{=\[\n]|extends|implements|struct|interface|func|where|do\b))
"""
# impl Display for Store
_EXTENDED = r"impl(?:<[^\n]*?>)?[ ](?:[^\n]{1,200}?[ ]for[ ])?(?P<extended>\w+)"
# public int size(
_METHOD = rf"""
    (?:public|private|protected|internal|static|override)[ ][^\n=;(]{{0,200}}?(?P<method>{_NAME})(?:<[^\n(]*>)?\(
"""
# int size() const {
_MEMBER = rf"""
    (?=[^\n]{{1,300}}+(?<=[{{(])\n)(?!{_STATEMENT})(?:<[^\n(]{{0,60}}>[ ])?
    (?:[\w:]++(?:<[^\n(=]{{0,60}}>)?[\[\]?*&]*+[ ][*&]?){{0,3}}    # its type
    (?:\w++::)*+(?!{_STATEMENT})
    (?P<member>{_NAME})(?:<[^\n(]{{0,60}}>)?
    \((?:[^\n;"'()]*+|\n(?:[ \t]++\w++\??:[^\n]*+\n){{1,20}}[ \t]*+)\)    # its parameters
    (?::[^\n;=]+?|[ ](?:const|throws|override|async|noexcept)[\w ,.]*?)?
    [ ]\{{(?=\n)
"""
# handle = (event) => {, clean <- function
_ARROW = rf"""
    (?P<arrow>{_NAME})[ ](?:=[ ](?:async[ ])?\([^\n()]*+\)(?::[^\n=]+?)?[ ]=>[ ]\{{(?=\n)|<-[ ]function\b)
"""
# These four count only at the margin.
_CONSTANT = rf"(?:export[ ])?(?:const|let|var)[ ](?P<constant>{_NAME})(?=[ ]=|:)"
_ROUTINE = r"(?:\w++[ *]++){1,6}(?P<routine>[\w:]++)\((?=[^;{}:]{0,400}\)\s*\{)"
_ASSIGNED = r"(?:\#[ ]*define[ ]|(?=\w++(?::[^\n=]+)?[ ]=[ ]))(?P<assigned>\w+)"
_NAMELESS = r"(?<=\n\n)(?P<nameless>)(?=[^\s{})\]])"

_DEFINITION = re.compile(
    rf"""\n(?P<indent>[ \t]*+)(?:
        {_MODIFIERS}(?:{_DECLARED}|{_EXTENDED})
      | {_METHOD}
      | {_MEMBER}
      | (?P<constructor>constructor)\(
      | {_ARROW}
      | (?<=\n)(?:{_CONSTANT}|{_ROUTINE}|{_ASSIGNED}|{_NAMELESS})
    )""",
    re.VERBOSE,
)
_DOCSTRING = re.compile(r':\n[ \t]++r?"""(?:[^"]++|"(?!""))*+"""')


class Definition(NamedTuple):
    """A line that starts a definition, or other code at the margin after an empty line."""

    start: int
    indent: int
    name: str
    """What it defines. Empty if it only adds to something, or has no name."""
    scope: str
    """The name of the section that it opens. Empty for an assignment, and for other code at the margin."""


def definitions(text: str) -> Iterator[Definition]:
    docstring_edges = _docstring_edges(text)
    # With a newline in front, a match starts where its line does in the text.
    for match in _DEFINITION.finditer("\n" + text):
        pattern = match.lastgroup or ""
        name = match[pattern]
        start = match.start()
        # An example in a docstring defines nothing.
        if name and bisect.bisect_left(docstring_edges, start) % 2:
            continue
        indent = len(match["indent"])
        if pattern == "assigned":
            yield Definition(start, indent, name, scope="")
        elif pattern == "extended":
            yield Definition(start, indent, name="", scope=name)
        elif match["receiver"]:
            yield Definition(start, indent, name, scope=f"{match['receiver']}.{name}")
        else:
            yield Definition(start, indent, name, scope=name)


def _docstring_edges(text: str) -> list[int]:
    edges: list[int] = []
    if '"""' in text:
        # A pattern that begins with a plain character is sought far faster, so a module's docstring gets that too.
        opening = ":\n " if text.startswith(('"""', 'r"""')) else ""
        for docstring in _DOCSTRING.finditer(opening + text):
            edges += [max(0, edge - len(opening)) for edge in docstring.span()]
    return edges
