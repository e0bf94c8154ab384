"""What lives as long as a server, a command or a `Semantics`. Nothing is loaded until a call needs it."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ..batching.engine import LocalEngine
from ..batching.shared.client import SharedEngine
from ..errors import ModelError, SemanticsError, first_line
from ..workers import VERSION
from ..workers.backends import describe
from ..workers.cores import default_workers
from ..workers.models.spec import Model
from .corpora.documents import DocumentCache
from .embedding.corpora import CorpusCache
from .embedding.index import Index
from .settings import Settings


@dataclass
class _Loading:
    done: anyio.Event = field(default_factory=anyio.Event)
    error: SemanticsError | None = None


class Runtime:
    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        self._settings = settings
        self._group = group
        self._index: Index | None = None
        self._loading: _Loading | None = None

    async def index(self) -> Index:
        """Fetches the model if need be. That goes on when the caller leaves, and is tried again after a failure."""
        while self._index is None:
            if self._loading is None:
                self._loading = _Loading()
                self._group.start_soon(self._load, self._loading)
            loading = self._loading
            await loading.done.wait()
            if loading.error:
                raise ModelError(str(loading.error))
        return self._index

    async def status(self) -> dict[str, Any]:
        """Never downloads, and never starts an engine or a worker."""
        problem = "The model is not on disk yet. The first call, or `local-semantics download`, fetches it."
        if self._index is None:
            try:
                await self._open(fetch=False)
            except SemanticsError as error:
                problem = str(error)
        settings = self._settings
        if self._index:
            status = await self._index.engine.status()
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
        """Any failure becomes a SemanticsError, so that it ends the call and not the server."""
        settings = self._settings
        look = partial(describe, settings.wanted(), fetch=fetch)
        try:
            model = await anyio.to_thread.run_sync(look, abandon_on_cancel=True)
            if model and not self._index:
                self._index = self._assemble(model)
        except SemanticsError:
            raise
        except Exception as error:
            advice = {ImportError: "Install the package again.", MemoryError: "Free some memory, and call again."}
            mend = next((advice[kind] for kind in advice if isinstance(error, kind)), None)
            raise ModelError(
                f"The model {settings.model} cannot be read ({first_line(error)}). "
                + (mend or "Set MCP_SEMANTICS_MODEL to a sentence-transformers model.")
            ) from error

    def _assemble(self, model: Model) -> Index:
        config = self._settings.engine_config(model)
        engine = SharedEngine(config, self._group) if self._settings.share else LocalEngine(config)
        if isinstance(engine, LocalEngine):
            self._group.start_soon(engine.run)
        documents = DocumentCache(Path(config.cache_dir), config.disk_bytes // 2, default_workers())
        return Index(model, engine, CorpusCache(engine, documents, self._group))
