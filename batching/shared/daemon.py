"""The life of the shared engine: it serves every client that comes, and leaves when it is of no more use."""

import logging
import os
import signal
import socket
import sys
from typing import Any

import anyio
import psutil  # noqa: F401  The pool imports it late, when this installation may be gone.

from ...workers.models.spec import Model
from ..engine import EngineConfig, LocalEngine, Status
from .launch import Listener
from .link import Link
from .log import log_path, open_log, without_message
from .peer import Peer

_CHECK_SECONDS = 0.25
# However short the idle time, the client that started the engine must get its turn to connect.
_FIRST_CLIENT_SECONDS = 5.0

logger = logging.getLogger(__name__)


def main(config_fields: dict[str, Any], listener: Listener) -> None:
    model = Model(**config_fields.pop("model"))
    config = EngineConfig(model, **config_fields)
    open_log(config.cache_dir)
    logger.info("started: %s on %s, from %s", model.name, model.encoder, sys.prefix)

    async def run() -> None:
        await Daemon(config, listener).run()

    try:
        anyio.run(run)
    except Exception as error:
        logger.error("crashed: %s", without_message(error))
        raise
    logger.info("ended")


class Daemon:
    """Texts come in and vectors go out. It never reads users' files."""

    def __init__(self, config: EngineConfig, listener: Listener) -> None:
        self.engine = LocalEngine(config)
        self._config = config
        self._listener = listener
        self._peers: set[Peer] = set()
        self._stopping = anyio.Event()
        self._leave_at = anyio.current_time() + max(config.idle_seconds, _FIRST_CLIENT_SECONDS)

    async def run(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self.engine.run)
            group.start_soon(self._listener.accept_all, self._serve)
            if sys.platform != "win32":
                group.start_soon(self._stop_on_signal)
            try:
                while self._should_stay():
                    with anyio.move_on_after(_CHECK_SECONDS):
                        await self._stopping.wait()
            finally:
                self._listener.give_up_address()
                group.cancel_scope.cancel()

    async def status(self) -> Status:
        status = await self.engine.status()
        log = log_path(self._config.cache_dir)
        return status | {"clients": self._count_clients(), "log": str(log)}

    def stop(self) -> None:
        self._stopping.set()

    def gives_way(self) -> bool:
        """Whether the engine is stopping. It begins to if its installation is gone, as uvx's is after use."""
        is_installed = os.path.exists(sys.executable) and os.path.exists(__file__)
        if not is_installed and not self._stopping.is_set():
            logger.warning("giving way: the installation that it was started from is gone")
            self.stop()
        return self._stopping.is_set()

    def _should_stay(self) -> bool:
        if self._stopping.is_set():
            return False
        # An engine whose address was removed or taken over cannot be found.
        if not self._listener.owns_address():
            return False
        if not self._count_clients() and anyio.current_time() >= self._leave_at:
            return False
        # Workers that are running may need nothing more of the installation.
        return self.engine.has_workers or not self.gives_way()

    def _count_clients(self) -> int:
        return sum(peer.is_client for peer in self._peers)

    async def _stop_on_signal(self) -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
            async for _ in signals:
                self.stop()

    async def _serve(self, connected: socket.socket) -> None:
        peer = Peer(Link(connected), self)
        self._peers.add(peer)
        try:
            await peer.run()
        finally:
            self._peers.remove(peer)
            if peer.is_client:
                self._leave_at = anyio.current_time() + self._config.idle_seconds
