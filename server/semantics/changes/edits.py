"""The words in which a revision differs from the old item."""

from difflib import SequenceMatcher
from typing import NamedTuple

from .words import Word

_QUICK_WORDS = 2000
"""Above this, difflib may pass over very common words to save time. It then reports wider edits, never fewer."""


class Edit(NamedTuple):
    """Characters of the old text, and those of the new that stand in their place. Either may be empty."""

    old: slice
    new: slice


def edits_between(old: list[Word], new: list[Word]) -> list[Edit]:
    old_forms = [word.form for word in old]
    new_forms = [word.form for word in new]
    matcher = SequenceMatcher(None, old_forms, new_forms, autojunk=len(new) > _QUICK_WORDS)
    edits: list[Edit] = []
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        if tag != "equal":
            edits.append(Edit(_characters(old, old_start, old_stop), _characters(new, new_start, new_stop)))
    return edits


def _characters(words: list[Word], start: int, stop: int) -> slice:
    if start < stop:
        return slice(words[start].start, words[stop - 1].end)
    if start < len(words):
        return slice(words[start].start, words[start].start)
    end = words[-1].end if words else 0
    return slice(end, end)
