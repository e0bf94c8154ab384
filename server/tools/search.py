"""semantic_search."""

import math
from dataclasses import MISSING, dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...errors import InputError
from ..answers.report import Detail, NotReady, Report
from ..context import Call, Progress
from ..index.corpus import Corpus
from ..index.embedding import Embedding, missing
from ..semantics import ranking
from ..semantics.terms import query_ids, term_ids
from ..semantics.vectors import item_means, rounded, shown, top
from ..wording import counted
from .arguments import Arguments, argument
from .kinds import Choice, Number, Text, Texts
from .steps import leave_incomplete, read_corpus

DESCRIPTION = """Find the passages or rows that best match a question by meaning, even with no words in common. \
Use it to find where code, docs, notes, logs or a table deal with something when you do not know the words to grep \
for, or to rank candidates. If the text is in files, pass `paths` (files, folders, globs) and do not read or paste \
it: there is no index step, exact identifiers match too, and each hit has its path and line. Use `documents` only \
for text that is in no file. Returns the top k with no score floor, so judge a low score yourself. A large folder \
is first answered from its best keyword matches, with complete=false. Local and free: call it repeatedly."""

PATIENCE_SECONDS = 15.0
_CANDIDATES = 100
_CANDIDATE_CHARS = 160_000


@dataclass(frozen=True, kw_only=True)
class SearchArguments(Arguments):
    inline_name: ClassVar[str] = "documents"

    query: str = argument(Text(), "What to look for, in plain words.", MISSING)
    documents: list[str] | None = argument(Texts(), "Texts to search, if they are in no file.")
    k: int = argument(Number(1), "How many hits to return.", 5)
    diversity: float = argument(
        Number(0, 1, whole=False), "0 is the exact top k; higher avoids near repeats; 1 ignores the query.", 0.0
    )
    match: str = argument(
        Choice(("auto", "meaning", "hybrid", "keywords")), "auto: meaning for `documents`, hybrid for `paths`.", "auto"
    )

    def check(self) -> None:
        if not self.query.strip():
            raise InputError("`query` is blank. Give the words or the question to look for.")
        super().check()

    def other_texts(self) -> list[str]:
        return [self.query]


class _Scores(NamedTuple):
    """None for the part that the search does not use. Whatever is not embedded yet has a cosine of -inf."""

    keywords: np.ndarray | None
    windows: np.ndarray | None = None
    cosines: np.ndarray | None = None

    def fused(self) -> np.ndarray:
        if self.cosines is not None and self.keywords is not None:
            return ranking.fuse(self.cosines, self.keywords)
        only = self.keywords if self.cosines is None else self.cosines
        assert only is not None
        return only


async def search(call: Call, arguments: SearchArguments) -> Report:
    match = arguments.match if arguments.match != "auto" else "hybrid" if arguments.paths else "meaning"
    entry = await read_corpus(call, arguments, searching=True)
    corpus, model = entry.corpus, call.backend.model
    size = len(corpus.rows)
    terms = query_ids(arguments.query) if match != "meaning" or arguments.paths else []
    if match == "keywords" and not terms:
        raise InputError("`query` has no words to match. Give words, or use match=meaning.")

    documents = entry.embedding(model.passage_prefix, "paths" if arguments.paths else "documents")
    keywords = None
    if match != "meaning" or (arguments.paths and size > _CANDIDATES and not documents.is_complete):
        # The first search of a corpus builds its index, which goes on like the reading if the call runs out of time.
        call.progress.stage = "reading the files" if arguments.paths else "computing"
        keywords = await call.compute(lambda: corpus.keywords.scores(terms), size)

    query = Embedding((await call.inline([arguments.query], "query")).corpus, model.query_prefix, "query")
    if match != "keywords" or arguments.diversity:
        await _embed(call, query, documents, keywords if arguments.paths else None)
        if not query.is_complete or not documents.has.any():
            leave_incomplete(call, entry, 0)
            return NotReady(call, corpus)
        await call.note_script(corpus, arguments.query)

    rank = partial(_rank, call, arguments, match, query, documents, None if match == "meaning" else keywords, terms)
    hits = await call.compute(rank, size, heavy=arguments.diversity > 0)
    if not hits.complete:
        leave_incomplete(call, entry, hits.covered, ", the best keyword matches first" if arguments.paths else "")
    if query.corpus.long_items and match != "keywords":
        call.notes.append("The query exceeded the model's window; it stands for the mean of its parts.")
    return hits


async def _embed(call: Call, query: Embedding, documents: Embedding, keywords: np.ndarray | None) -> None:
    """With `keywords`, their best items go first, and the call does not wait for a rest that would take long."""
    rows = missing(documents)[1]
    if keywords is None or not len(rows) or math.isinf(call.seconds):
        await call.embed([missing(query), (documents, rows)], reserve=1.5)
        return
    likely = np.concatenate([documents.corpus.rows_of(index) for index in top(keywords, _CANDIDATES)])
    likely = np.array(list(dict.fromkeys(likely[:_CANDIDATE_CHARS].tolist())))
    likely = likely[np.cumsum([len(documents.corpus.texts[row]) for row in likely]) <= _CANDIDATE_CHARS]
    ordered = np.concatenate([likely[~documents.has[likely]], rows[~np.isin(rows, likely)]])
    pace = _Pace(call.progress)

    def give_up() -> bool:
        return pace.seconds_to_go() > PATIENCE_SECONDS and query.is_complete and bool(documents.has[likely].all())

    await call.embed([missing(query), (documents, ordered)], reserve=1.5, give_up=give_up)


class _Pace:
    """Forecasts from the last few readings, taken four times a second."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._readings: list[int] = []
        self._last = self._rises = 0

    def seconds_to_go(self) -> float:
        """0 while it is too early to say."""
        done = self._progress.characters_done
        self._rises += done > self._last
        self._last = done
        # The first rise may be the cache's, with the workers' start still to come.
        if self._rises >= 2:
            self._readings = [*self._readings[-7:], done]
        if len(self._readings) < 4:
            return 0
        rate = (done - self._readings[0]) * 4 / (len(self._readings) - 1)
        return (self._progress.characters - done) / max(rate, 1)


def _rank(
    call: Call,
    arguments: SearchArguments,
    match: str,
    query: Embedding,
    documents: Embedding,
    keywords: np.ndarray | None,
    terms: list[int],
) -> "Hits":
    corpus = documents.corpus
    # A background job may be adding vectors: whatever was there before the product is whole.
    has = documents.has[corpus.rows] if match != "keywords" or arguments.diversity else np.ones(len(corpus.rows), bool)
    scores = _Scores(keywords)
    if match != "keywords":
        windows = np.where(has, (documents.vectors @ query.items()[1][0])[corpus.rows], np.float32(-np.inf))
        scores = _Scores(keywords, windows, ranking.best_windows(windows, corpus.starts))
    covered = np.flatnonzero(ranking.best_windows(has, corpus.starts))
    fused = scores.fused()[covered]
    if arguments.diversity:
        vectors = item_means(documents.vectors, corpus.rows, corpus.starts, corpus.window_weights())[covered]
        chosen = ranking.diverse(fused, vectors, arguments.k, arguments.diversity, call.checkpoint)
    else:
        chosen = top(rounded(fused), arguments.k)
    hits = Hits(call, corpus, covered[chosen], scores, terms, complete=bool(has.all()))
    hits.covered = len(covered)
    if long_hits := sum(corpus.items[index].windows is not None for index in hits.indices):
        call.notes.append(f"{counted(long_hits, 'hit')} exceeded the model's window; `text` is the best part.")
    if match == "keywords" and (unmatched := int((fused[chosen] == 0).sum())):
        call.notes.append(f"{counted(unmatched, 'hit')} matched no word of the query. Try match=hybrid.")
    return hits


class Hits(Report):
    for_more = " Raise `k` for more hits."

    def __init__(
        self, call: Call, corpus: Corpus, indices: np.ndarray, scores: _Scores, terms: list[int], *, complete: bool
    ) -> None:
        super().__init__(call, corpus, len(indices), complete=complete)
        self.indices: list[int] = indices.tolist()
        self.covered = 0
        self._scores = scores
        self._ranked_by = rounded(scores.fused()[indices])
        self._terms = terms
        self._excerpts = {index: self._best_window(index) for index in self.indices if corpus.items[index].windows}

    @property
    def is_slight(self) -> bool:
        return self.length <= 10

    def entry(self, n: int, detail: Detail) -> dict[str, Any]:
        index, scores = self.indices[n], self._scores
        item = self.corpus.items[index]
        entry: dict[str, Any] = {"index": index, "score": shown(self._ranked_by[n])}
        if scores.cosines is not None and scores.keywords is not None:
            entry["similarity"] = shown(rounded(scores.cosines[index]).item())
        start, end = self._excerpts.get(index, (0, len(item.text)))
        entry |= {"text": self.text(item.text[start:end], detail), **self.place(index)}
        if index in self._excerpts and item.file and item.row is None:
            entry["text_line"] = item.line + item.text.count("\n", 0, start)
        return entry

    def _best_window(self, index: int) -> tuple[int, int]:
        """By the measure that ranked the item, so that an identifier which found it is in the excerpt."""
        corpus, scores = self.corpus, self._scores
        spans = corpus.items[index].windows or []
        cosines = shares = None
        if scores.windows is not None:
            cosines = scores.windows[corpus.starts[index] : corpus.starts[index + 1]]
        if scores.keywords is not None:
            shares = corpus.keywords.shares(self._terms, [term_ids(corpus.texts[row]) for row in corpus.rows_of(index)])
        return spans[int(np.argmax(_Scores(shares, None, cosines).fused()))]
