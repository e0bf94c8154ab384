"""Have the model read a query and the items that it is to be compared with."""

import math
from typing import NamedTuple

import numpy as np

from ...corpora.corpus import Corpus
from ...embedding.embedder import Embedder
from ...embedding.embedding import Embedding
from ...embedding.shortlist import SECONDS_TO_RANK, Shortlist, is_large
from ...semantics.question import Question
from ...semantics.signals import Scorer
from ...semantics.vectors import top
from ..call import ToolCall
from .arguments import SearchArguments

PATIENCE_SECONDS = 15.0
"""A search that reads all answers in part if the rest would take longer."""

_FIRST_ITEMS = 100
_FIRST_WINDOWS = 400


class SearchVectors(NamedTuple):
    """What the model made of the items and of the query."""

    items: Embedding
    query: np.ndarray


async def embed_for_search(
    call: ToolCall,
    embedder: Embedder,
    arguments: SearchArguments,
    corpus: Corpus,
    question: Question,
    scorer: Scorer | None,
) -> tuple[Embedding, np.ndarray | None]:
    """The embedding of the items that the model is to read, and the query's vector if it came in time."""
    model = embedder.model
    query = await embedder.prepare(call, Corpus.inline([question.text], "query"), model.query_prefix, "query")
    if query.spans and arguments.match != "keywords":
        call.note_once("The query exceeded the model's window; it stands for the mean of its parts.")

    if scorer and arguments.may_shortlist and is_large(corpus, arguments.k, embedder):
        # Without the query's vector there is no shortlist, so this waits for as long as the call lasts.
        await embedder.fill(call, [query.missing()], reserve=-math.inf)
        vector = query.means().vectors[0]
        shortlist = Shortlist(call, embedder, corpus, scorer, arguments.k)
        return await shortlist.embed(question, vector), vector

    items = await embedder.prepare(call, corpus, model.passage_prefix, "paths" if corpus.files else "documents")
    may_answer_early = bool(corpus.files) and not arguments.may_shortlist and math.isfinite(call.seconds)
    if scorer and may_answer_early and len(items.missing().rows) > _FIRST_WINDOWS:
        await _fill_best_first(call, embedder, query, items, scorer)
    else:
        await embedder.fill(call, [query.missing(), items.missing()], reserve=SECONDS_TO_RANK)
    if not query.is_complete:
        return items, None
    return items, query.means().vectors[0]


async def _fill_best_first(
    call: ToolCall, embedder: Embedder, query: Embedding, items: Embedding, scorer: Scorer
) -> None:
    """Embed the best by keywords, and then the rest if that does not take long."""
    best = items.missing(top(scorer.by_words, _FIRST_ITEMS))
    best = best._replace(rows=best.rows[:_FIRST_WINDOWS])
    await embedder.fill(call, [query.missing(), best], reserve=SECONDS_TO_RANK)
    await embedder.fill(call, [items.missing()], reserve=SECONDS_TO_RANK, patience=PATIENCE_SECONDS)
