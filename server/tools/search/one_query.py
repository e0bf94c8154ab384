"""The search for one query: its words, then the model, then the ranking, then the reranker."""

import numpy as np

from ....errors import InputError
from ...call import FEW_ITEMS
from ...corpora.corpus import Corpus
from ...embedding.choice import choose_embedder
from ...embedding.embedder import Embedder
from ...embedding.legibility import note_illegible
from ...semantics.question import Question
from ...semantics.signals import MULTILINGUAL_MEANING_WEIGHT, Scorer
from ..call import ToolCall
from ..vectors import leave_incomplete
from .arguments import SearchArguments
from .names import NameUses, uses_of_name
from .outcome import Outcome
from .ranking import Ranking
from .reranking import rerank
from .vectors import SearchVectors, embed_for_search


class QuerySearch:
    """One query against a corpus."""

    def __init__(
        self, call: ToolCall, arguments: SearchArguments, corpus: Corpus, query: str, left_out: np.ndarray | None = None
    ) -> None:
        """`left_out` is given if the query is itself an item, and has the items that it is."""
        self._call = call
        self._arguments = arguments
        self._corpus = corpus
        self._match = arguments.settled_match
        self._left_out = left_out
        self._question = Question(query, terms=[], literals=[], names=[])
        self._scorer: Scorer | None = None
        self._name: NameUses | None = None

    async def run(self) -> Outcome:
        call = self._call
        if self._match != "meaning" or self._arguments.paths:
            await call.in_thread(self._weigh_words, items=len(self._corpus))

        vectors = None
        if self._match != "keywords" or self._arguments.diversity:
            vectors = await self._embed()
            if vectors is None:
                return Outcome([], self._question.terms, items_read=0, complete=False)

        is_slight = vectors is not None and len(vectors.items.rows) <= FEW_ITEMS and not self._arguments.diversity
        if is_slight:
            ranking = call.on_loop(lambda: self._rank(vectors))
        else:
            ranking = await call.in_thread(lambda: self._rank(vectors))
        if self._may_rerank:
            await rerank(call, self._arguments, self._question.text, ranking)

        if is_slight:
            return call.on_loop(lambda: self._outcome(ranking))
        return await call.in_thread(lambda: self._outcome(ranking), items=self._arguments.k)

    @property
    def _may_rerank(self) -> bool:
        """The reranker judges answers to a question, which neither an item nor a name is."""
        is_question = self._left_out is None and self._name is None
        return is_question or bool(self._arguments.rerank)

    def _weigh_words(self) -> None:
        corpus = self._corpus
        text = self._question.text
        self._question = Question.of(text) if self._left_out is None else Question.like(text)
        if self._match == "keywords" and not self._question.terms:
            raise InputError("`query` has no words to match. Give words, or use match=meaning.")
        self._scorer = corpus.keywords.scorer(self._question)
        self._name = uses_of_name(corpus, self._question)
        if self._name is not None and len(self._name.holders):
            self._scorer.tiers = self._name.tiers(len(corpus))

    async def _embed(self) -> SearchVectors | None:
        """None if too little came in time to rank anything."""
        call = self._call
        query = Corpus.inline([self._question.text], "query")
        embedder = await self._choose_model(query)
        if self._scorer and embedder.is_multilingual:
            self._scorer.meaning_weight = MULTILINGUAL_MEANING_WEIGHT
        items, vector = await embed_for_search(
            call, embedder, self._arguments, self._corpus, self._question, self._scorer
        )
        call.coverage.append((embedder.model.name, int(np.count_nonzero(items.has_row))))
        if not items.is_complete or vector is None:
            done = 0 if vector is None else items.count_begun()
            leave_incomplete(call, embedder, items, done, best_first=self._scorer is not None)
        if vector is None or not items.has_row.any():
            return None
        await note_illegible(call, embedder, items, query.texts)
        return SearchVectors(items, vector)

    async def _choose_model(self, query: Corpus) -> Embedder:
        call = self._call
        corpora = (query, self._corpus)
        is_retrieval = bool(self._corpus.files)
        return await choose_embedder(call, call.models, self._arguments.model, corpora, is_retrieval=is_retrieval)

    def _rank(self, vectors: SearchVectors | None) -> Ranking:
        scorer = None if self._match == "meaning" else self._scorer
        ranking = Ranking(self._corpus, self._question, scorer, vectors, by_meaning=self._match != "keywords")
        if self._left_out is not None:
            ranking.leave_out(self._left_out)
        return ranking

    def _outcome(self, ranking: Ranking) -> Outcome:
        arguments = self._arguments
        if arguments.diversity:
            positions = ranking.diverse(arguments.k, arguments.diversity, self._call.checkpoint)
        else:
            positions = ranking.best(arguments.k)
        hits = ranking.hits(positions)
        outcome = Outcome(hits, self._question.terms, ranking.items_read, ranking.is_complete, self._name)
        if outcome.quality == "poor":
            return outcome._replace(share_of_words=self._corpus.keywords.best_share(self._question))
        return outcome
