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
import anyio.lowlevel

from ...workers import frames

BEAT_SECONDS = 2.0

_BUFFER_BYTES = 1 << 20
_READ_BYTES = 1 << 16
_FRAMES_IN_A_TURN = 64


class Link:
    """Works on the socket itself: a stream would yield to the loop several times for each message."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self._socket = connection
        self._sending = anyio.Lock(fast_acquire=True)
        self._unsent = memoryview(b"")
        self._waiting: list[bytes] = []
        self._received = bytearray()
        self._frames = 0

    async def send(self, head: dict[str, Any], body: bytes = b"") -> None:
        """Safe to cancel: the next sender finishes a frame that was cut short."""
        self._waiting.append(frames.pack(head, body))
        # What other tasks send in this turn of the loop goes in the same write, and so into the same batch.
        await anyio.lowlevel.checkpoint()
        async with self._sending:
            await self._drain()
            self._unsent, self._waiting = memoryview(b"".join(self._waiting)), []
            await self._drain()

    async def receive(self) -> frames.Frame:
        self._frames += 1
        if not self._received or self._frames % _FRAMES_IN_A_TURN == 0:
            await (anyio.lowlevel.checkpoint() if self._received else anyio.wait_readable(self._socket))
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
        while len(self._received) < size:
            try:
                part = self._socket.recv(min(max(size - len(self._received), _READ_BYTES), _BUFFER_BYTES))
            except BlockingIOError:
                await anyio.wait_readable(self._socket)
                continue
            if not part:
                raise anyio.IncompleteRead
            self._received += part
        wanted = bytes(self._received[:size])
        del self._received[:size]
        return wanted
