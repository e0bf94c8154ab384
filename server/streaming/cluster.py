"""Cluster large tables: find the groups in a sample, and give every other row the nearest."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...errors import InputError
from ..answers.detail import Detail
from ..answers.groups import Group, Groups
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
from .tallies import CountsBy
from .views import ChunkColumns, dense_corpus, sparse_view

SAMPLE_ITEMS = 20_000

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
    sizes = np.zeros(len(fitted.groups), np.int64)
    counts_by = CountsBy[int]()
    columns = ChunkColumns(job.tables, survey)
    cells = _cells_of_groups(fitted)
    added = ["group", "keywords", "theme"] if fitted.themes else ["group", "keywords"]
    with job.folder(embedder) as folder, table_writer(folder, job.tables, survey.names, added, call.notes) as writer:

        def take(chunk: Chunk, groups: np.ndarray) -> None:
            sizes[:] += np.bincount(groups, minlength=len(sizes))
            if arguments.by and chunk.texts:
                counts_by.add(columns.of(chunk).labels(arguments.by), groups[:, None].tolist())
            writer.write(chunk, [cells[group] for group in groups.tolist()])

        def texts_of(chunk: Chunk) -> list[str]:
            return without_handles(chunk.texts, call.checkpoint)

        step = Step("groups", _DTYPE, assigner.groups_of, take, embedder.model.text_prefix, texts_of)
        await job.run(embedder, folder, step, survey.count)
    call.notes += columns.notes

    groups = [Group(indices[group.members].tolist(), group.keywords) for group in fitted.groups]
    report = _StreamedGroups(sparse_view(view, sample, survey.count), groups, fitted, sizes.tolist(), counts_by)
    report.written_table = folder / TABLE_NAME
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


class _StreamedGroups(Groups):
    """A brief report, whose sizes are those of all the rows."""

    def __init__(
        self, view: View, groups: list[Group], fitted: Groups, sizes: list[int], counts_by: CountsBy[int]
    ) -> None:
        super().__init__(replace(view, brief=True), groups, fitted.themes, [], None, complete=True)
        self._whole_sizes = sizes
        self._by_value = counts_by.counts

    def entry(self, n: int, detail: Detail) -> ShownGroup:
        entry = super().entry(n, detail)
        entry["size"] = self._whole_sizes[n]
        if self._by_value:
            counts = {value: self._by_value[value][n] for value in sorted(self._by_value)}
            entry["counts_by"] = {value: count for value, count in counts.items() if count}
        return entry

    def body(self, page: range, detail: Detail) -> ClusterBody:
        body = super().body(page, detail)
        for theme in body.get("themes", []):
            theme["size"] = sum(self._whole_sizes[group] for group in theme["groups"])
        return body


def _cells_of_groups(fitted: Groups) -> list[Sequence[Cell]]:
    cells: list[list[Cell]] = [
        [number, guarded(" ".join(group.keywords))] for number, group in enumerate(fitted.groups)
    ]
    for number, theme in enumerate(fitted.themes):
        for group in theme.groups:
            cells[group].append(number)
    return [*cells]
