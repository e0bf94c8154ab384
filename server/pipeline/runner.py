"""Take what a tool has fitted on the sample to every item."""

import copy
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import anyio
import numpy as np

from ..call import Progress
from ..embedding.embedding import Embedding
from ..items.source import Chunk, ItemSource
from ..items.spool import SpooledSource
from ..tasks import companions
from .arguments import Arguments
from .call import ToolCall
from .checkpoints import Checkpoints
from .released_jobs import released_checkpoints
from .totals import Results
from .vectors import Embedded

CHUNKS_AT_ONCE = 6
"""So many are at the engine together, so that its workers, a service or a cluster never wait for the reading."""
_LEAST_AGREEMENT = 0.9


@dataclass(frozen=True)
class Step:
    """What a tool does with each chunk."""

    name: str
    dtype: np.dtype
    measure: Callable[[Embedded], np.ndarray]
    """Gives one entry for each embedded item. It blocks, and is called for one chunk at a time."""
    basis: object = None
    """All that the entries depend on beside the texts and the model, as JSON can write it."""
    is_bulky: bool = False
    """Its checkpoints take too much room to keep once the job has ended well."""


async def apply(call: ToolCall, arguments: Arguments, source: ItemSource, sample: Embedded, step: Step) -> Results:
    """An entry for each item. Those of a large source are on disk, where a job that was stopped finds them again."""
    if not isinstance(source, SpooledSource):
        entries = await call.in_thread(partial(step.measure, sample), items=source.count)
        return Results(entries, sample.indices)
    with call.jobs.explaining_disk_faults():
        checkpoints = await call.in_thread(partial(_open_checkpoints, call, arguments, source, sample, step))
        await _Pass(call, source, sample, step, checkpoints).run()
    return Results(checkpoints, range(source.count))


def _open_checkpoints(
    call: ToolCall, arguments: Arguments, source: SpooledSource, sample: Embedded, step: Step
) -> Checkpoints:
    """Those that the same step wrote for the same texts, whatever their files are called or when they were saved."""
    fingerprint = sample.embedder.model.fingerprint
    job = [step.name, arguments.job_description(), [file.real for file in source.files], fingerprint]
    path = call.open_files.enter_context(call.jobs.checkpoint_file(job, [source.digest(), step.basis], step.is_bulky))
    released = None if path.exists() else released_checkpoints(call, arguments, fingerprint, step.name)
    if released and _agree(released, source, sample, step):
        released.replace(path)
    return call.open_files.enter_context(closing(Checkpoints(path, step.dtype, source.chunk_sizes)))


def _agree(path: Path, source: SpooledSource, sample: Embedded, step: Step) -> bool:
    """Whether the checkpoints of a release, which do not say what they are of, fit the items of the sample."""
    with closing(Checkpoints(path, step.dtype, source.chunk_sizes)) as checkpoints:
        is_done = sample.indices < len(checkpoints)
        stored = checkpoints[sample.indices[is_done]]
    measured = step.measure(sample)[is_done]
    if step.dtype.names:
        stored = stored[step.dtype.names[0]]
        measured = measured[step.dtype.names[0]]
    return bool(is_done.any() and np.isclose(stored, measured, atol=1e-4).mean() >= _LEAST_AGREEMENT)


@dataclass
class _Request:
    """A chunk on its way through the engine."""

    chunk: Chunk
    done: anyio.Event = field(default_factory=anyio.Event)
    outcome: Embedding | Exception | None = None
    """None for a chunk that has no items."""


class _Pass:
    """The model reads each chunk that has no checkpoint yet. Chunks end in their order."""

    def __init__(
        self, call: ToolCall, source: SpooledSource, sample: Embedded, step: Step, checkpoints: Checkpoints
    ) -> None:
        self._call = call
        self._source = source
        self._sample = sample
        self._step = step
        self._checkpoints = checkpoints

    async def run(self) -> None:
        call = self._call
        call.progress.begin("embedding", self._source.count)
        chunks = self._source.chunks(skipped=self._checkpoints.chunk_count)
        waiting = deque[_Request]()
        async with companions() as group:
            while chunk := await call.in_thread(partial(next, chunks, None)):
                waiting.append(_Request(chunk))
                group.start_soon(self._embed, waiting[-1])
                if len(waiting) > CHUNKS_AT_ONCE:
                    await self._finish(waiting.popleft())
            while waiting:
                await self._finish(waiting.popleft())
        call.progress.stage = "computing"

    async def _embed(self, request: _Request) -> None:
        # The job's own progress counts the rows that are wholly done.
        quiet_call = copy.copy(self._call)
        quiet_call.progress = Progress()
        try:
            if len(request.chunk.indices):
                embedding = await self._call.in_thread(partial(self._prepare, request.chunk))
                await self._sample.embedder.fill(quiet_call, [embedding.missing()])
                request.outcome = embedding
        except Exception as error:
            request.outcome = error
        request.done.set()

    def _prepare(self, chunk: Chunk) -> Embedding:
        of_sample = self._sample.embedding
        corpus = self._sample.as_read(chunk.corpus) if self._sample.as_read else chunk.corpus
        embedding = Embedding(corpus, self._sample.embedder.tokens, of_sample.prefix, of_sample.argument)
        embedding.adopt(of_sample)
        return embedding

    async def _finish(self, request: _Request) -> None:
        await request.done.wait()
        if isinstance(request.outcome, Exception):
            raise request.outcome
        await self._call.in_thread(partial(self._measure, request.chunk, request.outcome))
        self._call.progress.done = len(self._checkpoints)

    def _measure(self, chunk: Chunk, embedding: Embedding | None) -> None:
        entries = np.empty(0, self._step.dtype)
        if embedding is not None:
            offsets, vectors = embedding.means()
            entries = self._step.measure(Embedded(chunk, offsets, vectors, embedding, self._sample.embedder))
        self._checkpoints.add(entries)


def vectors_step(sample: Embedded) -> Step:
    """The step whose entries are the vectors themselves."""
    return Step("vectors", np.dtype(("<f4", sample.vectors.shape[1:])), lambda items: items.vectors, is_bulky=True)
