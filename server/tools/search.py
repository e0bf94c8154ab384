"""semantic_search."""

import math
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from ...errors import InputError
from .. import limits
from ..answers.hits import Hits
from ..answers.report import NotReady, Report
from ..context import Context
from ..corpora.corpus import Corpus
from ..embedding.embedding import Embedding
from ..embedding.index import Index
from ..embedding.ranking import Ranking, scorer_for
from ..embedding.shortlist import is_large, shortlist
from ..semantics.ranking import Question, Scorer
from ..semantics.vectors import top
from ..wording import counted
from .arguments import Arguments, argument
from .kinds import CHOICE, NUMBER, Text, Texts
from .steps import leave_incomplete, open_view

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


async def search(index: Index, context: Context, arguments: SearchArguments) -> Report:
    match = arguments.match if arguments.match != "auto" else "hybrid" if arguments.paths else "meaning"
    view = await open_view(index, context, arguments, searching=True)
    corpus, is_by_words = view.corpus, match != "meaning" or bool(arguments.paths)

    question, scorer = Question(arguments.query, [], [], []), None
    if is_by_words:
        weigh = partial(scorer_for, corpus, arguments.query)
        question, scorer = await context.compute(weigh, len(corpus), heavy=True)
    if match == "keywords" and not question.terms:
        raise InputError("`query` has no words to match. Give words, or use match=meaning.")

    embedding = vector = None
    if match != "keywords" or arguments.diversity:
        embedding, vector = await _embed(index, context, arguments, corpus, question, scorer)
        if vector is None or not embedding.has.any():
            leave_incomplete(index, context, embedding, 0)
            return NotReady(view)
        await index.note_illegible(context, embedding, arguments.query)

    def rank() -> Hits:
        ranking = Ranking(
            corpus, question, None if match == "meaning" else scorer, embedding, None if match == "keywords" else vector
        )
        hits = ranking.best(arguments.k, arguments.diversity, index.tokens, context.checkpoint)
        if long_hits := sum(hit.part is not None for hit in hits):
            context.notes.append(f"{counted(long_hits, 'hit')} exceeded the model's window; `text` is the best part.")
        if match == "keywords" and (unmatched := sum(not hit.score for hit in hits)):
            context.notes.append(f"{counted(unmatched, 'hit')} matched no word of the query. Try match=hybrid.")
        return Hits(view, hits, question.terms, len(ranking.items), complete=ranking.is_complete)

    report = await context.compute(
        rank, len(embedding.rows if embedding else corpus), heavy=arguments.diversity > 0 or not embedding
    )
    if embedding and not report.complete:
        leave_incomplete(index, context, embedding, report.read, ", the best keyword matches first" * bool(scorer))
    elif report.read < len(corpus):
        context.notes.append("match=hybrid has the model read all.")
    return report


async def _embed(
    index: Index,
    context: Context,
    arguments: SearchArguments,
    corpus: Corpus,
    question: Question,
    scorer: Scorer | None,
) -> tuple[Embedding, np.ndarray | None]:
    """The items that the model is to read, and the query's vector if it came in time."""
    query = await index.embedding(context, index.inline([question.text], "query"), index.model.query_prefix, "query")
    if query.spans and arguments.match != "keywords":
        context.notes.append("The query exceeded the model's window; it stands for the mean of its parts.")
    if scorer and arguments.paths and arguments.match == "auto" and is_large(corpus, arguments.k):
        await index.fill(context, [query.missing()], reserve=-1)
        vector = query.means()[1][0]
        return await shortlist(index, context, corpus, question, scorer, vector, arguments.k), vector

    embedding = await index.embedding(
        context, corpus, index.model.passage_prefix, "paths" if arguments.paths else "documents"
    )
    is_hurried = arguments.paths and arguments.match != "auto" and math.isfinite(context.seconds)
    if scorer and is_hurried and len(embedding.missing().rows) > _FIRST_WINDOWS:
        # The best by keywords go first, and the call does not wait for a rest that would take long.
        first = embedding.missing(top(scorer.words, _FIRST_ITEMS))
        await index.fill(
            context, [query.missing(), first._replace(rows=first.rows[:_FIRST_WINDOWS])], reserve=1.5, joins_job=False
        )
        await index.fill(context, [embedding.missing()], reserve=1.5, patience=PATIENCE_SECONDS)
    else:
        await index.fill(context, [query.missing(), embedding.missing()], reserve=1.5)
    return embedding, query.means()[1][0] if query.is_complete else None
