"""The result page of a streamed job: the rows of its sample, with the counts of all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..answers.counts import NO_LABEL
from ..answers.groups import Groups
from ..answers.labels import Labelled
from ..answers.page.maps import Totals
from ..answers.view import View
from ..corpora.chunks import RowItem
from ..tools.classify import ClassifyArguments
from ..tools.cluster import ClusterArguments
from ..tools.opening import open_view
from ..tools.page import make_page
from .job import Job
from .labels import LabelTotals, StreamedLabels
from .survey import Survey
from .views import dense_corpus, sparse_view

Page = Callable[[], list[str]]


async def page_of_groups(
    job: Job, arguments: ClusterArguments, survey: Survey, sample: list[RowItem], report: Groups, totals: Totals
) -> Page:
    """`sample` is in order, and is what the call embedded last."""
    view = await _view_with_by(job, survey, sample, arguments.by)
    of_sample = Groups(view, report.groups, report.themes, [], None, complete=True)
    return await make_page(job.call, arguments, of_sample, job.call.item_vectors, totals)


async def page_of_labels(
    job: Job, arguments: ClassifyArguments, survey: Survey, sample: list[RowItem], learnt: Labelled, totals: LabelTotals
) -> Page:
    """`sample` is in the order of `learnt`, and is what the call embedded last."""
    assert job.call.item_vectors is not None
    order = np.argsort([item.item for item in sample])
    items = [sample[position] for position in order.tolist()]
    entries = totals.columns.entries(learnt.labelling, np.flatnonzero(learnt.is_given))
    view = await _view_with_by(job, survey, items, arguments.by)
    of_sample = StreamedLabels(view, items, entries[order], totals, learnt)

    category_of = {name: number for number, name in enumerate([*learnt.names, NO_LABEL])}
    counts_by_value: dict[str, dict[int, int]] = {}
    for value, counts in totals.by.counts.items():
        counts_by_value[value] = {category_of[name]: count for name, count in counts.items()}
    sizes = [*totals.counts.tolist(), totals.unmatched]
    of_all = Totals(survey.count, sizes, totals.by.items, counts_by_value)
    return await make_page(job.call, arguments, of_sample, job.call.item_vectors[order], of_all)


async def _view_with_by(job: Job, survey: Survey, items: Sequence[RowItem], by: str | None) -> View:
    dense = await open_view(job.call, job.arguments, dense_corpus(job.tables, survey, items), by)
    view = sparse_view(dense, items, survey.count)
    if dense.by is None:
        return view
    value_of_index = dict(zip((item.item for item in items), dense.by, strict=True))
    return replace(view, by=cast(Any, value_of_index))
