"""Tables past the limits of a call. They are read row by row, and `field` and `where` choose as they are read."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...errors import InputError, first_line
from .. import limits
from ..conditions.columns import Columns
from ..conditions.evidence import CellsOfFile
from ..conditions.parts import ConditionInParts
from ..files import secrets
from ..files.file import File, read_parts
from ..files.walk import Walk
from ..readers.content import ReadOptions, UnreadableError
from ..readers.formulas import ADDED_COLUMNS, unguarded_table
from ..readers.streams import RowBatch, TableStream, can_stream
from ..readers.table import FILE, FieldError, Row
from ..readers.tabular.names import matching_fields
from ..wording import counted, listed
from .chunks import Chunk, RowItem, corpus_of
from .corpus import Corpus
from .row_items import row_text, text_fields

Checkpoint = Callable[[], None]
Excess = Literal["bytes", "items"]
"""What some tables are known to have too much of."""

CHUNK_ROWS = 2000
_CHUNK_CHARS = 2 << 20
_LINES_NAMED = 5
_LEAST_ROW_BYTES = 2


class LargeTablesError(InputError):
    """More is left of some tables than one call can hold. A streamed job can still go through them."""

    def __init__(self, walk: Walk, options: ReadOptions, where: str) -> None:
        most = f"{limits.ITEMS:,} rows or {limits.FILE_BYTES >> 20} MB"
        which = " that meet `where`" if where else ""
        super().__init__(f"`{walk.argument}` holds more than {most}{which}, the limit for one call.")
        self.walk = walk
        self.options = options


@dataclass
class _Skipped:
    """The rows of one file that gave no item."""

    empty_count: int = 0
    broken_count: int = 0
    broken_lines: list[int] = field(default_factory=list[int])
    """Only the first few."""


class LargeTables:
    """The items of some tables, which can be gone through any number of times. Its methods block."""

    def __init__(self, walk: Walk, options: ReadOptions, where: str, checkpoint: Checkpoint) -> None:
        """`are_streamed` must hold. Raises InputError."""
        self.walk = walk
        self.files = walk.files
        self.options = options
        self.where = where
        self.share_done = 0.0
        """Of the pass that is under way."""
        self.notes: list[str] = []
        """What the last whole pass guessed or skipped."""
        self._checkpoint = checkpoint

    def chunks(self) -> Iterator[Chunk]:
        """All rows, or under a condition only the items that meet it. Raises InputError."""
        condition = ConditionInParts(self.where, self.read_column)
        notes: list[str] = []
        item_count = 0
        for owner, file in enumerate(self.files):
            try:
                for chunk in self._chunks_of(owner, item_count, condition, notes):
                    item_count += len(chunk.texts)
                    yield chunk
            except FieldError as error:
                raise FieldError(str(error).replace(FILE, file.shown)) from None
            except UnreadableError as error:
                raise InputError(f"{file.shown} {error}.") from None
            except OSError as error:
                raise InputError(f"{file.shown} could not be read ({error.strerror or first_line(error)}).") from None
        notes += [f"{note}." for note in condition.finish()]
        self.notes = [*notes, *self.walk.notes(Counter())]
        if not item_count:
            no_text = " ".join([f"`{self.walk.argument}` gave no text.", *self.notes])
            raise InputError(condition.none_meets() or no_text)

    def again(self) -> "LargeTables":
        """The same tables, for a pass after the call has ended."""
        return LargeTables(self.walk, self.options, self.where, lambda: None)

    def read_column(self, name: str) -> Iterator[CellsOfFile]:
        """One column of all items, whatever `where` says, in a pass of its own."""
        for chunk in LargeTables(self.walk, self.options, "", self._checkpoint).chunks():
            columns = Columns([chunk.rows[position].cells for position in chunk.positions])
            for spelling in matching_fields(columns.names, name):
                yield CellsOfFile(self.files[chunk.owner].shown, columns.shown(spelling))

    def given_columns(self, owner: int, texts: Sequence[str]) -> dict[str, Sequence[str]]:
        """The columns that every item has, for conditions."""
        file = self.files[owner]
        return {"text": texts, "path": [file.shown] * len(texts), "modified": [file.modified] * len(texts)}

    def _chunks_of(self, owner: int, first_item: int, condition: ConditionInParts, notes: list[str]) -> Iterator[Chunk]:
        file = self.files[owner]
        stream = TableStream(file, self.options.field)
        if file.is_result:
            stream.table = unguarded_table(stream.table)
        fields = self._text_fields(file, stream)
        skipped = _Skipped()
        chunk = Chunk(owner, first_item)
        chars = 0
        for batch in stream.batches(CHUNK_ROWS):
            self._checkpoint()
            self._mark_progress(owner, batch)
            texts = _texts_of(batch.rows, fields, skipped)
            if not file.named:
                _refuse_keys(file, batch.rows)
            for position in self._chosen(owner, batch.rows, texts, condition):
                chunk.add(batch.rows[position], batch.first_number + position, texts[position])
                chars += len(texts[position])
                if len(chunk.rows) >= CHUNK_ROWS or chars >= _CHUNK_CHARS:
                    yield chunk
                    chunk = Chunk(owner, chunk.first_item + len(chunk.texts))
                    chars = 0
        if chunk.rows:
            yield chunk
        notes += [f"{file.shown}: {note}." for note in self._notes_on(stream, fields, skipped)]

    def _text_fields(self, file: File, stream: TableStream) -> list[str] | None:
        if all(row.broken for row in stream.table.rows()):
            return None
        besides = [self.options.besides, *ADDED_COLUMNS] if file.is_result else [self.options.besides]
        return text_fields(stream.table, self.options, besides)

    def _chosen(self, owner: int, rows: list[Row], texts: list[str], condition: ConditionInParts) -> Sequence[int]:
        if not self.where:
            return range(len(rows))
        positions = [position for position, text in enumerate(texts) if text]
        if not positions:
            return []
        cells = [rows[position].cells for position in positions]
        given = self.given_columns(owner, [texts[position] for position in positions])
        return [positions[index] for index in condition.meeting(cells, given)]

    def _mark_progress(self, owner: int, batch: RowBatch) -> None:
        sizes = [file.size for file in self.files]
        done = sum(sizes[:owner]) + batch.share_done * sizes[owner]
        self.share_done = done / max(1, sum(sizes))

    def _notes_on(self, stream: TableStream, fields: list[str] | None, skipped: _Skipped) -> list[str]:
        notes = list(stream.table.notes)
        if fields and not self.options.field and len(stream.table.fields(1)) > 1:
            notes.append(f"the text was taken from the field {listed(fields)}")
        if skipped.empty_count:
            notes.append(
                f"skipped {counted(skipped.empty_count, 'row')} with nothing in {listed(fields or ['any field'])}"
            )
        if skipped.broken_count:
            broken = counted(skipped.broken_count, "broken row")
            notes.append(f"skipped {broken}, first at line {listed(skipped.broken_lines)}")
        if stream.guessed_encoding:
            notes.append(f"its encoding was guessed to be {stream.guessed_encoding}")
        return notes


def are_streamed(walk: Walk, options: ReadOptions) -> bool:
    """Whether every file is a table that can be read row by row, and rows are the items."""
    if options.split not in ("auto", "rows") or not walk.files:
        return False
    try:
        return all(file.sheet is None and can_stream(file) for file in walk.files)
    except (OSError, UnreadableError):
        return False


def excess_of(walk: Walk, options: ReadOptions, checkpoint: Checkpoint) -> Excess | None:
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
        tables = LargeTables(walk, options, "", checkpoint)
        return "items" if _has_too_many_items(tables) else None
    except (InputError, OSError, UnreadableError):
        # The ordinary readers say what is wrong, and go on with the other files.
        return None


def chosen_corpus(key: Hashable, tables: LargeTables, excess: Excess) -> Corpus:
    """The corpus of what `field` and `where` leave. Raises LargeTablesError if that is still too much."""
    items: list[RowItem] = []
    chars = 0
    if not tables.where and (excess == "items" or _has_too_many_items(tables)):
        raise LargeTablesError(tables.walk, tables.options, tables.where)
    for chunk in tables.chunks():
        taken = chunk.items()
        items += taken
        chars += sum(len(cell) for item in taken for cell in item.row.cells.values())
        if len(items) > limits.ITEMS or chars > limits.FILE_BYTES:
            raise LargeTablesError(tables.walk, tables.options, tables.where)
    corpus = corpus_of(key, items, tables.files, tables.options, tables.notes)
    corpus.lacks_other_rows = True
    return corpus


def corpus_around(tables: LargeTables, line: int) -> Corpus:
    """The corpus of the row on a line of one table, with as many rows on each side as `context` may ask for."""
    reach = limits.CONTEXT_ITEMS + 1
    before = deque[RowItem](maxlen=reach + 1)
    after: list[RowItem] = []
    for chunk in tables.chunks():
        for item in chunk.items():
            if item.row.line <= line:
                before.append(item)
            else:
                after.append(item)
        if len(after) >= reach:
            break
    return corpus_of(object(), [*before, *after[:reach]], tables.files, tables.options)


def _has_too_many_items(tables: LargeTables) -> bool:
    return any(chunk.first_item + len(chunk.texts) > limits.ITEMS for chunk in tables.chunks())


def _most_rows(files: list[File]) -> int:
    """A bound that is quick to get."""
    count = 0
    for file in files:
        if file.ending == ".parquet":
            count += TableStream(file, None).row_count or 0
        else:
            count += sum(max(part.count(b"\n"), part.count(b"\r")) + 1 for part in read_parts(file.real))
    return count


def _texts_of(rows: list[Row], fields: list[str] | None, skipped: _Skipped) -> list[str]:
    """The text of each row, which is empty for one that is broken."""
    if fields and len(fields) == 1:
        texts = [row.cells.get(fields[0], "") for row in rows]
    else:
        texts = [row_text(row, fields) for row in rows]
    broken = [position for position, row in enumerate(rows) if row.broken]
    for position in broken:
        texts[position] = ""
        if len(skipped.broken_lines) < _LINES_NAMED:
            skipped.broken_lines.append(rows[position].line)
    skipped.broken_count += len(broken)
    skipped.empty_count += texts.count("") - len(broken)
    return texts


def _refuse_keys(file: File, rows: list[Row]) -> None:
    """A folder's walk never gives away a private key."""
    if secrets.holds_private_key("\n".join([cell for row in rows for cell in row.cells.values()])):
        raise InputError(
            f"{file.shown} holds a private key, so it is read only if it is named. Name it, or leave it out."
        )
