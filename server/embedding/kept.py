"""The embeddings that a server keeps between calls, and the background jobs that complete them."""

from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import anyio
from anyio.abc import TaskGroup

from ..lru import Lru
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
        # Two always stay, so that even the largest pair of lists becomes complete.
        self._embeddings = Lru[EmbeddingKey, Embedding](MAX_EMBEDDINGS, most_cost=MAX_BYTES, least=2)
        self._jobs: dict[EmbeddingKey, Job] = {}

    @property
    def is_empty(self) -> bool:
        return not self._embeddings

    def get(self, key: EmbeddingKey) -> Embedding | None:
        return self._embeddings.get(key)

    def keep(self, key: EmbeddingKey, embedding: Embedding) -> None:
        """Put it in the place of any other of that key."""
        if self._embeddings.get(key) is not embedding:
            self._stop_job(key)
        for pushed_out in self._embeddings.put(key, embedding, embedding.vectors.nbytes + embedding.corpus.cost):
            self._stop_job(pushed_out)

    def weigh_again(self, key: EmbeddingKey) -> None:
        """An embedding's vectors take their room when the first of them arrives."""
        embedding = self.get(key)
        if embedding is not None:
            self.keep(key, embedding)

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

    def _stop_job(self, key: EmbeddingKey) -> None:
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
