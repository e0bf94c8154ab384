"""classify_texts: learn the labels on a sample, give them to every item, and count them."""

from functools import partial

import numpy as np

from ...answers.report import NotReady, Report
from ...answers.view import View
from ...embedding.embedder import Embedder
from ...embedding.embedding import Embedding
from ...items.ids import ids_at
from ...items.source import Chunk, ItemSource
from ...pipeline.call import ToolCall
from ...pipeline.opening import open_source, open_view
from ...pipeline.own_words import OwnWords, own_words_of
from ...pipeline.runner import Step, apply
from ...pipeline.vectors import Embedded, choose_model, embed_items, language_sample
from ...text.wording import counted
from .amending import with_exceptions
from .arguments import ClassifyArguments
from .checking import notes_on
from .classifier import Classifier
from .drawing import random_sample
from .exceptions import find_exceptions
from .finding import most_telling
from .fitting import Fitted, Fitting
from .found import Found
from .html import labels_content
from .known import KnownItems, resolve_known
from .report import Labelled, Sampled
from .tags import CUT_OFF_FOR_NAMES
from .teaching import Teaching, add_known, read_examples
from .totals import LabelTotals
from .values import ByValues

SAMPLE_ITEMS = 10_000
"""Of a large source, so many random items refine the labels."""


async def classify(call: ToolCall, arguments: ClassifyArguments) -> Report:
    source = await open_source(call, arguments, by=arguments.by)
    view = await open_view(call, arguments, source, arguments.by)
    teaching = await read_examples(call, arguments, source)
    known = await resolve_known(call, arguments, source, teaching.sampled)
    # Labelling millions of rows takes long, and would be done again once a random sample is labelled.
    is_labelling = bool(arguments.find) or (arguments.has_labels and not (arguments.sample and source.is_large))
    report = await _label_all(call, arguments, view, teaching, known) if is_labelling else None
    if not arguments.sample or (arguments.find and not report):
        return report or NotReady(view)
    is_complete = report.complete if report else not is_labelling
    return await call.in_thread(partial(_draw_sample, call, arguments, view, known, report, is_complete))


async def _label_all(
    call: ToolCall, arguments: ClassifyArguments, view: View, teaching: Teaching, known: KnownItems
) -> Labelled | Found | None:
    """None if too little is embedded yet."""
    source = view.source
    sample = await call.in_thread(partial(source.sample, SAMPLE_ITEMS + len(known.by_index), known.by_index))
    add_known(call, arguments, teaching, known, sample)
    embedder = await choose_model(call, arguments, language_sample(source).corpus, teaching.for_model())
    embedded, taught = await _embed(
        call, embedder, sample, teaching, await own_words_of(call, source, samples_files=True)
    )
    if not taught.is_complete or not len(embedded.offsets):
        return None
    in_thread = partial(call.in_thread, items=len(embedded.offsets) + len(teaching.lessons))
    may_be_foreign = arguments.model == "auto" and not (call.models.has_one_model or call.used_multilingual)
    is_known_word = embedder.knows_word if may_be_foreign else None
    exceptions = await in_thread(partial(find_exceptions, source, teaching, is_known_word, call.check_cancelled))
    values = await in_thread(partial(ByValues, view, sample))
    fitting = await in_thread(partial(Fitting, arguments, teaching, taught, call.check_cancelled))
    fitted = await in_thread(partial(fitting.on, embedded, exceptions, values))
    step = _labelling_step(call, teaching, fitted.classifier, values)
    results = await apply(call, arguments, source, embedded, step)
    results = await with_exceptions(call, arguments, source, teaching, results, exceptions)

    totals = await in_thread(partial(LabelTotals, call, view, results, fitted.classifier, values))
    labelled = await in_thread(partial(Labelled, view, teaching.labels, results, totals, fitted.plan.is_of_items))
    report: Labelled | Found = labelled
    if fitted.finder:
        report = await in_thread(partial(Found, call, view, arguments.find or "", results, fitted.finder))
        call.notes += [] if arguments.sample else [report.advice()]
    call.notes += _notes(arguments, source, teaching, fitted, totals)
    report.html_content = partial(labels_content, call, arguments, labelled, report.tally, teaching, embedded)
    return report


async def _embed(
    call: ToolCall, embedder: Embedder, items: Chunk, teaching: Teaching, own_words: OwnWords
) -> tuple[Embedded, Embedding]:
    """The vectors of some items, and those of the labels and lessons."""
    taught = await embedder.prepare(
        call, own_words(teaching.for_model()), embedder.model.text_prefix, "labels, then examples"
    )
    # The labels come first: without them, no item can be labelled.
    embedded = await embed_items(call, embedder, items, taught, as_read=own_words)
    if not taught.is_complete:
        embedder.finish_later(taught)
        call.notes.insert(0, "The labels and examples are still being embedded. Make the same call later.")
    elif taught.spans:
        long_ones = counted(len(taught.spans), "label or example text")
        call.note_once(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    return embedded, taught


def _labelling_step(call: ToolCall, teaching: Teaching, classifier: Classifier, values: ByValues) -> Step:
    def measure(items: Embedded) -> np.ndarray:
        corpus = items.chunk.corpus
        offsets: list[int] = items.offsets.tolist()
        for_model = [items.embedding.corpus.for_model(offset) for offset in offsets] if teaching.lessons else []
        of_items = values.of(items.chunk)[items.offsets] if classifier.counting else items.offsets
        entries = classifier.label(for_model, items.vectors, of_items, call.check_cancelled)
        given = teaching.given_labels([corpus.texts[offset] for offset in offsets], items.indices.tolist())
        positions = np.array(list(given), np.intp)
        classifier.overrule(entries, positions, items.vectors[positions], teaching.marks(list(given.values())))
        return entries

    return Step("labels", classifier.entry_type, measure, basis=[teaching.labels, teaching.lessons])


def _draw_sample(
    call: ToolCall,
    arguments: ClassifyArguments,
    view: View,
    known: KnownItems,
    report: Labelled | Found | None,
    is_complete: bool,
) -> Sampled:
    if isinstance(report, Found):
        indices = most_telling(report.results, arguments.sample)
        how = "Judge the `sample` yourself, and make the same call with each `id` added to `known` as yes or no."
    else:
        indices = random_sample(view, arguments.sample, known.by_index)
        how = "Label the `sample` yourself, and make the same call with `known`, from `id` to label, in its place."
    if len(indices) < arguments.sample:
        call.notes.append(f"`sample` has all the items whose label is not known, which are {len(indices):,}.")
    call.notes += [how] if indices else []
    ids = ids_at(view.source, indices)
    call.samples.add(view.source.files, arguments.condition, ids)
    return Sampled(view.showing(indices), ids, report, complete=is_complete)


def _notes(
    arguments: ClassifyArguments, source: ItemSource, teaching: Teaching, fitted: Fitted, totals: LabelTotals
) -> list[str]:
    """How far the labels can be trusted, and what they depend on."""
    classifier = fitted.classifier
    notes: list[str] = []
    like_examples = totals.given_count - sum(lesson.item is not None for lesson in teaching.lessons)
    if like_examples > 0:
        notes.append(f"An example's label was kept for the {counted(like_examples, 'item')} with its very text.")
    if fitted.finder:
        return notes + (["This is unchecked."] if arguments.sample and not teaching.lessons else [])
    if totals.blank_count:
        notes.append(
            f'No label went to the {counted(totals.blank_count, "item")} with no answer, such as "none" or "?".'
        )
    if arguments.sample and not classifier.check:
        # The caller is about to check them.
        notes.append("These counts are unchecked.")
    elif fitted.plan.note:
        notes.append(fitted.plan.note)
    if classifier.check:
        notes += notes_on(classifier.check, teaching)
    if arguments.multi_label and not teaching.lessons and arguments.min_score is None:
        notes.append(f"A text has each tag whose name reaches a cosine of {CUT_OFF_FOR_NAMES}; see `min_score`.")
    if classifier.is_adapted and not classifier.counting:
        notes.append(
            "The labels were adapted to these texts, so a text's label depends on the others; adapt=false avoids that."
        )
    if source.is_large and (classifier.is_adapted or classifier.counting):
        notes.append(f"In fitting the labels, a random sample of {SAMPLE_ITEMS:,} stood for all the items.")
    return notes
