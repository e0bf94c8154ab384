"""uvicorn's HTTP protocol, made to say what each connection waits for. uvicorn by itself times only keep-alive."""

import asyncio
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from .connections import Connections, Wait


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
