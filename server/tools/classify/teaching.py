"""What the caller teaches: the labels, and the texts whose labels are given."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from ....errors import InputError
from ... import limits
from ...files.file import File
from ...items import splits
from ...items.corpora import walk_paths
from ...items.corpus import Corpus
from ...items.ids import is_id_of
from ...items.source import Chunk, ItemSource
from ...pipeline.call import ToolCall
from ...pipeline.known import SEPARATOR
from ...pipeline.opening import in_memory, read_second_table
from ...pipeline.refusals import TOO_MANY_LABELS
from ...readers.content import ReadOptions
from ...readers.tables.names import fold
from ...text.wording import counted, excerpt, listed
from .arguments import ClassifyArguments
from .known import KnownItems
from .labels import label_text

NO_LABEL = "(none)"
# The reader gives the entries of a JSON array a line each.
_BETWEEN_TAGS = re.compile(f"[{SEPARATOR}\n]")
_JSON_STRINGS = re.compile(r'\s*\[\s*["\]]')


class Lesson(NamedTuple):
    """A text and its labels, by their numbers."""

    text: str
    labels: tuple[int, ...]
    item: int | None = None
    """Its index, if it is one of the items to be labelled."""
    is_drawn: bool = False
    """It came from a random sample of the table, and so can check the labels."""


class Teaching:
    """The labels of one call, and its lessons."""

    def __init__(self, labels: list[str], *, multi_label: bool, subject: str | None = None) -> None:
        """With a subject, the labels are yes and no."""
        self.subject = subject
        self.sampled: dict[str, str] = {}
        """The labels by id that a table of examples has for rows of a sample."""
        self.labels = list(dict.fromkeys(labels))
        self.multi_label = multi_label
        self.lessons: list[Lesson] = []
        self._binding_labels: dict[str, set[int]] = {}
        """The labels of each example that an item with the same text is to keep."""
        self._known_labels: dict[int, tuple[int, ...]] = {}
        self._is_closed = bool(labels)
        self._numbers = {label: number for number, label in enumerate(self.labels)}
        for number, label in enumerate(self.labels):
            self._numbers.setdefault(fold(label), number)
        self._row_of_example: dict[str, int] = {}
        if subject:
            self._numbers |= {fold(subject): 0, "true": 0, "y": 0, "1": 0, "false": 1, "n": 1, "0": 1}

    def number_of(self, label: str) -> int | None:
        """A label's number, whatever its letter case. A new label is added, unless the caller listed them."""
        number = self._numbers.get(label, self._numbers.get(fold(label)))
        if number is not None or self._is_closed or not label.strip():
            return number
        if len(self.labels) == limits.LABELS:
            raise InputError(f"The examples have more labels than the limit of {limits.LABELS:,}. {TOO_MANY_LABELS}")
        self._numbers[fold(label)] = len(self.labels)
        self.labels.append(label)
        return len(self.labels) - 1

    def labels_in(self, value: str) -> list[str]:
        """The labels that one cell or one value of `known` names."""
        if not value.strip() or value == NO_LABEL:
            return [self.labels[1]] if self.subject else []
        if not self.multi_label or value in self._numbers:
            return [value]
        parts = _BETWEEN_TAGS.split(value)
        if _JSON_STRINGS.match(value):
            with suppress(ValueError, RecursionError):
                parts = [str(part) for part in json.loads(value)]
        return [part.strip() for part in parts if part.strip()]

    def add_example(self, text: str, labels: list[int], *, is_binding: bool = True) -> None:
        """`is_binding` says that an item with this very text keeps the labels."""
        if is_binding:
            self._binding_labels.setdefault(_as_saved(text), set()).update(labels)
        row = self._row_of_example.setdefault(text, len(self.lessons))
        if self.multi_label and row < len(self.lessons):
            # The same text under two tags is one text with both.
            self.lessons[row] = Lesson(text, (*self.lessons[row].labels, *labels))
        else:
            self.lessons.append(Lesson(text, tuple(labels)))

    def given_labels(self, texts: list[str], indices: list[int]) -> dict[int, tuple[int, ...]]:
        """By position, which of some items have labels from the caller: by `known`, or by an example with that text."""
        given: dict[int, tuple[int, ...]] = {}
        for position, text in enumerate(texts if self._binding_labels else ()):
            labels = self._binding_labels.get(_as_saved(text))
            # Examples that contradict each other settle nothing.
            if labels is not None and (self.multi_label or len(labels) <= 1):
                given[position] = tuple(labels)
        for position, index in enumerate(indices if self._known_labels else ()):
            if index in self._known_labels:
                given[position] = self._known_labels[index]
        return given

    def add_known(self, index: int, text: str, labels: list[int], *, is_drawn: bool) -> None:
        self._known_labels[index] = tuple(labels)
        self.lessons.append(Lesson(text, tuple(labels), index, is_drawn))

    def drawn_items(self) -> list[int]:
        """The indices of the known items that came from a random sample."""
        return [lesson.item for lesson in self.lessons if lesson.item is not None and lesson.is_drawn]

    def is_bound(self, text: str) -> bool:
        """Whether an item with this text keeps an example's labels."""
        return _as_saved(text) in self._binding_labels

    def marks(self, labels_of_rows: list[tuple[int, ...]]) -> np.ndarray:
        """A row for each, which is true in the columns of its labels."""
        marks = np.zeros((len(labels_of_rows), len(self.labels)), bool)
        for row, labels in enumerate(labels_of_rows):
            marks[row, list(labels)] = True
        return marks

    def for_model(self) -> Corpus:
        """The labels' names and then the lessons. As one corpus, a job that outlasts the call keeps both."""
        names = [self.subject] * 2 if self.subject else map(label_text, self.labels)
        return Corpus.inline([*names, *(lesson.text for lesson in self.lessons)], "label")


def _as_saved(text: str) -> str:
    """What stays the same of a text that is saved in a table and read again."""
    return " ".join(text.split())


async def read_examples(call: ToolCall, arguments: ClassifyArguments, source: ItemSource) -> Teaching:
    """The labels, and the lessons that are not items."""
    listed = ["yes", "no"] if arguments.find else arguments.labels or []
    teaching = Teaching(listed, multi_label=arguments.multi_label, subject=arguments.find)
    if len(teaching.labels) < len(listed):
        call.notes.append("A repeated label counts once.")
    _add_inline(call, teaching, arguments.examples or {})
    if arguments.examples_path and arguments.label_field:
        await _add_table(
            call,
            teaching,
            source.files,
            arguments.examples_path,
            label_field=arguments.label_field,
            text_field=arguments.examples_field,
            items_field=arguments.field,
        )
    return teaching


def add_known(
    call: ToolCall, arguments: ClassifyArguments, teaching: Teaching, known: KnownItems, sample: Chunk
) -> None:
    """`sample` has the known items. Raises InputError if there is then nothing to choose from."""
    for index, value in known.by_index.items():
        text = sample.corpus.for_model(sample.offset_of(index))
        teaching.add_known(index, text, _numbers_in(teaching, value), is_drawn=index in known.drawn)
    for text, value in known.elsewhere:
        teaching.lessons.append(Lesson(text, tuple(_numbers_in(teaching, value)), is_drawn=True))
    drawn_texts = {lesson.text for lesson in teaching.lessons if lesson.is_drawn}
    # As an example, a text would give its own label away.
    teaching.lessons = [
        lesson
        for lesson in teaching.lessons
        if lesson.is_drawn or lesson.item is not None or lesson.text not in drawn_texts
    ]
    if not teaching.labels and known.by_index:
        raise InputError("Every label in `known` is empty. Give the labels to choose from in `labels`.")
    if not teaching.labels:
        raise InputError(
            "No row of `examples_path` has both a text and a label. Check `label_field`, or give `labels`."
        )
    has_no_label = any(lesson.is_drawn and not lesson.labels for lesson in teaching.lessons)
    if len(teaching.labels) == 1 and arguments.min_score is None and not (arguments.multi_label or has_no_label):
        call.notes.append("There is one label, so every text gets it. To find the texts on one subject, use `find`.")
    with_comma = [label for label in teaching.labels if "," in label]
    if with_comma and arguments.multi_label and not arguments.labels:
        call.notes.append(f"{excerpt(with_comma[0], 60)!r} was taken as one tag. Only ; separates tags.")


def _numbers_in(teaching: Teaching, value: str) -> list[int]:
    return [_number_of(teaching, label) for label in teaching.labels_in(value)]


def _number_of(teaching: Teaching, label: str) -> int:
    if SEPARATOR in label and not teaching.multi_label and label not in teaching.labels:
        raise InputError(
            f"`known` gives an item several labels: {excerpt(label, 60)!r}. Set `multi_label`, or give one."
        )
    number = teaching.number_of(label)
    if number is None:
        raise _not_in_labels("known", label, teaching)
    return number


def _add_inline(call: ToolCall, teaching: Teaching, examples: dict[str, list[str]]) -> None:
    blanks = 0
    for label, texts in examples.items():
        number = teaching.number_of(label)
        if number is None:
            raise _not_in_labels("examples", label, teaching)
        for text in texts:
            if text.strip():
                teaching.add_example(text, [number])
            else:
                blanks += 1
    if blanks:
        call.notes.append(f"Skipped {counted(blanks, 'blank example')}.")


def _not_in_labels(argument: str, label: str, teaching: Teaching) -> InputError:
    if teaching.subject:
        return InputError(f"`{argument}` has {excerpt(label, 60)!r}. With `find`, give yes or no.")
    return InputError(
        f"`{argument}` has the label {excerpt(label, 60)!r}, which is not in `labels`. "
        f"Add it there, or use one of: {listed(teaching.labels, 20)}."
    )


async def _add_table(
    call: ToolCall,
    teaching: Teaching,
    files_of_items: Sequence[File],
    path: str,
    *,
    label_field: str,
    text_field: str | None,
    items_field: str | None,
) -> None:
    """Add the rows of a table. Their text is in `text_field`, else in `items_field` if the table has that."""
    label_options = ReadOptions(label_field, "rows", argument="label_field", besides=label_field)
    walk = await walk_paths(call, [path], "examples_path")
    labels = in_memory(await call.corpora.read(call, walk, splits.for_first_list(walk, label_options)))
    if not all(document.is_table for document in labels.documents if document.texts):
        raise InputError("`examples_path` is not a table. Give a CSV, JSON or Excel file with a label field.")
    text_options = ReadOptions(text_field, "rows", argument="examples_field", besides=label_field)
    texts = in_memory(await read_second_table(call, walk, splits.for_first_list(walk, text_options), items_field))

    # A table that teaches its own rows is being audited, so they must be free to get other labels.
    is_binding = set(texts.files).isdisjoint(files_of_items)
    add_rows = partial(_add_rows, teaching, texts, labels, is_binding=is_binding)
    row_notes = await call.in_thread(add_rows, items=len(texts))
    # With tags, a row without a label is not skipped.
    label_notes = [] if teaching.multi_label else labels.notes
    call.notes += dict.fromkeys([*texts.notes, *label_notes, *row_notes])


def _add_rows(teaching: Teaching, texts: Corpus, labels: Corpus, *, is_binding: bool) -> list[str]:
    """Returns what the caller should know of them."""
    cell_of_row = {_row_of(labels, index): cell for index, cell in enumerate(labels.texts)}
    foreign: list[str] = []
    untagged = 0
    for index, text in enumerate(texts.texts):
        cell = cell_of_row.get(_row_of(texts, index), "")
        named = teaching.labels_in(cell) if cell else []
        numbers: list[int] = []
        for label in named:
            number = teaching.number_of(label)
            if number is None:
                foreign.append(label)
            else:
                numbers.append(number)
        if numbers or teaching.multi_label or cell == NO_LABEL:
            teaching.add_example(text, numbers, is_binding=is_binding)
            key = texts.cells(index).get("id", "")
            if len(numbers) == len(named) and is_id_of(key, text):
                teaching.sampled[key] = cell
        if not named and teaching.multi_label:
            untagged += 1

    notes: list[str] = []
    if foreign:
        names = listed(list(dict.fromkeys(foreign)))
        if teaching.multi_label:
            notes.append(f"Left out the examples' tags that are not in `labels`: {names}.")
        else:
            notes.append(f"Skipped {counted(len(foreign), 'example')} whose label is not in `labels`: {names}.")
    if untagged:
        notes.append(f"An empty label, as in {counted(untagged, 'example')}, teaches that no tag applies.")
    return notes


def _row_of(corpus: Corpus, index: int) -> tuple[object, int | None]:
    return corpus.file(index), corpus.record(index)
