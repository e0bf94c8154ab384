"""Chats in JSON. One rule reads the exports of Slack, Telegram, Discord, Messenger and chat assistants."""

import html
import itertools
import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from ...text.wording import well_formed
from ..content import Source
from ..tables import Row, Table
from ..tables.json_rows import cells_of
from ..tables.json_tables import start_of
from ..tables.json_text import DECODER, NOT_JSON, LineCounter, members_of, spans_of_elements
from ..tables.nested import words_of
from .slack_users import Names, names_for

_HEAD_CHARS = 50_000
_SIGNATURE = re.compile(r'"(?:messages|chat_messages|mapping)"\s*:\s*[{[]|"ts"\s*:\s*"\d{10}\.')
_LISTS = ("messages", "chat_messages", "mapping", "chats", "list")
_SENDERS = """from sender_name sender author.nickname author.name author.role user_profile.real_name username user
    bot_id actor""".split()
_TIMES = ("ts", "timestamp_ms", "timestamp", "date", "create_time", "created_at")
_SHOWN_PARTS = ("content", "message", "blocks", "attachments", "embeds", "poll", "share")
_WORDS = frozenset("text content title pretext description value question extracted_content share_text".split())
_CITATION = re.compile("\ue200[^\ue201]*\ue201")
_NOTICES = re.compile(r"(?:channel|group)_(?:join|leave)|GuildMemberJoin|Recipient(?:Add|Remove)|ChannelPinnedMessage")
_SLACK_MARKUP = re.compile(r"<([@#!]|(?=\w+:))([^<>|\s]+)(?:\|([^<>]*))?>")
_YEAR_5000 = 1e11
_YEAR_1973 = 1e8
_LEAST_PROSE_WORDS = 4
_OWN_LINE_CHARS = 40
_SAMPLE_ROWS = 20


def chat_table(text: str, source: Source) -> Table | None:
    """None unless the first rows are messages, each with a time, and some with a sender."""
    if not _SIGNATURE.search(text, 0, _HEAD_CHARS):
        return None
    names = names_for(source.path, source.root)

    def rows() -> Iterator[Row]:
        return _rows_within(text, start_of(text), LineCounter(text), ChainMap({}, names), {})

    first = [row.cells for row in itertools.islice(rows(), _SAMPLE_ROWS)]
    is_chat = any(cells.get("sender") and cells.get("time") and cells.get("text") for cells in first)
    return Table(rows, text_fields=("text",)) if is_chat else None


def _rows_within(text: str, start: int, lines: LineCounter, names: Names, about: dict[str, str]) -> Iterator[Row]:
    """The messages of the value at `start`, which is a list, a conversation or one message."""
    position = start
    try:
        if text.startswith("[", start):
            for _, position, _ in spans_of_elements(text, start):
                yield from _rows_within(text, position, lines, names, about)
            return
        value, end = DECODER.raw_decode(text, start)
    except NOT_JSON:
        yield Row({}, lines.line_at(max(position, lines.position)), lines.line_at(len(text)), broken=True)
        return
    if not isinstance(value, dict):
        return
    key = _list_of_messages(value)
    is_node = "parent" in value or value.keys() <= {"id", "message"}
    message = value.get("message") if is_node else value
    if key:
        inner = next(member.start for member in members_of(text, start) if member.key == key)
        starts = [member.start for member in members_of(text, inner)] if key == "mapping" else [inner]
        about = {"conversation": str(value.get("title") or value.get("name") or "")}
        for position in starts:
            yield from _rows_within(text, position, lines, names, about)
    elif isinstance(message, dict):
        yield Row(_message(message, names) | about, lines.line_at(start), lines.line_at(end))


def _list_of_messages(value: dict[str, Any]) -> str | None:
    """Its key, if the value is only a conversation. A ticket with a thread of messages has a text of its own."""
    key = next((key for key in _LISTS if isinstance(value.get(key), list | dict)), None)
    if key in (None, "mapping", "chat_messages", "chats", "list") and not value.keys() & _SENDERS:
        return key
    others = (member for name, member in value.items() if name not in ("name", "title") and isinstance(member, str))
    has_prose = any(len(member.split()) >= _LEAST_PROSE_WORDS for member in others)
    return None if has_prose or value.keys() & {"subject", *_SENDERS} else key


def _message(message: dict[str, Any], names: Names) -> dict[str, str]:
    cells = cells_of(message)
    sender, time = (next(filter(None, map(cells.get, keys)), "") for keys in (_SENDERS, _TIMES))
    text = _CITATION.sub("", _words_of_message(message))
    if "ts" in cells:
        names.setdefault(cells.get("user") or sender, sender)
        text = html.unescape(_SLACK_MARKUP.sub(partial(_plain, names), text))
    if _NOTICES.fullmatch(cells.get("subtype") or cells.get("type", "")):
        text = ""
    own = {"time": _moment(time), "sender": names.get(sender, sender), "text": well_formed(text).strip()}
    cells = own | {name: cell for name, cell in cells.items() if name not in own}
    return {name: _as_utf8(cell) for name, cell in cells.items()} if "timestamp_ms" in cells else cells


def _words_of_message(message: dict[str, Any]) -> str:
    """Its text, and then whatever else it shows that the text does not say, such as a poll or a bot's card."""
    text = words_of(message.get("text"))
    parts = [part.strip() for key in _SHOWN_PARTS for part in _strings_shown(message.get(key), has_text=bool(text))]
    further = [part for part in parts if len(part) < _OWN_LINE_CHARS or part not in text]
    return "\n".join(filter(None, dict.fromkeys([text.strip(), *further])))


def _strings_shown(value: Any, *, has_text: bool) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _strings_shown(part, has_text=has_text)
    # Slack repeats a message's text as rich text.
    elif isinstance(value, dict) and not (has_text and value.get("type") == "rich_text"):
        for key, member in value.items():
            if key in _WORDS or isinstance(member, dict | list):
                yield from _strings_shown(member, has_text=has_text)


def _as_utf8(text: str) -> str:
    """Messenger escapes each byte of a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _moment(time: str) -> str:
    """Seconds or milliseconds since 1970 become a time in UTC."""
    with suppress(ValueError, OverflowError, OSError):
        seconds = float(time) / (1000 if float(time) > _YEAR_5000 else 1)
        if seconds > _YEAR_1973:
            return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
    return time


def _plain(names: Names, markup: re.Match[str]) -> str:
    sign, target, label = markup.groups()
    return sign.replace("!", "@") + (label or names.get(target, target))
