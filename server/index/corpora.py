"""The corpora that a server has read, with their vectors and the background jobs that complete them."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...batching.engine import Engine
from ...errors import SemanticsError
from ..sources.document import ReadOptions
from ..sources.passages.splitter import Splitter
from ..sources.walk import Walk
from .corpus import Corpus
from .documents import DocumentCache
from .embedding import Embedding, fill, missing

MAX_BYTES = 768 << 20
MAX_CORPORA = 16


@dataclass(eq=False)
class Entry:
    key: Hashable
    corpus: Corpus
    walk: Walk | None = None
    embeddings: dict[str, Embedding] = field(default_factory=dict[str, Embedding])
    """By prefix."""
    jobs: dict[str, anyio.CancelScope] = field(default_factory=dict[str, anyio.CancelScope])

    def embedding(self, prefix: str, argument: str) -> Embedding:
        if prefix not in self.embeddings:
            self.embeddings[prefix] = Embedding(self.corpus, prefix, argument)
        return self.embeddings[prefix]

    @property
    def cost(self) -> int:
        return self.corpus.cost + sum(embedding.vectors.nbytes for embedding in self.embeddings.values())


@dataclass
class _Reading:
    walk: Walk
    done: anyio.Event = field(default_factory=anyio.Event)
    outcome: Entry | Exception | None = None


class CorpusCache:
    def __init__(self, engine: Engine, splitter: Splitter, group: TaskGroup) -> None:
        self._engine = engine
        self._shelf = DocumentCache(splitter)
        self._group = group
        self._entries: OrderedDict[Hashable, Entry] = OrderedDict()
        self._readings: dict[Hashable, _Reading] = {}
        self._threads = anyio.CapacityLimiter(8)

    def get(self, key: Hashable) -> Entry | None:
        if key in self._entries:
            self._entries.move_to_end(key)
        return self._entries.get(key)

    async def read(self, walk: Walk, recipe: ReadOptions) -> Entry:
        """The library owns the reading, so callers share it and it goes on when they leave."""
        key = walk.key, recipe
        while True:
            entry = self.get(key)
            if entry and entry.walk and entry.walk.found_the_same(walk):
                return entry
            if key not in self._readings:
                self._readings[key] = _Reading(walk)
                self._group.start_soon(self._read, key, recipe, entry)
            reading = self._readings[key]
            await reading.done.wait()
            if reading.walk.found_the_same(walk) and reading.outcome is not None:
                if isinstance(reading.outcome, Exception):
                    raise reading.outcome
                return reading.outcome

    def finish_later(self, entry: Entry) -> None:
        """Keep the entry, and embed what it lacks behind every live call."""
        if self.get(entry.key) is None:
            self._entries[entry.key] = entry
        if self._entries[entry.key] is entry:
            for prefix, embedding in entry.embeddings.items():
                if not embedding.is_complete and prefix not in entry.jobs:
                    entry.jobs[prefix] = anyio.CancelScope()
                    self._group.start_soon(self._finish, entry, embedding)
        self.trim()

    def trim(self) -> None:
        """The newest entry always stays, so that even the largest corpus becomes complete."""
        while len(self._entries) > 1 and (
            len(self._entries) > MAX_CORPORA or sum(entry.cost for entry in self._entries.values()) > MAX_BYTES
        ):
            self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> None:
        if entry := self._entries.pop(key, None):
            for job in entry.jobs.values():
                job.cancel()

    async def _finish(self, entry: Entry, embedding: Embedding) -> None:
        # The next live call meets the same failure, and has somebody to tell.
        with entry.jobs[embedding.prefix], suppress(SemanticsError):
            await fill(self._engine, [missing(embedding)], lambda texts, characters: None, background=True)
        del entry.jobs[embedding.prefix]

    async def _read(self, key: Hashable, recipe: ReadOptions, older: Entry | None) -> None:
        reading, closing = self._readings[key], threading.Event()
        inherited = list(older.embeddings.values()) if older else []

        def checkpoint() -> None:
            if closing.is_set():
                raise SemanticsError("The server is closing.")

        def read() -> Entry:
            entry = Entry(key, self._shelf.read(reading.walk, recipe, checkpoint), reading.walk)
            for embedding in inherited:
                entry.embedding(embedding.prefix, embedding.argument).adopt(embedding)
            return entry

        try:
            reading.outcome = await anyio.to_thread.run_sync(read, abandon_on_cancel=True, limiter=self._threads)
            self._drop(key)
            self._entries[key] = reading.outcome
            self.trim()
        except Exception as error:
            reading.outcome = error
        finally:
            closing.set()
            del self._readings[key]
            reading.done.set()
