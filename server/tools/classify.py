"""classify_texts."""

from functools import partial

import numpy as np

from ...errors import InputError
from .. import limits
from ..answers.labels import Labelled
from ..answers.report import NotReady, Report, View
from ..corpora.corpus import Corpus
from ..embedding.embedding import Embedding
from ..semantics import labels
from ..semantics.vectors import in_ten_thousandths
from ..wording import counted
from .arguments import Arguments, Cosine, argument
from .call import ToolCall
from .examples import LabelSet, add_inline, add_table
from .kinds import Examples, Flag, Text, Texts
from .opening import open_corpus, open_view
from .vectors import Embedded, choose_model, embed_items

DESCRIPTION = """Give each text the best of your labels, with no training step. Use it to triage, route, tag or count \
tickets, feedback, rows or files. Pass `paths` and do not read or paste files; for a table set brief=true. One call \
then gives counts, counts_by (set `by`), `misfits` that suit no label, and `table`, a CSV file with every row's label. \
Short descriptions beat bare names, and a few `examples` raise accuracy a lot. Every text gets a label unless you set \
min_score; choose that from score_spread."""


class ClassifyArguments(Arguments):
    texts: Texts | None = argument("Texts to label, if they are in no file.", max_length=limits.INLINE_TEXTS)
    labels: Texts | None = argument("Names or descriptions.", max_length=limits.LABELS)
    examples: Examples | None = argument('Such as {"bug": ["It crashes"]}.')
    examples_path: Text | None = argument("A table of labelled examples.", max_length=4096)
    label_field: Text | None = argument("Its label column.", max_length=2000)
    examples_field: Text | None = argument("Its text column, if not `field`.", max_length=2000)
    adapt: Flag = argument("Let many texts refine what the labels mean.", True)
    min_score: Cosine | None = argument("Below this, a text gets no label.")
    by: Text | None = argument("A column to count the labels by, or month(column).", max_length=2000)

    def check(self) -> None:
        super().check()
        if not (self.labels or self.examples or self.examples_path):
            raise InputError("`labels` is empty or missing. Give the labels to choose from, such as bug and praise.")
        if blank := [index for index, label in enumerate(self.labels or []) if not label.strip()]:
            raise InputError(f"`labels[{blank[0]}]` is blank. Give a name or a description for every label.")
        if bool(self.examples_path) != bool(self.label_field):
            raise InputError("`examples_path` and `label_field` go together. Give the table and its label column.")
        if sum(map(len, (self.examples or {}).values())) > limits.INLINE_TEXTS:
            raise InputError(
                f"`examples` is over the limit of {limits.INLINE_TEXTS:,}. "
                "Save them as a table and pass `examples_path`."
            )

    def other_texts(self) -> list[str]:
        return [*(self.labels or []), *(text for texts in (self.examples or {}).values() for text in texts)]


async def classify(call: ToolCall, arguments: ClassifyArguments) -> Report:
    corpus = await open_corpus(call, arguments)
    view = await open_view(call, arguments, corpus, arguments.by)
    label_set = await _read_labels(call, arguments)
    # Names and examples are one corpus, so that a job which outlasts the call keeps both.
    taught = Corpus.inline([*map(labels.label_text, label_set.labels), *label_set.texts], "label")
    embedder = await choose_model(call, arguments, corpus, taught)
    teaching = await embedder.prepare(call, taught, embedder.model.text_prefix, "labels, then examples")
    items = await embed_items(call, embedder, view.corpus, teaching)
    if not teaching.is_complete:
        embedder.finish_later(teaching)
        call.notes.insert(0, "The labels and examples are still being embedded. Make the same call later.")
    if not teaching.is_complete or not len(items.indices):
        return NotReady(view)
    if teaching.spans:
        long_ones = counted(len(teaching.spans), "label or example text")
        call.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    decide = partial(_decide, call, arguments, view, items, label_set, teaching)
    return await call.in_thread(decide, items=len(items.indices) + len(label_set.texts))


async def _read_labels(call: ToolCall, arguments: ClassifyArguments) -> LabelSet:
    given = arguments.labels or []
    label_set = LabelSet(list(dict.fromkeys(given)), is_closed=bool(given))
    if len(label_set.labels) < len(given):
        call.notes.append("A repeated label counts once.")
    add_inline(call, label_set, arguments.examples or {})
    if arguments.examples_path and arguments.label_field:
        fields = arguments.label_field, arguments.examples_field, arguments.field
        await add_table(call, label_set, arguments.examples_path, *fields)
    if not label_set.labels:
        raise InputError(
            "No row of `examples_path` has both a text and a label. Check `label_field`, or give `labels`."
        )
    if len(label_set.labels) == 1 and arguments.min_score is None:
        call.notes.append("There is one label, so every text gets it; only `score` tells them apart.")
    return label_set


def _decide(
    call: ToolCall, arguments: ClassifyArguments, view: View, items: Embedded, label_set: LabelSet, teaching: Embedding
) -> Labelled:
    count, owners = len(label_set.labels), np.array(label_set.owners, np.intp)
    vectors, examples = np.split(teaching.means()[1], [count])
    if len(examples):
        vectors = labels.learn(vectors, examples, owners, call.checkpoint)
    verdicts = labels.classify(items.vectors, vectors, call.checkpoint)
    if (
        arguments.adapt
        and labels.is_enough_to_adapt(len(items.indices), count)
        and not labels.is_lopsided(verdicts.best, count)
    ):
        adapted = labels.adapt(items.vectors, vectors, np.bincount(owners, minlength=count) > 0, call.checkpoint)
        verdicts = labels.classify(items.vectors, adapted, call.checkpoint)
        # An adapted label lies nearer to all that is like these texts, so its cosine would hide the misfits.
        verdicts = verdicts._replace(score=labels.cosines_to(items.vectors, vectors, verdicts.best))
        call.notes.append(
            "The labels were adapted to these texts, so a text's label depends on the others; adapt=false avoids that."
        )
    is_matched = None if arguments.min_score is None else verdicts.score >= in_ten_thousandths(arguments.min_score)
    return Labelled(view, items.indices, label_set.labels, verdicts, is_matched, complete=items.complete)
