"""Between the batcher and whatever takes its batches: the local pool, a service or a cluster."""

from typing import Any, Protocol

from ..errors import ModelError
from .process import WorkerFault


class Work(Protocol):
    """What a taker asks of the batcher. All but the wait are synchronous, so no decision straddles an await."""

    @property
    def took_background(self) -> bool: ...

    def has_work(self) -> bool: ...

    async def wait_for_work(self) -> None: ...

    def take(self, idle_workers: int, busy_workers: int = 0) -> list[str]: ...

    def finish(self, batch: list[str], vectors: list[bytes]) -> None: ...

    def retry(self, batch: list[str], fault: WorkerFault) -> None:
        """The batch failed, perhaps for one of its texts."""
        ...

    def is_wanted(self, batch: list[str]) -> bool: ...

    def give_up(self, batch: list[str], error: ModelError) -> None:
        """The calls that wait for this batch fail, and no text is blamed."""
        ...

    def abort(self, error: ModelError) -> None: ...


class Taker(Protocol):
    """Made as `Taker(model, size, cache_dir, idle_seconds)`."""

    async def run(self, work: Work) -> None: ...

    def warm_up(self) -> None:
        """A call is likely soon."""
        ...

    def describe(self) -> list[dict[str, Any]]:
        """Its live workers."""
        ...
