"""What the files of tables hold beside their rows, such as a title. It has no items, so a note gives its changes."""

from collections import Counter

from ...wording import excerpt, listed
from ..corpus import Corpus

_SHOWN_LINES = 4
_SHOWN_CHARS = 100


def notes_on_the_outside(new: Corpus, old: Corpus) -> list[str]:
    new_lines = _lines_of(new)
    old_lines = _lines_of(old)
    if new_lines == old_lines:
        return []
    only_old = _quoted(old_lines - new_lines)
    only_new = _quoted(new_lines - old_lines)
    note = f"Text outside the rows differs too, and is not in the counts: {only_old} → {only_new}."
    if any(file.ending == ".json" for file in new.files):
        note += " To compare JSON as text, set `split` to lines."
    return [note]


def _lines_of(corpus: Corpus) -> Counter[str]:
    return Counter(" ".join(line.split()) for document in corpus.documents for line in document.outside_rows)


def _quoted(lines: Counter[str]) -> str:
    return listed([repr(excerpt(line, _SHOWN_CHARS)) for line in lines], _SHOWN_LINES) or "(none)"
