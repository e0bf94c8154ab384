"""Tables past the limits of a call. They are read row by row, and `field` and `where` choose as they are read."""

import itertools
from collections import Counter, deque
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Literal

import numpy as np

from ...errors import InputError, first_line
from .. import limits
from ..conditions.columns import Columns
from ..conditions.evidence import CellsOfFile
from ..conditions.parts import ConditionInParts
from ..files.file import File, most_lines
from ..files.walk import Walk
from ..maths.vectors import CancelCheck
from ..readers import masking
from ..readers.content import ReadOptions, UnreadableError
from ..readers.tables import FILE, FieldError, Row
from ..readers.tables.formulas import ADDED_COLUMNS
from ..readers.tables.names import matching_fields
from ..readers.tables.streams import RowBatch, TableStream, can_stream
from .corpus import Corpus
from .row_items import SkippedRows, packed_records, text_fields
from .screening import masked_rows
from .streamed_rows import StreamedRow, corpus_of_rows

Excess = Literal["bytes", "items"]
"""What some tables are known to have too much of."""

CHUNK_ROWS = 2000
_CHUNK_CHARS = 2 << 20
_LEAST_ROW_BYTES = 2


class LargeTables:
    """The items of some tables, which can be gone through any number of times. Its methods block."""

    def __init__(self, walk: Walk, options: ReadOptions, where: str, check_cancelled: CancelCheck) -> None:
        """`are_streamed` must hold. Raises InputError."""
        self.walk = walk
        self.files = walk.files
        self.options = options
        self.where = where
        self.share_done = 0.0
        """Of the pass that is under way."""
        self.notes: list[str] = []
        """What the last whole pass guessed or skipped."""
        self.check_cancelled = check_cancelled

    @property
    def too_large(self) -> str:
        """Why no call with a deadline can take them."""
        most = f"{limits.ITEMS:,} rows or {limits.FILE_BYTES >> 20} MB"
        which = " that meet `where`" if self.where else ""
        return f"`{self.walk.argument}` holds more than {most}{which}, the limit for one call."

    def chunks(self, only_owner: int | None = None) -> Iterator[list[StreamedRow]]:
        """All rows, or under a condition only the items that meet it. A chunk is of one file. Raises InputError."""
        condition = ConditionInParts(self.where, self.read_column)
        notes: list[str] = []
        has_items = False
        for owner, file in enumerate(self.files):
            if only_owner not in (None, owner):
                continue
            try:
                for rows in self._chunks_of(owner, condition, notes):
                    has_items = has_items or any(row.text for row in rows)
                    yield rows
            except FieldError as error:
                raise FieldError(str(error).replace(FILE, file.shown)) from None
            except UnreadableError as error:
                raise InputError(f"{file.shown} {error}.") from None
            except OSError as error:
                raise InputError(f"{file.shown} could not be read ({error.strerror or first_line(error)}).") from None
        notes += [f"{note}." for note in condition.finish()]
        self.notes = [*notes, *self.walk.notes(Counter())]
        if not has_items:
            no_text = " ".join([f"`{self.walk.argument}` gave no text.", *self.notes])
            raise InputError(condition.none_meets() or no_text)

    def around(self, owner: int, line: int) -> tuple[Corpus, int]:
        """The row on a line of one file, with all that `context` may ask for, and the index of the first of them."""
        reach = limits.CONTEXT_ITEMS + 1
        before = deque[StreamedRow](maxlen=reach + 1)
        count_before = 0
        after: list[StreamedRow] = []
        for row in filter(attrgetter("text"), itertools.chain.from_iterable(self.chunks(owner))):
            if row.line <= line:
                before.append(row)
                count_before += 1
            elif len(after) < reach:
                after.append(row)
            else:
                break
        corpus = corpus_of_rows([*before, *after], {owner: self.files[owner]}, are_chosen=bool(self.where))
        return corpus, count_before - len(before)

    def read_column(self, name: str) -> Iterator[CellsOfFile]:
        """One column of all items, whatever `where` says, in a pass of its own."""
        for rows in LargeTables(self.walk, self.options, "", self.check_cancelled).chunks():
            columns = Columns([row.cells for row in rows if row.text])
            for spelling in matching_fields(columns.names, name):
                yield CellsOfFile(self.files[rows[0].owner].shown, columns.shown(spelling))

    def _chunks_of(self, owner: int, condition: ConditionInParts, notes: list[str]) -> Iterator[list[StreamedRow]]:
        file = self.files[owner]
        stream = TableStream(file, self.options.field)
        fields = self._text_fields(file, stream)
        skipped = SkippedRows()
        rows: list[StreamedRow] = []
        chars = 0
        has_secrets = False
        for batch in stream.batches(CHUNK_ROWS):
            self.check_cancelled()
            self._mark_progress(owner, batch)
            without_secrets = masked_rows(batch.rows)
            has_secrets = has_secrets or without_secrets != batch.rows
            batch = batch._replace(rows=without_secrets)
            texts = skipped.texts_of(batch.rows, fields)
            for position in self._chosen(file, batch.rows, texts, condition):
                row = batch.rows[position]
                number = batch.first_number + position
                rows.append(StreamedRow(owner, number, row.line, row.end_line, row.cells, texts[position]))
                chars += len(texts[position])
                if len(rows) >= CHUNK_ROWS or chars >= _CHUNK_CHARS:
                    yield rows
                    rows = []
                    chars = 0
        if rows:
            yield rows
        of_file = stream.table.located_notes(*skipped.notes(stream.table, fields, self.options))
        if has_secrets:
            of_file.append(masking.NOTE)
        if stream.guessed_encoding:
            of_file.append(f"its encoding was guessed to be {stream.guessed_encoding}")
        notes += [f"{file.shown}: {note}." for note in of_file]

    def _text_fields(self, file: File, stream: TableStream) -> list[str] | None:
        if all(row.broken for row in stream.table.rows()):
            return None
        besides = [self.options.besides, *ADDED_COLUMNS] if file.is_result else [self.options.besides]
        return text_fields(stream.table, self.options, besides)

    def _chosen(self, file: File, rows: list[Row], texts: list[str], condition: ConditionInParts) -> Sequence[int]:
        if not self.where:
            return range(len(rows))
        positions = [position for position, text in enumerate(texts) if text]
        if not positions:
            return []
        cells = [rows[position].cells for position in positions]
        given = {
            "text": [texts[position] for position in positions],
            "path": [file.shown] * len(positions),
            "modified": [file.modified] * len(positions),
        }
        return [positions[index] for index in condition.filtered(cells, given)]

    def _mark_progress(self, owner: int, batch: RowBatch) -> None:
        sizes = [file.size for file in self.files]
        done = sum(sizes[:owner]) + batch.share_done * sizes[owner]
        self.share_done = done / max(1, sum(sizes))


def are_streamed(walk: Walk, options: ReadOptions) -> bool:
    """Whether every file is a table that can be read row by row, and rows are the items."""
    if options.split not in ("auto", "rows") or not walk.files:
        return False
    try:
        return all(file.sheet is None and can_stream(file) for file in walk.files)
    except (OSError, UnreadableError):
        return False


def excess_of(walk: Walk, options: ReadOptions, check_cancelled: CancelCheck) -> Excess | None:
    """Why the ordinary readers would refuse a walk of tables for their size, if they would."""
    size = sum(file.size for file in walk.files)
    has_parquet = any(file.ending == ".parquet" for file in walk.files)
    if size < _LEAST_ROW_BYTES * limits.ITEMS and not has_parquet:
        return None
    if not are_streamed(walk, options):
        return None
    if size > limits.FILE_BYTES:
        return "bytes"
    try:
        if _most_rows(walk.files) <= limits.ITEMS:
            return None
        tables = LargeTables(walk, options, "", check_cancelled)
        return "items" if _has_too_many_items(tables) else None
    except (InputError, OSError, UnreadableError):
        # The ordinary readers say what is wrong, and go on with the other files.
        return None


def chosen_corpus(key: Hashable, tables: LargeTables, excess: Excess) -> Corpus | None:
    """The corpus of what `field` and `where` leave. None if that is still too much."""
    if not tables.where and (excess == "items" or _has_too_many_items(tables)):
        return None
    items: list[StreamedRow] = []
    chars = 0
    for rows in tables.chunks():
        taken = [row for row in rows if row.text]
        items += taken
        chars += sum(len(cell) for row in taken for cell in row.cells.values())
        if len(items) > limits.ITEMS or chars > limits.FILE_BYTES:
            return None
    documents = corpus_of_rows(items, dict(enumerate(tables.files))).documents
    for document in documents:
        # A kept corpus is weighed by these.
        document.arrays["records"] = packed_records(document.records)
    corpus = Corpus(key, documents, tables.files, tables.notes, chosen=np.arange(len(items)))
    corpus.lacks_other_rows = True
    return corpus


def _has_too_many_items(tables: LargeTables) -> bool:
    counts = (sum(1 for row in rows if row.text) for rows in tables.chunks())
    return any(count > limits.ITEMS for count in itertools.accumulate(counts))


def _most_rows(files: list[File]) -> int:
    """A bound that is quick to get."""
    count = 0
    for file in files:
        if file.ending == ".parquet":
            count += TableStream(file, None).row_count or 0
        else:
            count += most_lines(file.real)
    return count
