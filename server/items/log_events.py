"""The events of a log that comes in parts, from its plain lines or from its rows."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..readers.content import Content, ReadOptions
from ..readers.logs.events import event_starts, has_trace
from ..readers.logs.line_roles import TRACE_ROLES, Look, Role, looks_of
from ..readers.logs.terminal import screen_of
from ..readers.tables import Row, Table
from ..readers.tables.names import fold
from .row_items import row_text, text_fields

_ROWS_AT_ONCE = 20_000
_OPEN_EVENTS = 2
"""The next part may continue the last event, or show that it belongs to the one before."""
_LEVEL_FIELDS = {
    *("level", "severity", "levelname", "loglevel", "log level", "lvl", "@l", "s", "priority"),
    *("status", "status code", "statuscode", "response code"),
}
_TRACE_FIELDS = {"stack", "stack trace", "stacktrace", "traceback", "exception", "exc info", "exc text", "@x"}
_WHOLE_EVENT = Look(Role.LEVELLED)

Cells = Mapping[str, str]


@dataclass
class Events:
    """Some events of a log, as columns. Each is a line or a row, with all that continues it."""

    texts: list[str] = field(default_factory=list[str])
    lines: list[int] = field(default_factory=list[int])
    end_lines: list[int] = field(default_factory=list[int])
    cells: list[Cells] = field(default_factory=list[Cells])
    """Those of its first row, if the log has rows."""

    def chosen(self, indices: list[int]) -> "Events":
        return Events(
            [self.texts[index] for index in indices],
            [self.lines[index] for index in indices],
            [self.end_lines[index] for index in indices],
            [self.cells[index] for index in indices],
        )


class EventReader:
    """Takes the parts of one log in their order. It holds back what the next part could continue."""

    def __init__(self, options: ReadOptions) -> None:
        self.lost_lines: list[int] = []
        """Where rows are broken or empty."""
        self._options = options
        # Each of these has an entry for each line that is not yet in an event.
        self._texts: list[str] = []
        self._looks: list[Look] = []
        self._numbers: list[int] = []
        self._cells: list[Cells] = []

    def read(self, content: Content, lines_before: int) -> Iterator[Events]:
        """Take in a part, and give the events before it. Raises FieldError."""
        if content.blocks:
            yield self._take_events(_OPEN_EVENTS)
            self._add_lines(content.printed(), lines_before)
        for table in content.tables:
            fields = _LogFields(table, self._options)
            rows = table.rows()
            while some_rows := list(itertools.islice(rows, _ROWS_AT_ONCE)):
                yield self._take_events(_OPEN_EVENTS)
                self._add_rows(some_rows, fields, lines_before)

    def finish(self) -> Events:
        """The last events."""
        return self._take_events(0)

    def _add_lines(self, text: str, lines_before: int) -> None:
        lines = text.removesuffix("\n").split("\n")
        self._texts += lines
        self._looks += looks_of(lines)
        self._numbers += range(lines_before + 1, lines_before + len(lines) + 1)
        self._cells += itertools.repeat({}, len(lines))

    def _add_rows(self, rows: list[Row], fields: "_LogFields", lines_before: int) -> None:
        messages = [fields.message_of(row) for row in rows]
        looks = looks_of([message.partition("\n")[0] for message in messages])
        for row, message, look in zip(rows, messages, looks, strict=True):
            if not message:
                self.lost_lines.append(lines_before + row.line)
                continue
            # A collector may have made a row of each line of a trace.
            is_bare_line = "\n" not in message and look.role not in (Role.STAMPED, Role.LEVELLED)
            self._looks.append(Look(look.role, is_wrapped=True) if is_bare_line else _WHOLE_EVENT)
            is_trace_line = is_bare_line and look.role in TRACE_ROLES
            self._texts.append(message if is_trace_line else fields.levels_of(row) + message)
            self._numbers.append(lines_before + row.line)
            self._cells.append(row.cells)

    def _take_events(self, held_back: int) -> Events:
        starts = [*event_starts(self._texts, self._looks), len(self._texts)]
        starts = starts[: max(1, len(starts) - held_back)]
        end = starts[-1]
        if len(starts) - 1 == end:
            events = Events(self._texts[:end], self._numbers[:end], self._numbers[:end], self._cells[:end])
        else:
            events = self._joined(starts)
        for pending in (self._texts, self._looks, self._numbers, self._cells):
            del pending[:end]
        return events

    def _joined(self, starts: list[int]) -> Events:
        events = Events()
        for start, end in itertools.pairwise(starts):
            while end > start + 1 and self._looks[end - 1].role is Role.BLANK:
                end -= 1
            events.texts.append("\n".join(self._texts[start:end]))
            events.lines.append(self._numbers[start])
            events.end_lines.append(self._numbers[end - 1])
            events.cells.append(self._cells[start])
        return events


class _LogFields:
    """Which fields of a log's rows hold the message, the level and the stack trace. Raises FieldError."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        has_rows = any(not row.broken for row in table.rows())
        self._message = text_fields(table, options._replace(searching=False), []) if has_rows else None
        others = [name for name in table.fields(_ROWS_AT_ONCE) if name not in (self._message or ())]
        self._levels = [name for name in others if _last_key(name) in _LEVEL_FIELDS]
        self._traces = [name for name in others if _last_key(name) in _TRACE_FIELDS]

    def message_of(self, row: Row) -> str:
        """One line, with any stack trace on further lines."""
        if row.broken:
            # A crash prints plain lines among the rows.
            return screen_of(row.raw).text
        # An error's row may lack the usual field.
        message = row_text(row, self._message) or row_text(row, None)
        if "\n" in message and not has_trace(looks_of(message.split("\n"))):
            message = message.replace("\n", " ")
        for name in self._traces:
            trace = row.cells.get(name)
            if trace and trace not in message:
                message += "\n" + trace
        return screen_of(message).text

    def levels_of(self, row: Row) -> str:
        """A row's level and status. In front of its message, they keep an error from merging with a common line."""
        return "".join([f"{name}={row.cells[name]} " for name in self._levels if row.cells.get(name)])


def _last_key(name: str) -> str:
    return fold(name.rpartition(".")[2])
