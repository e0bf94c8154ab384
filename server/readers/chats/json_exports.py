"""Chats in JSON. One rule reads the exports of Slack, Telegram, Discord, Messenger and chat assistants."""

import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ..content import Source
from ..tables import Table
from ..tables.json_rows import cells_of, rows_of_elements
from ..tables.json_text import NOT_JSON, members_of, skip_gap

_HEAD_CHARS = 50_000
_SIGNATURE = re.compile(r'"(?:messages|chat_messages|mapping)"\s*:\s*[{[]|"ts"\s*:\s*"\d{10}\.')
_LISTS = ("messages", "chat_messages", "mapping", "chats", "list")
_SENDERS = """from sender_name sender author.nickname author.name author.role user_profile.real_name username user
    bot_id actor""".split()
_TIMES = ("ts", "timestamp_ms", "timestamp", "date", "create_time", "created_at")
_TEXTS = ("text", "content", "content.parts", "content.text")
_NOTICES = re.compile(r"(?:channel|group)_(?:join|leave)")
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")
_YEAR_5000 = 1e11
_MOST_USERS_BYTES = 64 << 20
_SAMPLE_ROWS = 20


def chat_table(text: str, source: Source) -> Table | None:
    """None unless the first rows are messages, each with a time, and some with a sender."""
    if not _SIGNATURE.search(text, 0, _HEAD_CHARS):
        return None
    try:
        bracket = _list_start(text, skip_gap(text, 0))
    except NOT_JSON:
        return None
    if bracket is None:
        return None
    messages = partial(_messages, names=_slack_names(source))
    rows = partial(rows_of_elements, text, bracket + 1, is_whole_file=False, cells_of_rows=messages)
    first = [row.cells for row, _ in zip(rows(), range(_SAMPLE_ROWS), strict=False)]
    is_chat = any(cells.get("sender") and cells.get("time") and cells.get("text") for cells in first)
    return Table(rows, text_fields=("text",)) if is_chat else None


def _list_start(text: str, position: int) -> int | None:
    if text.startswith("[", position):
        return position
    inner = next((member for member in members_of(text, position) if member.key in _LISTS), None)
    return _list_start(text, inner.start) if inner else None


def _messages(value: Any, names: dict[str, str]) -> Iterator[dict[str, str]]:
    """Of one message, or of a whole conversation."""
    if not isinstance(value, dict):
        return
    inner = next((value[key] for key in _LISTS if isinstance(value.get(key), list | dict)), None)
    if inner is None:
        yield _message(value, names)
        return
    about = {"conversation": str(value.get("title") or value.get("name") or "")}
    nodes = inner.values() if isinstance(inner, dict) else inner
    for node in nodes:
        message = node.get("message", node) if isinstance(node, dict) else None
        if isinstance(message, dict):
            yield about | _message(message, names)


def _message(message: dict[str, Any], names: dict[str, str]) -> dict[str, str]:
    cells = cells_of(message)
    if "timestamp_ms" in cells:
        cells = {name: _as_utf8(cell) for name, cell in cells.items()}
    sender, time, text = (next(filter(None, map(cells.get, keys)), "") for keys in (_SENDERS, _TIMES, _TEXTS))
    if "ts" in cells:
        names.setdefault(cells.get("user", ""), sender)
        text = html.unescape(_SLACK_MARKUP.sub(partial(_plain, names), text or _attached_words(message)))
    if _NOTICES.fullmatch(cells.get("subtype", "")):
        text = ""
    own = {"time": _moment(time), "sender": names.get(sender, sender), "text": text}
    return own | {name: cell for name, cell in cells.items() if name not in own}


def _attached_words(message: dict[str, Any]) -> str:
    """A bot's message is in its attachments or blocks."""
    parts = [cells_of(part) for part in message.get("attachments") or []]
    words = [part[key] for part in parts for key in ("pretext", "title", "text") if part.get(key)]
    return "\n".join(words) or cells_of(message).get("blocks", "")


def _as_utf8(text: str) -> str:
    """Messenger escapes each byte of a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _moment(time: str) -> str:
    """Seconds or milliseconds since 1970 become a time in UTC."""
    with suppress(ValueError, OverflowError, OSError):
        seconds = float(time) / (1000 if float(time) > _YEAR_5000 else 1)
        return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
    return time


def _plain(names: dict[str, str], markup: re.Match[str]) -> str:
    sign, target, label = markup.groups()
    return sign.replace("!", "@") + (label or names.get(target, target))


def _slack_names(source: Source) -> dict[str, str]:
    """From the users.json above a channel's folder, if that may be read."""
    path = os.path.realpath(os.path.join(os.path.dirname(os.path.dirname(source.path)), "users.json"))
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        is_allowed = source.path and path.startswith(os.path.join(source.root, "") if source.root else "")
        if is_allowed and os.path.isfile(path) and os.path.getsize(path) < _MOST_USERS_BYTES:
            with open(path, "rb") as file:
                return {user["id"]: user.get("real_name") or user["name"] for user in json.load(file)}
    return {}
