"""classify_texts."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from ...errors import InputError
from .. import limits
from ..answers.labels import Labelled
from ..answers.report import NotReady, Report
from ..answers.sample import Sampled
from ..answers.view import View
from ..corpora.corpus import Corpus
from ..embedding.embedding import Embedding
from ..semantics.labelling import Course, Labelling, one_label_each, tags_for_each
from ..semantics.labels import label_text
from ..semantics.lessons import Lessons
from ..semantics.sampling import draw
from ..semantics.tags import CUT_OFF_FOR_NAMES
from ..wording import counted, excerpt
from .arguments import Cosine, PageArguments, argument
from .call import ToolCall
from .checking import CheckPlan, notes_on, plan_check
from .examples import add_inline, add_table
from .kinds import NUMBER, Examples, Flag, Text, Texts
from .known import Known, add_known, known_by_index, known_indices
from .opening import open_corpus, open_view
from .teaching import Teaching
from .vectors import Embedded, choose_model, embed_items

DESCRIPTION = """Give each text the best of your labels. Use it to triage, route, tag or count tickets, feedback, rows \
or files. Pass `paths` and do not read or paste files; for a table set brief=true. That gives counts, `misfits` that \
suit no label, and `table`, a CSV file with every row's label. Names alone sort by subject, unchecked; tone or urgency \
needs examples. Before you quote counts, call with sample=100, label those rows yourself, and call again with them in \
`known`: they teach the rest, and give `accuracy`. Every text gets a label unless you set min_score."""

_MOST_SAMPLED = 10_000


class ClassifyArguments(PageArguments):
    texts: Texts | None = argument("Texts to label, if they are in no file.", max_length=limits.INLINE_TEXTS)
    labels: Texts | None = argument("Names or descriptions.", max_length=limits.LABELS)
    examples: Examples | None = argument('Such as {"bug": ["It crashes"]}.')
    examples_path: Text | None = argument("A table of labelled examples.", max_length=4096)
    label_field: Text | None = argument("Its label column.", max_length=2000)
    examples_field: Text | None = argument("Its text column, if not `field`.", max_length=2000)
    sample: Annotated[int, Field(ge=0, le=_MOST_SAMPLED), NUMBER] = argument("Random rows for you to label.", 0)
    known: Known | None = argument('Labels by index: {"17": "bug"}.')
    multi_label: Flag = argument('Any number of tags, as in "bug;urgent".', False)
    adapt: Flag = argument("Let many texts refine what the labels mean.", True)
    min_score: Cosine | None = argument("Below this, a text gets no label.")
    by: Text | None = argument("A column to count the labels by, or month(column).", max_length=2000)

    @property
    def has_labels(self) -> bool:
        return bool(self.labels or self.examples or self.examples_path or self.known)

    def check(self) -> None:
        super().check()
        if not self.has_labels and not self.sample:
            raise InputError("`labels` is empty or missing. Give the labels to choose from, such as bug and praise.")
        for index, label in enumerate(self.labels or []):
            if not label.strip():
                raise InputError(f"`labels[{index}]` is blank. Give a name or a description for every label.")
        if bool(self.examples_path) != bool(self.label_field):
            raise InputError("`examples_path` and `label_field` go together. Give the table and its label column.")
        for name, count in (("examples", len(self._example_texts())), ("known", len(self.known or {}))):
            if count > limits.INLINE_TEXTS:
                raise InputError(
                    f"`{name}` is over the limit of {limits.INLINE_TEXTS:,}. "
                    "Save them as a table and pass `examples_path`."
                )

    def other_texts(self) -> list[str]:
        known = self.known or {}
        return [*(self.labels or []), *self._example_texts(), *known.values()]

    def _example_texts(self) -> list[str]:
        examples = self.examples or {}
        return [text for texts in examples.values() for text in texts]


async def classify(call: ToolCall, arguments: ClassifyArguments) -> Report:
    corpus = await open_corpus(call, arguments)
    view = await open_view(call, arguments, corpus, arguments.by)
    known = known_by_index(arguments.known or {}, corpus)
    labelled = None
    if arguments.has_labels:
        labelled = await label_items(call, arguments, view, await read_teaching(call, arguments, corpus, known))
    if not arguments.sample:
        return labelled or NotReady(view)
    sample = draw(len(corpus), arguments.sample, known_indices(known)).tolist()
    if len(sample) < arguments.sample:
        call.notes.append(f"`sample` has all the items whose label is not known, which are {len(sample):,}.")
    if sample:
        call.notes.append("Label the `sample` yourself, and make the same call with `known` in its place.")
    is_complete = labelled.complete if labelled else not arguments.has_labels
    return Sampled(view, sample, labelled, complete=is_complete)


async def read_teaching(
    call: ToolCall, arguments: ClassifyArguments, corpus: Corpus, known: dict[int, str]
) -> Teaching:
    listed = arguments.labels or []
    teaching = Teaching(listed, multi_label=arguments.multi_label)
    if len(teaching.labels) < len(listed):
        call.notes.append("A repeated label counts once.")
    add_inline(call, teaching, arguments.examples or {})
    if arguments.examples_path and arguments.label_field:
        await add_table(
            call,
            teaching,
            corpus,
            arguments.examples_path,
            label_field=arguments.label_field,
            text_field=arguments.examples_field,
            items_field=arguments.field,
        )
    add_known(teaching, known, corpus)
    if not teaching.labels and known:
        raise InputError("Every label in `known` is empty. Give the labels to choose from in `labels`.")
    if not teaching.labels:
        raise InputError(
            "No row of `examples_path` has both a text and a label. Check `label_field`, or give `labels`."
        )
    if len(teaching.labels) == 1 and arguments.min_score is None and not arguments.multi_label:
        call.notes.append("There is one label, so every text gets it; only `score` tells them apart.")
    with_comma = [label for label in teaching.labels if "," in label]
    if with_comma and arguments.multi_label and not listed:
        call.notes.append(f"{excerpt(with_comma[0], 60)!r} was taken as one tag. Only ; separates tags.")
    return teaching


async def label_items(call: ToolCall, arguments: ClassifyArguments, view: View, teaching: Teaching) -> Labelled | None:
    """None if too little is embedded yet."""
    # Names and lessons are one corpus, so that a job which outlasts the call keeps both.
    name_texts = [label_text(label) for label in teaching.labels]
    taught = Corpus.inline(name_texts + [lesson.text for lesson in teaching.lessons], "label")
    embedder = await choose_model(call, arguments, view.corpus, taught)
    label_embedding = await embedder.prepare(call, taught, embedder.model.text_prefix, "labels, then examples")
    # This fills `label_embedding` too, and first: without the labels, no item can be labelled.
    items = await embed_items(call, embedder, view.corpus, label_embedding)
    if not label_embedding.is_complete:
        embedder.finish_later(label_embedding)
        call.notes.insert(0, "The labels and examples are still being embedded. Make the same call later.")
    if not label_embedding.is_complete or not len(items.indices):
        return None
    if label_embedding.spans:
        long_ones = counted(len(label_embedding.spans), "label or example text")
        call.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    decide = partial(_decide, call, arguments, view, items, teaching, label_embedding)
    return await call.in_thread(decide, items=len(items.indices) + len(teaching.lessons))


def _decide(
    call: ToolCall,
    arguments: ClassifyArguments,
    view: View,
    items: Embedded,
    teaching: Teaching,
    label_embedding: Embedding,
) -> Labelled:
    plan = plan_check(teaching, len(view.corpus))
    course = _course(teaching, label_embedding, plan.checked, arguments.min_score)
    if arguments.multi_label:
        texts = [view.corpus.for_model(index) for index in items.indices.tolist()]
        labelling = tags_for_each(course, texts, items.vectors, call.checkpoint)
    else:
        labelling = one_label_each(course, items.vectors, arguments.adapt, call.checkpoint)
    is_given = _keep_given_labels(labelling, teaching, view.corpus, items)

    like_examples = int(is_given.sum()) - len(arguments.known or {})
    if like_examples > 0:
        call.notes.append(f"An example's label was kept for the {counted(like_examples, 'item')} with its very text.")
    call.notes += _notes(arguments, teaching, plan, labelling)
    return Labelled(
        view,
        items.indices,
        teaching.labels,
        labelling,
        is_given,
        has_min_score=arguments.min_score is not None,
        is_checked_on_items=plan.is_of_items,
        complete=items.complete,
    )


def _notes(arguments: ClassifyArguments, teaching: Teaching, plan: CheckPlan, labelling: Labelling) -> list[str]:
    """How far the labels can be trusted, and what they depend on."""
    notes: list[str] = []
    if arguments.sample and not labelling.check:
        # The caller is about to check them.
        notes.append("These counts are unchecked.")
    elif plan.note:
        notes.append(plan.note)
    if labelling.check:
        notes += notes_on(labelling.check, teaching)
    if arguments.multi_label and not teaching.lessons and arguments.min_score is None:
        notes.append(f"A text has each tag whose name reaches a cosine of {CUT_OFF_FOR_NAMES}; see `min_score`.")
    if labelling.is_adapted:
        notes.append(
            "The labels were adapted to these texts, so a text's label depends on the others; adapt=false avoids that."
        )
    return notes


def _course(teaching: Teaching, label_embedding: Embedding, checked: np.ndarray, min_score: float | None) -> Course:
    """The teaching as arrays. `label_embedding` is of the labels' names, and then of the lessons."""
    count = len(teaching.labels)
    texts = label_embedding.corpus.texts
    _, vectors = label_embedding.means()
    labels = label_marks([lesson.labels for lesson in teaching.lessons], count)
    is_item = np.array([lesson.item is not None for lesson in teaching.lessons], bool)
    lessons = Lessons(texts[count:], vectors[count:], labels, is_item)
    return Course(texts[:count], vectors[:count], lessons, checked, min_score)


def _keep_given_labels(labelling: Labelling, teaching: Teaching, corpus: Corpus, items: Embedded) -> np.ndarray:
    """Put the caller's labels in place of ours. Returns which of the embedded items have such."""
    given = teaching.given_labels(corpus.texts)
    is_given = np.isin(items.indices, list(given))
    positions = np.flatnonzero(is_given)
    labels = label_marks([given[index] for index in items.indices[positions].tolist()], len(teaching.labels))
    labelling.overrule(positions, items.vectors[positions], labels)
    return is_given


def label_marks(labels_of_rows: list[tuple[int, ...]], count: int) -> np.ndarray:
    """A row for each, which is true in the columns of its labels."""
    marks = np.zeros((len(labels_of_rows), count), bool)
    for row, labels in enumerate(labels_of_rows):
        marks[row, list(labels)] = True
    return marks
