"""The partner in a second list of each item of the first."""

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
from ....pipeline.own_words import own_words_of
from ....pipeline.runner import Step, apply, vectors_step
from ....pipeline.totals import Results
from ....pipeline.vectors import Embedded, choose_model, embed_items, language_sample
from ....text.wording import counted
from ..arguments import CompareArguments
from ..linkage.fields import field_names, records_of, rows_at
from ..linkage.judging import HOW_TO_JUDGE, SampledPairs, to_judge
from ..linkage.records import Records, placeholder_note
from ..linkage.verdicts import judged_pairs, verdicts_of
from ..opening import check_time, open_against_view, open_two_lists
from .choice import Matching, Rules, match
from .report import Matched, entries_of, entry_type, pairing_of

_MOST_PARTNERS = 25
_COST_OF_SPELLING = 1.5
"""How many times as long a match takes as the cosines alone."""
_PROPOSALS = 12
_BLOCK_ITEMS = 500
"""Of large lists, so many items choose among their proposals together. The time grows with its square."""

Fields = tuple[list[str], list[str]]


async def match_lists(call: ToolCall, arguments: CompareArguments, against: list[str]) -> Report:
    arguments, first, second = await open_two_lists(call, arguments, against)
    view = await open_view(call, arguments, first)
    second_view = await open_against_view(call, arguments, second)
    is_large = first.is_large or second.is_large
    _check_it_can_be_done(call, arguments, first, second)
    rules = _rules(call, arguments)
    telling = language_sample(first)
    second_telling = language_sample(second)
    embedder = await choose_model(call, arguments, telling.corpus, second_telling.corpus)
    # Both lists lose the same words, so that equal texts stay equal.
    own_words = await own_words_of(call, first)
    second_sample = await embed_items(call, embedder, second_telling, argument="against", as_read=own_words)
    sample = await embed_items(call, embedder, telling, as_read=own_words)
    if not len(sample.offsets) or not len(second_sample.offsets):
        return NotReady(view)

    fields = (
        field_names(telling.corpus, arguments.field),
        field_names(second_telling.corpus, arguments.against_field, arguments.field),
    )
    is_complete = sample.complete and second_sample.complete
    if is_large:
        results, rules = await _in_blocks(call, arguments, rules, (first, second), (sample, second_sample), fields)
        call.notes.append(_note_on_the_cut(arguments, rules))
        return await call.in_thread(
            partial(Matched, view, second_view, results, rules, complete=True), items=first.count
        )

    in_thread = partial(call.in_thread, items=first.count + second.count)
    records = await in_thread(lambda: (records_of(sample, fields[0]), records_of(second_sample, fields[1])))
    matching = await in_thread(partial(match, *records, rules, call.check_cancelled))
    assert matching.decisions is not None
    if arguments.sample:
        call.notes.append(HOW_TO_JUDGE)
        return SampledPairs(view, to_judge(matching.decisions, arguments.sample, *records), complete=is_complete)
    call.notes += [_note_on_the_cut(arguments, matching.rules), *_notes_on(matching, *records)]
    results = Results(entries_of(matching, second_sample.indices), sample.indices)
    report = await in_thread(partial(Matched, view, second_view, results, matching.rules, complete=is_complete))
    report.accuracy = matching.decisions.accuracy()
    report.html_content = partial(pairs_content, partial(pairing_of, report, fields), call.check_cancelled)
    return report


def _check_it_can_be_done(call: ToolCall, arguments: CompareArguments, first: ItemSource, second: ItemSource) -> None:
    if not first.is_large and not second.is_large:
        pair_count = int(_COST_OF_SPELLING * first.count * second.count)
        check_time(call, pair_count, f"{first.count:,} items with {second.count:,}")
    elif arguments.one_to_one or arguments.sample:
        name = "one_to_one" if arguments.one_to_one else "sample"
        raise InputError(f"`{name}` needs lists that fit one call. Leave it out, or narrow the lists.")
    else:
        require_library()


def _rules(call: ToolCall, arguments: CompareArguments) -> Rules:
    rules = Rules(one_to_one=arguments.one_to_one, least_confidence=arguments.min_confidence)
    rules = rules._replace(verdicts=verdicts_of(arguments.known or {}))
    if arguments.min_score is not None:
        rules = rules._replace(least_score=in_ten_thousandths(arguments.min_score))
    if not arguments.is_k_given:
        return rules
    if arguments.k > _MOST_PARTNERS:
        call.notes.append(f"With `against`, `k` gives at most {_MOST_PARTNERS} partners for each item.")
    return rules._replace(other_count=min(arguments.k, _MOST_PARTNERS) - 1)


def _note_on_the_cut(arguments: CompareArguments, rules: Rules) -> str:
    if arguments.min_confidence is not None or arguments.min_score is not None:
        return "An item below your cut-off has no partner."
    if rules.is_of_one_kind:
        return "Both lists hold the same kind of thing, so an item has a partner only from a `confidence` of 0.5."
    return "The lists hold different kinds of text, so every item is matched, however poorly; see `min_confidence`."


def _notes_on(matching: Matching, first: Records, second: Records) -> list[str]:
    notes: list[str] = []
    blanks = sum(np.count_nonzero(records.is_blank[records.number_at]) for records in (first, second))
    if blanks:
        notes.append(placeholder_note(int(blanks)))
    lost = len(matching.rules.verdicts) - len(judged_pairs(dict(matching.rules.verdicts), first, second))
    if lost > 0:
        notes.append(f"Left out {counted(lost, 'id')} of `known` whose texts are not in these lists.")
    if matching.rules.one_to_one and (crowded_out := matching.count_crowded_out()):
        notes.append(f"{counted(crowded_out, 'item')} found no partner that was still free.")
    if not matching.rules.one_to_one and (repeated := matching.count_repeated_partners()):
        how_many = counted(repeated, "item")
        notes.append(f"For {how_many}, `against` has the partner's text more than once; the first is given.")
    return notes


async def _in_blocks(
    call: ToolCall,
    arguments: CompareArguments,
    rules: Rules,
    sources: tuple[ItemSource, ItemSource],
    samples: tuple[Embedded, Embedded],
    fields: Fields,
) -> tuple[Results, Rules]:
    """For too many items to weigh every pair: an index of the second list proposes a few for each."""
    first, second = sources
    sample, second_sample = samples
    vectors = (await apply(call, arguments, second, second_sample, vectors_step(second_sample))).entries
    index = await call.in_thread(partial(NeighbourIndex.of, vectors, call.check_cancelled))
    equals = await call.in_thread(partial(EqualVectors, vectors, call.check_cancelled))
    proposals = min(max(_PROPOSALS, rules.other_count + 1), second.count)
    call.notes.append(APPROXIMATE)

    def match_block(items: Embedded, start: int) -> tuple[Matching, np.ndarray]:
        block = slice(start, start + _BLOCK_ITEMS)
        own = Records(rows_at(items.chunk.corpus, items.offsets[block].tolist(), fields[0]), items.vectors[block])
        proposed, _ = index.closest(own.vectors, proposals, equals.first_of(own.vectors))
        indices = np.unique(proposed[proposed >= 0])
        chunk = second.take(indices.tolist())
        theirs = Records(
            rows_at(chunk.corpus, chunk.indices.searchsorted(indices).tolist(), fields[1]), vectors[indices]
        )
        return match(own, theirs, rules, call.check_cancelled), indices

    def measure(items: Embedded) -> np.ndarray:
        return np.concatenate(
            [entries_of(*match_block(items, start)) for start in range(0, len(items.offsets), _BLOCK_ITEMS)]
        )

    # The sample settles what kind of lists they are, for all blocks.
    rules = (await call.in_thread(partial(match_block, sample, 0)))[0].rules
    step = Step("links", entry_type(rules.other_count), measure, basis=await call.in_thread(second.digest))
    return await apply(call, arguments, first, sample, step), rules
