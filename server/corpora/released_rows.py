"""The rows that release 57b3e6b wrote to the index: version 1 of its keys and of a packed document."""

import hashlib
import json

from ...workers import frames
from ..files.file import File
from ..readers.content import ReadOptions
from ..semantics.accents import has_newly_plain_letters
from .item import item_kind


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


def released_stamp(file: File) -> bytes:
    """What a row begins with while its file is unchanged."""
    return _digest(file.stamp)


def migrated_document(packed: bytes, options: ReadOptions) -> bytes | None:
    """A document in today's format. None if the file must be read again."""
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
