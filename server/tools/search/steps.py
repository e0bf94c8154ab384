"""semantic_search: open the items, search them for each query, and report the hits."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from ....errors import InputError
from ...answers.report import NotReady, Report
from ...answers.view import View
from ...items.corpus import Corpus
from ...pipeline.call import ToolCall
from ...pipeline.opening import open_source, open_view
from . import notes
from .absence import note_on_skipped
from .arguments import SearchArguments
from .finalists import finalists
from .head_start import head_start
from .hits import Claims, Hit
from .one_query import MORE_UNITS, Outcome, QuerySearch
from .opening import NEAREST_ROWS, open_place
from .places import Spot, find_spot
from .query import query_of
from .question import Question
from .report import Hits

_SHORT_QUERY_CHARS = 2000


async def search(call: ToolCall, arguments: SearchArguments) -> Report:
    if arguments.at is not None:
        return await open_place(call, arguments)
    async with head_start(call, arguments):
        source = await open_source(call, arguments, searching=True)
    view = await open_view(call, arguments, source)
    spot = None
    if arguments.like is not None:
        found = await find_spot(call, arguments, "like", _held_corpus(view))
        spot = await call.in_thread(found.widened)
    questions = [Question.like(spot.text)] if spot else await _questions(call, arguments)
    queries = [await query_of(call, arguments, source, question) for question in questions]
    if source.is_large:
        view = await call.in_thread(partial(view.showing, await finalists(call, arguments, source, queries)))
    left_out = _items_at(spot, view.corpus) if spot else None
    outcomes = [await QuerySearch(call, arguments, view.corpus, query, left_out).run() for query in queries]
    if not any(outcome.items_read for outcome in outcomes):
        return NotReady(view)
    for name in (outcome.name for outcome in outcomes if outcome.name and outcome.uses is not None):
        call.notes += await call.in_thread(partial(note_on_skipped, name, call.walks[0], view.corpus))
    report = _report_on(call, arguments, view, outcomes)
    call.recent_hits.remember(view.corpus, report.items_shown)
    return report


async def _questions(call: ToolCall, arguments: SearchArguments) -> list[Question]:
    if arguments.is_by_cosine_alone:
        return [Question(text, terms=[], literals=[], names=[]) for text in arguments.questions]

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
    call.notes += notes.on_outcomes(arguments, outcomes)
    report = _report_several(call, view, outcomes) if arguments.queries else _report_one(view, outcomes[0])
    report.questions = arguments.queries or []
    call.notes[:] = notes.without_other_files(call.notes, view.corpus, report.items_shown)
    report.neighbours = arguments.context
    if arguments.context and view.corpus.lacks_other_rows and view.source.is_narrowed:
        call.notes.append(NEAREST_ROWS)
    # Notes on the files must not crowd the texts out of a brief answer.
    report.brief_bytes += sum(map(len, view.source.notes))
    return report


def _report_one(view: View, outcome: Outcome) -> Hits:
    report = Hits(view, outcome.hits, outcome.terms, outcome.items_read, complete=outcome.complete)
    report.quality = outcome.quality
    report.more = outcome.more
    report.absent = outcome.absent
    report.uses = outcome.uses
    if outcome.name is not None:
        report.occurrences = outcome.occurrences
    return report


def _report_several(call: ToolCall, view: View, outcomes: list[Outcome]) -> Hits:
    """One list in which the queries take turns. A unit stands only where it comes first."""
    claims = Claims(view.corpus)
    hits = _in_turns([outcome.hits for outcome in outcomes], claims, set())
    if len(hits) < sum(len(outcome.hits) for outcome in outcomes):
        call.notes.append("A hit of several queries stands once.")
    terms = [term for outcome in outcomes for term in outcome.terms]
    items_read = min(outcome.items_read for outcome in outcomes)
    is_complete = all(outcome.complete for outcome in outcomes)
    report = Hits(view, hits, terms, items_read, complete=is_complete)
    report.more = _in_turns([outcome.more for outcome in outcomes], claims, {hit.item for hit in hits})[:MORE_UNITS]
    report.absent = list(dict.fromkeys(word for outcome in outcomes for word in outcome.absent))
    if any(outcome.uses is not None for outcome in outcomes):
        report.uses = [use for outcome in outcomes for use in outcome.uses or ()]
    return report


def _in_turns(lists: list[Sequence[Hit]], claims: Claims, seen: set[int]) -> list[Hit]:
    hits: list[Hit] = []
    for turn in itertools.zip_longest(*lists):
        for number, hit in enumerate(turn):
            if hit is not None and hit.item not in seen and not claims.has(hit.item):
                seen.add(hit.item)
                hits.append(hit._replace(query=number, unit=claims.take(hit.item)))
    return hits
