"""The close pairs and the duplicates of one list."""

from collections import Counter
from functools import partial

import numpy as np

from ....errors import InputError
from ...answers.comparison import Compared
from ...answers.report import NotReady, Report
from ...answers.view import View
from ...corpora.corpus import Corpus
from ...corpora.item import ItemKind
from ...semantics import pairs
from ...semantics.boilerplate import Boilerplate, Excerpt, find_boilerplate
from ...wording import counted
from ..call import ToolCall
from ..opening import open_view
from ..vectors import Embedded, choose_model, embed_items
from .arguments import CompareArguments
from .deadline import check_time
from .opening import open_one_list

_MATRIX_TEXTS = 150


async def compare_within(call: ToolCall, arguments: CompareArguments) -> Report:
    corpus = await open_one_list(call, arguments)
    view = await open_view(call, arguments, corpus)
    _check_there_are_pairs(arguments, corpus)
    count = len(corpus)
    check_time(call, count * count // 2, f"every pair of {count:,} items")
    embedder = await choose_model(call, arguments, corpus)
    embedded = await embed_items(call, embedder, corpus)
    if not _has_a_pair(arguments, corpus, embedded.indices):
        return NotReady(view, "pairs" if arguments.duplicates_above is None else "duplicates")
    return await call.in_thread(partial(_compare, call, arguments, view, embedded), items=count)


def _check_there_are_pairs(arguments: CompareArguments, corpus: Corpus) -> None:
    if _has_a_pair(arguments, corpus, np.arange(len(corpus))):
        return
    if arguments.across_files:
        raise InputError("`across_files` needs text from at least two files. Name more, or leave it out.")
    hint = ", or another `split` to compare the parts of a file" if arguments.paths else ""
    raise InputError(f"There is only one text to compare. Give at least two{hint}.")


def _has_a_pair(arguments: CompareArguments, corpus: Corpus, indices: np.ndarray) -> bool:
    if arguments.across_files:
        return len(np.unique(corpus.owners[indices])) > 1
    return len(indices) > 1


def _compare(call: ToolCall, arguments: CompareArguments, view: View, embedded: Embedded) -> Report:
    corpus = view.corpus
    indices = embedded.indices
    vectors = embedded.vectors
    matrix = None
    if embedded.complete and len(indices) <= _MATRIX_TEXTS:
        matrix = pairs.matrix(vectors)

    boilerplate = find_boilerplate(_excerpts(corpus))
    is_compared = ~np.isin(indices, list(boilerplate))
    if boilerplate and _has_a_pair(arguments, corpus, indices[is_compared]):
        indices = indices[is_compared]
        vectors = vectors[is_compared]
        call.notes.append(_set_aside_note(corpus, boilerplate))

    files = corpus.owners[indices] if arguments.across_files else None
    comparison = pairs.compare(vectors, arguments.k, arguments.duplicates_above, call.checkpoint, files)
    return Compared(view, indices, comparison, matrix, complete=embedded.complete)


def _excerpts(corpus: Corpus) -> dict[int, Excerpt]:
    """The items that can be boilerplate. A row or a line of a list never is, however many files have it."""
    excerpts: dict[int, Excerpt] = {}
    if len(corpus.files) < 2:
        return excerpts
    for index, file in enumerate(corpus.owners.tolist()):
        document = corpus.documents[file]
        is_line = document.kind is ItemKind.LINE
        if document.kind is ItemKind.PASSAGE or (is_line and document.is_code):
            is_in_a_definition = document.is_code and "section" in corpus.place(index)
            excerpts[index] = Excerpt(corpus.texts[index], file, document.is_code, is_in_a_definition, is_line)
    return excerpts


def _set_aside_note(corpus: Corpus, boilerplate: dict[int, Boilerplate]) -> str:
    examples = {kind: index for index, kind in reversed(boilerplate.items())}
    counts = Counter(boilerplate.values())
    kinds = [f"{kind} ({count:,}, as at {corpus.address(examples[kind])})" for kind, count in counts.items()]
    return f"Set aside {counted(len(boilerplate), 'item')} of boilerplate: {', '.join(kinds)}."
