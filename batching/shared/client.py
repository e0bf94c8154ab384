"""The engine interface over the socket. It starts the engine, outlives its death, and can do without it."""

from contextlib import suppress
from typing import Any

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...errors import BadTextError, ModelError, first_line
from ..batcher import Deliver
from ..engine import EngineConfig, LocalEngine, TakesModel
from . import address
from .connection import Connection, EngineLost, find_engine
from .log import log_path

_TRIES = 4


class SharedEngine(TakesModel):
    def __init__(self, config: EngineConfig, group: TaskGroup) -> None:
        self._config = config
        self._group = group
        self._connection: Connection | None = None
        self._connecting = anyio.Lock(fast_acquire=True)
        self._own = LocalEngine(config)
        self._why_own: str | None = None

    async def _embed(self, texts: list[str], deliver: Deliver, *, background: bool = False) -> None:
        missing = set(range(len(texts)))
        fruitless = 0
        while missing:
            asked = sorted(missing)

            async def forward(positions: list[int], vectors: bytes, asked: list[int] = asked) -> None:
                positions = positions if len(asked) == len(texts) else [asked[position] for position in positions]
                missing.difference_update(positions)
                await deliver(positions, vectors)

            engine = await self._reach()
            try:
                wanted = [texts[position] for position in asked]
                await engine.embed(wanted, forward, background=background, store=bool(self._config.disk_bytes))
            except BadTextError as error:
                raise BadTextError(asked[error.position], str(error)) from error
            except EngineLost:
                if background:
                    # Nobody waits for this work, so it must not bring back an engine that the user stopped.
                    raise ModelError("The engine has stopped.") from None
                fruitless = fruitless + 1 if len(missing) == len(asked) else 0
                if isinstance(engine, Connection) and engine.froze:
                    self._go_alone("the shared engine stopped answering")
                elif fruitless == _TRIES:
                    self._go_alone("the shared engine exited each time that it was started")

    async def status(self) -> dict[str, Any]:
        if self._why_own:
            return await self._own.status() | {"shared": False, "not_shared_because": self._why_own}
        path = address.socket_path(self._config.cache_dir, self._config.model.engine_name)
        async with self._connecting:
            if self._connection is None or self._connection.closed:
                self._connection = await find_engine(path, self._group, self._config.cache_bytes)
        if self._connection:
            with suppress(EngineLost):
                unused = {} if self._config.disk_bytes else {"disk": None}
                return await self._connection.status() | {"shared": True, "running": True, **unused}
        log = str(log_path(self._config.cache_dir))
        # What an engine would show if it were started now.
        return await self._own.status() | {"shared": True, "running": False, "pid": None, "log": log}

    async def _reach(self) -> Connection | LocalEngine:
        async with self._connecting:
            if not self._why_own and (self._connection is None or self._connection.closed):
                try:
                    connection = await anyio.to_thread.run_sync(address.connect_or_start, self._config)
                    self._connection = Connection(connection, self._group, self._config.cache_bytes)
                except OSError as error:
                    self._go_alone(f"the shared engine could not be started ({first_line(error)})")
        return self._own if self._why_own or self._connection is None else self._connection

    def _go_alone(self, why: str) -> None:
        if not self._why_own:
            self._why_own = why
            self._group.start_soon(self._own.run)
