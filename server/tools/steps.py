"""The steps that the tools share: open the corpus, embed it, and say what the caller should know of that."""

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ..answers.report import View
from ..context import Context
from ..corpora.corpus import Corpus
from ..embedding.embedding import Embedding
from ..embedding.index import Index
from ..readers.content import ReadOptions
from ..readers.table import FieldError, matching_fields
from ..wording import counted
from .arguments import Arguments

_PATH = re.compile(r"[\w~./\\:*-]{1,300}\.[A-Za-z]{1,5}")


class Items(NamedTuple):
    """The items that are embedded so far."""

    indices: np.ndarray
    vectors: np.ndarray
    complete: bool


async def open_view(
    index: Index, context: Context, arguments: Arguments, by: str | None = None, *, searching: bool = False
) -> View:
    where = (arguments.where or "").strip()
    if by and arguments.split == "templates":
        raise InputError(
            "`by` cannot count templates, whose lines have many values. Use `where` for one value at a time."
        )
    if arguments.paths:
        options = ReadOptions(arguments.field or None, arguments.split, searching=searching)
        corpus = await index.files(context, arguments.paths, options, where)
    else:
        corpus = index.inline(arguments.inline)
        if where or by or arguments.columns:
            raise InputError("`where`, `columns` and `by` need a table. Save the texts to a file and pass `paths`.")
        if all(map(_PATH.fullmatch, arguments.inline)):
            context.notes.append(f"`{arguments.inline_name}` was used as text. To read files, name them in `paths`.")
        if arguments.split != "auto":
            context.notes.append("`split` was not used: it applies to `paths` only.")
    context.notes += corpus.notes
    context.progress.stage = "computing"
    view = partial(View, corpus, arguments.brief, len(context.roots.folders) > 1)
    if not (by or arguments.columns):
        return view()
    return view(
        *await context.compute(partial(_columns, context, corpus, arguments.columns or [], by), len(corpus), heavy=True)
    )


async def open_second(
    index: Index, context: Context, paths: list[str], argument: str, options: ReadOptions, shared_field: str | None
) -> Corpus:
    """A second table. Its text is in its own field, else in the call's `field` if it has that, else the likely one."""
    if shared_field and not options.field:
        with suppress(FieldError):
            corpus = await index.files(context, paths, options._replace(field=shared_field), argument=argument)
            if any(document.is_table for document in corpus.documents):
                return corpus
    return await index.files(context, paths, options._replace(field=options.field or None), argument=argument)


def _columns(context: Context, corpus: Corpus, wanted: list[str], by: str | None) -> tuple[list[str], list[str] | None]:
    rows = corpus.rows()
    parts = [part for name in wanted for part in ([name] if matching_fields(rows.names, name) else name.split(","))]
    found = [rows.find(part, "columns") for part in parts], rows.values(by) if by else None
    context.notes += rows.notes
    return found


async def embed_items(index: Index, context: Context, corpus: Corpus, argument: str, *first: Embedding) -> Items:
    """One vector for each item, a long one standing for the mean of its windows. `first` is embedded before them."""
    embedding = await index.embedding(context, corpus, index.model.text_prefix, argument)
    # The maths that follows needs time in proportion to the items.
    await index.fill(context, [own.missing() for own in (*first, embedding)], reserve=1 + len(corpus) / 4000)
    indices, vectors = await context.compute(embedding.means, len(embedding.rows))
    if len(indices) < len(corpus):
        leave_incomplete(index, context, embedding, len(indices))
    if embedding.spans:
        long_ones = counted(len(embedding.spans), "item")
        context.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    await index.note_illegible(context, embedding, *(text for own in first for text in own.corpus.texts))
    return Items(indices, vectors, len(indices) == len(corpus))


def leave_incomplete(index: Index, context: Context, embedding: Embedding, done: int, detail: str = "") -> None:
    total = len(embedding.items)
    index.finish_later(embedding)
    context.notes.insert(
        0,
        f"Incomplete: this covers the {done:,} of {total:,} items ({100 * done // total}%) embedded so far{detail}. "
        "Work goes on; make the same call later for the full answer.",
    )
