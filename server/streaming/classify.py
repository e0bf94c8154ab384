"""Classify large tables: learn on a sample, and label as the rows are read."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..answers.labels import Labelled
from ..answers.report import Report
from ..answers.sample import Sampled
from ..answers.view import View
from ..corpora.chunks import Chunk, RowItem
from ..corpora.corpus import Corpus
from ..embedding.embedder import Embedder
from ..embedding.embedding import Embedding
from ..semantics.labelling import label_more
from ..semantics.labels import label_text
from ..semantics.sampling import draw
from ..tools.classify import ClassifyArguments, label_items, label_marks, read_teaching
from ..tools.known import known_by_index
from ..tools.teaching import Teaching
from ..tools.vectors import choose_model
from .best import in_order
from .folder import TABLE_NAME
from .job import Job, Step
from .labels import LabelColumns, LabelTotals, StreamedLabels
from .output import table_writer
from .page import page_of_labels
from .survey import Survey
from .views import ChunkColumns, view_of

SAMPLE_ITEMS = 10_000

_CHECKPOINTS = "labels"
_LONGEST_INDEX = 18


async def classify(job: Job, arguments: ClassifyArguments) -> Report:
    keys = [key.strip() for key in arguments.known or {}]
    known_items = [int(key) for key in keys if key.isdecimal() and len(key) <= _LONGEST_INDEX]
    survey = await job.survey(SAMPLE_ITEMS + arguments.sample + len(known_items), known_items)
    view = await view_of(job, survey, survey.drawn[:1])
    known = known_by_index(arguments.known or {}, view.corpus)
    if arguments.sample:
        return await _draw(job, survey, known, arguments.sample)
    sample = _LearningSample(survey)
    known_in_sample = {sample.position_of[index]: label for index, label in known.items()}
    # A table of examples is told from the items by its file.
    sample_with_files = Corpus(object(), sample.corpus.documents, job.tables.files)
    teaching = await read_teaching(job.call, arguments, sample_with_files, known_in_sample)
    learnt = await label_items(job.call, arguments, View(sample.corpus, brief=True), teaching)
    assert learnt, "without a deadline, all is embedded"
    # The same texts choose the same model again.
    taught = [*map(label_text, teaching.labels), *(lesson.text for lesson in teaching.lessons)]
    embedder = await choose_model(job.call, arguments, sample.corpus, Corpus.inline(taught, "label"))
    job.call.notes.append(
        f"The labels were fitted on a random sample of {len(sample.items):,} items, and given to all. "
        "The rows are in `table`."
    )
    return await _Labeller(job, arguments, survey, teaching, learnt, sample).run(embedder)


class _LearningSample:
    """The items to learn on, placed so that `draw` would take them from this corpus as it does from all."""

    def __init__(self, survey: Survey) -> None:
        by_index = {item.item: item for item in (*survey.drawn, *survey.wanted)}
        positions = draw(len(by_index), len(by_index), np.empty(0, np.intp)).tolist()
        self.position_of = dict(zip(by_index, positions, strict=True))
        self.items = sorted(by_index.values(), key=lambda item: self.position_of[item.item])
        self.corpus = Corpus.inline([item.text for item in self.items])


class _Labeller:
    """The second pass."""

    def __init__(
        self,
        job: Job,
        arguments: ClassifyArguments,
        survey: Survey,
        teaching: Teaching,
        learnt: Labelled,
        sample: _LearningSample,
    ) -> None:
        self._job = job
        self._arguments = arguments
        self._survey = survey
        self._teaching = teaching
        self._learnt = learnt
        self._sample = sample
        self._columns = LabelColumns(teaching.labels, learnt.labelling)
        self._known: dict[int, tuple[int, ...]] = {}
        for lesson in teaching.lessons:
            if lesson.item is not None:
                self._known[sample.items[lesson.item].item] = lesson.labels
        # From here on, the teaching only tells which texts are those of examples.
        teaching.lessons = []

    async def run(self, embedder: Embedder) -> Report:
        job = self._job
        call = job.call
        totals = LabelTotals(self._columns)
        chunk_columns = ChunkColumns(job.tables, self._survey)
        with (
            job.folder(embedder) as folder,
            table_writer(folder, job.tables, self._survey.names, self._columns.names, call.notes) as writer,
        ):

            def take(chunk: Chunk, entries: np.ndarray) -> None:
                by = self._arguments.by
                totals.add(chunk, entries, chunk_columns.of(chunk).labels(by) if by and chunk.texts else None)
                writer.write(chunk, self._columns.cells(entries))

            step = Step(_CHECKPOINTS, self._columns.dtype, self._measure, take, embedder.model.text_prefix)
            await job.run(embedder, folder, step, self._survey.count)
        call.notes += chunk_columns.notes
        items, entries = totals.highlights()
        view = await view_of(job, self._survey, items)
        report = StreamedLabels(view, items, entries, totals, self._learnt)
        report.written_table = folder / TABLE_NAME
        if self._arguments.html:
            sample = self._sample.items
            report.html = await page_of_labels(job, self._arguments, self._survey, sample, self._learnt, totals)
        if not self._arguments.brief:
            report.every_entry = lambda: self._entries(folder, list(view.columns))
        return report

    def _measure(self, chunk: Chunk, embedding: Embedding) -> np.ndarray:
        _, vectors = embedding.means()
        earlier = self._learnt.labelling
        labelling = label_more(earlier, chunk.texts, vectors, self._arguments.min_score, self._job.call.checkpoint)
        given = self._teaching.given_labels(chunk.texts)
        for index in self._known.keys() & chunk.indices.tolist():
            given[index - chunk.first_item] = self._known[index]
        offsets = np.array(sorted(given), np.intp)
        marks = label_marks([given[offset] for offset in offsets.tolist()], len(self._teaching.labels))
        labelling.overrule(offsets, vectors[offsets], marks)
        return self._columns.entries(labelling, offsets)

    def _entries(self, folder: Path, shown_columns: list[str]) -> Iterator[object]:
        """Every item as `result` would have it, from the tables and the checkpoints."""
        tables = self._job.tables
        chunk_columns = ChunkColumns(tables, self._survey)
        for chunk, entries in self._job.recalled(folder, _CHECKPOINTS, self._columns.dtype):
            columns = chunk_columns.of(chunk)
            cells = {name: columns.shown(name) for name in shown_columns}
            for offset, verdict in enumerate(self._columns.verdicts(entries)):
                entry = _entry_of(chunk.item(offset), tables.files[chunk.owner].shown, verdict)
                if cells:
                    entry["columns"] = {name: column[offset] for name, column in cells.items()}
                yield entry


def _entry_of(item: RowItem, path: str, verdict: dict[str, object]) -> dict[str, object]:
    place = {"path": path, "line": item.row.line, "end_line": item.row.end_line, "row": item.number}
    return {"index": item.item, "text": item.text, **verdict, **place}


async def _draw(job: Job, survey: Survey, known: dict[int, str], size: int) -> Report:
    """Only the sample, since labelling all rows first would take long and be done again."""
    drawn = [item for item in survey.drawn if item.item not in known][:size]
    job.call.notes.append("Label the `sample` yourself, and make the same call with `known` in its place.")
    view = await view_of(job, survey, in_order(drawn))
    return Sampled(view, [item.item for item in drawn], None, complete=True)
