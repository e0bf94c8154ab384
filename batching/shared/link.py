"""One end of a connection to the engine.

Client to engine: `model` gives a model its number. `embed` asks for vectors; a long list comes in parts, all but the
last with `more`. `used` names texts that the client answered from its recent vectors. The others are `cancel`, `warm`,
`status` and `stop`.
Engine to client: an empty beat, or for a request's `id` its `status`, an `error`, or `positions` with raw vectors,
the last of them with `done`.
"""

import socket
from contextlib import suppress

import anyio
import anyio.lowlevel

from ...workers import frames

BEAT_SECONDS = 2.0

_BUFFER_BYTES = 1 << 20
_READ_BYTES = 1 << 16
_FRAMES_IN_A_TURN = 64


class Link:
    """Frames over a socket. It works on the socket itself: a stream would yield to the loop several times for each."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self._socket = connection
        self._sending = anyio.Lock(fast_acquire=True)
        self._unsent = memoryview(b"")
        self._waiting: list[bytes] = []
        self._received = memoryview(b"")
        """What the last read brought beyond the bytes that were wanted."""
        self._frames_received = 0

    def post(self, head: frames.Head, body: bytes = b"") -> None:
        """Queue a frame, which goes out with the next flush."""
        self._waiting += frames.parts_of(head, body)

    async def send(self, head: frames.Head, body: bytes = b"") -> None:
        self.post(head, body)
        # What other tasks send in this turn of the loop goes in the same write, and so into the same batch.
        await anyio.lowlevel.checkpoint()
        await self.flush()

    async def flush(self) -> None:
        """Write all that is queued. It is safe to cancel: the next flush finishes a frame that was cut short."""
        async with self._sending:
            await self._drain()
            self._unsent = memoryview(b"".join(self._waiting))
            self._waiting.clear()
            await self._drain()

    async def receive(self) -> frames.Frame:
        self._frames_received += 1
        if not self._received:
            await anyio.wait_readable(self._socket)
        elif self._frames_received % _FRAMES_IN_A_TURN == 0:
            await anyio.lowlevel.checkpoint()
        return await frames.receive(self._read)

    def close_only_at_exit(self) -> None:
        """Leave a copy of the socket open, so that the other end sees the hang-up when this process has gone."""
        self._socket.dup().detach()

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            anyio.notify_closing(self._socket)
            self._socket.close()

    async def _drain(self) -> None:
        while self._unsent:
            try:
                sent = self._socket.send(self._unsent)
            except BlockingIOError:
                await anyio.wait_writable(self._socket)
            else:
                self._unsent = self._unsent[sent:]

    async def _read(self, size: int) -> bytes:
        parts: list[memoryview] = []
        missing = size
        while missing:
            if not self._received:
                self._received = memoryview(await self._read_some(missing))
            parts.append(self._received[:missing])
            self._received = self._received[missing:]
            missing -= len(parts[-1])
        return b"".join(parts)

    async def _read_some(self, wanted_bytes: int) -> bytes:
        most_bytes = min(max(wanted_bytes, _READ_BYTES), _BUFFER_BYTES)
        while True:
            try:
                part = self._socket.recv(most_bytes)
            except BlockingIOError:
                await anyio.wait_readable(self._socket)
                continue
            if not part:
                raise anyio.IncompleteRead
            return part
