"""classify_texts: learn the labels on a sample, give them to every item, and count them."""

from functools import partial

import numpy as np

from ...answers.report import NotReady, Report
from ...answers.view import View
from ...embedding.embedding import Embedding
from ...items.source import Chunk, ItemSource
from ...maths.sampling import draw
from ...pipeline.call import ToolCall
from ...pipeline.opening import open_source, open_view
from ...pipeline.runner import Step, apply
from ...pipeline.vectors import Embedded, choose_model, embed_items, language_sample
from ...text.wording import counted
from .arguments import ClassifyArguments, known_by_index
from .checking import CheckPlan, notes_on, plan_check
from .classifier import Classifier, Course, fit_any_tags, fit_one_label
from .html import labels_content
from .lessons import Lessons
from .report import Labelled, Sampled
from .tags import CUT_OFF_FOR_NAMES
from .teaching import Teaching, read_teaching
from .totals import LabelTotals

SAMPLE_ITEMS = 10_000
"""Of a large source, so many random items refine the labels."""


async def classify(call: ToolCall, arguments: ClassifyArguments) -> Report:
    source = await open_source(call, arguments)
    view = await open_view(call, arguments, source, arguments.by)
    known = known_by_index(arguments.known or {}, source.count)
    # Labelling millions of rows takes long, and would be done again once the sample is labelled.
    is_labelling = arguments.has_labels and not (arguments.sample and source.is_large)
    labelled = await _label_all(call, arguments, view, known) if is_labelling else None
    if not arguments.sample:
        return labelled or NotReady(view)
    is_complete = labelled.complete if labelled else not is_labelling
    return await call.in_thread(partial(_draw_sample, call, arguments, view, known, labelled, is_complete))


async def _label_all(
    call: ToolCall, arguments: ClassifyArguments, view: View, known: dict[int, str]
) -> Labelled | None:
    """None if too little is embedded yet."""
    source = view.source
    sample = await call.in_thread(partial(source.sample, SAMPLE_ITEMS + len(known), known))
    teaching = await read_teaching(call, arguments, source, sample, known)
    embedded, taught = await _embed(call, arguments, source, sample, teaching)
    if not taught.is_complete or not len(embedded.offsets):
        return None
    in_thread = partial(call.in_thread, items=len(embedded.offsets) + len(teaching.lessons))
    plan = await in_thread(partial(plan_check, teaching, source.count))
    classifier = await in_thread(partial(_fit, call, arguments, teaching, taught, plan, embedded))
    results = await apply(call, arguments, source, embedded, _labelling_step(call, teaching, classifier))
    totals = await in_thread(partial(LabelTotals, call, view, results, classifier))
    call.notes += _notes(arguments, source, teaching, plan, classifier, totals)
    report = await in_thread(partial(Labelled, view, teaching.labels, results, totals, plan.is_of_items))
    report.html_content = partial(labels_content, call, arguments, report, teaching, embedded)
    return report


async def _embed(
    call: ToolCall, arguments: ClassifyArguments, source: ItemSource, sample: Chunk, teaching: Teaching
) -> tuple[Embedded, Embedding]:
    """The vectors of the sample, and those of the labels and lessons."""
    texts = teaching.for_model()
    embedder = await choose_model(call, arguments, language_sample(source).corpus, texts)
    taught = await embedder.prepare(call, texts, embedder.model.text_prefix, "labels, then examples")
    # The labels come first: without them, no item can be labelled.
    embedded = await embed_items(call, embedder, sample, taught)
    if not taught.is_complete:
        embedder.finish_later(taught)
        call.notes.insert(0, "The labels and examples are still being embedded. Make the same call later.")
    elif taught.spans:
        long_ones = counted(len(taught.spans), "label or example text")
        call.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    return embedded, taught


def _fit(
    call: ToolCall,
    arguments: ClassifyArguments,
    teaching: Teaching,
    taught: Embedding,
    plan: CheckPlan,
    sample: Embedded,
) -> Classifier:
    count = len(teaching.labels)
    texts = taught.corpus.texts
    _, vectors = taught.means()
    labels = teaching.marks([lesson.labels for lesson in teaching.lessons])
    is_item = np.array([lesson.item is not None for lesson in teaching.lessons], bool)
    lessons = Lessons(texts[count:], vectors[count:], labels, is_item)
    course = Course(texts[:count], vectors[:count], lessons, plan.checked, arguments.min_score)
    if arguments.multi_label:
        return fit_any_tags(course, call.check_cancelled)
    return fit_one_label(course, sample.vectors if arguments.adapt else None, call.check_cancelled)


def _labelling_step(call: ToolCall, teaching: Teaching, classifier: Classifier) -> Step:
    def measure(items: Embedded) -> np.ndarray:
        corpus = items.chunk.corpus
        offsets: list[int] = items.offsets.tolist()
        for_model = [corpus.for_model(offset) for offset in offsets] if classifier.has_tags else []
        entries = classifier.label(for_model, items.vectors, call.check_cancelled)
        given = teaching.given_labels([corpus.texts[offset] for offset in offsets], items.indices.tolist())
        positions = np.array(list(given), np.intp)
        classifier.overrule(entries, positions, items.vectors[positions], teaching.marks(list(given.values())))
        return entries

    return Step("labels", classifier.entry_type, measure, basis=[teaching.labels, teaching.lessons])


def _draw_sample(
    call: ToolCall,
    arguments: ClassifyArguments,
    view: View,
    known: dict[int, str],
    labelled: Labelled | None,
    is_complete: bool,
) -> Sampled:
    indices: list[int] = draw(view.source.count, arguments.sample, known).tolist()
    if len(indices) < arguments.sample:
        call.notes.append(f"`sample` has all the items whose label is not known, which are {len(indices):,}.")
    if indices:
        call.notes.append("Label the `sample` yourself, and make the same call with `known` in its place.")
    return Sampled(view.showing(indices), indices, labelled, complete=is_complete)


def _notes(
    arguments: ClassifyArguments,
    source: ItemSource,
    teaching: Teaching,
    plan: CheckPlan,
    classifier: Classifier,
    totals: LabelTotals,
) -> list[str]:
    """How far the labels can be trusted, and what they depend on."""
    notes: list[str] = []
    like_examples = totals.given_count - len(arguments.known or {})
    if like_examples > 0:
        notes.append(f"An example's label was kept for the {counted(like_examples, 'item')} with its very text.")
    if arguments.sample and not classifier.check:
        # The caller is about to check them.
        notes.append("These counts are unchecked.")
    elif plan.note:
        notes.append(plan.note)
    if classifier.check:
        notes += notes_on(classifier.check, teaching)
    if arguments.multi_label and not teaching.lessons and arguments.min_score is None:
        notes.append(f"A text has each tag whose name reaches a cosine of {CUT_OFF_FOR_NAMES}; see `min_score`.")
    if classifier.is_adapted:
        notes.append(
            "The labels were adapted to these texts, so a text's label depends on the others; adapt=false avoids that."
        )
    if source.is_large and classifier.is_adapted:
        notes.append(f"For that, a random sample of {SAMPLE_ITEMS:,} stood for all the items.")
    return notes
