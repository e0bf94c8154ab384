"""A client's connection to the engine: many requests at once, and an end to all of them if it is lost."""

import itertools
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...errors import BadTextError, ModelError
from ...workers.frames import Frame
from ...workers.models.spec import Model
from ...workers.process import STREAM_FAULTS
from ...workers.wakeup import Wakeup
from ..engine import Status
from ..request import Deliver, Request
from . import address, link
from .link import Link
from .recent import Recent

_SILENT_BEATS = 6
_TEXTS_PER_FRAME = 1024
_TEXTS_BEFORE_REPORT = 8
_REPORT_SECONDS = 0.2


class EngineLost(Exception):
    """The connection ended, or the engine stopped answering on it."""

    def __init__(self, *, froze: bool) -> None:
        super().__init__()
        self.froze = froze


class _Inbox:
    """The replies to one request."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._replies: deque[Frame] = deque()
        self._is_closed = False
        self._changed = Wakeup()

    def add(self, reply: Frame) -> None:
        self._replies.append(reply)
        self._changed.notify()

    def close(self) -> None:
        self._is_closed = True
        self._changed.notify()

    async def receive(self) -> Frame:
        while not self._replies:
            if self._is_closed:
                raise anyio.ClosedResourceError
            await self._changed.wait()
        return self._replies.popleft()


class Connection:
    def __init__(self, connected: socket.socket, group: TaskGroup, cache_bytes: int) -> None:
        self.closed = False
        self.froze = False
        self._link = Link(connected)
        self._group = group
        self._request_numbers = itertools.count()
        self._inboxes: dict[int, _Inbox] = {}
        self._model_numbers: dict[Model, int] = {}
        self._recent = Recent(cache_bytes)
        self._silent_beats = 0
        group.start_soon(self._run)

    async def serve(self, request: Request, deliver: Deliver) -> None:
        is_report_due = self._recent.has_unreported_hits
        recalled = self._recent.look_up(request)
        if recalled.positions:
            if not is_report_due:
                self._group.start_soon(self._report_soon)
            await deliver(recalled.positions, recalled.vectors)
        if recalled.absent:
            await self._ask(request, recalled.absent, deliver)

    async def status(self) -> Status:
        with self._new_request() as inbox:
            self._post_report()
            await self._link.send({"op": "status", "id": inbox.number})
            reply, _ = await inbox.receive()
        return reply["status"]

    async def stop_engine(self) -> None:
        """Stop the engine, and return once it has exited."""
        with suppress(EngineLost), self._new_request() as inbox:
            await self._link.send({"op": "stop", "id": inbox.number})
            await inbox.receive()

    def close(self) -> None:
        self.closed = True
        self._link.close()
        for inbox in self._inboxes.values():
            inbox.close()

    async def _ask(self, request: Request, asked: list[int], deliver: Deliver) -> None:
        """Have the engine deliver the texts at some positions of a request."""
        if len(asked) > _TEXTS_BEFORE_REPORT:
            # So that the engine does not evict what is in use here.
            self._post_report()
        with self._new_request() as inbox:
            await self._send_texts(inbox.number, request, asked)
            while True:
                reply, vectors = await inbox.receive()
                if "position" in reply:
                    raise BadTextError(asked[reply["position"]], reply["error"])
                if "error" in reply:
                    raise ModelError(reply["error"])
                positions = [asked[position] for position in reply["positions"]]
                self._recent.keep(request, positions, vectors)
                await deliver(positions, vectors)
                if reply["done"]:
                    return

    async def _send_texts(self, number: int, request: Request, asked: list[int]) -> None:
        head = {
            "op": "embed",
            "id": number,
            "model": self._number_of(request.model),
            "background": request.is_background,
            "bulk": request.is_bulk,
            "store": request.uses_disk,
        }
        for start in range(0, len(asked), _TEXTS_PER_FRAME):
            end = start + _TEXTS_PER_FRAME
            texts = [request.texts[position] for position in asked[start:end]]
            await self._link.send(head | {"texts": texts, "more": end < len(asked)})

    def _number_of(self, model: Model) -> int:
        """What the engine knows a model by. The model is described to it the first time."""
        number = self._model_numbers.get(model)
        if number is None:
            number = len(self._model_numbers)
            self._model_numbers[model] = number
            self._link.post({"op": "model", "id": number, "fields": asdict(model)})
        return number

    @contextmanager
    def _new_request(self) -> Iterator[_Inbox]:
        """The inbox of a new request. If its caller leaves early, the engine is told."""
        inbox = _Inbox(next(self._request_numbers))
        self._inboxes[inbox.number] = inbox
        try:
            yield inbox
        except STREAM_FAULTS as error:
            self.close()
            raise EngineLost(froze=self.froze) from error
        except anyio.get_cancelled_exc_class():
            if not self.closed:
                self._group.start_soon(self._cancel, inbox.number)
            raise
        finally:
            del self._inboxes[inbox.number]

    def _post_report(self) -> None:
        if self._recent.has_unreported_hits:
            report = self._recent.report()
            self._link.post({"op": "used", "id": -1, "used": report.texts, "hits": report.hits})

    async def _report_soon(self) -> None:
        """Report the hits after a pause, so that the answer goes out first."""
        await anyio.sleep(_REPORT_SECONDS)
        self._post_report()
        with suppress(*STREAM_FAULTS):
            await self._link.flush()

    async def _cancel(self, number: int) -> None:
        with suppress(*STREAM_FAULTS):
            await self._link.send({"op": "cancel", "id": number})

    async def _run(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._close_when_silent)
            try:
                with suppress(*STREAM_FAULTS):
                    await self._sort_replies()
            finally:
                self.close()
                group.cancel_scope.cancel()

    async def _sort_replies(self) -> None:
        while True:
            head, body = await self._link.receive()
            self._silent_beats = 0
            # A beat has no number, and a request may have been cancelled.
            inbox = self._inboxes.get(head.get("id", -1))
            if inbox:
                inbox.add((head, body))

    async def _close_when_silent(self) -> None:
        while self._silent_beats < _SILENT_BEATS:
            await anyio.sleep(link.BEAT_SECONDS)
            self._silent_beats += 1
        self.froze = True
        self.close()


async def find_engine(path: Path, group: TaskGroup, cache_bytes: int = 0) -> Connection | None:
    """A connection to the engine at `path`. Never starts one."""
    connected = await anyio.to_thread.run_sync(address.connect, path)
    if connected is None:
        return None
    return Connection(connected, group, cache_bytes)
