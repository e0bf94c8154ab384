"""Keep several batches in flight to a service."""

import logging
import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio

from ..models.spec import Model
from ..process import WorkerFault
from ..taker import Work
from .replies import InputRefusedError, ServiceError
from .service import Patience, Service

# After a longer silence the service may have been restarted with another model.
_TRUSTED_SECONDS = 2.0
_CHECK_SECONDS = 2.0

logger = logging.getLogger(__name__)


class Taker:
    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._model = model
        self._size = size
        self._checking = anyio.Lock()
        self._answered = -math.inf

    def describe(self) -> list[dict[str, Any]]:
        return []

    def warm_up(self) -> None:
        """A connection costs too little."""

    async def run(self, work: Work) -> None:
        service = Service(self._model, self._size)
        async with service.client, anyio.create_task_group() as group:
            for _ in range(self._size):
                group.start_soon(self._keep_sending, service, work)

    async def _keep_sending(self, service: Service, work: Work) -> None:
        while True:
            await work.wait_for_work()
            # A full batch, since a request costs more than a text.
            batch, patience = work.take(1), Patience()
            while True:
                try:
                    await self._send(service, work, batch)
                except ServiceError as error:
                    logger.info("the service failed a batch: %s", type(error).__name__)
                    if await patience.waited_after(error) and work.is_wanted(batch):
                        continue
                    if work.is_wanted(batch) and not await _is_up(service):
                        # Every other batch would wait as long, for the same end.
                        work.abort(service.explained(error))
                    work.give_up(batch, service.explained(error))
                break

    async def _send(self, service: Service, work: Work, batch: list[str]) -> None:
        async with self._checking:
            if time.monotonic() > self._answered + _TRUSTED_SECONDS:
                await service.check_identity()
                self._answered = time.monotonic()
        try:
            vectors, name = await service.embed(batch)
        except InputRefusedError as error:
            hint = " (if it is too long, lower MCP_SEMANTICS_REMOTE_WINDOW)"
            work.retry(batch, WorkerFault(f"the service {error}{hint}", survived=True))
            return
        service.check_shape(name, vectors.shape[1])
        self._answered = time.monotonic()
        work.finish(batch, [vector.tobytes() for vector in vectors])


async def _is_up(service: Service) -> bool:
    with anyio.move_on_after(_CHECK_SECONDS), suppress(ServiceError):
        await service.check_identity()
        return True
    return False
