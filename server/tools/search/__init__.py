"""semantic_search: open the items, search them for each query, and report the hits."""

import itertools
from functools import partial

import numpy as np

from ....errors import InputError
from ...answers.report import NotReady, Report
from ...answers.view import View
from ...items.corpus import Corpus
from ...items.source import CorpusSource
from ...maths.vectors import in_ten_thousandths
from ...pipeline.call import ToolCall
from ...pipeline.opening import open_source, open_view, read_paths
from ...readers.content import ReadOptions
from . import notes
from .arguments import SearchArguments
from .finalists import finalists
from .one_query import Outcome, QuerySearch
from .places import NOT_CHOSEN, Spot, find_spot
from .query import query_of
from .question import Question
from .report import Hit, Hits

_SHORT_QUERY_CHARS = 2000
_NEAREST_ROWS = "In a table of this size, `context` shows the nearest rows that meet `where`."


async def search(call: ToolCall, arguments: SearchArguments) -> Report:
    if arguments.at is not None:
        return await _open_place(call, arguments)
    source = await open_source(call, arguments, searching=True)
    view = await open_view(call, arguments, source)
    spot = None if arguments.like is None else await find_spot(call, arguments, "like", _held_corpus(view))
    questions = [Question.like(spot.text)] if spot else await _questions(call, arguments)
    queries = [await query_of(call, arguments, source, question) for question in questions]
    if source.is_large:
        view = await call.in_thread(partial(view.showing, await finalists(call, arguments, source, queries)))
    left_out = _items_at(spot, view.corpus) if spot else None
    outcomes = [await QuerySearch(call, arguments, view.corpus, query, left_out).run() for query in queries]
    if not any(outcome.items_read for outcome in outcomes):
        return NotReady(view)
    report = _report_on(call, arguments, view, outcomes)
    call.corpora.recent_hits.remember(view.corpus, report.items_shown)
    return report


async def _questions(call: ToolCall, arguments: SearchArguments) -> list[Question]:
    def take_apart() -> list[Question]:
        return [Question.of(text) for text in arguments.questions]

    is_short = sum(map(len, arguments.questions)) <= _SHORT_QUERY_CHARS
    return take_apart() if is_short else await call.in_thread(take_apart)


def _held_corpus(view: View) -> Corpus | None:
    return view.corpus if view.source.files and not view.source.is_large else None


def _items_at(spot: Spot, corpus: Corpus) -> np.ndarray:
    offsets = spot.offsets_in(corpus)
    if len(offsets) == len(corpus):
        raise InputError("`paths` holds nothing but the item at `like`. Name the files to look in.")
    return offsets


def _report_on(call: ToolCall, arguments: SearchArguments, view: View, outcomes: list[Outcome]) -> Hits:
    """The hits of all the queries as one report. The call takes the notes on them."""
    call.notes += notes.on_outcomes(arguments, view.corpus, outcomes)
    report = _report_several(view, outcomes) if arguments.queries else _report_one(view, outcomes[0])
    report.neighbours = arguments.context
    if arguments.context and view.corpus.lacks_other_rows and view.source.is_narrowed:
        call.notes.append(_NEAREST_ROWS)
    # Notes on the files must not crowd the texts out of a brief answer.
    report.brief_bytes += sum(map(len, view.source.notes))
    return report


async def _open_place(call: ToolCall, arguments: SearchArguments) -> Report:
    items = None
    if arguments.paths:
        options = ReadOptions(arguments.field or None, arguments.split, searching=True)
        items = await read_paths(call, arguments.paths, "paths", options, arguments.condition)
        call.note_once(*items.notes)
    spot = await find_spot(call, arguments, "at", items)
    indices: list[int] = spot.offsets_in(spot.corpus).tolist()
    if not indices:
        raise InputError(NOT_CHOSEN)
    if arguments.context and spot.corpus.lacks_other_rows and spot.corpus.chosen is not None:
        call.notes.append(_NEAREST_ROWS)
    view = await open_view(call, arguments, CorpusSource(spot.corpus, spot.first_index))
    hit = Hit(indices[0], score=in_ten_thousandths(1), paragraph=range(indices[0], indices[-1] + 1))
    report = Hits(view, [hit], query_terms=[], items_read=len(spot.corpus), complete=True)
    report.neighbours = arguments.context
    report.shows_way_on = True
    if not spot.is_stale:
        call.corpora.recent_hits.remember(spot.corpus, indices[:1])
    return report


def _report_one(view: View, outcome: Outcome) -> Hits:
    hits = [hit._replace(quality=None) for hit in outcome.hits]
    report = Hits(view, hits, outcome.terms, outcome.items_read, complete=outcome.complete)
    report.quality = outcome.quality
    if outcome.name is not None:
        report.occurrences = outcome.occurrences
    return report


def _report_several(view: View, outcomes: list[Outcome]) -> Hits:
    """One list in which the queries take turns. An item stands only where it comes first."""
    hits: dict[int, Hit] = {}
    for turn in itertools.zip_longest(*(outcome.hits for outcome in outcomes)):
        for number, hit in enumerate(turn):
            if hit is not None and hit.item not in hits:
                hits[hit.item] = hit._replace(query=number)
    terms = [term for outcome in outcomes for term in outcome.terms]
    items_read = min(outcome.items_read for outcome in outcomes)
    is_complete = all(outcome.complete for outcome in outcomes)
    return Hits(view, list(hits.values()), terms, items_read, complete=is_complete)
