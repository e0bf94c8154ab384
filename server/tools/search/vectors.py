"""Have the model read a query and the items that it is to be compared with."""

import math
from typing import NamedTuple

import numpy as np

from ...embedding.embedder import Embedder
from ...embedding.embedding import Cosines, Embedding
from ...items.corpus import Corpus
from ...maths.vectors import top
from ...pipeline.call import ToolCall
from .arguments import SearchArguments
from .question import Question
from .shortlist import SECONDS_TO_RANK, Shortlist, needs_shortlist
from .signals import Scorer

PATIENCE_SECONDS = 15.0
"""A search that reads all answers in part if the rest would take longer."""

_ABOUT_ONE_THING = 8
"""An item of up to so many windows, such as an abstract, also counts as a whole. A longer one holds needles."""
_FIRST_ITEMS = 100
_FIRST_WINDOWS = 400


class SearchVectors(NamedTuple):
    """What the model made of the items and of the query."""

    items: Embedding
    query: np.ndarray

    def cosines(self, *, blends_wholes: bool) -> Cosines:
        """`blends_wholes` lets a row of a few windows count half by its best window and half as a whole."""
        embedding = self.items
        cosines = embedding.cosines(self.query)
        if not blends_wholes or not embedding.spans:
            return cosines
        long_items, means = embedding.long_means()
        positions = np.searchsorted(embedding.items, long_items)
        has_few_windows = np.diff(embedding.starts)[positions] <= _ABOUT_ONE_THING
        is_blended = has_few_windows & ~embedding.corpus.is_passage[long_items]
        positions = positions[is_blended]
        cosines.of_items[positions] = (cosines.of_items[positions] + means[is_blended] @ self.query) / 2
        return cosines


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

    if scorer and arguments.may_shortlist and not call.is_bulk and needs_shortlist(corpus, arguments.k, embedder):
        # Without the query's vector there is no shortlist, so this waits for as long as the call lasts.
        await embedder.fill(call, [query.missing()], reserve=-math.inf)
        vector = query.means().vectors[0]
        shortlist = Shortlist(call, embedder, corpus, scorer, arguments.k)
        items = await shortlist.embed(question, vector)
        if corpus.files:
            call.models.read_ahead.hear_of_question(corpus, embedder)
        return items, vector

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
