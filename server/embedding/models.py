"""The models that a server uses, by name. None is looked for until a call needs it."""

import math
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...batching.engine import Engine, LocalEngine
from ...batching.shared.client import SharedEngine
from ...errors import OUT_OF_DESCRIPTORS, ModelError, SemanticsError, first_line, is_out_of_descriptors
from ...workers.backends import describe
from ...workers.models.catalogue import MULTILINGUAL, RETRIEVAL, PinnedModel
from ...workers.models.folder import stamp
from ...workers.models.progress import progress_of
from ...workers.models.spec import Model
from ..call import Call
from ..settings import Settings
from .embedder import Embedder
from .kept import KeptEmbeddings
from .language import Languages
from .read_ahead import ReadAhead

FURTHER_MODEL_SECONDS = 15.0
"""A call with a deadline waits for the download of a further model until that has run so long."""

_STALLED_SECONDS = 8.0
_RETRY_SECONDS = 60.0
_POLL_SECONDS = 0.2


class NotHereError(Exception):
    """A further model cannot be had now. The message says why, and how to get it."""


@dataclass
class _Fetch:
    """A model on its way to the disk."""

    started: float = field(default_factory=time.monotonic)
    done: anyio.Event = field(default_factory=anyio.Event)
    error: SemanticsError | None = None
    _bytes: int = 0
    _last_moved: float = field(default_factory=time.monotonic)

    def is_stalled(self, done_bytes: int) -> bool:
        if done_bytes != self._bytes:
            self._bytes = done_bytes
            self._last_moved = time.monotonic()
        return time.monotonic() > self._last_moved + _STALLED_SECONDS


class Models:
    """Gives an embedder for each model. All of them share one engine."""

    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        self.engine: Engine | None = None
        """None until the settings' model is on disk, since that names it."""
        self.has_one_model = settings.has_one_model
        self.languages = Languages()
        self.read_ahead = ReadAhead(settings, group)
        self._settings = settings
        self._group = group
        self._kept = KeptEmbeddings(group)
        self._embedders: dict[str, Embedder] = {}
        self._fetches: dict[str, _Fetch] = {}
        """The last one of each model."""

    async def default(self, call: Call) -> Embedder:
        """The settings' model. Its download goes on when the caller leaves, and is tried again after a failure."""
        name = self._settings.model
        while name not in self._embedders:
            fetch = self._fetches.get(name)
            if fetch is None or fetch.done.is_set():
                fetch = self._start_fetch(name)
            call.progress.stage = "loading the model"
            await fetch.done.wait()
            call.progress.stage = "computing"
            if fetch.error:
                raise ModelError(str(fetch.error))
        return self._embedders[name]

    async def further(self, call: Call, pinned: PinnedModel) -> Embedder:
        """Another model, which is fetched if that is quick. Raises NotHereError rather than keep a call waiting."""
        name = pinned.name
        if name in self._embedders:
            return self._embedders[name]
        if self._settings.encoder in ("remote", "hash"):
            raise NotHereError(f"the {self._settings.encoder} encoder runs no further model.")
        await self.default(call)
        try:
            embedder = await self.on_disk(name)
        except SemanticsError as error:
            raise NotHereError(str(error)) from None
        if embedder is not None:
            return embedder

        fetch = self._fetches.get(name)
        if fetch is None or (fetch.done.is_set() and time.monotonic() > fetch.started + _RETRY_SECONDS):
            fetch = self._start_fetch(name)
        await _follow(call, name, fetch)
        if name in self._embedders:
            return self._embedders[name]
        raise NotHereError(_why_not_here(pinned, fetch))

    async def on_disk(self, name: str) -> Embedder | None:
        """The model, if that needs no download. Raises SemanticsError if it cannot be read."""
        if name not in self._embedders:
            await self._open(name, fetch=False)
        return self._embedders.get(name)

    async def likely_for_questions(self) -> Embedder | None:
        """The model that an English question on files gets, if it runs on this computer and needs no download."""
        if self.has_one_model or self._settings.wanted().address:
            return None
        # The settings' model names the engine.
        default = await self.on_disk(self._settings.model)
        return default and await self.on_disk(RETRIEVAL.name)

    def are_current(self) -> bool:
        """Whether the files of each model in use are as they were when it was opened."""
        models = [embedder.model for embedder in self._embedders.values()]
        return all(stamp(Path(model.folder)) == model.stamp for model in models if model.folder)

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
    if is_out_of_descriptors(error):
        return OUT_OF_DESCRIPTORS
    if isinstance(error, MemoryError):
        return "Free some memory, and call again."
    return "Set MCP_SEMANTICS_MODEL to a sentence-transformers model."


async def _follow(call: Call, name: str, fetch: _Fetch) -> None:
    """Wait for a download while it moves, and while the call has time for it."""
    give_up = math.inf
    if math.isfinite(call.seconds):
        give_up = min(fetch.started + FURTHER_MODEL_SECONDS, time.monotonic() + call.seconds_left / 3)
    call.progress.stage = "loading the model"
    while not fetch.done.is_set() and time.monotonic() < give_up:
        download = progress_of(name)
        call.progress.detail = str(download or "")
        if fetch.is_stalled(download.done_bytes if download else 0):
            break
        with anyio.move_on_after(_POLL_SECONDS):
            await fetch.done.wait()
    call.progress.stage = "computing"
    call.progress.detail = ""


def _why_not_here(pinned: PinnedModel, fetch: _Fetch) -> str:
    if not fetch.done.is_set():
        return f"{pinned.name} ({pinned.megabytes} MB) is still downloading. Call again in a minute."
    option = " --multilingual" if pinned is MULTILINGUAL else ""
    return f"{pinned.name} ({pinned.megabytes} MB) could not be fetched. Run `local-semantics download{option}` online."
