"""Keeps several batches in flight to a service."""

import itertools
import logging
import math
import time
from contextlib import suppress
from pathlib import Path

import anyio

from ..executor import Batch, Work, WorkerFault, WorkerStatus
from ..models.spec import Model
from .faults import FailedError, InputRefusedError, ServiceError
from .identity import Identity
from .service import Patience, Service

# The service may be given another model at any time, also under steady traffic.
_TRUSTED_SECONDS = 2.0
_IS_UP_SECONDS = 2.0
_TRIES_BEFORE_HALVING = 3

logger = logging.getLogger(__name__)


class Executor:
    def __init__(self, model: Model, size: int, cache_dir: Path, idle_seconds: float) -> None:
        self._model = model
        self._size = size

    def describe(self) -> list[WorkerStatus]:
        return []

    def warm_up(self) -> None:
        """Do nothing, since a connection costs little."""

    async def run(self, work: Work) -> None:
        service = Service(self._model, self._size)
        sender = _Sender(service, Identity.from_digest(self._model.digest), work)
        async with service.client, anyio.create_task_group() as group:
            for _ in range(self._size):
                group.start_soon(sender.keep_sending)


class _Sender:
    """Sends batches, and decides what follows a failure. Several tasks share it."""

    def __init__(self, service: Service, identity: Identity, work: Work) -> None:
        self._service = service
        self._identity = identity
        self._work = work
        self._checking = anyio.Lock()
        self._trusted_until = -math.inf

    async def keep_sending(self) -> None:
        while True:
            await self._work.wait_for_work()
            # A full batch, since a request costs more than a text.
            batch = self._work.take(idle_workers=1)
            await self._see_through(batch)

    async def _see_through(self, batch: Batch) -> None:
        """Send a batch until it is finished, halved or given up."""
        patience = Patience()
        for tries in itertools.count(1):
            try:
                await self._send(batch)
                return
            except ServiceError as error:
                logger.info("the service failed a batch: %s", type(error).__name__)
                if await self._should_halve(batch, error, tries):
                    self._work.retry(batch, WorkerFault(str(error), outside=True))
                    return
                tries_again = await patience.waited_after(error) and self._work.is_wanted(batch)
                if not tries_again:
                    await self._give_up(batch, error)
                    return

    async def _should_halve(self, batch: Batch, error: ServiceError, tries: int) -> bool:
        """Whether the batch itself seems to be the cause. Its other texts may then be answered in smaller ones."""
        if not isinstance(error, FailedError) or len(batch.texts) == 1:
            return False
        return tries >= _TRIES_BEFORE_HALVING and await self._is_up()

    async def _give_up(self, batch: Batch, error: ServiceError) -> None:
        explained = self._service.explained(error)
        is_down = self._work.is_wanted(batch) and not await self._is_up()
        # Its callers may have had their error meanwhile, and those who came since must not get this old one.
        if is_down and self._work.is_wanted(batch):
            # Every other batch would wait as long, for the same end.
            self._work.abort(explained)
        self._work.give_up(batch, explained)

    async def _send(self, batch: Batch) -> None:
        async with self._checking:
            if time.monotonic() > self._trusted_until:
                await self._check_identity()
                self._trusted_until = time.monotonic() + _TRUSTED_SECONDS
        try:
            reply = await self._service.embed(batch.texts)
        except InputRefusedError as error:
            if len(batch.texts) == 1:
                # If it refuses the probe too, no text is to blame.
                await self._check_identity()
            cause = f"the service {error} (if it is too long, lower MCP_SEMANTICS_REMOTE_WINDOW)"
            self._work.retry(batch, WorkerFault(cause, survived=True))
            return
        self._identity.check_reply(reply)
        self._work.finish(batch, [vector.tobytes() for vector in reply.vectors])

    async def _check_identity(self) -> None:
        self._identity.check_probe(await self._service.probe())

    async def _is_up(self) -> bool:
        with anyio.move_on_after(_IS_UP_SECONDS), suppress(ServiceError):
            await self._check_identity()
            return True
        return False
