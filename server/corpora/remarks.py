"""What a caller should know of how its files were read."""

from collections import Counter

from ..files.walk import Walk
from ..readers.content import ReadOptions
from ..readers.table import FILE, FieldError
from ..wording import counted, listed
from .document import Document

_MAX_FILE_NOTES = 8
_MAX_NAMES = 5


def field_notes(walk: Walk, documents: list[Document], options: ReadOptions) -> list[str]:
    """A table without the field fails the call only if nothing that the caller meant is left."""
    pairs = zip(walk.files, documents, strict=True)
    errors = [document.field_error.replace(FILE, file.shown) for file, document in pairs if document.field_error]
    if errors and not any(document.texts and (document.is_table or not options.field) for document in documents):
        raise FieldError(errors[0])
    if errors:
        return [f"Skipped {counted(len(errors), 'table')}. {errors[0]}"]
    if any(document.texts for document in documents) and not any(document.is_table for document in documents):
        if options.field:
            return [f"`{options.argument}` was not used, since no file is a table."]
        if options.split == "rows":
            return ["No file is a table, so each line was taken for a row."]
    return []


def file_notes(walk: Walk, documents: list[Document]) -> list[str]:
    """One sentence for each thing that happened, with the files that it happened to."""
    remarks: dict[str, list[str]] = {}
    guesses: list[str] = []
    skipped = Counter[str]()
    lost: set[str] = set()
    for file, document in zip(walk.files, documents, strict=True):
        for remark in document.notes:
            remarks.setdefault(remark := remark.replace(FILE, file.shown), []).append(file.shown)
            lost.update([remark] * (not document.texts or remark.startswith("skipped")))
        if document.guessed_encoding:
            guesses.append(f"{document.guessed_encoding} for {file.shown}")
        skipped[document.skipped or "empty"] += not (document.texts or document.notes or document.field_error)
    # What was lost matters more than what was chosen.
    ordered = sorted(remarks, key=lambda remark: remark not in lost)
    notes = [f"{listed(remarks[own], _MAX_NAMES if own in lost else 2)}: {own}." for own in ordered[:_MAX_FILE_NOTES]]
    if others := {name for remark in ordered[_MAX_FILE_NOTES:] for name in remarks[remark]}:
        notes.append(f"More was skipped or guessed in {listed(sorted(others), 3)}.")
    if guesses:
        notes.append(f"Guessed the encoding: {listed(guesses, 3)}.")
    return [*notes, *walk.notes(skipped)]
