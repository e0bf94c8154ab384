"""Make a document of what a reader found: its items, their places, and for a search their terms."""

import itertools
from array import array
from collections.abc import Iterable
from typing import Any

from .. import limits
from ..readers.content import Content, ReadOptions
from ..readers.logs.templates import is_repetitive
from ..readers.passages.front_matter import front_matter
from ..semantics.terms import name_ids, term_ids
from .attachment_items import with_attachments
from .block_items import event_items, items_of_blocks, whole_file_items
from .document import Document
from .item import Item, item_kind
from .row_items import items_of_tables

_TERM_BYTES = 4
_TITLE_CHARS = 20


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


def _fill_with_text(document: Document, content: Content, options: ReadOptions) -> None:
    split = _text_split(content, options)
    document.kind = item_kind(split, is_table=False)
    document.is_code = any(block.genre == "code" for block in content.blocks)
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

    sections = document.places.get("section") or [""] * len(items)
    metadata_terms = term_ids(metadata)
    terms_of = {section: term_ids(section or "") + metadata_terms for section in set(sections)}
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
