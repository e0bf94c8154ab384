"""The embeddings that a server keeps between calls, and the background jobs that complete them."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import anyio
from anyio.abc import TaskGroup

from .embedding import Embedding

MAX_BYTES = 768 << 20
MAX_EMBEDDINGS = 16


class EmbeddingKey(NamedTuple):
    """Names an embedding. An edited file keeps its key, so that the new embedding finds the old one's vectors."""

    corpus: Hashable
    fingerprint: str
    prefix: str
    items: bytes = b""
    """Which items, for a shortlist."""


@dataclass
class Job:
    """Work in the background on the rows that an embedding lacks."""

    embedding: Embedding
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    done: anyio.Event = field(default_factory=anyio.Event)


class KeptEmbeddings:
    """The embeddings of whole corpora that were used last, for every model."""

    def __init__(self, group: TaskGroup) -> None:
        self._group = group
        self._embeddings: OrderedDict[EmbeddingKey, Embedding] = OrderedDict()
        self._jobs: dict[EmbeddingKey, Job] = {}

    @property
    def is_empty(self) -> bool:
        return not self._embeddings

    def get(self, key: EmbeddingKey) -> Embedding | None:
        embedding = self._embeddings.get(key)
        if embedding is not None:
            self._embeddings.move_to_end(key)
        return embedding

    def keep(self, key: EmbeddingKey, embedding: Embedding) -> None:
        """Put it in the place of any other of that key."""
        if self._embeddings.get(key) is not embedding:
            self._drop(key)
            self._embeddings[key] = embedding

    def job_for(self, key: EmbeddingKey, embedding: Embedding) -> Job | None:
        """The job that is completing this very embedding."""
        job = self._jobs.get(key)
        return job if job and job.embedding is embedding else None

    def start_job(self, key: EmbeddingKey, embedding: Embedding, work: Callable[[], Awaitable[None]]) -> None:
        """Do the work in the background, unless a job for that key is running."""
        if key in self._jobs:
            return
        job = Job(embedding)
        self._jobs[key] = job
        self._group.start_soon(self._run, key, job, work)

    def trim(self) -> None:
        """Drop the oldest. The newest two always stay, so that even the largest pair of lists becomes complete."""
        while len(self._embeddings) > 2 and self._is_too_full():
            self._drop(next(iter(self._embeddings)))

    def _is_too_full(self) -> bool:
        cost = sum(embedding.vectors.nbytes + embedding.corpus.cost for embedding in self._embeddings.values())
        return len(self._embeddings) > MAX_EMBEDDINGS or cost > MAX_BYTES

    def _drop(self, key: EmbeddingKey) -> None:
        self._embeddings.pop(key, None)
        job = self._jobs.pop(key, None)
        if job:
            job.scope.cancel()

    async def _run(self, key: EmbeddingKey, job: Job, work: Callable[[], Awaitable[None]]) -> None:
        # The next live call meets the same failure, and has somebody to tell.
        with job.scope, suppress(Exception):
            await work()
        if self._jobs.get(key) is job:
            del self._jobs[key]
        job.done.set()
