"""The rows that release 57b3e6b wrote to the index: version 1 of its keys and of a packed document."""

import hashlib
import json

from ....workers import frames
from ...files.file import File
from ...readers.content import ReadOptions
from ...text.accents import has_newly_plain_letters
from ..document import item_kind


def released_key(file: File, options: ReadOptions | None) -> bytes:
    """The key of a file's document or, without options, of its extract."""
    if options is None:
        return _digest([1, file.real, file.ending, None])
    released_options = [
        options.field,
        options.split,
        options.text_split,
        options.searching,
        options.argument,
        options.besides,
        options.where,
    ]
    spelling = file.shown if options.where else ""
    return _digest([1, file.real, file.ending, [released_options, file.named, file.sheet, file.is_result, spelling]])


def migrated_value(file: File, row: bytes, options: ReadOptions | None) -> bytes | None:
    """A document or an extract in today's format. None if the file must be read again."""
    stamp = _digest(file.stamp)
    if not row.startswith(stamp):
        return None
    value = row.removeprefix(stamp)
    return value if options is None else _migrated_document(value, options)


def _migrated_document(packed: bytes, options: ReadOptions) -> bytes | None:
    # Conditions chose other lines then.
    if options.where:
        return None
    head, body = frames.unpack(packed)
    # Colour codes were text then.
    if any("\x1b[" in text for text in head["texts"]):
        return None
    sections = filter(None, head["places"].get("section", ()))
    if options.searching and any(map(has_newly_plain_letters, [*head["texts"], *sections])):
        return None
    is_passages = head.pop("is_passages")
    split = options.split if head["is_table"] else options.text_split
    if is_passages:
        split = "passages"
    head["kind"] = item_kind(split, is_table=head["is_table"])
    return frames.pack(head, body)


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).digest()
