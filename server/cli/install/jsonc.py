"""Edit JSON with comments and trailing commas in place, so that the user's layout and comments stay.

An object is named by `opening`, the position of its opening brace in the text.
"""

import json
import re
from typing import Any, NamedTuple

# Each pattern passes over strings, and has what it looks for in its first group.
_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_INDENT = "  "
_NEW_SECTION = "{\n" + _INDENT + "}"


class _Member(NamedTuple):
    """The positions of one `"name": value` in the text."""

    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_strict(text))


def has_comments(text: str) -> bool:
    return _blanked(_COMMENT, text) != text


def with_entry(text: str, section: str, name: str, entry: Any) -> str:
    """Set `section.name`, or with None remove it. Removing takes out just what adding put in."""
    top = _strict(text).index("{")
    if section not in _members(text, top):
        text = _inserted(text, top, section, _NEW_SECTION, depth=1)
    opening = _members(text, top)[section].value_start
    if entry is not None:
        return _with_member(text, opening, name, entry, depth=2)
    text = _removed(text, opening, name)
    if text.startswith(_NEW_SECTION, opening):
        return _removed(text, top, section)
    return text


def _with_member(text: str, opening: int, name: str, value: Any, depth: int) -> str:
    """Set one member. An object is changed member by member, which keeps the comments in it."""
    member = _members(text, opening).get(name)
    if member is None:
        return _inserted(text, opening, name, _dumps(value, depth), depth)
    old_value = loads(text[member.value_start : member.end])
    if old_value == value:
        return text
    if isinstance(old_value, dict) and isinstance(value, dict):
        for inner_name, inner_value in value.items():
            text = _with_member(text, member.value_start, inner_name, inner_value, depth + 1)
        return text
    return text[: member.value_start] + _dumps(value, depth) + text[member.end :]


def _inserted(text: str, opening: int, name: str, value: str, depth: int) -> str:
    """Add a member. It goes first, where none of the user's commas need change."""
    member = f"\n{depth * _INDENT}{json.dumps(name)}: {value}"
    if _members(text, opening):
        member += ","
    inside = opening + 1
    return text[:inside] + member + text[inside:]


def _removed(text: str, opening: int, name: str) -> str:
    """Take a member out, with one of the commas beside it."""
    member = _members(text, opening)[name]
    bare = _blanked(_COMMENT, text)
    preceding = len(bare[: member.start].rstrip()) - 1
    following = len(bare) - len(bare[member.end :].lstrip())

    # The line break and the indent before it go too, unless the rest of its line would then move up into a comment.
    start = len(text[: member.start].rstrip(" \t").removesuffix("\n"))
    follows_comment = has_comments(text[preceding + 1 : start])
    ends_its_line = text[member.end :].lstrip(", \t").startswith("\n")
    if follows_comment and not ends_its_line:
        start = member.start

    if bare[following] == ",":
        return text[:start] + text[member.end : following] + text[following + 1 :]
    if bare[preceding] == ",":
        return text[:preceding] + text[preceding + 1 : start] + text[member.end :]
    return text[:start] + text[member.end :]


def _members(text: str, opening: int) -> dict[str, _Member]:
    strict = _strict(text)
    decoder = json.JSONDecoder()
    members: dict[str, _Member] = {}
    start = _after_gap(strict, opening + 1)
    while strict[start] != "}":
        name, name_end = decoder.raw_decode(strict, start)
        value_start = _after_gap(strict, name_end)
        _, end = decoder.raw_decode(strict, value_start)
        members[name] = _Member(start, value_start, end)
        start = _after_gap(strict, end)
    return members


def _after_gap(strict: str, start: int) -> int:
    gap = _GAP.match(strict, start)
    return gap.end() if gap else start


def _strict(text: str) -> str:
    """The text as strict JSON, with everything in the same place."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces in place of the pattern's first group."""

    def blank(match: re.Match[str]) -> str:
        if match[1]:
            return re.sub(".", " ", match[0])
        return match[0]

    return pattern.sub(blank, text)


def _dumps(value: Any, depth: int) -> str:
    text = json.dumps(value, indent=_INDENT, ensure_ascii=False)
    return text.replace("\n", "\n" + depth * _INDENT)
