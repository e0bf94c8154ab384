"""Read the examples of a classify call, inline or from a labelled table."""

from functools import partial

from ...errors import InputError
from ..corpora.corpus import Corpus
from ..readers.content import ReadOptions
from ..readers.formulas import unguarded
from ..wording import counted, excerpt, listed
from .call import ToolCall
from .opening import open_second, read_paths
from .teaching import Teaching


def add_inline(call: ToolCall, teaching: Teaching, examples: dict[str, list[str]]) -> None:
    blanks = 0
    for label, texts in examples.items():
        number = teaching.number_of(label)
        if number is None:
            raise not_in_labels("examples", label, teaching)
        for text in texts:
            if text.strip():
                teaching.add_example(text, [number])
            else:
                blanks += 1
    if blanks:
        call.notes.append(f"Skipped {counted(blanks, 'blank example')}.")


def not_in_labels(argument: str, label: str, teaching: Teaching) -> InputError:
    return InputError(
        f"`{argument}` has the label {excerpt(label, 60)!r}, which is not in `labels`. "
        f"Add it there, or use one of: {listed(teaching.labels, 20)}."
    )


async def add_table(
    call: ToolCall,
    teaching: Teaching,
    items: Corpus,
    path: str,
    *,
    label_field: str,
    text_field: str | None,
    items_field: str | None,
) -> None:
    """Add the rows of a table. Their text is in `text_field`, else in `items_field` if the table has that."""
    label_options = ReadOptions(label_field, "rows", argument="label_field", besides=label_field)
    labels = await read_paths(call, [path], "examples_path", label_options)
    if not all(document.is_table for document in labels.documents if document.texts):
        raise InputError("`examples_path` is not a table. Give a CSV, JSON or Excel file with a label field.")
    text_options = ReadOptions(text_field, "rows", argument="examples_field", besides=label_field)
    texts = await open_second(call, [path], "examples_path", text_options, items_field)

    # A table that teaches its own rows is being audited, so they must be free to get other labels.
    is_binding = set(texts.files).isdisjoint(items.files)
    add_rows = partial(_add_rows, teaching, texts, labels, is_binding=is_binding)
    row_notes = await call.in_thread(add_rows, items=len(texts))
    # With tags, a row without a label is not skipped.
    label_notes = [] if teaching.multi_label else labels.notes
    call.notes += dict.fromkeys([*texts.notes, *label_notes, *row_notes])


def _add_rows(teaching: Teaching, texts: Corpus, labels: Corpus, *, is_binding: bool) -> list[str]:
    """Returns what the caller should know of them."""
    cell_of_row = {_row_of(labels, index): unguarded(cell) for index, cell in enumerate(labels.texts)}
    foreign: list[str] = []
    untagged = 0
    for index, text in enumerate(texts.texts):
        named = teaching.labels_in(cell_of_row.get(_row_of(texts, index), ""))
        numbers: list[int] = []
        for label in named:
            number = teaching.number_of(label)
            if number is None:
                foreign.append(label)
            else:
                numbers.append(number)
        if numbers or teaching.multi_label:
            teaching.add_example(text, numbers, is_binding=is_binding)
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
