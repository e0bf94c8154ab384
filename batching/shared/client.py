"""The engine's interface over the socket. It starts the engine, outlives its death, and can do without it."""

from contextlib import suppress
from dataclasses import replace

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...errors import BadTextError, ModelError, first_line
from ...workers.models.spec import Model
from ..engine import EngineConfig, LocalEngine, Status
from ..request import Deliver, Request
from . import address
from .connection import Connection, EngineLost, find_engine
from .log import log_path
from .starting import connect_or_start

_FRUITLESS_TRIES = 4


class _Remainder:
    """The part of a request that has not been delivered. Its positions are those of the whole request."""

    def __init__(self, whole: Request, deliver: Deliver) -> None:
        self.request = whole
        self._whole = whole
        self._deliver = deliver
        self._positions: list[int] | None = None
        """Where each text of `request` stands in the whole. None while it is the whole."""
        self._delivered: list[int] = []

    async def deliver(self, positions: list[int], vectors: bytes) -> None:
        if self._positions is not None:
            positions = [self._positions[position] for position in positions]
        self._delivered += positions
        await self._deliver(positions, vectors)

    def position_in_whole(self, position: int) -> int:
        return position if self._positions is None else self._positions[position]

    def drop_delivered(self) -> bool:
        """Shrink `request` to what is still missing. False if nothing has arrived since the last time."""
        size_before = len(self.request.texts)
        delivered = set(self._delivered)
        every_position = range(len(self._whole.texts))
        self._positions = [position for position in every_position if position not in delivered]
        texts = [self._whole.texts[position] for position in self._positions]
        self.request = replace(self._whole, texts=texts)
        return len(texts) < size_before


class SharedEngine:
    def __init__(self, config: EngineConfig, group: TaskGroup) -> None:
        self._config = config
        self._group = group
        self._connection: Connection | None = None
        self._connecting = anyio.Lock(fast_acquire=True)
        self._private_engine = LocalEngine(config)
        self._not_shared_because: str | None = None

    async def embed(
        self, model: Model, texts: list[str], deliver: Deliver, *, background: bool = False, bulk: bool = False
    ) -> None:
        request = Request(model, texts, background, bulk, uses_disk=bool(self._config.disk_bytes))
        remainder = _Remainder(request, deliver)
        fruitless_tries = 0
        while remainder.request.texts:
            engine = await self._reach()
            try:
                await engine.serve(remainder.request, remainder.deliver)
                return
            except BadTextError as error:
                raise BadTextError(remainder.position_in_whole(error.position), str(error)) from error
            except EngineLost as lost:
                if background:
                    # Nobody waits for this work, so it must not bring back an engine that the user stopped.
                    raise ModelError("The engine has stopped.") from None
                fruitless_tries = 0 if remainder.drop_delivered() else fruitless_tries + 1
                if lost.froze:
                    self._go_alone("the shared engine stopped answering")
                elif fruitless_tries == _FRUITLESS_TRIES:
                    self._go_alone("the shared engine exited each time that it was started")

    async def status(self) -> Status:
        if self._not_shared_because:
            status = await self._private_engine.status()
            return status | {"shared": False, "not_shared_because": self._not_shared_because}
        with suppress(EngineLost, OSError):
            connection = await self._find()
            if connection:
                status = await connection.status()
                if not self._config.disk_bytes:
                    status["disk"] = None
                return status | {"shared": True, "running": True}
        # What an engine would show if it were started now.
        status = await self._private_engine.status()
        log = log_path(self._config.cache_dir)
        return status | {"shared": True, "running": False, "pid": None, "log": str(log)}

    def _is_connected(self) -> bool:
        return self._connection is not None and not self._connection.closed

    async def _find(self) -> Connection | None:
        """A connection to the shared engine, if that is running."""
        async with self._connecting:
            if not self._is_connected():
                path = address.socket_path(self._config.cache_dir, self._config.model.engine_name)
                self._connection = await find_engine(path, self._group, self._config.cache_bytes)
            return self._connection

    async def _reach(self) -> Connection | LocalEngine:
        """The shared engine, started if need be, or else the private one."""
        if not self._is_connected():
            await self._connect()
        if self._not_shared_because or self._connection is None:
            return self._private_engine
        return self._connection

    async def _connect(self) -> None:
        async with self._connecting:
            if self._not_shared_because or self._is_connected():
                return
            try:
                connected = await anyio.to_thread.run_sync(connect_or_start, self._config)
            except OSError as error:
                self._go_alone(f"the shared engine could not be started ({first_line(error)})")
            else:
                self._connection = Connection(connected, self._group, self._config.cache_bytes)

    def _go_alone(self, reason: str) -> None:
        if not self._not_shared_because:
            self._not_shared_because = reason
            self._group.start_soon(self._private_engine.run)
