"""The engine interface over the socket. It starts the engine, outlives its death, and can do without it."""

import itertools
import math
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

from ...workers.errors import BadTextError, ModelError, first_line
from ...workers.frames import Frame
from ...workers.process import STREAM_FAULTS
from ..batcher import Deliver
from ..engine import EngineConfig, LocalEngine
from . import address
from .link import BEAT_SECONDS, Link

SILENT_BEATS = 6

_TEXTS_PER_FRAME = 1024
_TRIES = 4


class EngineLost(Exception):
    """The connection ended, or the engine stopped answering on it."""


class Connection:
    """Many requests at once on one link."""

    def __init__(self, connection: socket.socket, group: TaskGroup) -> None:
        self.closed = False
        self.froze = False
        self._link = Link(connection)
        self._group = group
        self._numbers = itertools.count()
        self._inboxes: dict[int, MemoryObjectSendStream[Frame]] = {}
        self._silent_beats = 0
        group.start_soon(self._run)

    async def embed(self, texts: list[str], deliver: Deliver, *, background: bool) -> None:
        with self._request() as (number, replies):
            for start in range(0, len(texts), _TEXTS_PER_FRAME):
                end = start + _TEXTS_PER_FRAME
                part = {"texts": texts[start:end], "more": end < len(texts), "background": background}
                await self._link.send({"op": "embed", "id": number, **part})
            while True:
                head, body = await replies.receive()
                if "position" in head:
                    raise BadTextError(head["position"], head["error"])
                if "error" in head:
                    raise ModelError(head["error"])
                await deliver(head["positions"], body)
                if head["done"]:
                    return

    async def status(self) -> dict[str, Any]:
        with self._request() as (number, replies):
            await self._link.send({"op": "status", "id": number})
            return (await replies.receive())[0]["status"]

    async def stop_engine(self) -> None:
        """Returns once the engine has hung up."""
        with suppress(EngineLost), self._request() as (number, replies):
            await self._link.send({"op": "stop", "id": number})
            await replies.receive()

    def close(self) -> None:
        self.closed = True
        self._link.close()
        for inbox in self._inboxes.values():
            inbox.close()

    @contextmanager
    def _request(self) -> Iterator[tuple[int, MemoryObjectReceiveStream[Frame]]]:
        number = next(self._numbers)
        self._inboxes[number], replies = anyio.create_memory_object_stream[Frame](math.inf)
        try:
            yield number, replies
        except (*STREAM_FAULTS, anyio.EndOfStream) as error:
            self.close()
            raise EngineLost from error
        except anyio.get_cancelled_exc_class():
            if not self.closed:
                self._group.start_soon(self._cancel, number)
            raise
        finally:
            self._inboxes.pop(number).close()
            replies.close()

    async def _cancel(self, number: int) -> None:
        with suppress(*STREAM_FAULTS):
            await self._link.send({"op": "cancel", "id": number})

    async def _run(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._close_when_silent)
            try:
                with suppress(*STREAM_FAULTS):
                    while True:
                        frame = await self._link.receive()
                        self._silent_beats = 0
                        if inbox := self._inboxes.get(frame[0].get("id", -1)):
                            inbox.send_nowait(frame)
            finally:
                self.close()
                group.cancel_scope.cancel()

    async def _close_when_silent(self) -> None:
        while self._silent_beats < SILENT_BEATS:
            await anyio.sleep(BEAT_SECONDS)
            self._silent_beats += 1
        self.froze = True
        self.close()


async def find_engine(path: Path, group: TaskGroup) -> Connection | None:
    """A connection to the engine at `path`. Never starts one."""
    connection = await anyio.to_thread.run_sync(address.connect, path)
    return Connection(connection, group) if connection else None


class SharedEngine:
    def __init__(self, config: EngineConfig, group: TaskGroup) -> None:
        self._config = config
        self._group = group
        self._connection: Connection | None = None
        self._connecting = anyio.Lock(fast_acquire=True)
        self._own = LocalEngine(config)
        self._why_own: str | None = None

    async def embed(self, texts: list[str], deliver: Deliver, *, background: bool = False) -> None:
        missing = set(range(len(texts)))
        fruitless = 0
        while missing:
            asked = sorted(missing)

            async def forward(positions: list[int], vectors: bytes, asked: list[int] = asked) -> None:
                positions = [asked[position] for position in positions]
                missing.difference_update(positions)
                await deliver(positions, vectors)

            engine = await self._reach()
            try:
                await engine.embed([texts[position] for position in asked], forward, background=background)
            except BadTextError as error:
                raise BadTextError(asked[error.position], str(error)) from error
            except EngineLost:
                fruitless = fruitless + 1 if len(missing) == len(asked) else 0
                if isinstance(engine, Connection) and engine.froze:
                    self._go_alone("the shared engine stopped answering")
                elif fruitless == _TRIES:
                    self._go_alone("the shared engine exited each time that it was started")

    async def status(self) -> dict[str, Any]:
        if self._why_own:
            return await self._own.status() | {"shared": False, "not_shared_because": self._why_own}
        path = address.socket_path(self._config.cache_dir, self._config.model.fingerprint)
        async with self._connecting:
            if self._connection is None or self._connection.closed:
                self._connection = await find_engine(path, self._group)
        if self._connection:
            with suppress(EngineLost):
                return await self._connection.status() | {"shared": True, "running": True}
        # What an engine would show if it were started now.
        return await self._own.status() | {"shared": True, "running": False, "pid": None}

    async def _reach(self) -> Connection | LocalEngine:
        async with self._connecting:
            if not self._why_own and (self._connection is None or self._connection.closed):
                try:
                    connection = await anyio.to_thread.run_sync(address.connect_or_start, self._config)
                    self._connection = Connection(connection, self._group)
                except OSError as error:
                    self._go_alone(f"the shared engine could not be started ({first_line(error)})")
        return self._own if self._why_own or self._connection is None else self._connection

    def _go_alone(self, why: str) -> None:
        if not self._why_own:
            self._why_own = why
            self._group.start_soon(self._own.run)
