"""One file, read into items."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from .. import limits
from ..semantics.terms import term_ids
from ..wording import counted, listed
from .files import File, read_bytes
from .passages.splitter import Span, Splitter
from .readers.decode import SNIFF_BYTES, decode, is_binary
from .readers.delimited import read_delimited
from .readers.records import read_json, read_json_lines
from .readers.table import FieldError, Table, named_fields, text_field

_PROSE = {"", ".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".org", ".tex"}
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')
_HEADER_START = re.compile(r'(?:[\w"][\w" .-]{0,40}[\t;,])+[\w"][\w" .-]{0,40}\n')
_ITEM_OVERHEAD = 300
_LARGE_TEXT = 16 << 20


class Item(NamedTuple):
    text: str
    file: File | None = None
    line: int = 0
    end_line: int = 0
    row: int | None = None
    windows: list[Span] | None = None
    """Set when the text is too long to embed whole."""


class ReadOptions(NamedTuple):
    field: str | None
    split: str
    """What the caller asked for."""
    text_split: str
    """What that means for a file that is not a table."""
    argument: str = "field"
    """Where `field` came from, for messages."""
    besides: str = ""
    """A field that is known not to be the text."""


@dataclass
class Document:
    items: list[Item] = field(default_factory=list[Item])
    notes: list[str] = field(default_factory=list[str])
    is_binary: bool = False
    is_table: bool = False
    guessed_encoding: str | None = None
    field_error: FieldError | None = None
    _terms: list[bytes] | None = None

    def terms(self) -> list[bytes]:
        if self._terms is None:
            self._terms = [term_ids(item.text) for item in self.items]
        return self._terms

    @cached_property
    def cost(self) -> int:
        """Bytes of memory, with the terms and windows that may be made from it."""
        return sum(len(item.text) * (4 if item.text.isascii() else 8) + _ITEM_OVERHEAD for item in self.items) + 500


def read_text(file: File) -> tuple[str, str | None] | None:
    """The text and any guess at its encoding, or None for a binary file. Raises OSError."""
    if file.size > 8 * SNIFF_BYTES and starts_as_binary(file):
        return None
    data = read_bytes(file.real, limits.FILE_BYTES) if file.content is None else file.content
    return None if is_binary(data, named=file.named) else decode(data)


def starts_as_binary(file: File) -> bool:
    return is_binary(file.content or read_bytes(file.real, SNIFF_BYTES), named=file.named)


def read_table(file: File, text: str, recipe: ReadOptions) -> Table | None:
    """The file as a table, if its name says so, or if it was named and the caller speaks of fields or rows."""
    if recipe.split not in ("auto", "rows") and not recipe.field:
        return None
    ending = PurePosixPath(file.shown).suffix.lower()
    if ending in (".csv", ".tsv", ".tab"):
        return read_delimited(text, recipe.field)
    if ending in (".jsonl", ".ndjson"):
        return read_json(text, unwrap=False, by_line=True) or read_json_lines(text)
    insisted = file.named and bool(recipe.field or recipe.split == "rows")
    if ending == ".json":
        return read_json(text, unwrap=insisted)
    if not insisted or ending not in ("", ".txt", ".log", ".dat"):
        return None
    if _JSON_START.match(text):
        return read_json(text, unwrap=True) or read_json_lines(text)
    return read_delimited(text, recipe.field) if recipe.field or _HEADER_START.match(text) else None


def read_document(file: File, recipe: ReadOptions, splitter: Splitter) -> Document:
    """Raises OSError, and InputError past a limit."""
    decoded = read_text(file)
    if decoded is None:
        return Document(is_binary=True)
    text, guess = decoded
    document = Document(guessed_encoding=guess)
    table = read_table(file, text, recipe)
    document.is_table = table is not None
    kind = "prose" if table or PurePosixPath(file.shown).suffix.lower() in _PROSE else "code"
    if table is None:
        document.notes += _table_hint(file, text, recipe)
        items = _split_text(Item(text, file, 1), recipe.text_split, kind, splitter)
    else:
        items = _split_rows(_rows(file, table, recipe, document.notes), recipe.split, splitter)
    try:
        document.items = list(itertools.islice(items, limits.ITEMS + 1))
    except FieldError as error:
        return Document(is_table=True, field_error=error.with_traceback(None))
    if len(document.items) > limits.ITEMS:
        raise limits.too_many_items()
    if (recipe.split if table else recipe.text_split) != "passages":
        document.items = [with_windows(item, splitter, kind) for item in document.items]
    return document


def with_windows(item: Item, splitter: Splitter, kind: str = "prose") -> Item:
    if _least_spans(item.text, splitter, kind) > limits.WINDOWS:
        raise limits.too_many_windows()
    windows = splitter.windows(item.text, kind)
    return item if windows is None else item._replace(windows=windows)


def _table_hint(file: File, text: str, recipe: ReadOptions) -> list[str]:
    """For a named file that is read as plain text only because no field was given."""
    if not file.named or recipe.split != "auto" or recipe.field:
        return []
    table = read_table(file, text, recipe._replace(split="rows"))
    rows = [row for row in itertools.islice(table.rows(), 3) if len(row.cells) > 1] if table else []
    if len(rows) < 2 or any(row.broken for row in rows):
        return []
    return [
        f"read as plain text, but it looks like a table; for rows, set `field` to one of {listed(list(rows[0].cells))}"
    ]


def _rows(file: File, table: Table, recipe: ReadOptions, notes: list[str]) -> Iterator[Item]:
    broken: list[str] = []
    empty = 0
    fields: list[str] = []
    for number, row in enumerate(table.rows(), 1):
        if row.broken:
            broken.append(f"{row.line}" if row.line == row.end_line else f"{row.line}-{row.end_line}")
            continue
        if not fields and recipe.field:
            fields = named_fields(table, recipe.field, file.shown, recipe.argument)
        elif not fields:
            fields = [text_field(table, file.shown, recipe.besides, recipe.argument)]
        if text := "\n".join(cell for name in fields if (cell := row.cells.get(name))):
            yield Item(text, file, row.line, row.end_line, number)
        else:
            empty += 1
    notes += [table.note] if table.note else []
    if fields and not recipe.field and len(table.fields(1)) > 1:
        notes.append(f"the text was taken from the field {listed(fields)}")
    if empty:
        notes.append(f"skipped {counted(empty, 'row')} with nothing in {listed(fields)}")
    if broken:
        notes.append(
            f"skipped {counted(len(broken), 'broken row')}, at line {listed(broken)} (check its quotes and separators)"
        )


def _split_rows(rows: Iterable[Item], split: str, splitter: Splitter) -> Iterator[Item]:
    if split == "files":
        if every := list(rows):
            yield Item("\n\n".join(row.text for row in every), every[0].file, every[0].line, every[-1].end_line)
    elif split == "passages":
        for row in rows:
            yield from (row._replace(text=row.text[start:end]) for start, end in splitter.passages(row.text, "prose"))
    else:
        yield from rows


def _split_text(whole: Item, split: str, kind: str, splitter: Splitter) -> Iterator[Item]:
    text = whole.text
    if split == "passages":
        if _least_spans(text, splitter, kind) > limits.ITEMS:
            raise limits.too_many_items("passages")
        spans = splitter.passages(text, kind)
    else:
        spans = [(0, len(text))] if split == "files" else _lines(text)
    line, position = 1, 0
    for start, end in spans:
        line += text.count("\n", position, start)
        position = start
        if part := text[start:end].rstrip():
            # A whole file keeps its leading blank lines, so that lines inside it can be counted.
            yield Item(part if split == "files" else part.lstrip(), whole.file, line, line + part.count("\n"))


def _lines(text: str) -> Iterator[Span]:
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield start, end
        start = end


def _least_spans(text: str, splitter: Splitter, kind: str) -> int:
    """A cautious floor from even samples, so that a huge text is refused before it is split."""
    if len(text) < _LARGE_TEXT:
        return 0
    samples = [text[start : start + 2000] for start in range(0, len(text), len(text) // 100)]
    spans = sum(len(splitter.windows(sample, kind) or "1") - 1 for sample in samples)
    return spans * len(text) // sum(map(len, samples))
