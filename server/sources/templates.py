"""`split="templates"`: a document with one item for each kind of line in a log."""

import itertools
from collections.abc import Iterable, Iterator

from ..wording import counted
from .condition import Rows
from .document import Document
from .items import Item, fill, row_text, text_fields
from .passages.logs import Templates
from .readers.content import Content, ReadOptions
from .readers.table import Row, Table, fold

_ROWS_AT_ONCE = 20_000
_LEVEL_FIELDS = ("level", "severity", "levelname", "loglevel", "log level", "log.level", "lvl", "status", "status code")


def collapse(parts: Iterable[tuple[Content, int]], options: ReadOptions, path: str) -> Document:
    document, templates, lost = Document(), Templates(), list[int]()
    for content, before in parts:
        document.guessed_encoding = document.guessed_encoding or content.guessed_encoding
        document.is_table |= bool(content.tables)
        if content.blocks and not options.where:
            templates.add(content.printed(), itertools.count(before + 1))
            continue
        lines = itertools.chain(_plain_lines(content), *(_table_lines(own, options, lost) for own in content.tables))
        while some := list(itertools.islice(lines, _ROWS_AT_ONCE)):
            if options.where:
                rows = Rows([row.cells for _, row in some], [text for text, _ in some], [path] * len(some))
                some = [some[n] for n in rows.meeting(options.where)]
            templates.add("\n".join(text for text, _ in some), (before + row.line for _, row in some))
    document.notes += [f"skipped {counted(len(lost), 'row')} (broken, or without text)"] * bool(lost)
    items = (
        Item(
            own.text,
            {"line": own.line, "end_line": own.line, "template": key, "count": own.count, "last_line": own.last_line},
        )
        for key, own in templates.result().items()
    )
    fill(document, items, options)
    return document


def _plain_lines(content: Content) -> Iterator[tuple[str, Row]]:
    lines = content.printed().split("\n") if content.blocks else []
    return ((text, Row({}, number, number)) for number, text in enumerate(lines, 1))


def _table_lines(table: Table, options: ReadOptions, lost: list[int]) -> Iterator[tuple[str, Row]]:
    """A row's level and status go in front of its text, so that an error never merges with a common line."""
    fields = text_fields(table, options._replace(searching=False), [])
    levels = [
        name for name in table.fields(_ROWS_AT_ONCE) if fold(name) in _LEVEL_FIELDS and name not in (fields or ())
    ]
    for row in table.rows():
        if text := not row.broken and row_text(row, fields).replace("\n", " "):
            yield "".join([f"{name}={level} " for name in levels if (level := row.cells.get(name))]) + text, row
        else:
            lost.append(row.line)
