"""Cluster large tables: find the groups in a sample, and give every other row the nearest."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..answers.detail import Detail
from ..answers.groups import Group, Groups, Theme
from ..answers.page.maps import Totals as PageTotals
from ..answers.report import Report
from ..answers.table import Cell
from ..answers.types.cluster import ClusterBody, ShownGroup
from ..answers.view import View
from ..corpora.chunks import Chunk
from ..embedding.embedding import Embedding
from ..readers.formulas import guarded
from ..semantics.handles import without_handles
from ..semantics.vectors import rounded, unit
from ..tools.cluster import ClusterArguments, group_items, subjects_of
from ..tools.opening import open_view
from ..tools.vectors import choose_model, embed_items
from .best import in_order
from .folder import TABLE_NAME
from .job import Job, Step
from .output import table_writer
from .page import page_of_groups
from .survey import Survey
from .tallies import CountsBy
from .views import ChunkColumns, dense_corpus, sparse_view

SAMPLE_ITEMS = 20_000

_CHECKPOINTS = "groups"
_DTYPE = np.dtype("<u4")


async def cluster(job: Job, arguments: ClusterArguments) -> Report:
    call = job.call
    survey = await job.survey(SAMPLE_ITEMS)
    sample = in_order(survey.drawn)
    if (arguments.groups or 0) > len(sample):
        raise InputError(f"For tables of this size, `groups` can be at most {len(sample):,}.")
    corpus = dense_corpus(job.tables, survey, sample)
    view = await open_view(call, arguments, corpus)
    subjects = await call.in_thread(partial(subjects_of, call, corpus))
    embedder = await choose_model(call, arguments, subjects)
    embedded = await embed_items(call, embedder, subjects, argument="paths")
    fitted = await call.in_thread(partial(group_items, call, view, subjects, embedded, arguments.groups))
    call.notes.append(
        f"The groups, their keywords and their examples come from a random sample of {len(sample):,} items. "
        "Every other item got the group with the nearest centre."
    )

    indices = np.array([item.item for item in sample])
    assigner = _Assigner(fitted, embedded.vectors, indices)
    totals = _Totals(fitted, ChunkColumns(job.tables, survey), arguments.by)

    def texts_of(chunk: Chunk) -> list[str]:
        return without_handles(chunk.texts, call.checkpoint)

    with job.folder(embedder) as folder:
        step = Step(_CHECKPOINTS, _DTYPE, assigner.groups_of, totals.add, embedder.model.text_prefix, texts_of)
        await job.run(embedder, folder, step, survey.count)
        # Groups are numbered by their size, which is known only now.
        report = _StreamedGroups(sparse_view(view, sample, survey.count), fitted, indices, totals)
        await call.in_thread(partial(_write_table, job, survey, folder, report))
    call.notes += totals.columns.notes
    report.written_table = folder / TABLE_NAME
    if arguments.html:
        report.html = await page_of_groups(job, arguments, survey, sample, report, report.counts_of_all())
    return report


class _Assigner:
    """Gives items their groups. Those of the sample keep theirs."""

    def __init__(self, fitted: Groups, vectors: np.ndarray, indices: np.ndarray) -> None:
        sums = [vectors[group.members].sum(axis=0) for group in fitted.groups]
        self._centres = unit(np.array(sums))
        self._indices = indices
        self._groups_in_sample = np.empty(len(indices), _DTYPE)
        for number, group in enumerate(fitted.groups):
            self._groups_in_sample[group.members] = number

    def groups_of(self, chunk: Chunk, embedding: Embedding) -> np.ndarray:
        _, vectors = embedding.means()
        groups = rounded(vectors @ self._centres.T).argmax(axis=1).astype(_DTYPE)
        start, end = np.searchsorted(self._indices, [chunk.first_item, chunk.first_item + len(groups)])
        groups[self._indices[start:end] - chunk.first_item] = self._groups_in_sample[start:end]
        return groups


class _Totals:
    """How many items each group of the sample has among all, and for each value of `by`."""

    def __init__(self, fitted: Groups, columns: ChunkColumns, by: str | None) -> None:
        self.sizes = np.zeros(len(fitted.groups), np.int64)
        self.by_value = CountsBy[int]()
        self.columns = columns
        self._by = by

    def add(self, chunk: Chunk, groups: np.ndarray) -> None:
        self.sizes += np.bincount(groups, minlength=len(self.sizes))
        if self._by and chunk.texts:
            self.by_value.add(self.columns.of(chunk).labels(self._by), groups[:, None].tolist())


class _StreamedGroups(Groups):
    """A brief report, whose sizes and order are those of all the rows."""

    def __init__(self, view: View, fitted: Groups, indices: np.ndarray, totals: _Totals) -> None:
        """`indices` are those of the items that the groups were fitted on."""
        self._totals = totals
        self._largest_first: list[int] = np.argsort(-totals.sizes, kind="stable").tolist()
        self.numbers: list[int] = np.argsort(self._largest_first).tolist()
        """For each group of the sample, its number here."""
        groups: list[Group] = []
        for number in self._largest_first:
            group = fitted.groups[number]
            groups.append(Group(indices[group.members].tolist(), group.keywords))
        themes: list[Theme] = []
        for theme in sorted(fitted.themes, key=lambda theme: -totals.sizes[theme.groups].sum()):
            themes.append(Theme(sorted(self.numbers[group] for group in theme.groups), theme.keywords))
        super().__init__(replace(view, brief=True), groups, themes, [], None, complete=True)

    def entry(self, n: int, detail: Detail) -> ShownGroup:
        entry = super().entry(n, detail)
        entry["size"] = self._size_of(n)
        by_value = self._totals.by_value.counts
        if by_value:
            counts = {value: by_value[value][self._largest_first[n]] for value in sorted(by_value)}
            entry["counts_by"] = {value: count for value, count in counts.items() if count}
        return entry

    def body(self, page: range, detail: Detail) -> ClusterBody:
        body = super().body(page, detail)
        for theme in body.get("themes", []):
            theme["size"] = sum(map(self._size_of, theme["groups"]))
        return body

    def counts_of_all(self) -> PageTotals:
        by_value = self._totals.by_value
        counts_by_value: dict[str, dict[int, int]] = {}
        for value, counts in by_value.counts.items():
            counts_by_value[value] = {self.numbers[group]: count for group, count in counts.items()}
        sizes = [self._size_of(n) for n in range(self.length)]
        return PageTotals(len(self.corpus), sizes, by_value.items, counts_by_value)

    def _size_of(self, n: int) -> int:
        return int(self._totals.sizes[self._largest_first[n]])


def _write_table(job: Job, survey: Survey, folder: Path, report: _StreamedGroups) -> None:
    cells: list[list[Cell]] = []
    for number, group in enumerate(report.groups):
        cells.append([number, guarded(" ".join(group.keywords))])
    for number, theme in enumerate(report.themes):
        for group in theme.groups:
            cells[group].append(number)
    added = ["group", "keywords", "theme"] if report.themes else ["group", "keywords"]
    on_progress = job.progress_in("reading the files", survey.count)
    with table_writer(folder, job.tables, survey.names, added, job.call.notes) as writer:
        for chunk, groups in job.recalled(folder, _CHECKPOINTS, _DTYPE):
            job.call.checkpoint()
            writer.write(chunk, [cells[report.numbers[group]] for group in groups.tolist()])
            on_progress(chunk.first_item + len(groups))
