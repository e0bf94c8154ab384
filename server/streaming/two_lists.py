"""Open both lists of a match as tables that can be streamed, whichever of them is large."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..corpora import splits
from ..corpora.chunks import Chunk
from ..corpora.corpora import walk_paths
from ..corpora.corpus import Corpus
from ..corpora.large_tables import CHUNK_ROWS, LargeTables, LargeTablesError
from ..files.walk import Walk
from ..readers.content import ReadOptions
from ..readers.table import FieldError, Row
from ..tools.call import ToolCall
from ..tools.compare import CompareArguments


class _SmallList(LargeTables):
    """A corpus that fits in memory, in chunks like those of large tables."""

    def __init__(self, call: ToolCall, walk: Walk, options: ReadOptions, where: str, corpus: Corpus) -> None:
        super().__init__(walk, options, where, call.checkpoint)
        self.notes = corpus.notes
        self._corpus = corpus

    def chunks(self) -> Iterator[Chunk]:
        first_item = 0
        for owner in dict.fromkeys(self._corpus.owners.tolist()):
            rows = self._rows_of(owner)
            while some_rows := list(itertools.islice(rows, CHUNK_ROWS)):
                chunk = Chunk(owner, first_item)
                for row, number, text in some_rows:
                    chunk.add(row, number, text)
                first_item += len(chunk.texts)
                self.share_done = first_item / len(self._corpus)
                yield chunk

    def _rows_of(self, owner: int) -> Iterator[tuple[Row, int, str]]:
        """Each row of a file with its number and its text. Without a condition, also those that have none."""
        corpus = self._corpus
        records = corpus.documents[owner].records if corpus.chosen is None else []
        next_record = 0
        for index in np.flatnonzero(corpus.owners == owner).tolist():
            record = corpus.record(index)
            if record is not None:
                yield from _without_text(records[next_record:record])
                next_record = record + 1
            place = corpus.place(index)
            text = corpus.texts[index]
            cells = {"text": text} if record is None else corpus.cells(index)
            yield Row(cells, place["line"], place["end_line"]), place.get("row", place["line"]), text
        yield from _without_text(records[next_record:])


def _without_text(records: list[dict[str, str]]) -> Iterator[tuple[Row, int, str]]:
    return ((Row(cells, 0, 0), 0, "") for cells in records)


async def open_first(call: ToolCall, arguments: CompareArguments, paths: list[str]) -> LargeTables:
    walk = await walk_paths(call, paths, "paths")
    asked = ReadOptions(arguments.field or None, arguments.split)
    options = splits.for_matched_list(walk, asked, arguments.condition)
    return await _open(call, walk, options, arguments.condition)


async def open_second(call: ToolCall, arguments: CompareArguments, against: list[str]) -> LargeTables:
    """Its text is in `against_field`, else in `field` if it has that, else in the likely one."""
    walk = await walk_paths(call, against, "against")
    options = splits.for_second_list(walk, ReadOptions(None, arguments.split, argument="against_field"))
    if arguments.field and not arguments.against_field:
        with suppress(FieldError):
            tables = await _open(call, walk, options._replace(field=arguments.field), "")
            # Large tables meet their field only when they are read.
            await call.in_thread(lambda: next(tables.chunks()))
            return tables
    return await _open(call, walk, options._replace(field=arguments.against_field or None), "")


async def _open(call: ToolCall, walk: Walk, options: ReadOptions, where: str) -> LargeTables:
    try:
        corpus = await call.corpora.read(call, walk, options, where)
    except LargeTablesError:
        return LargeTables(walk, options, where, call.checkpoint)
    return _SmallList(call, walk, options, where, corpus)
