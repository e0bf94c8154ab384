"""One end of a connection to the engine.

Client to engine: `embed` (a long list comes in parts, all but the last with `more`), `cancel`, `warm`, `status`,
`stop`, and `used` for texts that the client answered from its own recent vectors.
Engine to client: an empty beat, or for a request's `id` its `status`, an `error`, or `positions` with raw vectors,
the last of them with `done`.
"""

import socket
from contextlib import suppress
from typing import Any

import anyio

from ...workers import frames

BEAT_SECONDS = 2.0

_BUFFER_BYTES = 1 << 20


class Link:
    """Works on the socket itself: a stream would yield to the loop several times for each message."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self._socket = connection
        self._sending = anyio.Lock(fast_acquire=True)
        self._unsent = memoryview(b"")

    async def send(self, head: dict[str, Any], body: bytes = b"") -> None:
        """Safe to cancel: the next sender finishes a frame that was cut short."""
        async with self._sending:
            await self._drain()
            self._unsent = memoryview(frames.pack(head, body))
            await self._drain()

    async def receive(self) -> frames.Frame:
        await anyio.wait_readable(self._socket)
        return await frames.receive(self._read)

    def close_only_at_exit(self) -> None:
        """The other end then sees the hang-up when this process has saved everything and gone."""
        self._socket.dup().detach()

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            anyio.notify_closing(self._socket)
            self._socket.close()

    async def _drain(self) -> None:
        while self._unsent:
            try:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._socket)

    async def _read(self, size: int) -> bytes:
        parts: list[bytes] = []
        while size:
            try:
                parts.append(self._socket.recv(min(size, _BUFFER_BYTES)))
            except BlockingIOError:
                await anyio.wait_readable(self._socket)
                continue
            if not parts[-1]:
                raise anyio.IncompleteRead
            size -= len(parts[-1])
        return b"".join(parts)
