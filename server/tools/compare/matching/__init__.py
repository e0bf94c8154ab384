"""The partner in a second list of each item of the first."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .....errors import InputError
from ....answers.report import NotReady, Report
from ....html_page.pairs import pairs_content
from ....items.source import ItemSource
from ....maths.neighbours import APPROXIMATE, EqualVectors, NeighbourIndex, require_library
from ....maths.vectors import in_ten_thousandths
from ....pipeline.call import ToolCall
from ....pipeline.opening import open_view
from ....pipeline.runner import Step, apply, vectors_step
from ....pipeline.vectors import Embedded, choose_model, embed_items, language_sample
from ....text.wording import counted
from ..arguments import CompareArguments
from ..opening import check_time, open_against_view, open_two_lists
from .candidates import Distinct
from .choice import Rules, match
from .report import Matched, entries_of, entry_type, pairing_of

_MOST_PARTNERS = 25
_COST_OF_SPELLING = 1.5
"""How many times as long a match takes as the cosines alone."""
_PROPOSALS = 12
_BLOCK_ITEMS = 500
"""Of large lists, so many items choose among their proposals together. The time grows with its square."""

Measure = Callable[[Embedded], np.ndarray]


async def match_lists(call: ToolCall, arguments: CompareArguments, against: list[str]) -> Report:
    first, second = await open_two_lists(call, arguments, against)
    view = await open_view(call, arguments, first)
    second_view = await open_against_view(call, arguments, second)
    is_large = first.is_large or second.is_large
    _check_it_can_be_done(call, arguments, first, second)
    telling = language_sample(first)
    second_telling = language_sample(second)
    embedder = await choose_model(call, arguments, telling.corpus, second_telling.corpus)
    second_sample = await embed_items(call, embedder, second_telling, argument="against")
    sample = await embed_items(call, embedder, telling)
    if not len(sample.offsets) or not len(second_sample.offsets):
        return NotReady(view)
    rules = _rules(call, arguments)
    if is_large:
        measure = await _among_proposals(call, arguments, rules, second, second_sample)
    else:
        measure = partial(_among_all, call, rules, second_sample)
    step = Step("partners", entry_type(rules.other_count), measure, basis=await call.in_thread(second.digest))
    results = await apply(call, arguments, first, sample, step)
    is_complete = sample.complete and second_sample.complete
    report = await call.in_thread(partial(Matched, view, second_view, results, complete=is_complete), items=first.count)
    if not is_large:
        report.html_content = partial(pairs_content, partial(pairing_of, report), call.check_cancelled)
    return report


def _check_it_can_be_done(call: ToolCall, arguments: CompareArguments, first: ItemSource, second: ItemSource) -> None:
    if not first.is_large and not second.is_large:
        pair_count = int(_COST_OF_SPELLING * first.count * second.count)
        check_time(call, pair_count, f"{first.count:,} items with {second.count:,}")
    elif arguments.one_to_one:
        raise InputError("`one_to_one` needs lists that fit one call. Leave it out, or narrow the lists.")
    else:
        require_library()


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


def _among_all(call: ToolCall, rules: Rules, second: Embedded, first: Embedded) -> np.ndarray:
    matching = match(_distinct(first), _distinct(second), rules, call.check_cancelled)
    if rules.one_to_one:
        crowded_out = matching.count_unmatched(rules.least_score)
        if crowded_out:
            call.notes.append(f"{counted(crowded_out, 'item')} found no partner that was still free.")
    else:
        ambiguous = matching.count_repeated_partners()
        if ambiguous:
            how_many = counted(ambiguous, "item")
            call.notes.append(f"For {how_many}, `against` has the partner's text more than once; the first is given.")
    return entries_of(matching, second.indices)


async def _among_proposals(
    call: ToolCall, arguments: CompareArguments, rules: Rules, second: ItemSource, second_sample: Embedded
) -> Measure:
    """For too many items to weigh every pair: an index of the second list proposes a few for each."""
    vectors = (await apply(call, arguments, second, second_sample, vectors_step(second_sample))).entries
    index = await call.in_thread(partial(NeighbourIndex.of, vectors, call.check_cancelled))
    equals = await call.in_thread(partial(EqualVectors, vectors, call.check_cancelled))
    proposals = min(max(_PROPOSALS, rules.other_count + 1), second.count)
    call.notes.append(APPROXIMATE)

    def match_block(texts: list[str], own_vectors: np.ndarray) -> np.ndarray:
        proposed, _ = index.closest(own_vectors, proposals, equals.first_of(own_vectors))
        indices = np.unique(proposed[proposed >= 0])
        chunk = second.take(indices.tolist())
        their_texts = [chunk.corpus.texts[offset] for offset in chunk.indices.searchsorted(indices).tolist()]
        theirs = Distinct(their_texts, vectors[indices])
        return entries_of(match(Distinct(texts, own_vectors), theirs, rules, call.check_cancelled), indices)

    def measure(items: Embedded) -> np.ndarray:
        blocks = [slice(start, start + _BLOCK_ITEMS) for start in range(0, len(items.offsets), _BLOCK_ITEMS)]
        return np.concatenate([match_block(items.chunk.corpus.texts[block], items.vectors[block]) for block in blocks])

    return measure


def _distinct(embedded: Embedded) -> Distinct:
    texts = embedded.chunk.corpus.texts
    return Distinct([texts[offset] for offset in embedded.offsets.tolist()], embedded.vectors)
