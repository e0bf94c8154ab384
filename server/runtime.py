"""What lives as long as a server or a command. Nothing is loaded until a call needs it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ..batching.engine import Engine, LocalEngine
from ..batching.shared.client import SharedEngine
from ..errors import ModelError, SemanticsError, first_line
from ..workers import VERSION
from ..workers.models.spec import Model, describe
from ..workers.models.tokens import Tokens
from .index.corpora import CorpusCache
from .settings import Settings
from .sources.passages.splitter import Splitter


@dataclass(frozen=True)
class Backend:
    model: Model
    splitter: Splitter
    engine: Engine
    library: CorpusCache


@dataclass
class _Loading:
    done: anyio.Event = field(default_factory=anyio.Event)
    error: SemanticsError | None = None


@asynccontextmanager
async def open_runtime(settings: Settings) -> AsyncIterator["Runtime"]:
    failure = None
    async with anyio.create_task_group() as group:
        try:
            yield Runtime(settings, group)
        except SemanticsError as error:
            # Raised outside, so that it does not arrive wrapped in a group.
            failure = error
        finally:
            group.cancel_scope.cancel()
    if failure:
        raise failure


class Runtime:
    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        self.settings = settings
        # Long work has threads of its own, so that it cannot hold up short work.
        self.light_threads = anyio.CapacityLimiter(8)
        self.heavy_threads = anyio.CapacityLimiter(max(2, settings.workers))
        self._group = group
        self._backend: Backend | None = None
        self._loading: _Loading | None = None

    async def backend(self) -> Backend:
        """Fetches the model if need be. That goes on when the caller leaves, and is tried again after a failure."""
        while self._backend is None:
            if self._loading is None:
                self._loading = _Loading()
                self._group.start_soon(self._load, self._loading)
            loading = self._loading
            await loading.done.wait()
            if loading.error:
                raise ModelError(str(loading.error))
        return self._backend

    async def status(self) -> dict[str, Any]:
        """Never downloads, and never starts an engine or a worker."""
        problem = "The model is not on disk yet. The first call, or `local-semantics download`, fetches it."
        if self._backend is None:
            try:
                await self._open(fetch=False)
            except SemanticsError as error:
                problem = str(error)
        settings = self.settings
        if self._backend:
            status = await self._backend.engine.status()
        else:
            wanted = Model(settings.model, settings.encoder, settings.precision, window=0)
            status = await LocalEngine(settings.engine_config(wanted)).status() | {"running": False, "note": problem}
        alone = {} if settings.share else {"not_shared_because": "MCP_SEMANTICS_SHARE is 0"}
        return {"version": VERSION, "shared": settings.share, "running": True, **alone, **status}

    async def _load(self, loading: _Loading) -> None:
        try:
            await self._open(fetch=True)
        except SemanticsError as error:
            loading.error = error
        finally:
            self._loading = None
            loading.done.set()

    async def _open(self, *, fetch: bool) -> None:
        settings = self.settings
        look = partial(describe, settings.model, settings.encoder, settings.precision, fetch=fetch)
        try:
            model = await anyio.to_thread.run_sync(look, abandon_on_cancel=True)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"The model {settings.model} cannot be read ({first_line(error)}). "
                "Set MCP_SEMANTICS_MODEL to a sentence-transformers model."
            ) from error
        if model is None or self._backend:
            return
        config = settings.engine_config(model)
        engine = SharedEngine(config, self._group) if settings.share else LocalEngine(config)
        if isinstance(engine, LocalEngine):
            self._group.start_soon(engine.run)
        splitter = Splitter(Tokens(model))
        self._backend = Backend(model, splitter, engine, CorpusCache(engine, splitter, self._group))
