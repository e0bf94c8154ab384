"""The engine's interface, and the engine that runs in this process: LRU, then disk, then the batcher and its pool."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import anyio
import anyio.lowlevel

from ..errors import ModelError
from ..workers.backends import BACKENDS, Backend
from ..workers.executor import Executor
from ..workers.models.spec import Model
from ..workers.pool import Pool
from .batcher import Batcher
from .cache.disk import DiskCache
from .cache.lru import VectorCache
from .policy import Policy
from .request import Deliver, Key, Request

Status = dict[str, Any]
"""A JSON object, whose fields are in docs/settings.md."""

# Long lists are looked up in slices, so that other callers get a turn in between.
_SLICE = 2048


class Engine(Protocol):
    async def embed(
        self, model: Model, texts: list[str], deliver: Deliver, *, background: bool = False, bulk: bool = False
    ) -> None:
        """Deliver every text's float32 vector: first all that are cached, then the rest as they are encoded.

        `background` is work that nobody waits for. `bulk` is one part of a long job, which keeps its own vectors.
        """
        ...

    async def status(self) -> Status: ...


@dataclass(frozen=True)
class EngineConfig:
    model: Model
    """The settings' model. It names the engine, and says where all of its models run."""
    workers: int
    cache_bytes: int
    disk_bytes: int
    idle_seconds: float
    cache_dir: str


class LocalEngine:
    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        folder = Path(config.cache_dir)
        backend = _backend_of(config.model)
        policy = Policy(backend.batch_tokens, batch_texts=backend.batch_texts)
        executor_class = backend.load().Executor if backend.is_elsewhere else Pool
        self._cache = VectorCache(config.cache_bytes)
        self._disk = DiskCache(folder, config.disk_bytes) if config.disk_bytes else None
        self._batcher = Batcher(policy, self._cache, self._disk)
        self._executor: Executor = executor_class(config.model, config.workers, folder, config.idle_seconds)
        self._models_in_use: dict[str, Model] = {}
        self._hits = 0
        self._misses = 0

    async def run(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._executor.run, self._batcher)
            if self._disk:
                group.start_soon(self._disk.run)

    async def embed(
        self, model: Model, texts: list[str], deliver: Deliver, *, background: bool = False, bulk: bool = False
    ) -> None:
        await self.serve(Request(model, texts, background, bulk), deliver)

    async def serve(self, request: Request, deliver: Deliver) -> None:
        self._accept(request.model)
        misses = await self._deliver_cached(request, deliver)
        if misses:
            await self._batcher.encode(request, misses, deliver)

    def warm_up(self) -> None:
        """Start the workers now, since a call is likely soon."""
        self._executor.warm_up()

    @property
    def has_workers(self) -> bool:
        return bool(self._executor.describe())

    def count_hits(self, keys: list[Key], hits: int) -> None:
        """Count the use of vectors that a client had no need to ask for again."""
        self._hits += hits
        for key in keys:
            self._cache.get(key)
        if self._disk:
            self._disk.mark_used(keys)

    async def status(self) -> Status:
        workers = self._executor.describe()
        batch_sizes = self._batcher.batch_sizes
        return {
            **_model_status(self._config.model),
            "models": [self._use_status(model) for model in self._models_in_use.values()],
            "pid": os.getpid(),
            "workers": workers,
            "max_workers": self._config.workers,
            "pinned": all(worker["cores"] for worker in workers),
            "idle_seconds": self._config.idle_seconds,
            "cache": {
                "entries": len(self._cache),
                "bytes": self._cache.bytes,
                "max_bytes": self._config.cache_bytes,
                "hits": self._hits,
                "misses": self._misses,
            },
            "disk": self._disk.describe() if self._disk else None,
            "queued": self._batcher.queued,
            "encoded": self._batcher.encoded.total(),
            "batches": batch_sizes.total(),
            "batch_sizes": {str(size): batch_sizes[size] for size in sorted(batch_sizes)},
        }

    def _use_status(self, model: Model) -> Status:
        encoded = self._batcher.encoded[model.fingerprint]
        return {"model": model.name, "encoder": model.encoder, "precision": model.precision, "encoded": encoded}

    def _accept(self, model: Model) -> None:
        """Note that a model is in use. Raises ModelError if its texts would be encoded in the wrong place."""
        named = self._config.model
        is_same_place = model.address == named.address
        # A service has one model.
        is_known_there = named.encoder != "remote" or model.fingerprint == named.fingerprint
        if not (is_same_place and is_known_there):
            raise ModelError(
                f"The model {model.name} cannot run beside {named.name} on the {named.encoder} encoder. "
                "Set MCP_SEMANTICS_ENCODER to auto."
            )
        self._models_in_use[model.fingerprint] = model

    async def _deliver_cached(self, request: Request, deliver: Deliver) -> dict[str, list[int]]:
        """Deliver the vectors that either cache has. Returns the other texts, each with its positions."""
        misses: dict[str, list[int]] = {}
        for start in range(0, len(request.texts), _SLICE):
            if start:
                await anyio.lowlevel.checkpoint()
            cached = await self._look_up(request, request.texts[start : start + _SLICE])
            positions: list[int] = []
            vectors: list[bytes] = []
            for position, vector in enumerate(cached, start):
                if vector is None:
                    text = request.texts[position]
                    misses.setdefault(text, []).append(position)
                else:
                    positions.append(position)
                    vectors.append(vector)
            if positions:
                await deliver(positions, b"".join(vectors))
        return misses

    async def _look_up(self, request: Request, texts: list[str]) -> list[bytes | None]:
        fingerprint = request.model.fingerprint
        keys = [(fingerprint, text) for text in texts]
        from_memory = self._cache.peek if request.is_bulk else self._cache.get
        vectors = list(map(from_memory, keys))
        absent = [key for key, vector in zip(keys, vectors, strict=True) if vector is None]
        self._hits += len(keys) - len(absent)
        self._misses += len(absent)
        disk = self._disk
        if disk is None or not request.uses_disk:
            return vectors
        stored = await disk.get(absent) if absent else {}
        if not request.is_bulk:
            disk.mark_used(keys)
            for key, vector in stored.items():
                self._cache.put(key, vector)
        if not stored:
            return vectors
        return [vector or stored.get(key) for key, vector in zip(keys, vectors, strict=True)]


def _backend_of(model: Model) -> Backend:
    """The model's back end. For a model that is not on disk yet, `auto` is still open, and the defaults do."""
    return BACKENDS.get(model.encoder) or Backend("")


def _model_status(model: Model) -> Status:
    status: Status = {
        "encoder": model.encoder,
        "model": model.name,
        "precision": model.precision,
        "window": model.window,
    }
    kernel = _backend_of(model).kernel
    if kernel and model.folder:
        status["kernel"] = kernel()
    if model.passed_over:
        status["not_faster_because"] = model.passed_over
    if model.address:
        status["sends_text_to"] = model.destination
    if model.name_there:
        status["model_there"] = model.name_there
    return status
