"""A client's connection to the engine: many requests at once, and an end to all of them if it is lost."""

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

from ...errors import BadTextError, ModelError
from ...workers.frames import Frame
from ...workers.process import STREAM_FAULTS
from ..batcher import Deliver
from . import address
from .link import BEAT_SECONDS, Link
from .recent import Recent

_SILENT_BEATS = 6
_TEXTS_PER_FRAME = 1024
_TEXTS_BEFORE_REPORT = 8
_REPORT_SECONDS = 0.2


class EngineLost(Exception):
    """The connection ended, or the engine stopped answering on it."""


class Connection:
    def __init__(self, connection: socket.socket, group: TaskGroup, cache_bytes: int) -> None:
        self.closed = False
        self.froze = False
        self._link = Link(connection)
        self._group = group
        self._numbers = itertools.count()
        self._inboxes: dict[int, MemoryObjectSendStream[Frame]] = {}
        self._recent = Recent(cache_bytes)
        self._silent_beats = 0
        group.start_soon(self._run)

    async def embed(self, texts: list[str], deliver: Deliver, *, background: bool, store: bool) -> None:
        was_reported = not self._recent.unreported_hits
        found, vectors, absent = self._recent.look_up(texts)
        if found:
            if was_reported:
                self._group.start_soon(self._report_soon)
            await deliver(found, vectors)
        if not absent:
            return
        if len(absent) > _TEXTS_BEFORE_REPORT:
            # So that the engine does not evict what is in use here.
            with self._request():
                await self._report()
        with self._request() as (number, replies):
            for start in range(0, len(absent), _TEXTS_PER_FRAME):
                end = start + _TEXTS_PER_FRAME
                part = {"texts": [texts[position] for position in absent[start:end]], "more": end < len(absent)}
                await self._link.send({"op": "embed", "id": number, "background": background, "store": store, **part})
            while True:
                head, body = await replies.receive()
                if "position" in head:
                    raise BadTextError(absent[head["position"]], head["error"])
                if "error" in head:
                    raise ModelError(head["error"])
                positions = [absent[position] for position in head["positions"]]
                self._recent.keep(texts, positions, body)
                await deliver(positions, body)
                if head["done"]:
                    return

    async def status(self) -> dict[str, Any]:
        with self._request() as (number, replies):
            await self._report()
            await self._link.send({"op": "status", "id": number})
            return (await replies.receive())[0]["status"]

    async def stop_engine(self) -> None:
        """Returns once the engine has exited."""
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

    async def _report(self) -> None:
        if self._recent.unreported_hits:
            await self._link.send({"op": "used", "id": -1, **self._recent.report()})

    async def _report_soon(self) -> None:
        """Not at once, so that the answer goes out first."""
        await anyio.sleep(_REPORT_SECONDS)
        with suppress(*STREAM_FAULTS):
            await self._report()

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
        while self._silent_beats < _SILENT_BEATS:
            await anyio.sleep(BEAT_SECONDS)
            self._silent_beats += 1
        self.froze = True
        self.close()


async def find_engine(path: Path, group: TaskGroup, cache_bytes: int = 0) -> Connection | None:
    """A connection to the engine at `path`. Never starts one."""
    connection = await anyio.to_thread.run_sync(address.connect, path)
    return Connection(connection, group, cache_bytes) if connection else None
