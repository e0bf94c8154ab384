"""The corpora that a server has read, with their embeddings and the background jobs that complete them."""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from ...batching.engine import Engine
from ...errors import InputError
from ..corpora.corpus import Corpus
from ..corpora.document import Document
from ..corpora.documents import DocumentCache
from ..corpora.remarks import field_notes, file_notes
from ..files.walk import Walk
from ..readers.content import ReadOptions
from .embedding import Embedding, fill

MAX_BYTES = 768 << 20
MAX_CORPORA = 16


@dataclass
class Job:
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    done: anyio.Event = field(default_factory=anyio.Event)


@dataclass
class _Reading(Job):
    walk: Walk | None = None
    outcome: Corpus | Exception | None = None
    waiting: int = 0
    is_promised: bool = False
    """A caller ran out of time, and was told that it goes on."""


@dataclass
class _Entry:
    corpus: Corpus
    walk: Walk | None = None
    embeddings: dict[str, Embedding] = field(default_factory=dict[str, Embedding])
    """By prefix. After an edit, the older corpus's stand here until they have handed over their vectors."""
    jobs: dict[str, Job] = field(default_factory=dict[str, Job])

    @property
    def cost(self) -> int:
        return self.corpus.cost + sum(embedding.vectors.nbytes for embedding in self.embeddings.values())


class CorpusCache:
    def __init__(self, engine: Engine, documents: DocumentCache, group: TaskGroup) -> None:
        self._engine = engine
        self._documents = documents
        self._group = group
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._readings: dict[Hashable, _Reading] = {}

    def get(self, key: Hashable) -> Corpus | None:
        if entry := self._entries.get(key):
            self._entries.move_to_end(key)
        return entry and entry.corpus

    async def read(self, walk: Walk, options: ReadOptions, where: str, seconds: float) -> Corpus | None:
        """None if `seconds` pass first. Callers share a reading, and it stops when the last of them leaves early."""
        key = walk.paths, walk.roots, options, where
        with anyio.move_on_after(seconds) as timer:
            while True:
                entry = self._entries.get(key)
                if entry and entry.walk and entry.walk.found_the_same(walk):
                    return self.get(key)
                if key not in self._readings:
                    self._readings[key] = _Reading(walk=walk)
                    self._group.start_soon(self._read, key, walk, options, where)
                reading = self._readings[key]
                reading.waiting += 1
                try:
                    await reading.done.wait()
                finally:
                    reading.waiting -= 1
                    reading.is_promised |= timer.cancel_called
                    if not (reading.waiting or reading.is_promised):
                        reading.scope.cancel()
                if reading.walk and reading.walk.found_the_same(walk) and reading.outcome is not None:
                    if isinstance(reading.outcome, Exception):
                        raise reading.outcome
                    return reading.outcome
        return None

    def embedding(self, corpus: Corpus, prefix: str) -> Embedding | None:
        """The last one of this corpus, or of what it was before an edit."""
        entry = self._entries.get(corpus.key)
        return entry and entry.embeddings.get(prefix)

    def keep(self, embedding: Embedding) -> None:
        entry = self._entries.get(embedding.corpus.key)
        if entry and entry.corpus is embedding.corpus:
            entry.embeddings[embedding.prefix] = embedding

    def job_for(self, embedding: Embedding) -> Job | None:
        entry = self._entries.get(embedding.corpus.key) if self._entries and not embedding.is_complete else None
        return (
            entry.jobs.get(embedding.prefix) if entry and entry.embeddings.get(embedding.prefix) is embedding else None
        )

    def finish_later(self, embedding: Embedding) -> None:
        """Keep the corpus, and embed what it lacks behind every live call."""
        entry = self._entries.setdefault(embedding.corpus.key, _Entry(embedding.corpus))
        if entry.corpus is embedding.corpus and not embedding.is_complete and embedding.prefix not in entry.jobs:
            # Of a shortlist, the engine's cache keeps what the next call needs.
            if len(embedding.items) == len(entry.corpus):
                entry.embeddings[embedding.prefix] = embedding
            entry.jobs[embedding.prefix] = Job()
            self._group.start_soon(self._finish, entry.jobs, embedding)
        self.trim()

    def trim(self) -> None:
        """The newest entry always stays, so that even the largest corpus becomes complete."""
        while len(self._entries) > 1 and (
            len(self._entries) > MAX_CORPORA or sum(entry.cost for entry in self._entries.values()) > MAX_BYTES
        ):
            self._drop(next(iter(self._entries)))

    def _drop(self, key: Hashable) -> dict[str, Embedding]:
        entry = self._entries.pop(key, None)
        for job in entry.jobs.values() if entry else ():
            job.scope.cancel()
        return entry.embeddings if entry else {}

    async def _finish(self, jobs: dict[str, Job], embedding: Embedding) -> None:
        # The next live call meets the same failure, and has somebody to tell.
        with jobs[embedding.prefix].scope, suppress(Exception):
            await fill(self._engine, [embedding.missing()], lambda texts: None, background=True)
        jobs.pop(embedding.prefix).done.set()

    async def _read(self, key: Hashable, walk: Walk, options: ReadOptions, where: str) -> None:
        reading = self._readings[key]
        try:
            with reading.scope:
                documents = await self._documents.read(walk.files, options)
                join = partial(_corpus_of, key, walk, documents, options, where)
                reading.outcome = await anyio.to_thread.run_sync(join, abandon_on_cancel=True)
                is_settled = not any(document.may_heal for document in documents)
                self._entries[key] = _Entry(reading.outcome, walk if is_settled else None, self._drop(key))
                self.trim()
        except Exception as error:
            reading.outcome = error
        finally:
            del self._readings[key]
            reading.done.set()


def _corpus_of(key: Hashable, walk: Walk, documents: list[Document], options: ReadOptions, where: str) -> Corpus:
    notes = [*field_notes(walk, documents, options), *file_notes(walk, documents)]
    if not any(document.texts for document in documents):
        unmet = next((document.unmet for document in documents if document.unmet), None)
        raise InputError(unmet or " ".join([f"`{walk.argument}` gave no text.", *notes, "Name files that hold text."]))
    corpus = Corpus(key, documents, walk.files, notes)
    if options.split == "templates":
        return corpus.with_templates_merged()
    return corpus.meeting(where) if where else corpus
