"""What a caller should know of how its files were read."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..files.file import File
from ..files.walk import Walk
from ..readers.content import ReadOptions
from ..readers.tables import FILE, FieldError
from ..text.wording import counted, listed
from .document import Document

_MAX_FILE_NOTES = 8
_NAMES_FOR_A_LOSS = 5
_NAMES_FOR_A_CHOICE = 2

LINES_AS_ROWS = "No file is a table, so each line was taken for a row."


def field_notes(walk: Walk, documents: list[Document], options: ReadOptions) -> list[str]:
    """Notes on `field` and rows. A table without the field fails the call only if nothing that was meant is left."""
    errors: list[str] = []
    for file, document in zip(walk.files, documents, strict=True):
        if document.field_error:
            errors.append(document.field_error.replace(FILE, file.shown))
    with_text = [document for document in documents if document.texts]
    if errors:
        meant = [document for document in with_text if document.is_table or not options.field]
        if not meant:
            raise FieldError(errors[0])
        return [f"Skipped {counted(len(errors), 'table')}. {errors[0]}"]
    if not with_text or any(document.is_table for document in documents):
        return []
    if options.field:
        return [f"`{options.argument}` was not used, since no file is a table."]
    if options.split == "rows":
        return [LINES_AS_ROWS]
    return []


def file_notes(walk: Walk, documents: list[Document]) -> list[str]:
    """One sentence for each thing that happened, with the files that it happened to."""
    notes = notes_of_readers(walk.files, documents)
    skipped: Counter[str] = Counter()
    for document in documents:
        if not (document.texts or document.notes or document.field_error):
            skipped[document.skipped or "empty"] += 1
    return [*notes, *walk.notes(skipped)]


def notes_of_readers(files: Sequence[File], documents: Sequence[Document]) -> list[str]:
    """What was lost comes before what was chosen, and names more of its files."""
    paths_of: defaultdict[str, list[str]] = defaultdict(list)
    losses: set[str] = set()
    guesses: list[str] = []
    for file, document in zip(files, documents, strict=True):
        if document.guessed_encoding:
            guesses.append(f"{document.guessed_encoding} for {file.shown}")
        for stored in document.notes:
            note = stored.replace(FILE, file.shown)
            paths_of[note].append(file.shown)
            if not document.texts or note.startswith("skipped"):
                losses.add(note)
    ordered = sorted(paths_of, key=lambda note: note not in losses)
    notes: list[str] = []
    for note in ordered[:_MAX_FILE_NOTES]:
        most_names = _NAMES_FOR_A_LOSS if note in losses else _NAMES_FOR_A_CHOICE
        notes.append(f"{listed(paths_of[note], most_names)}: {note}.")
    other_paths = {path for note in ordered[_MAX_FILE_NOTES:] for path in paths_of[note]}
    if other_paths:
        notes.append(f"More was skipped or guessed in {listed(sorted(other_paths), 3)}.")
    if guesses:
        notes.append(f"Guessed the encoding: {listed(guesses, 3)}.")
    return notes
