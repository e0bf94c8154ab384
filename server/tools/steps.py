"""The steps that the tools share: read the corpus, embed it, and say what the caller should know of that."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from ..context import Call
from ..index.corpora import Entry
from ..index.documents import recipe_for
from ..index.embedding import Embedding, missing
from ..wording import counted
from .arguments import Arguments

_PATH = re.compile(r"[\w~./\\:*-]{1,300}\.[A-Za-z]{1,5}")


class Items(NamedTuple):
    """The items that are embedded so far."""

    indices: np.ndarray
    vectors: np.ndarray
    complete: bool


async def read_corpus(call: Call, arguments: Arguments, *, searching: bool = False) -> Entry:
    if arguments.paths:
        recipe = partial(recipe_for, field=arguments.field or None, split=arguments.split, searching=searching)
        entry = await call.files(arguments.paths, recipe)
    else:
        entry = await call.inline(arguments.inline)
        if all(map(_PATH.fullmatch, arguments.inline)):
            call.notes.append(f"`{arguments.inline_name}` was used as text. To read files, name them in `paths`.")
        if arguments.split != "auto":
            call.notes.append("`split` was not used: it applies to `paths` only.")
    call.notes += entry.corpus.notes
    return entry


async def embed_items(call: Call, entry: Entry, arguments: Arguments, *first: Embedding) -> Items:
    """One vector for each item, a long one standing for the mean of its windows. `first` is embedded before them."""
    corpus = entry.corpus
    embedding = entry.embedding(call.backend.model.text_prefix, "paths" if arguments.paths else arguments.inline_name)
    # The maths that follows needs time in proportion to the items.
    await call.embed([*map(missing, first), missing(embedding)], reserve=1 + len(corpus.items) / 4000)
    indices, vectors = await call.compute(embedding.items, len(corpus.rows))
    complete = len(indices) == len(corpus.items)
    if not complete:
        leave_incomplete(call, entry, len(indices))
    if corpus.long_items:
        call.notes.append(
            f"{counted(corpus.long_items, 'item')} exceeded the model's window; each stands for the mean of its parts."
        )
    return Items(indices, vectors, complete)


def leave_incomplete(call: Call, entry: Entry, done: int, detail: str = "") -> None:
    call.backend.library.finish_later(entry)
    total = len(entry.corpus.items)
    call.notes.insert(
        0,
        f"Incomplete: this covers the {done:,} of {total:,} items ({100 * done // total}%) embedded so far{detail}. "
        "Work goes on; make the same call later for the full answer.",
    )
