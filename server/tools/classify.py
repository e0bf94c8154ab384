"""classify_texts."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...errors import InputError
from .. import limits
from ..answers.report import Detail, NotReady, Report
from ..context import Call
from ..index.corpus import Corpus
from ..index.embedding import Embedding
from ..semantics import labels
from ..semantics.vectors import shown, top
from ..wording import counted
from .arguments import Arguments, argument
from .examples import TOO_MANY_LABELS, LabelSet, add_inline, add_table
from .kinds import Examples, Flag, Text, Texts
from .steps import Items, embed_items, read_corpus

DESCRIPTION = """Give each text the best of your labels, with no training step. Use it to triage, route, tag or count \
tickets, feedback, messages, rows or files. If the text is in files, pass `paths` (files, folders, globs; `field` \
picks a table's column) and do not read or paste it. Labels may be names or, better, short descriptions; a few \
`examples` for each, or a labelled table, raise accuracy a lot. Every text gets a label, even if none suits it: \
check `margin` and the `uncertain` items. A large answer leads with counts, and full_result is a file with every \
row's label. Local and free: call it repeatedly."""

_UNCERTAIN = 10


@dataclass(frozen=True, kw_only=True)
class ClassifyArguments(Arguments):
    texts: list[str] | None = argument(Texts(), "Texts to label, if they are in no file.")
    labels: list[str] | None = argument(
        Texts(limits.LABELS, TOO_MANY_LABELS), "Names or descriptions. Needed unless the examples supply them."
    )
    examples: dict[str, list[str]] | None = argument(
        Examples(), 'An object such as {"bug": ["It crashes"]}. A label may have no examples.'
    )
    examples_path: str | None = argument(Text(4096), "A table of labelled examples.")
    label_field: str | None = argument(Text(2000), "The column of `examples_path` with the label.")
    examples_field: str | None = argument(Text(2000), "The column of `examples_path` with the text, if not `field`.")
    adapt: bool = argument(Flag(), "Let a large set of texts refine what the labels mean.", True)

    def check(self) -> None:
        super().check()
        if not (self.labels or self.examples or self.examples_path):
            raise InputError("`labels` is empty or missing. Give the labels to choose from, such as bug and praise.")
        if blank := [index for index, label in enumerate(self.labels or []) if not label.strip()]:
            raise InputError(f"`labels[{blank[0]}]` is blank. Give a name or a description for every label.")
        if bool(self.examples_path) != bool(self.label_field):
            raise InputError("`examples_path` and `label_field` go together. Give the table and its label column.")

    def other_texts(self) -> list[str]:
        return [*(self.labels or []), *(text for texts in (self.examples or {}).values() for text in texts)]


async def classify(call: Call, arguments: ClassifyArguments) -> Report:
    entry = await read_corpus(call, arguments)
    lesson = await _read_lesson(call, arguments)
    # Names and examples are one corpus, so that a job which outlasts the call keeps both.
    taught = await call.inline([*map(labels.label_text, lesson.labels), *lesson.texts], "label")
    teaching = taught.embedding(call.backend.model.text_prefix, "labels, then examples")
    items = await embed_items(call, entry, arguments, teaching)
    if not teaching.is_complete:
        call.backend.library.finish_later(taught)
        call.notes.insert(0, "The labels and examples are still being embedded. Make the same call later.")
    if not teaching.is_complete or not len(items.indices):
        return NotReady(call, entry.corpus)
    if taught.corpus.long_items:
        long_ones = counted(taught.corpus.long_items, "label or example text")
        call.notes.append(f"{long_ones} exceeded the model's window; each stands for the mean of its parts.")
    await call.note_script(entry.corpus, *lesson.labels)
    decide = partial(_decide, call, entry.corpus, items, lesson, teaching, adapt=arguments.adapt)
    return await call.compute(decide, len(items.indices) + len(lesson.texts), heavy=True)


async def _read_lesson(call: Call, arguments: ClassifyArguments) -> LabelSet:
    given = arguments.labels or []
    lesson = LabelSet(list(dict.fromkeys(given)), is_closed=bool(given))
    if len(lesson.labels) < len(given):
        call.notes.append("A repeated label counts once.")
    add_inline(call, lesson, arguments.examples or {})
    if arguments.examples_path and arguments.label_field:
        fields = arguments.label_field, arguments.examples_field or None, arguments.field or None
        await add_table(call, lesson, arguments.examples_path, *fields)
    if not lesson.labels:
        raise InputError(
            "No row of `examples_path` has both a text and a label. Check `label_field`, or give `labels`."
        )
    if len(lesson.labels) == 1:
        call.notes.append("There is one label, so every text gets it; only `score` tells them apart.")
    return lesson


def _decide(
    call: Call, corpus: Corpus, items: Items, lesson: LabelSet, teaching: Embedding, *, adapt: bool
) -> "Labelled":
    count, owners = len(lesson.labels), np.array(lesson.owners, np.intp)
    vectors, examples = np.split(teaching.items()[1], [count])
    if len(examples):
        vectors = labels.learn(vectors, examples, owners, call.checkpoint)
    verdicts = labels.classify(items.vectors, vectors, call.checkpoint)
    if adapt and labels.is_enough_to_adapt(len(items.indices), count) and not labels.is_lopsided(verdicts.best, count):
        vectors = labels.adapt(items.vectors, vectors, np.bincount(owners, minlength=count) > 0, call.checkpoint)
        verdicts = labels.classify(items.vectors, vectors, call.checkpoint)
        call.notes.append(
            "The labels were adapted to these texts, so a text's label depends on the others; adapt=false avoids that."
        )
    return Labelled(call, corpus, items, lesson.labels, verdicts)


class Labelled(Report):
    paged = (
        Detail(80),
        Detail(60, highlights=3),
        Detail(60, highlights=3, counts=100),
        Detail(24, highlights=1, counts=20, described=False),
        Detail(24, highlights=1, counts=3, described=False),
    )

    def __init__(self, call: Call, corpus: Corpus, items: Items, names: list[str], verdicts: labels.Verdicts) -> None:
        super().__init__(call, corpus, len(items.indices), complete=items.complete)
        self._indices: list[int] = items.indices.tolist()
        self._names = names
        self._verdicts = verdicts
        sizes = np.bincount(verdicts.best, minlength=len(names))
        self._counts = [(names[label], int(sizes[label])) for label in top(sizes, len(names))]
        least_sure = top(-verdicts.margin, min(_UNCERTAIN, -(-self.length // 5)))
        self._uncertain: list[int] = least_sure.tolist() if len(names) > 1 else []

    def entry(self, n: int, detail: Detail) -> dict[str, Any]:
        index = self._indices[n]
        text = self.text(self.corpus.items[index].text, detail)
        return {"index": index, "text": text, **self._verdict(n), **self.place(index)}

    def body(self, page: range, detail: Detail) -> dict[str, Any]:
        unsure = self._uncertain[: detail.highlights]
        body: dict[str, Any] = {"counts": dict(self._counts[: detail.counts])}
        body |= {"uncertain": [self._indices[n] for n in unsure]}
        body |= self.items(body["uncertain"], detail)
        for item, n in zip(body.get("items", []), unsure, strict=False):
            item |= self._verdict(n)
        return body | super().body(page, detail)

    def remarks(self, detail: Detail) -> list[str]:
        cut = detail.counts is not None and len(self._counts) > detail.counts
        return [f"`counts` has only the {detail.counts} largest of {len(self._counts):,} labels."] if cut else []

    def _verdict(self, n: int) -> dict[str, Any]:
        best, score, runner_up, margin = (column[n] for column in self._verdicts)
        second = self._names[runner_up] if len(self._names) > 1 else None
        return {"label": self._names[best], "score": shown(score), "runner_up": second, "margin": shown(margin)}
