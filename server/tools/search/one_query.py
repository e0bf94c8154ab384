"""The search for one query: its words, then the vectors, then the ranking, then the reranker."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...call import FEW_ITEMS
from ...embedding.embedder import Embedder
from ...embedding.legibility import note_illegible
from ...items.corpus import Corpus
from ...pipeline.call import ToolCall
from ...pipeline.vectors import leave_incomplete
from .arguments import SearchArguments
from .keywords import Keywords
from .query import Query, Words
from .question import Question
from .ranking import Ranking
from .relevance import Quality
from .report import Hit
from .reranking import rerank
from .vectors import SearchVectors, embed_for_search


class Outcome(NamedTuple):
    """The hits of one query, best first, and what they rest on."""

    hits: list[Hit]
    terms: list[str]
    items_read: int
    complete: bool
    name: str | None = None
    """Set if the query is one name of code."""
    occurrences: int = 0
    """How many items hold that name."""
    share_of_words: float = 0
    """The most of the query's words that any one item has, rare ones counting more."""

    @property
    def quality(self) -> Quality | None:
        """How well the best hit answers, where that can be judged."""
        return self.hits[0].quality if self.hits else None


class QuerySearch:
    """One query against a corpus."""

    def __init__(
        self, call: ToolCall, arguments: SearchArguments, corpus: Corpus, query: Query, left_out: np.ndarray | None
    ) -> None:
        """`left_out` is given if the query is itself an item, and has the items that it is."""
        self._call = call
        self._arguments = arguments
        self._corpus = corpus
        self._query = query
        self._match = arguments.settled_match
        self._left_out = left_out

    async def run(self) -> Outcome:
        call = self._call
        embedder = self._query.embedder
        if self._match == "meaning" and not self._arguments.paths:
            words = Words(Question(self._query.question.text, terms=[], literals=[], names=[]))
        else:
            words = await call.in_thread(partial(self._query.words_in, self._corpus), items=len(self._corpus))
        vectors = None
        if embedder is not None:
            vectors = await self._embed(embedder, words)
            if vectors is None:
                return Outcome([], words.question.terms, items_read=0, complete=False)

        rank = partial(self._rank, words, vectors)
        is_slight = vectors is not None and vectors.items.window_count <= FEW_ITEMS and not self._arguments.diversity
        ranking = call.on_loop(rank) if is_slight else await call.in_thread(rank)
        # The reranker judges answers to a question, which neither an item nor a name is.
        is_question = self._left_out is None and words.name is None
        if is_question or self._arguments.rerank:
            await rerank(call, self._arguments, words.question.text, ranking)

        choose_hits = partial(self._outcome, words, ranking)
        if is_slight:
            return call.on_loop(choose_hits)
        return await call.in_thread(choose_hits, items=self._arguments.k)

    async def _embed(self, embedder: Embedder, words: Words) -> SearchVectors | None:
        """None if too little came in time to rank anything."""
        call = self._call
        question = words.question
        scorer = words.scorer
        items, vector = await embed_for_search(call, embedder, self._arguments, self._corpus, question, scorer)
        call.coverage.append((embedder.model.name, int(np.count_nonzero(items.has_row))))
        if not items.is_complete or vector is None:
            done = 0 if vector is None else items.count_begun()
            leave_incomplete(call, embedder, items, done, best_first=scorer is not None)
        if vector is None or not items.has_row.any():
            return None
        await note_illegible(call, embedder, items, [question.text])
        return SearchVectors(items, vector)

    def _rank(self, words: Words, vectors: SearchVectors | None) -> Ranking:
        scorer = None if self._match == "meaning" else words.scorer
        ranking = Ranking(self._corpus, words.question, scorer, vectors, by_meaning=self._match != "keywords")
        if self._left_out is not None:
            ranking.leave_out(self._left_out)
        return ranking

    def _outcome(self, words: Words, ranking: Ranking) -> Outcome:
        arguments = self._arguments
        if arguments.diversity:
            positions = ranking.diverse(arguments.k, arguments.diversity, self._call.check_cancelled)
        else:
            positions = ranking.best(arguments.k)
        hits = ranking.hits(positions)
        outcome = Outcome(
            hits, words.question.terms, ranking.items_read, ranking.is_complete, words.name, words.occurrences
        )
        if outcome.quality == "poor":
            return outcome._replace(share_of_words=self._corpus.once(Keywords).best_share(words.question))
        return outcome
