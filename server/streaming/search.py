"""Search large tables: score every row as it is read, keep only the best, and rank those as any search would."""

import numpy as np

from ..answers.report import Report
from ..corpora.chunks import Chunk, RowItem
from ..corpora.corpus import Corpus
from ..embedding.choice import choose_embedder
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..semantics.bm25 import TermLists, Whole
from ..semantics.question import Question
from ..semantics.signals import MEANING_WEIGHT
from ..semantics.terms import term_id, term_ids
from ..tools.opening import open_view
from ..tools.search.arguments import SearchArguments
from ..tools.search.one_query import QuerySearch
from ..tools.search.outcome import Outcome
from ..tools.search.places import Spot, find_spot
from ..tools.search.tool import report_on
from .best import Best, in_order
from .job import Job, Step
from .survey import LANGUAGE_ITEMS, Survey
from .views import dense_corpus, view_of

_LEAST_KEPT = 40
"""With this share for each list, a query's candidates are few enough for the model to read them all."""


async def search(job: Job, arguments: SearchArguments) -> Report:
    call = job.call
    spot = None if arguments.like is None else await find_spot(call, arguments, "like", None)
    questions = [Question.like(spot.text)] if spot else [Question.of(text) for text in arguments.questions]
    words = _WordCounts(questions)
    survey = await job.survey(LANGUAGE_ITEMS, visit=words.add)
    sample = dense_corpus(job.tables, survey, in_order(survey.drawn))
    # A column that is not there is refused before the long pass.
    await open_view(call, arguments, sample)

    candidates = [_Candidates(question, words.whole(survey), arguments) for question in questions]
    if arguments.match == "keywords":
        await call.in_thread(lambda: _offer_by_words(job, survey, candidates))
    else:
        await _offer_by_meaning(job, arguments, survey, sample, candidates)
    if call.used_multilingual:
        # The few candidates must not choose another model than all the rows did.
        arguments = arguments.model_copy(update={"model": "multilingual"})
    if arguments.context:
        call.notes.append("`context` was not used: tables of this size keep only their best rows.")

    outcomes = [await _rank(job, arguments, survey, kept, spot) for kept in candidates]
    hit_items = {hit.item for outcome in outcomes for hit in outcome.hits}
    shown = [item for item in in_order(*(kept.items() for kept in candidates)) if item.item in hit_items]
    return report_on(call, arguments, await view_of(job, survey, shown), outcomes)


class _WordCounts:
    """How many items hold each term of the queries, and how long they are."""

    def __init__(self, questions: list[Question]) -> None:
        self._ids = list({term_id(term) for question in questions for term in question.terms})
        self._holders = np.zeros(len(self._ids), np.int64)
        self._term_count = 0

    def add(self, chunk: Chunk) -> None:
        if self._ids and chunk.texts:
            matches = _terms_of(chunk).match(self._ids)
            self._holders += np.bincount(matches.terms, minlength=len(self._ids))
            self._term_count += int(matches.lengths.sum())

    def whole(self, survey: Survey) -> Whole:
        holders = dict(zip(self._ids, self._holders.tolist(), strict=True))
        return Whole(survey.count, self._term_count / survey.count, holders)


class _Candidates:
    """The best items so far for one query: by its words, by their meaning, and by both."""

    def __init__(self, question: Question, whole: Whole, arguments: SearchArguments) -> None:
        self.question = question
        self.whole = whole
        self._ids = [term_id(term) for term in question.terms]
        count = max(arguments.k, _LEAST_KEPT)
        self._by_words = Best(count)
        self._by_meaning = Best(count)
        self._by_both = Best(2 * count)

    def offer(self, chunk: Chunk, terms: TermLists | None, cosines: np.ndarray | None) -> None:
        if cosines is not None:
            self._by_meaning.offer(chunk, cosines)
        if terms is None:
            return
        terms.whole = self.whole
        shares = terms.match(self._ids).shares() if self._ids else np.zeros(len(chunk.texts))
        self._by_words.offer(chunk, shares)
        blend = shares if cosines is None else MEANING_WEIGHT * cosines + (1 - MEANING_WEIGHT) * shares
        self._by_both.offer(chunk, blend)

    def items(self) -> list[RowItem]:
        return in_order(self._by_words.items(), self._by_meaning.items(), self._by_both.items())


def _offer_by_words(job: Job, survey: Survey, candidates: list[_Candidates]) -> None:
    on_progress = job.progress_in("computing", survey.count)
    for chunk in job.tables.chunks():
        terms = _terms_of(chunk)
        for kept in candidates if chunk.texts else ():
            kept.offer(chunk, terms, None)
        on_progress(chunk.first_item + len(chunk.texts))
    job.refuse_if_changed(job.call.progress.done == survey.count)


async def _offer_by_meaning(
    job: Job, arguments: SearchArguments, survey: Survey, sample: Corpus, candidates: list[_Candidates]
) -> None:
    call = job.call
    queries = Corpus.inline([kept.question.text for kept in candidates], "query")
    embedder = await choose_embedder(call, call.models, arguments.model, (queries, sample), is_retrieval=True)
    vectors = await _vectors_of(job, embedder, queries)
    dtype = np.dtype([("cosines", "<f4", (len(vectors),))])

    def measure(chunk: Chunk, embedding: Embedding) -> np.ndarray:
        entries = np.empty(len(chunk.texts), dtype)
        for number, vector in enumerate(vectors):
            entries["cosines"][:, number] = embedding.cosines(vector).of_items
        return entries

    def take(chunk: Chunk, entries: np.ndarray) -> None:
        terms = None if arguments.match == "meaning" else _terms_of(chunk)
        for number, kept in enumerate(candidates if chunk.texts else ()):
            kept.offer(chunk, terms, entries["cosines"][:, number])

    with job.folder(embedder) as folder:
        step = Step("cosines", dtype, measure, take, embedder.model.passage_prefix)
        await job.run(embedder, folder, step, survey.count)


async def _vectors_of(job: Job, embedder: Embedder, queries: Corpus) -> np.ndarray:
    embedding = await embedder.prepare(job.call, queries, embedder.model.query_prefix, "query")
    await embedder.fill(job.call, [embedding.missing()])
    return embedding.means().vectors


async def _rank(job: Job, arguments: SearchArguments, survey: Survey, kept: _Candidates, spot: Spot | None) -> Outcome:
    items = kept.items()
    corpus = dense_corpus(job.tables, survey, items)
    corpus.keywords.text.whole = kept.whole
    left_out = _positions_of(spot, job, items) if spot else None
    outcome = await QuerySearch(job.call, arguments, corpus, kept.question.text, left_out).run()
    hits = [hit._replace(item=items[hit.item].item) for hit in outcome.hits]
    # The uses of a name were counted only among the candidates.
    return outcome._replace(hits=hits, items_read=survey.count, name=None)


def _positions_of(spot: Spot, job: Job, items: list[RowItem]) -> np.ndarray:
    """Where the item at `like` is among the candidates, if it is one of them."""
    path = spot.corpus.files[spot.owner].real
    line = spot.corpus.documents[spot.owner].place(spot.positions.start)["line"]
    is_it = [item.row.line == line and job.tables.files[item.owner].real == path for item in items]
    return np.flatnonzero(is_it)


def _terms_of(chunk: Chunk) -> TermLists:
    return TermLists.of([term_ids(text) for text in chunk.texts])
