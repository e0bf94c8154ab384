"""The search for one query: its words, then the vectors, then the ranking, then the reranker."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...call import FEW_ITEMS
from ...embedding.embedder import Embedder
from ...embedding.legibility import note_illegible
from ...items.corpus import Corpus
from ...pipeline.call import ToolCall
from ...pipeline.vectors import leave_incomplete
from .absence import absent_from
from .arguments import SearchArguments
from .hits import Hit
from .names import NameUses, Use, lines_with
from .query import Query, Words
from .ranking import Ranking
from .relevance import Quality
from .reranking import rerank
from .vectors import SearchVectors, embed_for_search

MORE_UNITS = 10


class Outcome(NamedTuple):
    """The hits of one query, best first, and what they rest on."""

    hits: list[Hit]
    terms: list[str]
    items_read: int
    complete: bool
    more: Sequence[Hit] = ()
    """The next units."""
    absent: Sequence[str] = ()
    name: str | None = None
    """Set if the query is one name."""
    occurrences: int = 0
    """How many items hold that name."""
    uses: Sequence[Use] | None = None
    """For a name of code, the lines that hold it."""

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
        if self._arguments.is_by_cosine_alone:
            words = Words(self._query.question)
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
        is_question = self._left_out is None and words.uses is None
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
        name = words.uses.name if words.uses else None
        absent = self._query.absent
        if self._query.whole is None and absent:
            absent = absent_from(self._corpus, absent)
        outcome = Outcome([], words.question.terms, ranking.items_read, ranking.is_complete, absent=absent)
        outcome = outcome._replace(name=name, occurrences=words.occurrences)
        if words.uses and words.uses.is_code and self._arguments.match == "auto" and not self._arguments.diversity:
            hits = self._definitions(words.uses, ranking)
            return outcome._replace(hits=hits, uses=lines_with(words.uses, self._corpus, hits))
        k = self._arguments.k
        wanted = k + (MORE_UNITS if self._corpus.has_passages and not self._arguments.brief else 0)
        if self._arguments.diversity:
            positions = ranking.diverse(wanted, self._arguments.diversity, self._call.check_cancelled)
        else:
            positions = ranking.best(wanted)
        hits = ranking.hits(positions)
        return outcome._replace(hits=hits[:k], more=hits[k:])

    def _definitions(self, uses: NameUses, ranking: Ranking) -> list[Hit]:
        """Without any, the best use. A caller who chose `k` gets units that use the name after them."""
        k = self._arguments.k
        if "k" in self._arguments.model_fields_set:
            ranking.keep(uses.holders)
        elif len(uses.definers):
            ranking.keep(uses.definers)
        else:
            ranking.keep(uses.holders)
            k = 1
        return ranking.hits(ranking.best(k))
