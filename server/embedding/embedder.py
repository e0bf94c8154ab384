"""A corpus in, vectors out, for one model."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial

import anyio
import anyio.to_thread
import numpy as np

from ...batching.engine import Engine
from ...errors import BadTextError
from ...workers.memo import WordMemo
from ...workers.models.catalogue import MULTILINGUAL
from ...workers.models.spec import Model
from ...workers.models.tokens import Tokens
from ...workers.models.words import WordTable
from ..call import FEW_ITEMS, Call
from ..items.corpus import Corpus
from .embedding import Embedding, RowRequest
from .kept import EmbeddingKey, KeptEmbeddings

_JOB_POLL_SECONDS = 0.25
_REMEMBERED_WORDS = 20_000


class Embedder:
    """One model, as the tools use it: `prepare` an embedding, then `fill` it."""

    def __init__(self, model: Model, engine: Engine, kept: KeptEmbeddings) -> None:
        self.model = model
        self.is_multilingual = model.name == MULTILINGUAL.name and model.centred
        """Whether it is the one that a call in another language gets."""
        self.tokens = Tokens(model)
        self.words = WordTable(model, self.tokens)
        self._token_counts = WordMemo(self.tokens.count, _REMEMBERED_WORDS)
        self._fingerprint = model.fingerprint
        self._engine = engine
        self._kept = kept

    def knows_word(self, word: str) -> bool:
        """Whether the model has a word whole in its vocabulary."""
        return self._token_counts[word] == 1

    async def prepare(
        self, call: Call, corpus: Corpus, prefix: str, argument: str, items: np.ndarray | None = None
    ) -> Embedding:
        """An embedding of some items or of all, with the vectors that this server already holds for it."""
        key = self._key(corpus, prefix)
        older = None
        if items is None and not self._kept.is_empty:
            older = self._kept.get(key)
        # The key of inline texts is those texts.
        if older and (older.corpus is corpus or not corpus.files):
            return older

        def make() -> Embedding:
            embedding = Embedding(corpus, self.tokens, prefix, argument, items)
            if older:
                embedding.adopt(older)
            return embedding

        is_slight = not corpus.files and len(corpus) <= FEW_ITEMS and self.tokens.surely_fit(*corpus.texts)
        if is_slight:
            return call.on_loop(make)
        embedding = await call.in_thread(make, items=len(corpus if items is None else items))
        if items is None and corpus.files and not call.is_bulk:
            self._kept.keep(key, embedding)
        return embedding

    async def fill(
        self, call: Call, requests: Sequence[RowRequest], *, reserve: float = 0, patience: float = 0
    ) -> None:
        """Wait for the rows, which come in the order of the requests.

        It gives up when `reserve` seconds of the call are left, or when the last request's embedding would take more
        than `patience` seconds. Then the embeddings are incomplete.
        """
        progress = call.progress
        progress.stage = "embedding"
        progress.total = progress.done + sum(len(request.rows) for request in requests)
        last = requests[-1].embedding

        def on_arrival(count: int) -> None:
            progress.done += count
            if patience and last.pace.seconds_to_go() > patience:
                timer.cancel()

        with anyio.move_on_after(call.seconds_left - min(reserve, call.seconds / 3)) as timer:
            if self._is_left_to_job(requests[-1]):
                await request_rows(self._engine, self.model, requests[:-1], on_arrival)
                await self._follow_job(call, last, on_arrival)
                requests = [last.missing()]
            await request_rows(self._engine, self.model, requests, on_arrival, bulk=call.is_bulk)
        progress.stage = "computing"
        call.seconds_for_maths = call.seconds_left
        if last.corpus.files:
            self._kept.weigh_again(self._key(last.corpus, last.prefix))

    def finish_later(self, embedding: Embedding) -> None:
        """Embed what it lacks behind every live call, so that the same call later goes on from there."""
        if embedding.is_complete:
            return
        key = self._key(embedding.corpus, embedding.prefix)
        if embedding.is_of_all:
            self._kept.keep(key, embedding)
        else:
            # Of a shortlist, the engine's cache keeps what the next call needs.
            key = key._replace(items=embedding.items.tobytes())
        work = partial(request_rows, self._engine, self.model, [embedding.missing()], background=True)
        self._kept.start_job(key, embedding, work)

    async def warm(self, corpus: Corpus, items: np.ndarray) -> None:
        """Bring the vectors that a search needs for these items into the cache, behind every live call."""
        make = partial(Embedding, corpus, self.tokens, self.model.passage_prefix, "paths", items)
        embedding = await anyio.to_thread.run_sync(make, abandon_on_cancel=True)
        await request_rows(self._engine, self.model, [embedding.missing()], background=True)

    def _key(self, corpus: Corpus, prefix: str) -> EmbeddingKey:
        return EmbeddingKey(corpus.key, self._fingerprint, prefix)

    def _is_left_to_job(self, request: RowRequest) -> bool:
        """Whether a job is already at all that is wanted. A request for a few rows goes ahead of the job."""
        embedding = request.embedding
        if self._kept.is_empty or len(request.rows) < np.count_nonzero(~embedding.has_row):
            return False
        return self._kept.job_for(self._key(embedding.corpus, embedding.prefix), embedding) is not None

    async def _follow_job(self, call: Call, embedding: Embedding, on_arrival: Callable[[int], None]) -> None:
        key = self._key(embedding.corpus, embedding.prefix)
        while job := self._kept.job_for(key, embedding):
            with anyio.move_on_after(_JOB_POLL_SECONDS):
                await job.done.wait()
            lacking = int(np.count_nonzero(~embedding.has_row))
            on_arrival(call.progress.total - lacking - call.progress.done)


async def request_rows(
    engine: Engine,
    model: Model,
    requests: Sequence[RowRequest],
    on_arrival: Callable[[int], None] | None = None,
    *,
    background: bool = False,
    bulk: bool = False,
) -> None:
    """Store each vector in its embedding as it arrives. `on_arrival` hears how many each delivery had."""
    texts: list[str] = []
    for embedding, rows in requests:
        texts += [embedding.prefix + embedding.texts[row] for row in rows.tolist()]
    if not texts:
        return
    starts = [0, *itertools.accumulate(len(request.rows) for request in requests)]

    async def deliver(delivered: list[int], data: bytes) -> None:
        positions = np.array(delivered)
        vectors = np.frombuffer(data, "<f4").reshape(len(delivered), -1)
        # In order, each embedding's share is a slice, which needs no copy. Cached vectors arrive so.
        if delivered != sorted(delivered):
            order = np.argsort(positions)
            positions = positions[order]
            vectors = vectors[order]
        cuts = np.searchsorted(positions, starts).tolist()
        for number, (embedding, rows) in enumerate(requests):
            share = slice(cuts[number], cuts[number + 1])
            if share.start < share.stop:
                embedding.store(rows[positions[share] - starts[number]], vectors[share])
        if on_arrival:
            on_arrival(len(delivered))

    try:
        await engine.embed(model, texts, deliver, background=background, bulk=bulk)
    except BadTextError as error:
        number = int(np.searchsorted(starts, error.position, "right")) - 1
        embedding, rows = requests[number]
        row = int(rows[error.position - starts[number]])
        raise embedding.blame(row, str(error)) from error
