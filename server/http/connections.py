"""Bounds on open connections, so that clients that keep the server waiting cannot shut out those that work.

A connection is either being served, or waits for its client. A wait has a time limit. When there are too many
connections, one that waits is dropped: the oldest of the client and the kind of wait that have the most. This module
decides, and does no I/O.
"""

import asyncio
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from uvicorn.protocols.http.h11_impl import H11Protocol

from .admission import BODY_SECONDS

KEEP_ALIVE_SECONDS = 75
MOST_UNREAD_ANSWERS = 64
"""Each may hold a file open."""
MOST_UNREAD_BYTES = 256 << 20
CROWDED_SECONDS = 2.0
"""How long a client may read nothing while the unread answers are past either bound."""

_HEADER_SECONDS = 20.0
_PROGRESS_BYTES = 64 << 10


class Wait(Enum):
    """What a connection waits for its client to do."""

    FIRST_REQUEST = auto()
    NEXT_REQUEST = auto()
    BODY = auto()
    READING = auto()


WAIT_SECONDS = {
    Wait.FIRST_REQUEST: _HEADER_SECONDS,
    Wait.NEXT_REQUEST: KEEP_ALIVE_SECONDS + _HEADER_SECONDS,
    # A little longer than admission waits, so that its 408 is sent.
    Wait.BODY: BODY_SECONDS + 5,
    Wait.READING: 30.0,
}


class Connection(Protocol):
    @property
    def address(self) -> str:
        """The client's."""
        ...

    def unread_bytes(self) -> int:
        """How much of its answer is still in the server's memory."""
        ...

    def drop(self) -> None:
        """Close it at once."""
        ...


class _Group(NamedTuple):
    address: str
    wait: Wait


class _Waiting(NamedTuple):
    """When a wait began, and how much was unread then."""

    group: _Group
    since: float
    unread_bytes: int


class Connections:
    """All open connections."""

    def __init__(self, most: int) -> None:
        self.dropped = 0
        self._most = most
        self._open: set[Connection] = set()
        self._waiting: dict[Connection, _Waiting] = {}
        self._groups: dict[_Group, dict[Connection, None]] = {}
        """The waiting ones again, the longest wait first."""

    def __len__(self) -> int:
        return len(self._open)

    def add(self, connection: Connection, now: float) -> None:
        self._open.add(connection)
        self.note(connection, Wait.FIRST_REQUEST, now)
        if len(self._open) > self._most:
            self.make_room(1)

    def remove(self, connection: Connection) -> None:
        self._open.discard(connection)
        self._end_wait(connection)

    def note(self, connection: Connection, wait: Wait | None, now: float) -> None:
        """Record what a connection waits for. None while it is being served."""
        if connection not in self._open:
            return
        waiting = self._waiting.get(connection)
        # Else a byte now and then would keep it open for ever.
        if waiting and waiting.group.wait == wait:
            return
        self._end_wait(connection)
        if wait:
            self._begin_wait(connection, wait, now)

    def make_room(self, count: int) -> None:
        """Drop up to so many connections that wait."""
        for _ in range(min(count, len(self._waiting))):
            largest = max(self._groups.values(), key=len)
            self._drop(next(iter(largest)))

    def drop_overdue(self, now: float) -> None:
        """Drop the connections that have waited too long. Call it about once a second."""
        self._note_reading(now)
        for connection, waiting in list(self._waiting.items()):
            if now - waiting.since > WAIT_SECONDS[waiting.group.wait]:
                self._drop(connection)
        self._bound_unread_answers(now)

    def _note_reading(self, now: float) -> None:
        """Begin the wait anew for a client that has read a good part of its answer."""
        for connection in self._readers():
            bytes_read = self._waiting[connection].unread_bytes - connection.unread_bytes()
            if bytes_read >= _PROGRESS_BYTES:
                self._end_wait(connection)
                self._begin_wait(connection, Wait.READING, now)

    def _bound_unread_answers(self, now: float) -> None:
        readers = self._readers()
        count = len(readers)
        size = sum(connection.unread_bytes() for connection in readers)
        for connection in readers:
            is_crowded = count > MOST_UNREAD_ANSWERS or size > MOST_UNREAD_BYTES
            if not is_crowded or now - self._waiting[connection].since < CROWDED_SECONDS:
                return
            count -= 1
            size -= connection.unread_bytes()
            self._drop(connection)

    def _readers(self) -> list[Connection]:
        """The connections whose answers are unread, the longest wait first."""
        return [connection for connection, waiting in self._waiting.items() if waiting.group.wait == Wait.READING]

    def _begin_wait(self, connection: Connection, wait: Wait, now: float) -> None:
        group = _Group(connection.address, wait)
        self._waiting[connection] = _Waiting(group, now, connection.unread_bytes())
        members = self._groups.setdefault(group, {})
        members[connection] = None

    def _end_wait(self, connection: Connection) -> None:
        waiting = self._waiting.pop(connection, None)
        if waiting is None:
            return
        members = self._groups[waiting.group]
        del members[connection]
        if not members:
            del self._groups[waiting.group]

    def _drop(self, connection: Connection) -> None:
        self.remove(connection)
        self.dropped += 1
        connection.drop()


class WatchedProtocol(H11Protocol):
    """One connection."""

    def __init__(self, watcher: Connections, **options: Any) -> None:
        super().__init__(**options)
        self._watcher = watcher

    @property
    def address(self) -> str:
        return self.client[0] if self.client else ""

    def unread_bytes(self) -> int:
        return self.transport.get_write_buffer_size()

    def drop(self) -> None:
        self.transport.abort()

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        # So that pause_writing and resume_writing tell exactly when anything is unread.
        transport.set_write_buffer_limits(0)
        self._watcher.add(self, self.loop.time())

    def connection_lost(self, exc: Exception | None) -> None:
        self._watcher.remove(self)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._report()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._report()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._report()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._report()

    def _report(self) -> None:
        self._watcher.note(self, self._wait(), self.loop.time())

    def _wait(self) -> Wait | None:
        if self.unread_bytes():
            return Wait.READING
        if self.cycle is None:
            return Wait.FIRST_REQUEST
        if self.cycle.response_complete:
            return Wait.NEXT_REQUEST
        if self.cycle.more_body:
            return Wait.BODY
        return None
