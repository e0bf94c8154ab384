"""The search for one query: its words, then the vectors, then the ranking, then the reranker."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ....errors import InputError
from ...call import FEW_ITEMS
from ...corpora.corpus import Corpus
from ...embedding.choice import choose_embedder
from ...embedding.embedder import Embedder
from ...embedding.legibility import note_illegible
from ...semantics.question import Question
from ...semantics.signals import MEANING_WEIGHT, MULTILINGUAL_MEANING_WEIGHT, Scorer
from ..call import ToolCall
from ..vectors import leave_incomplete
from .arguments import SearchArguments
from .names import NameUses, uses_of_name
from .outcome import Outcome
from .ranking import Ranking
from .reranking import rerank
from .vectors import SearchVectors, embed_for_search


class _Words(NamedTuple):
    """What the words of a query say of a corpus, before the model has read anything."""

    question: Question
    scorer: Scorer | None = None
    """None where only the cosine counts, and nothing needs to be embedded first."""
    name: NameUses | None = None


class QuerySearch:
    """One query against a corpus."""

    def __init__(
        self, call: ToolCall, arguments: SearchArguments, corpus: Corpus, query: str, left_out: np.ndarray | None = None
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
        embedder = await self._choose_model()
        words = await self._weigh_words(embedder)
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
            await rerank(call, self._arguments, self._query, ranking)

        choose_hits = partial(self._outcome, words, ranking)
        if is_slight:
            return call.on_loop(choose_hits)
        return await call.in_thread(choose_hits, items=self._arguments.k)

    async def _choose_model(self) -> Embedder | None:
        """None if the search needs no model."""
        if self._match == "keywords" and not self._arguments.diversity:
            return None
        call = self._call
        corpora = (Corpus.inline([self._query], "query"), self._corpus)
        is_retrieval = bool(self._corpus.files)
        return await choose_embedder(call, call.models, self._arguments.model, corpora, is_retrieval=is_retrieval)

    async def _weigh_words(self, embedder: Embedder | None) -> _Words:
        if self._match == "meaning" and not self._arguments.paths:
            return _Words(Question(self._query, terms=[], literals=[], names=[]))
        meaning_weight = MULTILINGUAL_MEANING_WEIGHT if embedder and embedder.is_multilingual else MEANING_WEIGHT
        return await self._call.in_thread(partial(self._words, meaning_weight), items=len(self._corpus))

    def _words(self, meaning_weight: float) -> _Words:
        corpus = self._corpus
        question = Question.of(self._query) if self._left_out is None else Question.like(self._query)
        if self._match == "keywords" and not question.terms:
            raise InputError("`query` has no words to match. Give words, or use match=meaning.")
        scorer = corpus.keywords.scorer(question)
        scorer.meaning_weight = meaning_weight
        name = uses_of_name(corpus, question)
        if name is not None and len(name.holders):
            scorer.tiers = name.tiers(len(corpus))
        return _Words(question, scorer, name)

    async def _embed(self, embedder: Embedder, words: _Words) -> SearchVectors | None:
        """None if too little came in time to rank anything."""
        call = self._call
        question, scorer, _ = words
        items, vector = await embed_for_search(call, embedder, self._arguments, self._corpus, question, scorer)
        call.coverage.append((embedder.model.name, int(np.count_nonzero(items.has_row))))
        if not items.is_complete or vector is None:
            done = 0 if vector is None else items.count_begun()
            leave_incomplete(call, embedder, items, done, best_first=scorer is not None)
        if vector is None or not items.has_row.any():
            return None
        await note_illegible(call, embedder, items, [self._query])
        return SearchVectors(items, vector)

    def _rank(self, words: _Words, vectors: SearchVectors | None) -> Ranking:
        scorer = None if self._match == "meaning" else words.scorer
        ranking = Ranking(self._corpus, words.question, scorer, vectors, by_meaning=self._match != "keywords")
        if self._left_out is not None:
            ranking.leave_out(self._left_out)
        return ranking

    def _outcome(self, words: _Words, ranking: Ranking) -> Outcome:
        arguments = self._arguments
        if arguments.diversity:
            positions = ranking.diverse(arguments.k, arguments.diversity, self._call.checkpoint)
        else:
            positions = ranking.best(arguments.k)
        hits = ranking.hits(positions)
        outcome = Outcome(hits, words.question.terms, ranking.items_read, ranking.is_complete, words.name)
        if outcome.quality == "poor":
            return outcome._replace(share_of_words=self._corpus.keywords.best_share(words.question))
        return outcome
