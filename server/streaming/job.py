"""One streamed job: its tables, its folder, and the pass in which the model reads every item."""

import copy
import errno
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import anyio
import numpy as np
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream

from ...errors import BadTextError, InputError, SemanticsError
from ...workers import VERSION
from ..call import Progress
from ..corpora.chunks import Chunk
from ..corpora.corpus import Corpus
from ..corpora.large_tables import LargeTables
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..files.file import stamp_of
from ..tasks import companions
from ..tools.arguments import Arguments
from ..tools.call import ToolCall
from .checkpoints import Checkpoints
from .folder import job_folder
from .survey import Survey, survey

CHUNKS_IN_FLIGHT = 6
"""So many are at the engine at once, so that its workers, a service or a cluster never wait for the reading."""

Stage = Literal["reading the files", "embedding", "computing"]

_NOT_PART_OF_A_JOB = {"brief", "max_chars", "offset"}
_DISK_FULL = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC), errno.EFBIG)


@dataclass(frozen=True)
class Step:
    """What a job does with each chunk. Its functions block, and are called for one chunk at a time, in order."""

    name: str
    """Of its checkpoints."""
    dtype: np.dtype
    measure: Callable[[Chunk, Embedding], np.ndarray]
    """Gives one entry for each item. It is not called for a chunk that an earlier run has done."""
    take: Callable[[Chunk, np.ndarray], None]
    """Gets every chunk with those entries."""
    prefix: str = ""
    texts_of: Callable[[Chunk], list[str]] = field(default=lambda chunk: chunk.texts)
    """What the model is to read of the items."""


@dataclass
class _Flight:
    """A chunk on its way through the engine."""

    chunk: Chunk
    recalled: np.ndarray | None
    done: anyio.Event = field(default_factory=anyio.Event)
    outcome: Embedding | Exception | None = None


class Job:
    """A call that streams through tables."""

    def __init__(self, call: ToolCall, arguments: Arguments, tables: LargeTables, cache_dir: Path) -> None:
        self.call = call
        self.arguments = arguments
        self.tables = tables
        self._cache_dir = cache_dir
        call.is_bulk = True

    def on(self, tables: LargeTables, arguments: Arguments) -> "Job":
        """The part of this job that is about a second list."""
        return Job(self.call, arguments, tables, self._cache_dir)

    def progress_in(self, stage: Stage, count: int) -> Callable[[int], None]:
        """Begin a stage of `count` items. The function takes how many are done."""
        progress = self.call.progress
        progress.stage = stage
        progress.done = 0
        progress.total = count
        return partial(setattr, progress, "done")

    async def survey(
        self, sample_size: int, wanted: Collection[int] = (), visit: Callable[[Chunk], None] | None = None
    ) -> Survey:
        """Go through the tables for the first time."""
        result = await self.call.in_thread(partial(survey, self.tables, self.call.progress, sample_size, wanted, visit))
        self.call.notes += self.tables.notes
        self.call.progress.done = 0
        return result

    @contextmanager
    def folder(self, embedder: Embedder) -> Iterator[Path]:
        """The job's folder. It is the same for the same arguments, files and model. Raises SemanticsError."""
        files = [(file.real, file.shown, file.stamp[:2]) for walk in self.call.walks for file in walk.files]
        arguments = self.arguments.model_dump_json(exclude=_NOT_PART_OF_A_JOB)
        identity = [VERSION, type(self.arguments).__name__, arguments, sorted(set(files)), embedder.model.fingerprint]
        try:
            with job_folder(self._cache_dir, identity) as folder:
                yield folder
        except OSError as error:
            cause = "The disk is full" if error.errno in _DISK_FULL else f"Writing failed ({error.strerror})"
            raise SemanticsError(
                f"{cause} at {self._cache_dir}, so the job is not finished. Make room and run it again, and it goes on "
                "from where it was. MCP_SEMANTICS_CACHE_DIR chooses another folder."
            ) from None

    async def run(self, embedder: Embedder, folder: Path, step: Step, count: int) -> None:
        """Take all `count` items through a step. Raises OSError and SemanticsError."""
        progress = self.call.progress
        self.progress_in("embedding", count)
        send, receive = anyio.create_memory_object_stream[_Flight](CHUNKS_IN_FLIGHT - 1)
        with Checkpoints(folder / step.name, step.dtype) as checkpoints, send, receive:
            async with companions() as group:
                group.start_soon(self._start_flights, embedder, step, checkpoints, send)
                await self._end_flights(step, checkpoints, receive)
        self.refuse_if_changed(progress.done == count)
        progress.stage = "computing"

    def recalled(self, folder: Path, name: str, dtype: np.dtype) -> Iterator[tuple[Chunk, np.ndarray]]:
        """One more pass, with what a step gave for each chunk. It blocks, and may outlast the call."""
        with Checkpoints(folder / name, dtype) as checkpoints:
            for chunk in self.tables.again().chunks():
                entries = checkpoints.recall(len(chunk.texts))
                self.refuse_if_changed(entries is not None)
                assert entries is not None
                yield chunk, entries

    def refuse_if_changed(self, has_same_count: bool = True) -> None:
        """Rows that came from two versions of a file must not pass for an answer."""
        for file in self.tables.files:
            try:
                is_same = stamp_of(os.stat(file.real))[:2] == file.stamp[:2]
            except OSError:
                is_same = False
            if not is_same or not has_same_count:
                raise InputError(f"{file.shown} changed while the job read it. Run the job again, or on a copy.")

    async def _start_flights(
        self, embedder: Embedder, step: Step, checkpoints: Checkpoints, send: MemoryObjectSendStream[_Flight]
    ) -> None:
        chunks = self.tables.chunks()
        async with anyio.create_task_group() as group:
            while True:
                try:
                    chunk = await self.call.in_thread(partial(next, chunks, None))
                    recalled = None if chunk is None else checkpoints.recall(len(chunk.texts))
                except Exception as error:
                    failed = _Flight(Chunk(0, 0), None, outcome=error)
                    failed.done.set()
                    await send.send(failed)
                    break
                if chunk is None:
                    break
                flight = _Flight(chunk, recalled)
                group.start_soon(self._fly, embedder, step, flight)
                await send.send(flight)
        send.close()

    async def _fly(self, embedder: Embedder, step: Step, flight: _Flight) -> None:
        try:
            if flight.recalled is None and flight.chunk.texts:
                flight.outcome = await self._embed(embedder, step, flight.chunk)
        except Exception as error:
            flight.outcome = error
        flight.done.set()

    async def _embed(self, embedder: Embedder, step: Step, chunk: Chunk) -> Embedding:
        # The job's own progress counts the rows that are wholly done.
        quiet_call = copy.copy(self.call)
        quiet_call.progress = Progress()

        def prepare() -> Embedding:
            corpus = Corpus.inline(step.texts_of(chunk))
            embedding = Embedding(corpus, embedder.tokens, step.prefix, self.tables.walk.argument)
            sample = self.call.item_embedding
            if sample and sample.prefix == step.prefix:
                embedding.adopt(sample)
            return embedding

        embedding = await self.call.in_thread(prepare)
        try:
            await embedder.fill(quiet_call, [embedding.missing()])
        except InputError as error:
            if isinstance(error.__cause__, BadTextError):
                raise self._blame(chunk, embedding, error.__cause__) from None
            raise
        return embedding

    async def _end_flights(
        self, step: Step, checkpoints: Checkpoints, receive: MemoryObjectReceiveStream[_Flight]
    ) -> None:
        def finish(flight: _Flight) -> None:
            entries = flight.recalled
            if entries is None:
                entries = np.empty(0, step.dtype)
                if isinstance(flight.outcome, Embedding):
                    entries = step.measure(flight.chunk, flight.outcome)
                checkpoints.add(entries)
            step.take(flight.chunk, entries)

        async for flight in receive:
            await flight.done.wait()
            if isinstance(flight.outcome, Exception):
                raise flight.outcome
            await self.call.in_thread(partial(finish, flight))
            self.call.progress.done += len(flight.chunk.texts)

    def _blame(self, chunk: Chunk, embedding: Embedding, cause: BadTextError) -> InputError:
        window = np.argmax(embedding.row_of_window == cause.position)
        item = chunk.item(int(np.searchsorted(embedding.starts, window, "right")) - 1)
        place = f"{self.tables.files[chunk.owner].shown}:{item.row.line}"
        return InputError(
            f"The encoder fails on the text at {place}: {cause}. Leave it out with `where`, or change it."
        )
