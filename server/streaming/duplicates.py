"""The duplicates of large tables. An index proposes the pairs, and their scores are worked out exactly."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...errors import InputError
from ..answers.detail import Detail
from ..answers.report import Report
from ..answers.table import Cell
from ..answers.types.compare import OneListBody, ShownPair
from ..answers.view import View
from ..corpora.chunks import RowItem
from ..readers.formulas import guarded
from ..semantics.differences import Differ
from ..semantics.neighbours import find_repeats, require_library
from ..semantics.repeats import Pair, Repeats
from ..semantics.vectors import shown
from ..tools.compare import CompareArguments
from ..tools.vectors import choose_model
from .best import in_order
from .folder import TABLE_NAME
from .job import Job
from .output import table_writer
from .stored import StoredRows, stored_list
from .survey import LANGUAGE_ITEMS, Survey
from .views import dense_corpus, view_of

APPROXIMATE = "The search for close texts was approximate, so a few pairs may be missed; each score is exact."

_WEAKEST = 3


async def find_duplicates(job: Job, arguments: CompareArguments) -> Report:
    cut_off = arguments.duplicates_above
    if cut_off is None or arguments.across_files:
        raise InputError(
            "For tables of this size, give `duplicates_above`, such as 0.95, and no `across_files`. "
            "To see what each cut-off would do, compare a part of the rows, which `where` chooses."
        )
    require_library()
    call = job.call
    survey = await job.survey(LANGUAGE_ITEMS)
    sample = in_order(survey.drawn)
    # A column that is not there is refused before the long pass.
    await view_of(job, survey, sample[:1])
    embedder = await choose_model(call, arguments, dense_corpus(job.tables, survey, sample))
    with job.folder(embedder) as folder, stored_list(folder) as stored:
        await stored.fill(job, embedder, survey.count)
        on_progress = job.progress_in("computing", survey.count)
        repeats = await call.in_thread(partial(find_repeats, stored.vectors, cut_off, call.checkpoint, on_progress))
        table = _Table(job, survey, repeats, stored.rows)
        await call.in_thread(partial(table.write, folder))
        weakest = list(dict.fromkeys(table.weakest_differing + repeats.pairs(_WEAKEST)))
        items = in_order([stored.rows[index] for pair in weakest for index in (pair.a, pair.b)])
    call.notes += [APPROXIMATE, "In the table, keep the rows whose duplicate_of is empty."]
    if table.differing_count:
        call.notes.append("Rows with something in `differs` are no true copies.")
    view = await view_of(job, survey, items or sample[:1])
    report = _StreamedDuplicates(view, repeats, weakest, table.differing_count, lists_groups=not arguments.brief)
    report.written_table = folder / TABLE_NAME
    return report


class _Table:
    """The last pass, which writes each row with the one that it repeats."""

    def __init__(self, job: Job, survey: Survey, repeats: Repeats, rows: StoredRows) -> None:
        self.differing_count = 0
        self.weakest_differing: list[Pair] = []
        self._job = job
        self._survey = survey
        self._repeats = repeats
        self._rows = rows
        self._differ = Differ()
        self._has_files = len(job.tables.files) > 1
        # Otherwise a row's number is its place in the table.
        self._names_rows = self._has_files or bool(job.tables.where)

    def write(self, folder: Path) -> None:
        job = self._job
        names = ["duplicate_of", "score", "differs"]
        if self._has_files:
            names.insert(1, "duplicate_of_path")
        blank: list[Cell] = [None] * len(names)
        if self._names_rows:
            names.insert(0, "row")
        on_progress = job.progress_in("reading the files", self._survey.count)
        with table_writer(folder, job.tables, self._survey.names, names, job.call.notes) as writer:
            for chunk in job.tables.chunks():
                end = chunk.first_item + len(chunk.texts)
                if end > self._survey.count:
                    break
                originals = self._repeats.originals[chunk.first_item : end].tolist()
                added: list[list[Cell]] = []
                for offset, original in enumerate(originals):
                    cells = blank if original < 0 else self._cells(chunk.item(offset), self._rows[original])
                    added.append([chunk.numbers[chunk.positions[offset]], *cells] if self._names_rows else cells)
                writer.write(chunk, added)
                on_progress(end)
            job.refuse_if_changed(job.call.progress.done == self._survey.count)

    def _cells(self, repeat: RowItem, kept: RowItem) -> list[Cell]:
        score = float(self._repeats.scores[repeat.item])
        differs = [] if kept.text == repeat.text else self._differ(kept.text, repeat.text)
        if differs:
            self.differing_count += 1
            pairs = [*self.weakest_differing, Pair(kept.item, repeat.item, score)]
            self.weakest_differing = sorted(pairs, key=lambda pair: pair.score)[:_WEAKEST]
        path = [guarded(self._job.tables.files[kept.owner].shown)] if self._has_files else []
        return [kept.number, *path, shown(score), guarded("; ".join(differs))]


class _StreamedDuplicates(Report):
    """A brief report. Each row's original is in its table."""

    main = "duplicates"

    def __init__(
        self, view: View, repeats: Repeats, weakest: list[Pair], differing: int, *, lists_groups: bool
    ) -> None:
        super().__init__(replace(view, brief=True), 0, complete=True)
        self._repeats = repeats
        self._weakest = weakest
        self._differing = differing
        self._lists_groups = lists_groups

    def entry(self, n: int, detail: Detail) -> object:
        raise IndexError(n)

    def body(self, page: range, detail: Detail) -> OneListBody:
        originals = self._repeats.originals
        return {
            "would_go": self._repeats.count,
            "groups": len(set(originals[originals >= 0].tolist())),
            "differing": self._differing,
            "weakest": [self._shown_pair(pair, detail) for pair in self._weakest],
        }

    def streamed_entries(self) -> Iterator[object] | None:
        return iter(self._repeats.groups()) if self._lists_groups else None

    def _shown_pair(self, pair: Pair, detail: Detail) -> ShownPair:
        first = self.view.example(pair.a, detail)
        second = self.view.example(pair.b, detail)
        shown_pair = ShownPair(a=first, b=second, score=shown(pair.score))
        differs = Differ()(self.corpus.texts[pair.a], self.corpus.texts[pair.b])
        if differs:
            shown_pair["differs"] = differs
        return shown_pair
