"""Keep several batches in flight to a service."""

import itertools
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
from .replies import FailedError, InputRefusedError, ServiceError
from .service import Patience, Service

# The service may be given another model at any time, also under steady traffic.
_TRUSTED_SECONDS = 2.0
_CHECK_SECONDS = 2.0
_TRIES_BEFORE_HALVING = 3

logger = logging.getLogger(__name__)


class Taker:
    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._model = model
        self._size = size
        self._checking = anyio.Lock()
        self._checked = -math.inf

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
            await self._deliver(service, work, work.take(1))

    async def _deliver(self, service: Service, work: Work, batch: list[str]) -> None:
        patience = Patience()
        for tries in itertools.count(1):
            try:
                await self._send(service, work, batch)
            except ServiceError as error:
                logger.info("the service failed a batch: %s", type(error).__name__)
                may_be_a_text = isinstance(error, FailedError) and len(batch) > 1 and tries >= _TRIES_BEFORE_HALVING
                if may_be_a_text and await _is_up(service):
                    # So that the calls beside that text's are answered.
                    work.retry(batch, WorkerFault(str(error), outside=True))
                    return
                if await patience.waited_after(error) and work.is_wanted(batch):
                    continue
                if work.is_wanted(batch) and not await _is_up(service):
                    # Every other batch would wait as long, for the same end.
                    work.abort(service.explained(error))
                work.give_up(batch, service.explained(error))
            return

    async def _send(self, service: Service, work: Work, batch: list[str]) -> None:
        async with self._checking:
            if time.monotonic() > self._checked + _TRUSTED_SECONDS:
                await service.check_identity()
                self._checked = time.monotonic()
        try:
            vectors, name = await service.embed(batch)
        except InputRefusedError as error:
            if len(batch) == 1:
                # If it refuses this too, no text is to blame.
                await service.check_identity()
            hint = " (if it is too long, lower MCP_SEMANTICS_REMOTE_WINDOW)"
            work.retry(batch, WorkerFault(f"the service {error}{hint}", survived=True))
            return
        service.check_shape(name, vectors.shape[1])
        work.finish(batch, [vector.tobytes() for vector in vectors])


async def _is_up(service: Service) -> bool:
    with anyio.move_on_after(_CHECK_SECONDS), suppress(ServiceError):
        await service.check_identity()
        return True
    return False
