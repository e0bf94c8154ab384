"""Edit one entry of a TOML file, so that the user's layout and comments stay."""

import re
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def with_entry(text: str, section: str, name: str, entry: dict[str, Any] | None) -> str:
    """Set `section.name`, or with None remove it."""
    settings: Any = tomlkit.parse(text)
    servers = settings.get(section, {})
    if entry is None:
        shorter = _without_tables(text, section, name)
        if shorter != text:
            return shorter
        del servers[name]
    elif name in servers:
        _update(servers[name], entry)
    elif isinstance(servers, InlineTable):
        servers[name] = _inline(entry)
    else:
        return _appended(text, tomlkit.dumps({section: {name: entry}}))
    return tomlkit.dumps(settings)


def _update(table: Any, values: dict[str, Any]) -> None:
    """Set only what differs, which keeps the spelling and the comments of the rest."""
    for key, value in values.items():
        if isinstance(value, dict) and key in table:
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = _inline(value)


def _appended(text: str, tables: str) -> str:
    if not text:
        return tables
    return text.removesuffix("\n") + "\n\n" + tables


def _inline(value: Any) -> Any:
    """The value with its tables written inline. One under a header could swallow the keys that follow it."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    for key, inner in value.items():
        table[key] = _inline(inner)
    return table


def _without_tables(text: str, section: str, name: str) -> str:
    """The text without the entry's tables. It goes by lines, since tomlkit would take the next table's comments."""
    our_header = re.compile(rf"""\[\s*["']?{section}["']?\s*\.\s*["']?{re.escape(name)}["']?\s*[.\]]""")
    kept: list[str] = []
    is_in_ours = False
    for line in text.splitlines(keepends=True):
        content = line.strip()
        if content.startswith("["):
            is_in_ours = bool(our_header.match(content))
            follows_blank_line = bool(kept) and kept[-1].isspace()
            if is_in_ours and follows_blank_line:
                kept.pop()
        is_comment_or_blank = not content or content.startswith("#")
        if is_comment_or_blank or not is_in_ours:
            kept.append(line)
    return "".join(kept)
