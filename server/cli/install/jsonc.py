"""Edit JSON with comments and trailing commas in place, so that the user's layout and comments stay."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_INDENT = "  "


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_plain(text))


def has_comments(text: str) -> bool:
    return _blanked(_COMMENT, text) != text


def with_entry(text: str, section: str, name: str, entry: Any) -> str:
    """Set `section.name`, or with None remove it. Removing takes out just what adding put in."""
    top = _plain(text).index("{")
    if not (own := _members(text, top).get(section)):
        return _inserted(text, top, section, f"{{\n{2 * _INDENT}{json.dumps(name)}: {_dumps(entry, 2)}\n{_INDENT}}}", 1)
    if entry is not None:
        return _set(text, own.value, name, entry, 2)
    text = _removed(text, own.value, name)
    was_ours = text.startswith(f"{{\n{_INDENT}}}", own.value)
    return _removed(text, top, section) if was_ours else text


def _set(text: str, opening: int, name: str, value: Any, depth: int) -> str:
    if not (old := _members(text, opening).get(name)):
        return _inserted(text, opening, name, _dumps(value, depth), depth)
    before = loads(text[old.value : old.end])
    if not (isinstance(before, dict) and isinstance(value, dict)):
        return text if before == value else text[: old.value] + _dumps(value, depth) + text[old.end :]
    for key, own in value.items():
        text = _set(text, old.value, key, own, depth + 1)
    return text


def _inserted(text: str, opening: int, name: str, value: str, depth: int) -> str:
    """As the first member, where no comma of the user's need change."""
    member = f"\n{depth * _INDENT}{json.dumps(name)}: {value}{',' * bool(_members(text, opening))}"
    return text[: opening + 1] + member + text[opening + 1 :]


def _removed(text: str, opening: int, name: str) -> str:
    own, bare = _members(text, opening)[name], _blanked(_COMMENT, text)
    following, preceding = len(bare) - len(bare[own.end :].lstrip()), len(bare[: own.start].rstrip()) - 1
    start = len(text[: own.start].rstrip(" \t").removesuffix("\n"))
    # What follows on its line must not move up into a comment.
    if has_comments(text[preceding + 1 : start]) and not text[own.end :].lstrip(", \t").startswith("\n"):
        start = own.start
    if bare[following] == ",":
        return text[:start] + text[own.end : following] + text[following + 1 :]
    if bare[preceding] == ",":
        return text[:preceding] + text[preceding + 1 : start] + text[own.end :]
    return text[:start] + text[own.end :]


def _members(text: str, opening: int) -> dict[str, _Member]:
    plain, decode, members = _plain(text), json.JSONDecoder().raw_decode, dict[str, _Member]()
    start = _after_gap(plain, opening + 1)
    while plain[start] != "}":
        name, end = decode(plain, start)
        value = _after_gap(plain, end)
        members[name] = _Member(start, value, decode(plain, value)[1])
        start = _after_gap(plain, members[name].end)
    return members


def _after_gap(plain: str, start: int) -> int:
    gap = _GAP.match(plain, start)
    return gap.end() if gap else start


def _plain(text: str) -> str:
    """Strict JSON with everything in the same place."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


def _dumps(value: Any, depth: int) -> str:
    return json.dumps(value, indent=_INDENT, ensure_ascii=False).replace("\n", "\n" + depth * _INDENT)
