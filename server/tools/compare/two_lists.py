"""The partner in a second list of each item of the first."""

from functools import partial

from ...answers.matches import Matched, Side
from ...answers.report import NotReady, Report
from ...answers.view import View
from ...corpora.corpus import Corpus
from ...semantics.matching.choice import Rules, match
from ...semantics.matching.distinct import Distinct
from ...semantics.vectors import in_ten_thousandths
from ...wording import counted
from ..call import ToolCall
from ..opening import open_view
from ..vectors import Embedded, choose_model, embed_items
from .arguments import CompareArguments
from .deadline import check_time
from .opening import open_against_view, open_two_lists

_MOST_PARTNERS = 25
_COST_OF_SPELLING = 1.5
"""How many times as long a match takes as the cosines alone."""


async def match_lists(call: ToolCall, arguments: CompareArguments, against: list[str]) -> Report:
    first, second = await open_two_lists(call, arguments, against)
    view = await open_view(call, arguments, first)
    second_view = await open_against_view(call, arguments, second)
    pair_count = int(_COST_OF_SPELLING * len(first) * len(second))
    check_time(call, pair_count, f"{len(first):,} items with {len(second):,}")
    embedder = await choose_model(call, arguments, first, second)
    second_embedded = await embed_items(call, embedder, second, argument="against")
    first_embedded = await embed_items(call, embedder, first)
    if not len(first_embedded.indices) or not len(second_embedded.indices):
        return NotReady(view)
    work = partial(_match, call, _rules(call, arguments), view, first_embedded, second_view, second_embedded)
    return await call.in_thread(work, items=len(first) + len(second))


def _rules(call: ToolCall, arguments: CompareArguments) -> Rules:
    rules = Rules(one_to_one=arguments.one_to_one)
    if arguments.min_score is None:
        call.notes.append("Without `min_score` every item is matched, however poorly: read `confidence`.")
    else:
        rules = rules._replace(least_score=in_ten_thousandths(arguments.min_score))
    if not arguments.is_k_given:
        return rules
    if arguments.k > _MOST_PARTNERS:
        call.notes.append(f"With `against`, `k` gives at most {_MOST_PARTNERS} partners for each item.")
    return rules._replace(other_count=min(arguments.k, _MOST_PARTNERS) - 1)


def _match(
    call: ToolCall, rules: Rules, view: View, embedded: Embedded, second_view: View, second_embedded: Embedded
) -> Report:
    first = _distinct(view.corpus, embedded)
    second = _distinct(second_view.corpus, second_embedded)
    matching = match(first, second, rules, call.checkpoint)
    if rules.one_to_one:
        crowded_out = matching.count_unmatched(rules.least_score)
        if crowded_out:
            call.notes.append(f"{counted(crowded_out, 'item')} found no partner that was still free.")
    else:
        ambiguous = matching.count_repeated_partners()
        if ambiguous:
            how_many = counted(ambiguous, "item")
            call.notes.append(f"For {how_many}, `against` has the partner's text more than once; the first is given.")
    is_complete = embedded.complete and second_embedded.complete
    return Matched(
        Side(view, embedded.indices), Side(second_view, second_embedded.indices), matching, complete=is_complete
    )


def _distinct(corpus: Corpus, embedded: Embedded) -> Distinct:
    texts = [corpus.texts[index] for index in embedded.indices.tolist()]
    return Distinct(texts, embedded.vectors)
