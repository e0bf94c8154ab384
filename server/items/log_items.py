"""`split="templates"`: a document with one item for each kind of event in a log."""

import json
import posixpath
from collections.abc import Iterable, Iterator

from .. import limits
from ..conditions.columns import Columns
from ..conditions.parts import ConditionInParts
from ..files.file import File, read_bytes, read_parts
from ..readers.content import Content, ReadOptions, Source
from ..readers.decoding import decoded_parts
from ..readers.formats import Format, format_of
from ..readers.logs.templates import Template, Templates
from ..readers.logs.times import Clock
from ..readers.text import DELIMITED_ENDINGS, content_of_text
from ..text.wording import counted, listed
from .document import Document, Item, ItemKind
from .filling import fill
from .log_events import EventReader, Events


def collapse(parts: Iterable[tuple[Content, int]], options: ReadOptions, path: str, modified: str = "") -> Document:
    """`parts` come with the number of lines before each. `where` sees `path` and `modified`. Raises InputError."""
    document = Document(kind=ItemKind.TEMPLATE)
    reader = EventReader(options)
    templates = Templates()
    condition = ConditionInParts(options.where)
    clock = Clock(modified) if "time" in f"{options.where} {options.by}".lower() else None
    for events in _events_of(parts, reader, document):
        given = {"text": events.texts, "path": [path] * len(events.texts), "modified": [modified] * len(events.texts)}
        if clock:
            given["time"] = clock.times_of(events.texts)
        values = Columns(events.cells, given).labels(options.by) if options.by and events.texts else []
        if options.where and events.texts:
            kept = condition.filtered(events.cells, given)
            events = events.chosen(kept)
            values = [values[position] for position in kept] if values else []
        templates.add(events.texts, events.lines, events.end_lines, values)
    document.notes += condition.finish()
    if reader.lost_lines:
        lost = counted(len(reader.lost_lines), "broken or empty row")
        document.notes.append(f"skipped {lost}, at line {listed(reader.lost_lines)}")
    result = templates.result()
    items = [_item_of(pattern, template) for pattern, template in result.items()]
    fill(document, items, options)
    if options.by:
        document.arrays["counts by"] = json.dumps([template.by_value for template in result.values()]).encode()
    if not items and condition.none_meets():
        document.skipped = "with no line that meets `where`"
        document.unmet = condition.none_meets()
    return document


def _events_of(parts: Iterable[tuple[Content, int]], reader: EventReader, document: Document) -> Iterator[Events]:
    """The events of all parts. The document hears how they were read."""
    for content, lines_before in parts:
        document.guessed_encoding = content.guessed_encoding or document.guessed_encoding
        document.is_table |= bool(content.tables)
        table_notes = [note for table in content.tables for note in table.located_notes()]
        for note in (*content.notes, *table_notes):
            if note not in document.notes:
                document.notes.append(note)
        yield from reader.read(content, lines_before)
    yield reader.finish()


def _item_of(pattern: str, template: Template) -> Item:
    place = {
        "line": template.line,
        "end_line": template.end_line,
        "template": pattern,
        "count": template.count,
        "last_line": template.last_line,
    }
    return Item(template.text, place)


def comes_in_parts(file: File, form: Format) -> bool:
    """Whether the file is on disk, and each of its lines can be read without those before it."""
    if file.content is not None or form.module not in ("text", "compressed"):
        return False
    name = file.shown.lower()
    if form.module == "compressed":
        name = posixpath.splitext(name)[0]
    return not name.endswith((*DELIMITED_ENDINGS, ".json"))


def log_parts(file: File, options: ReadOptions) -> Iterator[tuple[Content, int]]:
    """Each part with the number of lines before it. Raises OSError, UnreadableError and FieldError."""
    source = Source(b"", file.ending, file.named, options, posixpath.basename(file.shown))
    notes: list[str] = []
    if format_of(file.ending).module == "compressed":
        from ..readers import compressed

        packed = source._replace(data=read_bytes(file.real, limits.FILE_BYTES))
        chunks = compressed.unpacked_chunks(packed, notes)
        source = compressed.inner_source(source)
    else:
        chunks = read_parts(file.real)
    lines_before = 0
    for decoded in decoded_parts(chunks):
        if decoded.text or not lines_before:
            yield content_of_text(decoded, source), lines_before
        lines_before += decoded.text.count("\n")
    if notes:
        yield Content(notes=notes), lines_before
