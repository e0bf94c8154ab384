"""The second step of every tool: from its items to their vectors."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..call import FEW_ITEMS
from ..embedding.choice import choose_embedder
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..embedding.language import telling_items
from ..embedding.legibility import note_illegible
from ..items.corpus import Corpus
from ..items.source import Chunk, ItemSource
from ..text.wording import counted
from .arguments import Arguments
from .call import ToolCall

_INCOMPLETE = "Incomplete:"
_ITEMS_A_SECOND = 4000
"""How fast the maths is at least. So much time is kept back for it."""


class Embedded(NamedTuple):
    """The items of a chunk that are embedded so far, with one unit vector for each."""

    chunk: Chunk
    offsets: np.ndarray
    vectors: np.ndarray
    embedding: Embedding
    embedder: Embedder
    as_read: Callable[[Corpus], Corpus] | None = None

    @property
    def indices(self) -> np.ndarray:
        return self.chunk.indices[self.offsets]

    @property
    def complete(self) -> bool:
        return len(self.offsets) == len(self.chunk.indices)


async def choose_model(call: ToolCall, arguments: Arguments, *corpora: Corpus) -> Embedder:
    """The one model for all the texts of a call. For a source, give its `language_sample`."""
    return await choose_embedder(call, call.models, arguments.model, corpora)


def language_sample(source: ItemSource) -> Chunk:
    """The very items by which the language is told, so that it is the same for any size of source."""
    return source.take(telling_items(source.count))


async def embed_items(
    call: ToolCall,
    embedder: Embedder,
    chunk: Chunk,
    *first: Embedding,
    argument: str = "",
    as_read: Callable[[Corpus], Corpus] | None = None,
) -> Embedded:
    """One vector for each item, in the call's time.

    `first` is embedded before them, `argument` names them, and `as_read` gives what the model is to read of them.
    """
    corpus = chunk.corpus
    if as_read:
        read = partial(as_read, corpus)
        is_slight = len(corpus) <= FEW_ITEMS and not corpus.files
        corpus = call.on_loop(read) if is_slight else await call.in_thread(read, items=len(corpus))
    argument = argument or ("paths" if corpus.files else "texts")
    embedding = await embedder.prepare(call, corpus, embedder.model.text_prefix, argument)
    requests = [wanted.missing() for wanted in (*first, embedding)]
    await embedder.fill(call, requests, reserve=1 + len(corpus) / _ITEMS_A_SECOND)
    if embedding.window_count <= FEW_ITEMS:
        offsets, vectors = call.on_loop(embedding.means)
    else:
        offsets, vectors = await call.in_thread(embedding.means)
    call.coverage.append((embedder.model.name, len(offsets)))

    if len(offsets) < len(corpus):
        leave_incomplete(call, embedder, embedding, len(offsets))
    if embedding.spans:
        long_ones = counted(len(embedding.spans), "sampled item" if call.is_bulk else "item")
        call.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    other_texts = [text for other in first for text in other.corpus.texts]
    await note_illegible(call, embedder, embedding, other_texts)
    return Embedded(chunk, offsets, vectors, embedding, embedder, as_read)


def leave_incomplete(
    call: ToolCall, embedder: Embedder, embedding: Embedding, done: int, *, best_first: bool = False
) -> None:
    """Have the rest embedded in the background, and say so. With several queries, the first to be cut short says it."""
    embedder.finish_later(embedding)
    if call.notes and call.notes[0].startswith(_INCOMPLETE):
        return
    total = len(embedding.items)
    percent = 100 * done // total
    which = ", the best keyword matches first" if best_first else ""
    call.notes.insert(
        0,
        f"{_INCOMPLETE} this covers the {done:,} of {total:,} items ({percent}%) embedded so far{which}. "
        "Work goes on; make the same call later for the full answer.",
    )
