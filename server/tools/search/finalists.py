"""Of a source that is too large to hold, score every item and keep those that could be hits."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...embedding.embedder import Embedder
from ...items.corpus import Corpus
from ...items.source import Chunk, ItemSource
from ...maths.vectors import Best, rounded
from ...pipeline.call import ToolCall
from ...pipeline.runner import Step, apply
from ...pipeline.totals import Results
from ...pipeline.vectors import Embedded, language_sample
from .arguments import SearchArguments
from .query import Query
from .relevance import RERANKED_HITS
from .vectors import SearchVectors

_CHOICE_FOR_DIVERSITY = 160


async def finalists(call: ToolCall, arguments: SearchArguments, source: ItemSource, queries: list[Query]) -> list[int]:
    """The indices of each query's best items, and of those that `context` may show."""
    await call.in_thread(partial(_count_words, call, source, queries))
    cosines: dict[Embedder | None, Results] = {}
    for embedder in dict.fromkeys(query.embedder for query in queries):
        if embedder is not None and arguments.match != "keywords":
            own = [query for query in queries if query.embedder is embedder]
            cosines[embedder] = await _cosines(call, arguments, source, embedder, own)
    if arguments.diversity:
        call.notes.append(f"`diversity` chose among only the {_count_to_keep(arguments):,} best rows of each query.")
    return await call.in_thread(partial(_best_items, call, arguments, source, queries, cosines))


def _count_words(call: ToolCall, source: ItemSource, queries: list[Query]) -> None:
    for chunk in _chunks_with_items(call, source):
        for query in queries:
            query.count_in(chunk.corpus)


async def _cosines(
    call: ToolCall, arguments: SearchArguments, source: ItemSource, embedder: Embedder, queries: list[Query]
) -> Results:
    """Each item's cosine to each of the queries that share a model."""
    texts = [query.question.text for query in queries]
    asked = await embedder.prepare(call, Corpus.inline(texts, "query"), embedder.model.query_prefix, "query")
    chunk = language_sample(source)
    items = await embedder.prepare(call, chunk.corpus, embedder.model.passage_prefix, "paths")
    await embedder.fill(call, [asked.missing(), items.missing()])
    vectors = asked.means().vectors

    def measure(embedded: Embedded) -> np.ndarray:
        blends_wholes = arguments.settled_match != "meaning"
        of_queries = [SearchVectors(embedded.embedding, own).cosines(blends_wholes=blends_wholes) for own in vectors]
        return np.column_stack([cosines.of_items for cosines in of_queries])

    step = Step("cosines", np.dtype(("<f4", (len(queries),))), measure, basis=texts)
    return await apply(call, arguments, source, Embedded(chunk, *items.means(), items, embedder), step)


def _best_items(
    call: ToolCall,
    arguments: SearchArguments,
    source: ItemSource,
    queries: list[Query],
    cosines: dict[Embedder | None, Results],
) -> list[int]:
    bests = [Best(_count_to_keep(arguments)) for _ in queries]
    for chunk in _chunks_with_items(call, source):
        # A model's columns are in the order of its queries.
        columns = {embedder: iter(results.at(chunk.indices).T) for embedder, results in cosines.items()}
        for query, best in zip(queries, bests, strict=True):
            scores = next(columns[query.embedder]) if columns else None
            scorer = query.words_in(chunk.corpus).scorer if arguments.settled_match != "meaning" else None
            if scorer:
                scores = scorer.scores(np.arange(len(chunk.indices)), scores)
            assert scores is not None
            best.offer(chunk.indices, rounded(scores))
    kept = np.concatenate([best.indices for best in bests])
    around = kept[:, None] + np.arange(-arguments.context, arguments.context + 1)
    return np.unique(around.clip(0, source.count - 1)).tolist()


def _count_to_keep(arguments: SearchArguments) -> int:
    least = _CHOICE_FOR_DIVERSITY if arguments.diversity else RERANKED_HITS
    # The item at `like` is among the best, and is no hit.
    return max(arguments.k, least) + (arguments.like is not None)


def _chunks_with_items(call: ToolCall, source: ItemSource) -> Iterator[Chunk]:
    call.progress.begin("computing", source.count)
    for chunk in source.chunks():
        call.check_cancelled()
        call.progress.done += len(chunk.indices)
        if len(chunk.indices):
            yield chunk
