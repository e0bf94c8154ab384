"""Show some items of large tables under the indices that they have among all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from ..answers.view import View
from ..conditions.columns import Columns
from ..conditions.findings import FindingsInParts
from ..corpora.chunks import Chunk, RowItem, corpus_of
from ..corpora.corpus import Corpus
from ..corpora.large_tables import LargeTables
from ..tools.opening import open_view
from .job import Job
from .survey import Survey


class _SparseCorpus(Corpus):
    """A corpus as long as all the items, of which only some can be asked for."""

    def __init__(self, dense: Corpus, indices: list[int], count: int) -> None:
        super().__init__(dense.key, dense.documents, dense.files, chosen=dense.chosen)
        self._count = count
        # Whatever shows an item only ever looks it up by its index.
        self.texts = cast(Any, dict(zip(indices, self.texts, strict=True)))
        self.owners = cast(Any, dict(zip(indices, self.owners.tolist(), strict=True)))
        self.positions = cast(Any, dict(zip(indices, self.positions.tolist(), strict=True)))

    def __len__(self) -> int:
        return self._count


class ChunkColumns:
    """The columns of each chunk in turn, typed by what the earlier ones held too."""

    def __init__(self, tables: LargeTables, survey: Survey) -> None:
        self._tables = tables
        self._names = survey.names
        self._findings = FindingsInParts(tables.read_column)

    @property
    def notes(self) -> list[str]:
        return self._findings.notes

    def of(self, chunk: Chunk) -> Columns:
        cells = [chunk.rows[position].cells for position in chunk.positions]
        # A key of JSON may be in none of these rows.
        absent = dict.fromkeys(self._names, [""] * len(cells))
        given = self._tables.given_columns(chunk.owner, chunk.texts) | absent
        return Columns(cells, given, findings=self._findings)


def dense_corpus(tables: LargeTables, survey: Survey, items: Sequence[RowItem]) -> Corpus:
    """A corpus of some items, which are in order. Each has all the columns."""
    blank = dict.fromkeys(survey.names, "")
    whole = [item._replace(row=item.row._replace(cells=blank | item.row.cells)) for item in items]
    return corpus_of(object(), whole, tables.files, tables.options)


async def view_of(job: Job, survey: Survey, items: Sequence[RowItem]) -> View:
    """The view of some items, which are in order. Raises InputError for `columns` that are not there."""
    dense = await open_view(job.call, job.arguments, dense_corpus(job.tables, survey, items))
    return sparse_view(dense, items, survey.count)


def sparse_view(dense: View, items: Sequence[RowItem], count: int) -> View:
    """The view of those items in which each has its index among all `count`."""
    indices = [item.item for item in items]
    columns = {name: cast(Any, dict(zip(indices, cells, strict=True))) for name, cells in dense.columns.items()}
    return replace(dense, corpus=_SparseCorpus(dense.corpus, indices, count), columns=columns)
