"""Files that are text on disk: prose, code and logs, or a table if their name or the caller says so."""

import itertools
import re

from ..wording import listed
from .content import Block, Content, Kind, ReadOptions, Source
from .decode import decode
from .delimited import read_delimited
from .records import read_json, read_json_lines, unescaped
from .table import FieldError, Table

_PROSE = {"", ".md", ".markdown", ".mdx", ".qmd", ".rmd", ".txt", ".text", ".rst", ".adoc", ".org", ".tex"}
_LOGS = {".log", ".out", ".err"}
TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json"}
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')
_HEADER_START = re.compile(r'(?:[\w"][\w" .-]{0,40}[\t;,])+[\w"][\w" .-]{0,40}\n')


def read(source: Source) -> Content:
    text, guess = decode(source.data)
    if table := _as_table(text, source, source.options):
        return Content(tables=[table], guessed_encoding=guess)
    notes = _table_hint(text, source)
    text = unescaped(text) if source.ending in (".json", ".jsonl", ".ndjson") else text
    return Content([Block(text, kind_of(source.ending))], notes=notes, guessed_encoding=guess, is_verbatim=True)


def kind_of(ending: str) -> Kind:
    return "prose" if ending in _PROSE else "log" if ending in _LOGS or ending[1:].isdigit() else "code"


def _as_table(text: str, source: Source, options: ReadOptions) -> Table | None:
    """A table if the file's name says so, or if it was named and the caller speaks of fields or rows."""
    if not options.wants_rows:
        return None
    if source.ending in (".csv", ".tsv", ".tab"):
        return read_delimited(text, options.field)
    if source.ending in (".jsonl", ".ndjson"):
        return read_json(text, options.field, unwrap=False, by_line=True) or read_json_lines(text)
    insisted = source.named and bool(options.field or options.split == "rows")
    if source.ending == ".json":
        # A line of JSON is seldom what anybody wants labelled.
        return read_json(text, options.field, unwrap=insisted or bool(options.field) or options.text_split == "lines")
    if not insisted or source.ending not in ("", ".txt", ".dat", *_LOGS):
        return None
    if _JSON_START.match(text):
        return read_json(text, options.field, unwrap=True) or read_json_lines(text)
    # A program may print a banner or a stack trace among its records.
    if 2 * sum(map(bool, map(_JSON_START.match, first := text[:50_000].split("\n")[:50]))) >= len(first):
        return read_json_lines(text)
    return read_delimited(text, options.field) if options.field or _HEADER_START.match(text) else None


def _table_hint(text: str, source: Source) -> list[str]:
    """For a named file that is read as plain text only because no field was given."""
    if not source.named or source.options.split != "auto" or source.options.field:
        return []
    try:
        table = _as_table(text, source, source.options._replace(split="rows"))
    except FieldError:
        return []
    rows = [row for row in itertools.islice(table.rows(), 3) if len(row.cells) > 1] if table else []
    if len(rows) < 2 or any(row.broken for row in rows):
        return []
    names = listed(list(rows[0].cells))
    return [f"read as plain text, but it looks like a table; for rows, set `field` to one of {names}"]
