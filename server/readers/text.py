"""Files that are text on disk: prose, code and logs, or a table if their name or the caller says so."""

import itertools
import re

from ..text.wording import listed
from .chats.json_exports import chat_table
from .content import Block, Content, Genre, ReadOptions, Source
from .decoding import Decoded, decode
from .formats import LOG, format_of
from .logs.terminal import has_codes, screen_of
from .passages import diff
from .tables import FieldError, Table
from .tables.delimited import read_delimited
from .tables.json_tables import read_json, read_json_lines, read_lines
from .tables.json_text import unescaped

DELIMITED_ENDINGS = (".csv", ".tsv", ".tab")
JSON_LINES_ENDINGS = (".jsonl", ".ndjson")

_PROSE_ENDINGS = ("", ".md", ".markdown", ".mdx", ".qmd", ".rmd", ".txt", ".text", ".rst", ".adoc", ".org", ".tex")
_VAGUE_ENDINGS = ("", ".txt", ".dat")
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')
_HEADER_START = re.compile(r'(?:[\w"][\w" .-]{0,40}[\t;,])+[\w"][\w" .-]{0,40}\n')
_SAMPLE_CHARS = 50_000
_SAMPLE_LINES = 50


def read(source: Source) -> Content:
    return content_of_text(decode(source.data), source)


def content_of_text(decoded: Decoded, source: Source) -> Content:
    """What a file holds, or a part of it, once it is text."""
    text, guess = decoded
    table = _as_table(text, source, source.options)
    if table:
        return Content(tables=[table], guessed_encoding=guess)
    notes = _table_hint(text, source)
    if source.ending in (".json", *JSON_LINES_ENDINGS):
        text = unescaped(text)
    genre = kind_of(source.ending)
    is_output = genre == "log" or source.options.split == "templates" or has_codes(text)
    if is_output:
        text, is_redrawn = screen_of(text)
        if is_redrawn:
            notes.append("a line that was redrawn, such as a progress bar, reads as its last state")
    if diff.is_diff(text):
        genre = "diff"
    return Content([Block(text, genre)], notes=notes, guessed_encoding=guess, is_verbatim=True)


def kind_of(ending: str) -> Genre:
    """What a text file with this ending holds."""
    if ending in _PROSE_ENDINGS:
        return "prose"
    return "log" if format_of(ending) is LOG else "code"


def _as_table(text: str, source: Source, options: ReadOptions) -> Table | None:
    """A table if the file's name says so, or if it was named and the caller speaks of fields or rows."""
    if not options.wants_rows:
        return None
    if source.ending in DELIMITED_ENDINGS:
        return read_delimited(text, options.field)
    if source.ending in JSON_LINES_ENDINGS:
        return read_json_lines(text)
    is_asked_for = source.named and bool(options.field or options.split == "rows")
    if source.ending == ".json":
        chat = chat_table(text, source)
        if chat:
            return chat
        # A line of JSON is seldom what anybody wants labelled.
        unwrap = is_asked_for or bool(options.field) or options.text_split == "lines"
        return read_json(text, options.field, unwrap=unwrap)
    if is_asked_for and (source.ending in _VAGUE_ENDINGS or format_of(source.ending) is LOG):
        return _table_by_content(text, options.field)
    return None


def _table_by_content(text: str, field: str | None) -> Table | None:
    if _JSON_START.match(text):
        return read_json(text, field, unwrap=True) or read_lines(text)
    # A program may print a banner or a stack trace among its lines of JSON.
    lines = text[:_SAMPLE_CHARS].split("\n")[:_SAMPLE_LINES]
    json_lines = [line for line in lines if _JSON_START.match(line)]
    if 2 * len(json_lines) >= len(lines):
        return read_lines(text)
    if field or _HEADER_START.match(text):
        return read_delimited(text, field)
    return None


def _table_hint(text: str, source: Source) -> list[str]:
    """A note for a named file that is read as plain text only because no field was given."""
    options = source.options
    if not source.named or options.split != "auto" or options.field:
        return []
    try:
        table = _as_table(text, source, options._replace(split="rows"))
    except FieldError:
        return []
    if table is None:
        return []
    first_rows = itertools.islice(table.rows(), 3)
    rows = [row for row in first_rows if len(row.cells) > 1]
    if len(rows) < 2 or any(row.broken for row in rows):
        return []
    names = listed(list(rows[0].cells))
    return [f"read as plain text, but it looks like a table; for rows, set `field` to one of {names}"]
