"""Make a document of what a reader found: its items, their places, and for a search their terms."""

import itertools
from array import array
from collections.abc import Iterable
from typing import Any

from .. import limits
from ..readers import masking
from ..readers.content import Attachment, Content, Genre, ReadOptions
from ..readers.logs.templates import is_repetitive
from ..readers.passages.prose import front_matter
from ..text.terms import name_ids, term_ids
from ..text.wording import counted, listed
from .block_items import event_items, items_of_blocks, whole_file_items
from .document import Document, Item, item_kind
from .row_items import items_of_tables
from .screening import has_marks

_TERM_BYTES = 4
_TITLE_CHARS = 20

MAX_ITEMS = 5_000
"""Of one attachment."""
MAX_TOTAL_ITEMS = 100_000
"""Of all attachments in one file."""

_OPTIONS = ReadOptions(searching=True)
_PARTS = ("page", "page_label", "slide", "sheet", "cell", "time", "hidden", "read_by")


def document_of(content: Content, options: ReadOptions, besides: Iterable[str] = ()) -> Document:
    """`besides` are fields that cannot be the text. Raises InputError past a limit."""
    document = Document(notes=list(content.notes), guessed_encoding=content.guessed_encoding)
    document.is_passing = content.is_passing
    if content.tables:
        document.is_table = True
        document.kind = item_kind(options.split, is_table=True)
        rows = items_of_tables(content.tables, options, [options.besides, *besides], document)
        if content.attachments:
            rows = with_attachments(rows, content.attachments, document.notes)
        fill(document, rows, options)
    else:
        _fill_with_text(document, content, options)
    if has_marks(document.texts) or masking.MARK.encode() in document.arrays.get("records", b""):
        document.notes.append(masking.NOTE)
    return document


def fill(document: Document, items: Iterable[Item], options: ReadOptions, metadata: str = "") -> None:
    """Put items into a document. The words of `metadata` count as part of each item's section."""
    taken = list(itertools.islice(items, limits.ITEMS + 1))
    if len(taken) > limits.ITEMS:
        raise limits.too_many_items()
    document.texts = [item.text for item in taken]
    document.places = _place_columns(taken)
    if "records" in document.arrays:
        document.record_of = [item.record for item in taken]
    if options.searching:
        _add_terms(document, taken, metadata)
    if options.searching and document.is_passages:
        document.gaps = [item.gap for item in taken]


def _fill_with_text(document: Document, content: Content, options: ReadOptions) -> None:
    split = _text_split(content, options)
    document.kind = item_kind(split, is_table=False)
    document.is_code = any(block.genre == "code" for block in content.blocks)
    genres: set[Genre] = {block.genre for block in content.blocks}
    document.genre = genres.pop() if len(genres) == 1 else "prose"
    metadata = ""
    if split == "passages" and content.blocks:
        metadata = front_matter(content.blocks[0].text).values
    if split == "files":
        items = whole_file_items(content)
    elif split == "lines" and options.split == "auto" and _is_log(content):
        items = event_items(content.blocks[0])
    else:
        items = items_of_blocks(content.blocks, split, document.notes, is_search=options.searching)
    fill(document, items, options, metadata)
    if split == "lines" and is_repetitive(document.texts):
        document.notes.append("most lines repeat but for their numbers; `split` set to templates counts each kind once")


def _is_log(content: Content) -> bool:
    return content.is_verbatim and content.blocks[0].genre == "log"


def _text_split(content: Content, options: ReadOptions) -> str:
    """What one item is. The lines of a PDF or a web page are not a list, so they are items only on request."""
    if options.split == "auto" and options.text_split == "lines" and not content.is_verbatim:
        return "passages"
    return options.text_split


def _place_columns(items: list[Item]) -> dict[str, list[Any]]:
    """The items' places as columns, without those that are empty throughout."""
    shapes = dict.fromkeys(tuple(item.place) for item in items)
    columns: dict[str, list[Any]] = {}
    for name in dict.fromkeys(itertools.chain.from_iterable(shapes)):
        column = [item.place.get(name) for item in items]
        if any(column):
            columns[name] = column
    return columns


def _add_terms(document: Document, items: list[Item], metadata: str) -> None:
    texts = document.texts if document.is_code else map(_under_heading, items)
    _add_array(document, "text", [term_ids(text) for text in texts])

    sections = [" ".join(filter(None, map(item.place.get, ("sheet", "section")))) for item in items]
    metadata_terms = term_ids(metadata)
    terms_of = {section: term_ids(section) + metadata_terms for section in set(sections)}
    _add_array(document, "section", [terms_of[section] for section in sections])

    _add_array(document, "defined", [name_ids(item.defines) for item in items])


def _add_array(document: Document, name: str, terms_by_item: list[bytes]) -> None:
    counts = array("I", [len(terms) // _TERM_BYTES for terms in terms_by_item])
    document.arrays[name] = b"".join(terms_by_item)
    document.arrays[f"{name} counts"] = counts.tobytes()


def _under_heading(item: Item) -> str:
    """A passage's text with its heading. Only a section's first passage has it already, and would win by that."""
    section = item.place.get("section")
    if not section or "row" in item.place:
        return item.text
    title = section.rpartition(" > ")[2]
    if title[:_TITLE_CHARS] in item.text:
        return item.text
    return f"{title}\n{item.text}"


def with_attachments(messages: list[Item], attachments: list[Attachment], notes: list[str]) -> list[Item]:
    """The items of messages, each followed by those of its attachments. What is left out is added to `notes`."""
    message_at = {message.place["row"]: message for message in messages}
    attached: list[Item] = []
    cut: list[str] = []
    for attachment in attachments:
        room = min(MAX_ITEMS, MAX_TOTAL_ITEMS - len(attached))
        items = list(itertools.islice(_items(attachment.content), room + 1))
        if len(items) > room:
            cut.append(attachment.name)
        message = message_at[attachment.row]
        attached += [_in_message(item, attachment.name, message) for item in items[:room]]
    if cut:
        limit = f"past {MAX_ITEMS:,} passages or rows each, or {MAX_TOTAL_ITEMS:,} in all"
        notes.append(f"skipped the rest of {counted(len(cut), 'attachment')} ({listed(cut, 3)}), {limit}")
    return sorted([*messages, *attached], key=lambda item: item.record)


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
