"""The steps of a search: open the items, search them for each query, and report the hits."""

import itertools

import numpy as np

from ....errors import InputError
from ...answers.hits import Hit, Hits
from ...answers.report import NotReady, Report
from ...answers.view import View
from ...semantics.vectors import in_ten_thousandths
from ..call import ToolCall
from ..opening import open_corpus, open_view
from . import notes
from .arguments import SearchArguments
from .one_query import QuerySearch
from .outcome import Outcome
from .places import find_spot


async def search(call: ToolCall, arguments: SearchArguments) -> Report:
    if arguments.at is not None:
        return await _open_place(call, arguments)
    corpus = await open_corpus(call, arguments, searching=True)
    view = await open_view(call, arguments, corpus)
    if arguments.like is not None:
        outcomes = [await _search_like(call, arguments, view)]
    else:
        outcomes = [await QuerySearch(call, arguments, corpus, text).run() for text in arguments.questions]
    if not any(outcome.items_read for outcome in outcomes):
        return NotReady(view)
    report = report_on(call, arguments, view, outcomes)
    report.neighbours = arguments.context
    call.corpora.recent_hits.remember(corpus, report.items_shown)
    return report


def report_on(call: ToolCall, arguments: SearchArguments, view: View, outcomes: list[Outcome]) -> Hits:
    """The hits of all the queries as one report. The call takes the notes on them."""
    call.notes += notes.on_outcomes(arguments, view.corpus, outcomes)
    report = _report_several(view, outcomes) if arguments.queries else _report_one(view, outcomes[0])
    # Notes on the files must not crowd the texts out of a brief answer.
    report.brief_bytes += sum(map(len, view.corpus.notes))
    return report


async def _open_place(call: ToolCall, arguments: SearchArguments) -> Report:
    corpus = None
    if arguments.paths:
        corpus = await open_corpus(call, arguments, searching=True)
    spot = await find_spot(call, arguments, "at", corpus)
    indices: list[int] = spot.indices.tolist()
    if not indices:
        raise InputError("The item at `at` does not meet `where`, or is a repeat of a template. Leave `paths` out.")
    view = await open_view(call, arguments, spot.corpus)
    hit = Hit(indices[0], score=in_ten_thousandths(1), paragraph=range(indices[0], indices[-1] + 1))
    report = Hits(view, [hit], query_terms=[], items_read=len(spot.corpus), complete=True)
    report.neighbours = arguments.context
    report.shows_way_on = True
    if not spot.is_stale:
        call.corpora.recent_hits.remember(spot.corpus, indices[:1])
    return report


async def _search_like(call: ToolCall, arguments: SearchArguments, view: View) -> Outcome:
    corpus = view.corpus
    spot = await find_spot(call, arguments, "like", corpus if corpus.files else None)
    left_out = spot.indices if spot.corpus is corpus else np.empty(0, np.intp)
    if len(left_out) == len(corpus):
        raise InputError("`paths` holds nothing but the item at `like`. Name the files to look in.")
    return await QuerySearch(call, arguments, corpus, spot.text, left_out).run()


def _report_one(view: View, outcome: Outcome) -> Hits:
    hits = [hit._replace(quality=None) for hit in outcome.hits]
    report = Hits(view, hits, outcome.terms, outcome.items_read, complete=outcome.complete)
    report.quality = outcome.quality
    if outcome.name is not None:
        report.occurrences = len(outcome.name.holders)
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
