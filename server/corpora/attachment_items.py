"""The passages and rows of attached files as items, each at the place of its message."""

import itertools
from collections.abc import Iterable

from ..readers.content import Attachment, Content, ReadOptions
from ..wording import counted, listed
from .block_items import items_of_blocks
from .document import Document
from .item import Item
from .row_items import items_of_tables
from .screening import holds_private_key

MAX_ITEMS = 5_000
"""Of one attachment."""
MAX_TOTAL_ITEMS = 100_000
"""Of all attachments in one file."""

_OPTIONS = ReadOptions(searching=True)
_PARTS = ("page", "page_label", "slide", "sheet", "cell", "time", "hidden")


def with_attachments(messages: list[Item], attachments: list[Attachment], notes: list[str]) -> list[Item]:
    """The items of messages, each followed by those of its attachments. What is left out is added to `notes`."""
    message_at = {message.place["row"]: message for message in messages}
    attached: list[Item] = []
    cut: list[str] = []
    secret: list[str] = []
    for attachment in attachments:
        if _holds_key(attachment.content):
            secret.append(attachment.name)
            continue
        room = min(MAX_ITEMS, MAX_TOTAL_ITEMS - len(attached))
        items = list(itertools.islice(_items(attachment.content), room + 1))
        if len(items) > room:
            cut.append(attachment.name)
        message = message_at[attachment.row]
        attached += [_in_message(item, attachment.name, message) for item in items[:room]]
    if secret:
        notes.append(f"skipped {counted(len(secret), 'attachment')} with a private key ({listed(secret, 3)})")
    if cut:
        limit = f"past {MAX_ITEMS:,} passages or rows each, or {MAX_TOTAL_ITEMS:,} in all"
        notes.append(f"skipped the rest of {counted(len(cut), 'attachment')} ({listed(cut, 3)}), {limit}")
    return sorted([*messages, *attached], key=lambda item: item.record)


def _holds_key(content: Content) -> bool:
    return holds_private_key(content) or any(_holds_key(inner.content) for inner in content.attachments)


def _items(content: Content) -> Iterable[Item]:
    if not content.tables:
        return items_of_blocks(content.blocks, "passages", [], is_search=True)
    rows = items_of_tables(content.tables, _OPTIONS, [], Document())
    return with_attachments(rows, content.attachments, []) if content.attachments else rows


def _in_message(item: Item, name: str, message: Item) -> Item:
    place = dict(message.place)
    place.update((part, item.place[part]) for part in _PARTS if part in item.place)
    sections = (message.place["section"], name, item.place.get("section"))
    place["section"] = " > ".join(filter(None, sections))
    inner_name = item.place.get("attachment")
    place["attachment"] = f"{name} > {inner_name}" if inner_name else name
    return Item(item.text, place, record=message.record)
