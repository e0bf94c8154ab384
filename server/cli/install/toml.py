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
        if (shorter := _without_tables(text, section, name)) != text:
            return shorter
        del servers[name]
    elif name in servers:
        for key, value in entry.items():
            if isinstance(value, dict) and key in servers[name]:
                servers[name][key].update({k: v for k, v in value.items() if servers[name][key].get(k) != v})
            elif servers[name].get(key) != value:
                servers[name][key] = _inline(value)
    elif isinstance(servers, InlineTable):
        servers[name] = _inline(entry)
    else:
        return text.removesuffix("\n") + "\n\n" * bool(text) + tomlkit.dumps({section: {name: entry}})
    return tomlkit.dumps(settings)


def _inline(value: Any) -> Any:
    """A table of its own could swallow the keys that follow it."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(own) for key, own in value.items()})
    return table


def _without_tables(text: str, section: str, name: str) -> str:
    """By lines, since to tomlkit the comments above the next table are the end of this one."""
    ours = re.compile(rf"""\s*\[\s*["']?{section}["']?\s*\.\s*["']?{re.escape(name)}["']?\s*[.\]]""")
    kept, is_ours = list[str](), False
    for line in text.splitlines(True):
        if line.lstrip().startswith("["):
            is_ours = bool(ours.match(line))
            if is_ours and kept and not kept[-1].strip():
                kept.pop()
        if not is_ours or line.lstrip()[:1] in ("#", ""):
            kept.append(line)
    return "".join(kept)
