"""The engine's side of one connection. A peer that breaks the protocol or vanishes loses its own calls, no others."""

from contextlib import suppress
from typing import Any, Protocol

import anyio
from anyio.abc import TaskGroup

from ...errors import BadTextError, SemanticsError
from ...workers.frames import Head
from ...workers.models.spec import Model
from ...workers.process import STREAM_FAULTS
from ..engine import LocalEngine, Status
from ..request import Key, Request
from .link import BEAT_SECONDS, Link

_PROTOCOL_FAULTS = (KeyError, TypeError, AttributeError)


class Owner(Protocol):
    """What a peer asks of the daemon."""

    engine: LocalEngine

    async def status(self) -> Status: ...

    def stop(self) -> None: ...

    def gives_way(self) -> bool: ...


class Peer:
    def __init__(self, link: Link, daemon: Owner) -> None:
        self.is_client = False
        """Whether it has asked for vectors. Watching the status does not keep the engine alive."""
        self._link = link
        self._daemon = daemon
        self._models: dict[int, Model] = {}
        self._unfinished_texts: dict[int, list[str]] = {}
        self._running: dict[int, anyio.CancelScope] = {}

    async def run(self) -> None:
        async with anyio.create_task_group() as group:
            try:
                group.start_soon(self._beat)
                with suppress(*STREAM_FAULTS, *_PROTOCOL_FAULTS):
                    while True:
                        head, _ = await self._link.receive()
                        await self._handle(head, group)
            finally:
                group.cancel_scope.cancel()
                self._link.close()

    async def _beat(self) -> None:
        """Send empty frames, by which a client tells a frozen engine from a busy one."""
        with suppress(*STREAM_FAULTS):
            while True:
                await self._link.send({})
                await anyio.sleep(BEAT_SECONDS)

    async def _handle(self, head: Head, group: TaskGroup) -> None:
        number = head["id"]
        match head["op"]:
            case "model":
                self._models[number] = _valid_model(head["fields"])
            case "embed":
                self._receive_texts(number, head, group)
            case "cancel":
                self._cancel(number)
            case "used":
                self._count_hits(head["used"], int(head["hits"]))
            case "warm":
                self._daemon.engine.warm_up()
            case "status":
                status = await self._daemon.status()
                await self._link.send({"id": number, "status": status})
            case "stop":
                self._link.close_only_at_exit()
                self._daemon.stop()
            case unknown:
                raise ValueError(unknown)

    def _receive_texts(self, number: int, head: Head, group: TaskGroup) -> None:
        self.is_client = True
        texts = self._unfinished_texts.setdefault(number, [])
        texts += _valid_texts(head["texts"])
        if head["more"]:
            return
        del self._unfinished_texts[number]
        request = Request(
            self._models[head["model"]],
            texts,
            is_background=bool(head["background"]),
            is_bulk=bool(head["bulk"]),
            uses_disk=bool(head["store"]),
        )
        scope = anyio.CancelScope()
        self._running[number] = scope
        group.start_soon(self._serve, number, request, scope)

    def _count_hits(self, texts_by_fingerprint: dict[str, list[str]], hits: int) -> None:
        keys: list[Key] = []
        for model in self._models.values():
            fingerprint = model.fingerprint
            texts = _valid_texts(texts_by_fingerprint.get(fingerprint, []))
            keys += [(fingerprint, text) for text in texts]
        self._daemon.engine.count_hits(keys, hits)

    def _cancel(self, number: int) -> None:
        self._unfinished_texts.pop(number, None)
        if number in self._running:
            self._running[number].cancel()

    async def _serve(self, number: int, request: Request, scope: anyio.CancelScope) -> None:
        missing = len(request.texts)

        async def deliver(positions: list[int], vectors: bytes) -> None:
            nonlocal missing
            missing -= len(positions)
            await self._link.send({"id": number, "positions": positions, "done": not missing}, vectors)

        with scope, suppress(*STREAM_FAULTS):
            try:
                await self._daemon.engine.serve(request, deliver)
            except BadTextError as error:
                await self._link.send({"id": number, "error": str(error), "position": error.position})
            except SemanticsError as error:
                # If the engine leaves, the client asks the next one.
                if not self._daemon.gives_way():
                    await self._link.send({"id": number, "error": str(error)})
        self._running.pop(number, None)


def _valid_texts(texts: list[str]) -> list[str]:
    """The texts. It fails on anything but valid Unicode, which must not reach the caches that all clients share."""
    "".join(texts).encode()
    return texts


def _valid_model(fields: dict[str, Any]) -> Model:
    """The model. It fails here, and not amid other clients' work, if its fields give no fingerprint."""
    model = Model(**fields)
    _valid_texts([model.fingerprint, model.name, model.encoder, model.address])
    return model
