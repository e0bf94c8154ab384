"""What lives as long as a server, a command or a `Semantics`. Nothing is loaded until a call needs it."""

from typing import Any

from anyio.abc import TaskGroup

from ..batching.cache.folder import computer_folder
from ..batching.engine import LocalEngine
from ..errors import SemanticsError
from ..workers import VERSION
from ..workers.cores import default_workers
from ..workers.models.spec import Model
from .call import Threads
from .corpora.corpora import Corpora
from .corpora.documents import DocumentCache
from .embedding.models import Models
from .settings import Settings

_NOT_ON_DISK = "The model is not on disk yet. The first call, or `local-semantics download`, fetches it."


class Runtime:
    """The corpora, the models and the threads that all calls share."""

    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        self._settings = settings
        # The index may have half as much of the disk as the vectors.
        index_bytes = int(settings.disk_mb * 2**20) // 2
        documents = DocumentCache(computer_folder(settings.cache_dir), index_bytes, default_workers())
        self.corpora = Corpora(documents, group)
        self.models = Models(settings, group)
        self.threads = Threads(settings.workers)

    async def status(self) -> dict[str, Any]:
        """The engine, its workers and its caches. It never downloads, and never starts an engine or a worker."""
        status: dict[str, Any] = {"version": VERSION, "shared": self._settings.share, "running": True}
        if not self._settings.share:
            status["not_shared_because"] = "MCP_SEMANTICS_SHARE is 0"
        problem = _NOT_ON_DISK
        try:
            await self.models.on_disk(self._settings.model)
        except SemanticsError as error:
            problem = str(error)
        if self.models.engine:
            return status | await self.models.engine.status()
        return status | await self._status_without_engine() | {"running": False, "note": problem}

    async def _status_without_engine(self) -> dict[str, Any]:
        settings = self._settings
        wanted = Model(settings.model, settings.encoder, settings.precision, window=0)
        return await LocalEngine(settings.engine_config(wanted)).status()
