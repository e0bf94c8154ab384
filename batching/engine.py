"""The engine's interface, and the engine that runs in this process: LRU, then disk, then the batcher and its pool."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import anyio
import anyio.lowlevel

from ..errors import ModelError
from ..workers.backends import BACKENDS, Backend
from ..workers.frames import split_vectors
from ..workers.models.spec import Model
from ..workers.pool import Pool
from ..workers.taker import Taker
from .batcher import Batcher, Deliver
from .cache.disk import DiskCache
from .cache.lru import VectorCache
from .policy import Policy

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

    async def status(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class EngineConfig:
    model: Model
    workers: int
    cache_bytes: int
    disk_bytes: int
    idle_seconds: float
    cache_dir: str


class TakesModel:
    """Lets `embed` be called with a model or, until the server has moved, without one."""

    _config: EngineConfig
    _embed: Any

    async def embed(self, *given: Any, bulk: bool = False, **options: Any) -> None:
        *models, texts, deliver = given
        if models and models[0].fingerprint != self._config.model.fingerprint:
            raise ModelError(f"This engine runs {self._config.model.name} alone.")
        await self._embed(texts, deliver, **options)


class LocalEngine(TakesModel):
    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        self._backend = BACKENDS.get(config.model.encoder) or Backend("")
        self._cache = VectorCache(config.cache_bytes)
        folder = Path(config.cache_dir)
        self._disk = DiskCache(folder, config.model.fingerprint, config.disk_bytes) if config.disk_bytes else None
        policy = Policy(self._backend.batch_tokens, batch_texts=self._backend.batch_texts)
        self._batcher = Batcher(self._cache.get, self._remember, policy)
        make = self._backend.load().Taker if self._backend.is_elsewhere else Pool
        self._taker: Taker = make(config.model, config.workers, folder, config.idle_seconds)
        self._hits = 0
        self._misses = 0

    async def run(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._taker.run, self._batcher)
            if self._disk:
                group.start_soon(self._disk.run)

    async def _embed(self, texts: list[str], deliver: Deliver, *, background: bool = False, store: bool = True) -> None:
        """`store` is off for a client that wants nothing on disk, whatever the engine was started with."""
        disk = self._disk if store else None

        async def keep_and_deliver(positions: list[int], vectors: bytes) -> None:
            if disk:
                disk.put([texts[position] for position in positions], split_vectors(vectors, len(positions)))
            await deliver(positions, vectors)

        misses: dict[str, list[int]] = {}
        for start in range(0, len(texts), _SLICE):
            if start:
                await anyio.lowlevel.checkpoint()
            part = texts[start : start + _SLICE]
            positions: list[int] = []
            vectors: list[bytes] = []
            for position, (text, vector) in enumerate(zip(part, await self._look_up(part, disk), strict=True), start):
                if vector is None:
                    misses.setdefault(text, []).append(position)
                else:
                    positions.append(position)
                    vectors.append(vector)
            if positions:
                await deliver(positions, b"".join(vectors))
        if misses:
            await self._batcher.encode(misses, keep_and_deliver, background=background)

    def warm_up(self) -> None:
        """Start the workers now, since a call is likely soon."""
        self._taker.warm_up()

    @property
    def has_workers(self) -> bool:
        return bool(self._taker.describe())

    def count_hits(self, texts: list[str], hits: int) -> None:
        """For texts that a client had no need to ask for again."""
        self._hits += hits
        for text in texts:
            self._cache.get(text)
        if self._disk:
            self._disk.mark_used(texts)

    async def status(self) -> dict[str, Any]:
        config, batcher, workers = self._config, self._batcher, self._taker.describe()
        is_identified = config.model.encoder == "remote" and config.model.digest
        return {
            "encoder": config.model.encoder,
            "model": config.model.name,
            "precision": config.model.precision,
            "window": config.model.window,
            **({"kernel": self._backend.kernel()} if self._backend.kernel and config.model.folder else {}),
            **({"not_faster_because": config.model.passed_over} if config.model.passed_over else {}),
            **({"sends_text_to": config.model.destination} if config.model.address else {}),
            **({"model_there": json.loads(config.model.digest)[0]} if is_identified else {}),
            "pid": os.getpid(),
            "workers": workers,
            "max_workers": config.workers,
            "pinned": all(worker["cores"] for worker in workers),
            "idle_seconds": config.idle_seconds,
            "cache": {
                "entries": len(self._cache),
                "bytes": self._cache.bytes,
                "max_bytes": config.cache_bytes,
                "hits": self._hits,
                "misses": self._misses,
            },
            "disk": self._disk.describe() if self._disk else None,
            "queued": batcher.queued,
            "encoded": batcher.encoded,
            "batches": batcher.batch_sizes.total(),
            "batch_sizes": {str(size): count for size, count in sorted(batcher.batch_sizes.items())},
        }

    async def _look_up(self, texts: list[str], disk: DiskCache | None) -> list[bytes | None]:
        vectors = list(map(self._cache.get, texts))
        absent = [text for text, vector in zip(texts, vectors, strict=True) if vector is None]
        self._hits += len(texts) - len(absent)
        self._misses += len(absent)
        if disk is None:
            return vectors
        disk.mark_used(texts)
        if not absent:
            return vectors
        stored = await disk.get(absent)
        for text, vector in stored.items():
            self._cache.put(text, vector)
        return [vector or stored.get(text) for text, vector in zip(texts, vectors, strict=True)]

    def _remember(self, texts: list[str], vectors: list[bytes]) -> None:
        for text, vector in zip(texts, vectors, strict=True):
            self._cache.put(text, vector)
