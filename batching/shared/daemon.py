"""Serve one engine to every client of a socket. Texts come in and vectors go out; it never reads users' files."""

import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import psutil  # noqa: F401  The pool imports it late, when this installation may be gone.
from anyio.abc import TaskGroup

from ...errors import BadTextError, SemanticsError
from ...workers.models.spec import Model
from ...workers.process import STREAM_FAULTS
from ..engine import EngineConfig, LocalEngine
from .link import BEAT_SECONDS, Link
from .log import log_path, open_log, without_message

_CHECK_SECONDS = 0.25
# However short the idle time, the client that started the engine must get its turn to connect.
_FIRST_CLIENT_SECONDS = 5.0

logger = logging.getLogger(__name__)


def main(setup: dict[str, Any]) -> None:
    config = EngineConfig(**setup["config"] | {"model": Model(**setup["config"]["model"])})
    open_log(config.cache_dir)
    logger.info("started: %s on %s, from %s", config.model.name, config.model.encoder, sys.prefix)

    async def run(listener: socket.socket) -> None:
        await Daemon(config, Path(setup["path"]), setup["inode"]).run(listener)

    try:
        with socket.socket(fileno=setup["listener"]) as listener:
            anyio.run(run, listener)
    except Exception as error:
        logger.error("crashed: %s", without_message(error))
        raise
    logger.info("ended")


class Daemon:
    def __init__(self, config: EngineConfig, path: Path, inode: int) -> None:
        self._idle_seconds = config.idle_seconds
        self._engine = LocalEngine(config)
        self._log = log_path(config.cache_dir)
        self._needs = [path for path in (sys.executable, __file__, config.model.folder) if path]
        self._path = path
        self._inode = inode
        self._clients: set[Link] = set()
        self._stopping = anyio.Event()
        self._leave_at = 0.0

    async def run(self, listener: socket.socket) -> None:
        self._leave_at = anyio.current_time() + max(self._idle_seconds, _FIRST_CLIENT_SECONDS)
        async with anyio.create_task_group() as group:
            group.start_soon(self._engine.run)
            group.start_soon(self._accept, listener, group)
            group.start_soon(self._stop_on_signal)
            try:
                # An engine whose address was removed or taken over cannot be found, so it makes way.
                while not self._stopping.is_set() and self._owns_address() and self._is_needed():
                    with anyio.move_on_after(_CHECK_SECONDS):
                        await self._stopping.wait()
            finally:
                if self._owns_address():
                    self._path.unlink(missing_ok=True)
                group.cancel_scope.cancel()

    def _is_needed(self) -> bool:
        is_wanted = bool(self._clients) or anyio.current_time() < self._leave_at
        return is_wanted and (self._engine.has_workers or not self._gives_way())

    def _gives_way(self) -> bool:
        """Tools such as uvx remove an environment after use. Any other client can start an engine that works."""
        if not self._stopping.is_set() and not all(map(os.path.exists, self._needs)):
            logger.warning("giving way: the installation or the model that it was started from is gone")
            self._stopping.set()
        return self._stopping.is_set()

    def _owns_address(self) -> bool:
        try:
            return self._path.stat().st_ino == self._inode
        except OSError:
            return False

    async def _stop_on_signal(self) -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
            async for _ in signals:
                self._stopping.set()

    async def _accept(self, listener: socket.socket, group: TaskGroup) -> None:
        listener.setblocking(False)
        while True:
            await anyio.wait_readable(listener)
            try:
                connection = listener.accept()[0]
            except OSError:
                await anyio.sleep(_CHECK_SECONDS)
            else:
                group.start_soon(self._serve, connection)

    async def _serve(self, connection: socket.socket) -> None:
        """A client that breaks the protocol or vanishes loses its own calls and no others."""
        link = Link(connection)
        async with anyio.create_task_group() as group:
            try:
                group.start_soon(_beat, link)
                with suppress(*STREAM_FAULTS, KeyError, TypeError):
                    await self._read_requests(link, group)
            finally:
                if link in self._clients:
                    self._clients.remove(link)
                    self._leave_at = anyio.current_time() + self._idle_seconds
                group.cancel_scope.cancel()
                link.close()

    async def _read_requests(self, link: Link, group: TaskGroup) -> None:
        parts: dict[int, list[str]] = {}
        running: dict[int, anyio.CancelScope] = {}
        while True:
            head, _ = await link.receive()
            number = head["id"]
            # Fails on anything but valid text, which must not reach the caches that all clients share.
            "".join(head.get("texts", ())).encode()
            match head["op"]:
                case "embed":
                    # Only asking for vectors makes a client: watching the status does not keep the engine alive.
                    self._clients.add(link)
                    parts.setdefault(number, []).extend(head["texts"])
                    if not head["more"]:
                        running[number] = anyio.CancelScope()
                        group.start_soon(self._embed, link, number, parts.pop(number), head, running)
                case "warm":
                    self._engine.warm_up()
                case "used":
                    self._engine.count_hits(head["texts"], int(head["hits"]))
                case "cancel":
                    parts.pop(number, None)
                    if number in running:
                        running[number].cancel()
                case "status":
                    status = await self._engine.status() | {"clients": len(self._clients), "log": str(self._log)}
                    await link.send({"id": number, "status": status})
                case "stop":
                    link.close_only_at_exit()
                    self._stopping.set()
                case unknown:
                    raise ValueError(unknown)

    async def _embed(
        self, link: Link, number: int, texts: list[str], head: dict[str, Any], running: dict[int, anyio.CancelScope]
    ) -> None:
        missing = len(texts)

        async def deliver(positions: list[int], vectors: bytes) -> None:
            nonlocal missing
            missing -= len(positions)
            await link.send({"id": number, "positions": positions, "done": not missing}, vectors)

        with running[number], suppress(*STREAM_FAULTS):
            try:
                await self._engine.embed(
                    texts, deliver, background=bool(head.get("background")), store=bool(head.get("store"))
                )
            except BadTextError as error:
                await link.send({"id": number, "error": str(error), "position": error.position})
            except SemanticsError as error:
                if not self._gives_way():
                    await link.send({"id": number, "error": str(error)})
        running.pop(number, None)


async def _beat(link: Link) -> None:
    """Lets a client tell a frozen engine from a busy one."""
    with suppress(*STREAM_FAULTS):
        while True:
            await link.send({})
            await anyio.sleep(BEAT_SECONDS)
