"""`split="templates"`: a document with one item for each kind of line in a log."""

import itertools
from collections.abc import Iterable, Iterator

from ..conditions.condition import NoColumnError, Rows
from ..readers.content import Content, ReadOptions
from ..readers.logs.templates import Templates
from ..readers.table import FieldError, Row, Table
from ..readers.tabular.names import fold
from ..wording import counted, listed
from .document import Document
from .item import Item, ItemKind
from .items import fill
from .row_items import row_text, text_fields

_ROWS_AT_ONCE = 20_000
_LEVEL_FIELDS = {"level", "severity", "levelname", "loglevel", "log level", "lvl", "@l", "s", "priority"}
_LEVEL_FIELDS |= {"status", "status code", "statuscode", "response code"}


def collapse(parts: Iterable[tuple[Content, int]], options: ReadOptions, path: str) -> Document:
    document, templates, lost = Document(kind=ItemKind.TEMPLATE), Templates(), list[int]()
    condition = _Condition(options.where, path)
    for content, before in parts:
        document.guessed_encoding = document.guessed_encoding or content.guessed_encoding
        document.is_table |= bool(content.tables)
        if content.blocks and not options.where:
            templates.add(content.printed(), itertools.count(before + 1))
            continue
        lines = itertools.chain(
            _plain_lines(content), *(_table_lines(own, options, lost, before) for own in content.tables)
        )
        while some := list(itertools.islice(lines, _ROWS_AT_ONCE)):
            if options.where:
                some = condition.meeting(some)
            templates.add("\n".join(text for text, _ in some), (before + row.line for _, row in some))
    document.notes += condition.remarks()
    document.notes += [f"skipped {counted(len(lost), 'broken or empty row')}, at line {listed(lost)}"] * bool(lost)
    items = (
        Item(
            own.text,
            {"line": own.line, "end_line": own.line, "template": key, "count": own.count, "last_line": own.last_line},
        )
        for key, own in templates.result().items()
    )
    fill(document, items, options)
    if condition.unmet and not document.texts:
        document.skipped, document.unmet = "with no line that meets `where`", str(condition.unmet.none_meets())
    return document


class _Condition:
    """For a log that comes in parts, of which some may lack a key."""

    def __init__(self, where: str, path: str) -> None:
        self._where, self._path = where, path
        self._notes: dict[str, None] = {}
        self._seen: set[str] = set()
        self._missed: dict[str, str] = {}
        self.unmet: Rows | None = None
        """The last part of which no line was chosen."""

    def meeting(self, lines: list[tuple[str, Row]]) -> list[tuple[str, Row]]:
        cells = [row.cells for _, row in lines]
        self._seen.update(map(fold, {name for own in cells for name in own}))
        while True:
            absent = [name for name in self._missed if not any(fold(name) in map(fold, own) for own in cells)]
            given = [cells[0] | dict.fromkeys(absent, ""), *cells[1:]]
            rows = Rows(given, text=[text for text, _ in lines], path=[self._path] * len(lines))
            try:
                chosen = rows.meeting(self._where)
            except NoColumnError as error:
                if error.column in self._missed:
                    raise
                self._missed[error.column] = str(error)
            else:
                self._notes |= dict.fromkeys(note.rstrip(".") for note in rows.notes)
                self.unmet = self.unmet if chosen else rows
                return [lines[n] for n in chosen]

    def remarks(self) -> list[str]:
        """Raises FieldError for a column that no part had."""
        for name, refusal in self._missed.items():
            if fold(name) not in self._seen:
                raise FieldError(refusal)
        return list(self._notes)[:3]


def _plain_lines(content: Content) -> Iterator[tuple[str, Row]]:
    lines = content.printed().split("\n") if content.blocks else []
    return ((text, Row({}, number, number)) for number, text in enumerate(lines, 1))


def _table_lines(table: Table, options: ReadOptions, lost: list[int], before: int) -> Iterator[tuple[str, Row]]:
    """A row's level and status go in front of its text, so that an error never merges with a common line."""
    fields = text_fields(table, options._replace(searching=False), [])
    levels = [
        name
        for name in table.fields(_ROWS_AT_ONCE)
        if fold(name.rpartition(".")[2]) in _LEVEL_FIELDS and name not in (fields or ())
    ]
    for row in table.rows():
        # A crash prints plain lines among the records, and an error's record may lack the usual field.
        if text := (row.raw if row.broken else row_text(row, fields) or row_text(row, None)).replace("\n", " "):
            yield "".join([f"{name}={level} " for name in levels if (level := row.cells.get(name))]) + text, row
        else:
            lost.append(before + row.line)
