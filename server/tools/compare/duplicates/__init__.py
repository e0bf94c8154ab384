"""The close pairs and the duplicates of one list."""

from collections import Counter
from functools import partial

import numpy as np

from .....errors import InputError
from ....answers.report import NotReady, Report
from ....answers.view import View
from ....html_page.pairs import pairs_content
from ....items.boilerplate import Boilerplate, Excerpt, find_boilerplate
from ....items.corpus import Corpus
from ....items.document import ItemKind
from ....items.source import ItemSource
from ....maths import pairs
from ....maths.neighbours import APPROXIMATE
from ....maths.partitions import find_repeats
from ....maths.vectors import shown
from ....pipeline.call import ToolCall
from ....pipeline.opening import open_view
from ....pipeline.own_words import own_words_of
from ....pipeline.runner import apply, vectors_step
from ....pipeline.vectors import Embedded, choose_model, embed_items, language_sample
from ....text.blanks import is_placeholder_cell
from ....text.wording import counted
from ..arguments import CompareArguments
from ..linkage.fields import field_names, rows_at
from ..linkage.judging import HOW_TO_JUDGE, SampledPairs, to_judge
from ..linkage.records import Records, placeholder_note
from ..linkage.verdicts import USUAL_CONFIDENCE, judged_pairs, verdicts_of
from ..opening import check_time, open_one_list
from .entities import find_entities
from .html import pairing_of
from .report import ClosePairs, Duplicates, Extremes, OneList

_MATRIX_TEXTS = 150


async def compare_within(call: ToolCall, arguments: CompareArguments) -> Report:
    arguments, source = await open_one_list(call, arguments)
    view = await open_view(call, arguments, source)
    _check_it_can_be_done(call, arguments, view)
    telling = language_sample(source)
    embedder = await choose_model(call, arguments, telling.corpus)
    sample = await embed_items(call, embedder, telling, as_read=await own_words_of(call, source))
    if not _has_a_pair(arguments, telling.corpus, sample.offsets):
        return NotReady(view, "pairs" if arguments.duplicates_above is None and not arguments.dedupe else "duplicates")
    if arguments.dedupe:
        return await call.in_thread(partial(_dedupe, call, arguments, view, sample), items=source.count)
    if source.is_large and arguments.duplicates_above is not None:
        return await _through_an_index(call, arguments, view, sample, arguments.duplicates_above)
    report = await call.in_thread(partial(_compare_every_pair, call, arguments, view, sample), items=source.count)
    report.html_content = partial(
        pairs_content, partial(pairing_of, report, field_names(view.corpus, arguments.field)), call.check_cancelled
    )
    return report


def _check_it_can_be_done(call: ToolCall, arguments: CompareArguments, view: View) -> None:
    count = view.source.count
    if view.source.is_large:
        if arguments.duplicates_above is None or arguments.across_files:
            raise InputError(
                "For tables of this size, give `duplicates_above`, such as 0.95, and no `dedupe` or `across_files`. "
                "To see what each cut-off would do, compare a part of the rows, which `where` chooses."
            )
    elif _has_a_pair(arguments, view.corpus, np.arange(count)):
        check_time(call, count * count // 2, f"every pair of {count:,} items")
    elif arguments.across_files:
        raise InputError("`across_files` needs text from at least two files. Name more, or leave it out.")
    else:
        hint = ", or another `split` to compare the parts of a file" if arguments.paths else ""
        raise InputError(f"There is only one text to compare. Give at least two{hint}.")


async def _through_an_index(
    call: ToolCall, arguments: CompareArguments, view: View, sample: Embedded, cut_off: float
) -> Duplicates:
    """For too many items to compare every pair."""
    vectors = await apply(call, arguments, view.source, sample, vectors_step(sample))
    call.progress.begin("computing", view.source.count)
    on_progress = partial(setattr, call.progress, "done")
    repeats = await call.in_thread(partial(find_repeats, vectors.entries, cut_off, call.check_cancelled, on_progress))
    call.notes.append(APPROXIMATE)
    repeats.keep(await call.in_thread(partial(_blank_items, call, view.source)))
    return await call.in_thread(partial(Duplicates, view, vectors.indices, repeats, None, complete=True))


def _has_a_pair(arguments: CompareArguments, corpus: Corpus, indices: np.ndarray) -> bool:
    if arguments.across_files:
        return len(np.unique(corpus.owners[indices])) > 1
    return len(indices) > 1


def _blank_items(call: ToolCall, source: ItemSource) -> np.ndarray:
    """Those that have only a placeholder, such as N/A."""
    is_blank = [
        chunk.indices[np.array(list(map(is_placeholder_cell, chunk.corpus.texts)), bool)] for chunk in source.chunks()
    ]
    blank = np.concatenate(is_blank) if source.files else np.empty(0, np.intp)
    if len(blank):
        call.notes.append(placeholder_note(len(blank)))
    return blank


def _worth_comparing(
    call: ToolCall, arguments: CompareArguments, view: View, embedded: Embedded
) -> tuple[np.ndarray, np.ndarray]:
    """The indices and the vectors of the items that are neither boilerplate nor blank, if those leave a pair."""
    boilerplate = find_boilerplate(_excerpts(view.corpus))
    is_compared = ~np.isin(embedded.indices, [*boilerplate, *_blank_items(call, view.source).tolist()])
    if is_compared.all() or not _has_a_pair(arguments, view.corpus, embedded.indices[is_compared]):
        return embedded.indices, embedded.vectors
    if boilerplate:
        call.notes.append(_set_aside_note(view.corpus, boilerplate))
    return embedded.indices[is_compared], embedded.vectors[is_compared]


def _dedupe(call: ToolCall, arguments: CompareArguments, view: View, embedded: Embedded) -> Report:
    corpus = view.corpus
    indices, vectors = _worth_comparing(call, arguments, view, embedded)
    names = field_names(corpus, arguments.field)
    records = Records(rows_at(corpus, indices.tolist(), names), vectors)
    verdicts = judged_pairs(verdicts_of(arguments.known or {}), records, records)
    if len(verdicts) < len(arguments.known or {}):
        lost = len(arguments.known or {}) - len(verdicts)
        call.notes.append(f"Left out {counted(lost, 'id')} of `known` whose texts are not in this list.")
    cut = USUAL_CONFIDENCE if arguments.min_confidence is None else arguments.min_confidence
    owners = corpus.owners[indices] if arguments.across_files else None
    entities = find_entities(records, owners, verdicts, cut, call.check_cancelled)
    if arguments.sample:
        call.notes.append(HOW_TO_JUDGE)
        return SampledPairs(
            view, to_judge(entities.decisions, arguments.sample, records, records), complete=embedded.complete
        )
    report = Duplicates(view, indices, entities.repeats, None, entities.confidence, complete=embedded.complete)
    report.accuracy = entities.decisions.accuracy()
    report.html_content = partial(pairs_content, partial(pairing_of, report, names), call.check_cancelled)
    return report


def _compare_every_pair(call: ToolCall, arguments: CompareArguments, view: View, embedded: Embedded) -> OneList:
    corpus = view.corpus
    matrix = None
    if embedded.complete and len(embedded.offsets) <= _MATRIX_TEXTS:
        matrix = pairs.matrix(embedded.vectors)

    indices, vectors = _worth_comparing(call, arguments, view, embedded)
    files = corpus.owners[indices] if arguments.across_files else None
    comparison = pairs.compare(vectors, arguments.k, arguments.duplicates_above, call.check_cancelled, files)
    extremes = Extremes(comparison, [list(map(shown, row)) for row in matrix.tolist()] if matrix is not None else [])
    if comparison.asked:
        return Duplicates(view, indices, comparison.asked, extremes, complete=embedded.complete)
    return ClosePairs(view, indices, extremes, complete=embedded.complete)


def _excerpts(corpus: Corpus) -> dict[int, Excerpt]:
    """The items that can be boilerplate. A row or a line of a list never is, however many files have it."""
    excerpts: dict[int, Excerpt] = {}
    if len(corpus.files) < 2:
        return excerpts
    for index, file in enumerate(corpus.owners.tolist()):
        document = corpus.documents[file]
        is_line = document.kind is ItemKind.LINE
        if document.kind is ItemKind.PASSAGE or (is_line and document.is_code):
            is_in_a_definition = document.is_code and "section" in corpus.place(index)
            excerpts[index] = Excerpt(corpus.texts[index], file, document.is_code, is_in_a_definition, is_line)
    return excerpts


def _set_aside_note(corpus: Corpus, boilerplate: dict[int, Boilerplate]) -> str:
    examples = {kind: index for index, kind in reversed(boilerplate.items())}
    counts = Counter(boilerplate.values())
    kinds = [f"{kind} ({count:,}, as at {corpus.address(examples[kind])})" for kind, count in counts.items()]
    return f"Set aside {counted(len(boilerplate), 'item')} of boilerplate: {', '.join(kinds)}."
