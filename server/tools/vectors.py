"""The second step of every tool: from its items to their vectors."""

from typing import NamedTuple

import numpy as np

from ..call import FEW_ITEMS
from ..corpora.corpus import Corpus
from ..embedding.choice import choose_embedder
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..embedding.legibility import note_illegible
from ..wording import counted
from .arguments import Arguments
from .call import ToolCall

_INCOMPLETE = "Incomplete:"
_ITEMS_A_SECOND = 4000
"""How fast the maths is at least. So much time is kept back for it."""


class Embedded(NamedTuple):
    """The items that are embedded so far, with one unit vector for each."""

    indices: np.ndarray
    vectors: np.ndarray
    complete: bool


async def choose_model(call: ToolCall, arguments: Arguments, *corpora: Corpus) -> Embedder:
    """The one model for all the texts of a call."""
    return await choose_embedder(call, call.models, arguments.model, corpora)


async def embed_items(
    call: ToolCall, embedder: Embedder, corpus: Corpus, *first: Embedding, argument: str = ""
) -> Embedded:
    """One vector for each item. `first` is embedded before them, and `argument` names the items in messages."""
    argument = argument or ("paths" if corpus.files else "texts")
    embedding = await embedder.prepare(call, corpus, embedder.model.text_prefix, argument)
    requests = [wanted.missing() for wanted in (*first, embedding)]
    await embedder.fill(call, requests, reserve=1 + len(corpus) / _ITEMS_A_SECOND)
    if embedding.window_count <= FEW_ITEMS:
        indices, vectors = call.on_loop(embedding.means)
    else:
        indices, vectors = await call.in_thread(embedding.means)

    call.coverage.append((embedder.model.name, len(indices)))
    call.model_name = embedder.model.name
    call.item_vectors = vectors
    call.item_embedding = embedding
    is_complete = len(indices) == len(corpus)
    if not is_complete:
        leave_incomplete(call, embedder, embedding, len(indices))
    if embedding.spans:
        long_ones = counted(len(embedding.spans), "item")
        call.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    other_texts = [text for other in first for text in other.corpus.texts]
    await note_illegible(call, embedder, embedding, other_texts)
    return Embedded(indices, vectors, is_complete)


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
