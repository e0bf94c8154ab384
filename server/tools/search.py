"""semantic_search."""

import math
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...errors import InputError
from ...workers.models.spec import HASH_MODEL
from ...workers.models.tokens import Tokens
from .. import limits
from ..answers.hits import Hits
from ..answers.report import NotReady, Report
from ..call import FEW_ITEMS
from ..corpora.corpus import Corpus
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..embedding.legibility import note_illegible
from ..embedding.ranking import Ranking
from ..embedding.shortlist import SECONDS_TO_RANK, Shortlist, is_large
from ..semantics.question import Question
from ..semantics.signals import Scorer
from ..semantics.vectors import top
from ..wording import counted
from .arguments import Arguments, argument
from .call import ToolCall
from .kinds import CHOICE, NUMBER, Text, Texts
from .opening import open_corpus, open_view
from .vectors import choose_model, leave_incomplete

DESCRIPTION = """Find the passages or rows that best match a question by meaning, even with no words in common. \
Use it to find where code, notes, PDF or Office files, mail, logs or tables deal with something, or where a name is \
defined. Pass `paths` (["."] for the project) and do not read or paste files: there is no index step, and each hit \
has its path, line and section. Returns the top k with no score floor, so judge a low score yourself. brief=true gives \
one line a hit."""

PATIENCE_SECONDS = 15.0
_FIRST_ITEMS = 100
_FIRST_WINDOWS = 400


class SearchArguments(Arguments):
    inline_name: ClassVar[str] = "documents"

    query: Text = Field(description="What to look for: plain words, or a name.", max_length=limits.QUERY_CHARS)
    documents: Texts | None = argument("Texts to search, if they are in no file.", max_length=limits.INLINE_TEXTS)
    k: Annotated[int, Field(ge=1), NUMBER] = argument("How many hits.", 5)
    diversity: Annotated[float, Field(ge=0, le=1), NUMBER] = argument("Higher avoids near repeats.", 0.0)
    match: Annotated[Literal["auto", "meaning", "hybrid", "keywords"], CHOICE] = argument(
        "auto suits nearly all. hybrid makes the model read all of a large folder, slowly.", "auto"
    )

    def check(self) -> None:
        if not self.query.strip():
            raise InputError("`query` is blank. Give the words or the question to look for.")
        super().check()

    def other_texts(self) -> list[str]:
        return [self.query]


async def search(call: ToolCall, arguments: SearchArguments) -> Report:
    corpus = await open_corpus(call, arguments, searching=True)
    view = await open_view(call, arguments, corpus)
    match = arguments.match if arguments.match != "auto" else "hybrid" if arguments.paths else "meaning"
    question, scorer = Question(arguments.query, [], [], []), None
    if match != "meaning" or arguments.paths:
        question = await call.in_thread(partial(Question.of, arguments.query))
        scorer = await call.in_thread(lambda: corpus.keywords.scorer(question), items=len(corpus))
    if match == "keywords" and not question.terms:
        raise InputError("`query` has no words to match. Give words, or use match=meaning.")
    embedder = embedding = vector = None
    if match != "keywords" or arguments.diversity:
        embedder = await choose_model(call, arguments, corpus)
        embedding, vector = await _embed(call, embedder, arguments, corpus, question, scorer)
        if vector is None or not embedding.has_row.any():
            leave_incomplete(call, embedder, embedding, 0)
            return NotReady(view)
        await note_illegible(call, embedder, embedding, [arguments.query])

    def rank() -> Hits:
        ranking = Ranking(
            corpus, question, None if match == "meaning" else scorer, embedding, None if match == "keywords" else vector
        )
        if arguments.diversity:
            positions = ranking.diverse(arguments.k, arguments.diversity, call.checkpoint)
        else:
            positions = ranking.best(arguments.k)
        hits = ranking.hits(positions, Tokens(HASH_MODEL))
        if long_hits := sum(hit.part is not None for hit in hits):
            call.notes.append(f"{counted(long_hits, 'hit')} exceeded the model's window; `text` is the best part.")
        if match == "keywords" and (unmatched := sum(not hit.score for hit in hits)):
            call.notes.append(f"{counted(unmatched, 'hit')} matched no word of the query. Try match=hybrid.")
        return Hits(view, hits, question.terms, len(ranking.items), complete=ranking.is_complete)

    if embedding and len(embedding.rows) <= FEW_ITEMS and not arguments.diversity:
        report = call.on_loop(rank)
    else:
        report = await call.in_thread(rank, items=len(corpus) if arguments.diversity else 0)
    call.coverage.append(report.read)
    if embedder and embedding and not report.complete:
        leave_incomplete(call, embedder, embedding, report.read, ", the best keyword matches first" if scorer else "")
    elif report.read < len(corpus):
        call.notes.append("match=hybrid has the model read all.")
    return report


async def _embed(
    call: ToolCall,
    embedder: Embedder,
    arguments: SearchArguments,
    corpus: Corpus,
    question: Question,
    scorer: Scorer | None,
) -> tuple[Embedding, np.ndarray | None]:
    """The items that the model is to read, and the query's vector if it came in time."""
    model = embedder.model
    query = await embedder.prepare(call, Corpus.inline([question.text], "query"), model.query_prefix, "query")
    if query.spans and arguments.match != "keywords":
        call.notes.append("The query exceeded the model's window; it stands for the mean of its parts.")
    if scorer and arguments.paths and arguments.match == "auto" and is_large(corpus, arguments.k):
        await embedder.fill(call, [query.missing()], reserve=-1)
        vector = query.means().vectors[0]
        return await Shortlist(call, embedder, corpus, scorer, arguments.k).embed(question, vector), vector

    embedding = await embedder.prepare(call, corpus, model.passage_prefix, "paths" if arguments.paths else "documents")
    is_hurried = arguments.paths and arguments.match != "auto" and math.isfinite(call.seconds)
    if scorer and is_hurried and len(embedding.missing().rows) > _FIRST_WINDOWS:
        # The best by keywords go first, and the call does not wait for a rest that would take long.
        first = embedding.missing(top(scorer.by_words, _FIRST_ITEMS))
        first = first._replace(rows=first.rows[:_FIRST_WINDOWS])
        await embedder.fill(call, [query.missing(), first], reserve=SECONDS_TO_RANK)
        await embedder.fill(call, [embedding.missing()], reserve=SECONDS_TO_RANK, patience=PATIENCE_SECONDS)
    else:
        await embedder.fill(call, [query.missing(), embedding.missing()], reserve=SECONDS_TO_RANK)
    return embedding, query.means().vectors[0] if query.is_complete else None
