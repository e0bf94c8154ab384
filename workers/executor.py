"""The interface between the batcher and whatever takes its batches: the local pool, a service or a cluster."""

from dataclasses import dataclass
from typing import NotRequired, Protocol, TypedDict

from ..errors import ModelError
from .models.spec import Model


@dataclass(frozen=True)
class Batch:
    """Texts of one model that are encoded together."""

    model: Model
    texts: list[str]
    is_background: bool = False
    """Whether nobody waits for it, so that it may run at a low priority."""


class WorkerFault(Exception):
    """A batch, a load or a start went wrong.

    `outside` means that it looks like somebody else's kill or freeze. `survived` means that the worker can go on.
    """

    def __init__(self, cause: str, *, outside: bool = False, survived: bool = False) -> None:
        super().__init__(cause)
        self.outside = outside
        self.survived = survived


class WorkerStatus(TypedDict):
    """One live worker, as the status shows it."""

    pid: int
    cores: list[int]
    node: NotRequired[str]


class Work(Protocol):
    """What an executor asks of the batcher. All but the wait are synchronous, so no decision straddles an await.

    A batch that was taken comes back through exactly one of `finish`, `retry`, `put_back` and `give_up`.
    """

    def has_work(self) -> bool: ...

    async def wait_for_work(self) -> None: ...

    def take(self, idle_workers: int, busy_workers: int = 0) -> Batch:
        """The next batch. There must be work."""
        ...

    def finish(self, batch: Batch, vectors: list[bytes]) -> None: ...

    def retry(self, batch: Batch, fault: WorkerFault) -> None:
        """Run a failed batch again in halves, since one of its texts may be the cause."""
        ...

    def put_back(self, batch: Batch) -> None:
        """Queue a batch again as it is, and blame no text."""
        ...

    def give_up(self, batch: Batch, error: ModelError) -> None:
        """Fail the calls that wait for this batch, and blame no text."""
        ...

    def is_wanted(self, batch: Batch) -> bool: ...

    def abort(self, error: ModelError, model: Model | None = None) -> None:
        """Fail every call, or every call of one model."""
        ...


class Executor(Protocol):
    """What encodes batches. It is made as `Executor(model, size, cache_dir, idle_seconds)`, for the default model."""

    async def run(self, work: Work) -> None: ...

    def warm_up(self) -> None:
        """Get ready, since a call is likely soon."""
        ...

    def describe(self) -> list[WorkerStatus]:
        """Its live workers."""
        ...
