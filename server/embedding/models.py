"""The models that a server uses, by name. None is looked for until a call needs it."""

from dataclasses import dataclass, field
from functools import partial

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...batching.engine import Engine, LocalEngine
from ...batching.shared.client import SharedEngine
from ...errors import ModelError, SemanticsError, first_line
from ...workers.backends import describe
from ...workers.models.spec import Model
from ..call import Call
from ..settings import Settings
from .embedder import Embedder
from .kept import KeptEmbeddings


@dataclass
class _Fetch:
    """A model on its way to the disk."""

    done: anyio.Event = field(default_factory=anyio.Event)
    error: SemanticsError | None = None


class Models:
    """Gives an embedder for each model. All of them share one engine."""

    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        self.engine: Engine | None = None
        """None until the settings' model is on disk, since that names it."""
        self._settings = settings
        self._group = group
        self._kept = KeptEmbeddings(group)
        self._embedders: dict[str, Embedder] = {}
        self._fetches: dict[str, _Fetch] = {}

    async def default(self, call: Call) -> Embedder:
        """The settings' model."""
        return await self.get(call, self._settings.model)

    async def get(self, call: Call, name: str) -> Embedder:
        """Fetches the model if need be. That goes on when the caller leaves, and is tried again after a failure."""
        while name not in self._embedders:
            call.progress.stage = "loading the model"
            fetch = self._fetches.get(name) or self._start_fetch(name)
            await fetch.done.wait()
            call.progress.stage = "computing"
            if fetch.error:
                raise ModelError(str(fetch.error))
        return self._embedders[name]

    async def on_disk(self, name: str) -> Embedder | None:
        """The model, if that needs no download. Raises SemanticsError if it cannot be read."""
        if name not in self._embedders:
            await self._open(name, fetch=False)
        return self._embedders.get(name)

    def _start_fetch(self, name: str) -> _Fetch:
        fetch = _Fetch()
        self._fetches[name] = fetch
        self._group.start_soon(self._run_fetch, name, fetch)
        return fetch

    async def _run_fetch(self, name: str, fetch: _Fetch) -> None:
        try:
            await self._open(name, fetch=True)
        except SemanticsError as error:
            fetch.error = error
        finally:
            del self._fetches[name]
            fetch.done.set()

    async def _open(self, name: str, *, fetch: bool) -> None:
        """Any failure becomes a SemanticsError, so that it ends the call and not the server."""
        look = partial(describe, self._settings.wanted_for(name), fetch=fetch)
        try:
            model = await anyio.to_thread.run_sync(look, abandon_on_cancel=True)
            if model and name not in self._embedders:
                self.engine = self.engine or self._start_engine(model)
                self._embedders[name] = Embedder(model, self.engine, self._kept)
        except SemanticsError:
            raise
        except Exception as error:
            raise ModelError(f"The model {name} cannot be read ({first_line(error)}). {_advice(error)}") from error

    def _start_engine(self, model: Model) -> Engine:
        config = self._settings.engine_config(model)
        if self._settings.share:
            return SharedEngine(config, self._group)
        engine = LocalEngine(config)
        self._group.start_soon(engine.run)
        return engine


def _advice(error: Exception) -> str:
    if isinstance(error, ImportError):
        return "Install the package again."
    if isinstance(error, MemoryError):
        return "Free some memory, and call again."
    return "Set MCP_SEMANTICS_MODEL to a sentence-transformers model."
