"""The words in which a revision differs from the old item."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from .alignment import align
from .words import Word

_MOST_WORDS = 400
"""difflib's edits read best, but its time can grow with the cube of the words. A longer stretch is divided first."""


class Edit(NamedTuple):
    """Characters of the old text, and those of the new that stand in their place. Either may be empty."""

    old: slice
    new: slice


def edits_between(old: list[Word], new: list[Word]) -> list[Edit]:
    edits: list[Edit] = []
    for old_range, new_range in _stretches(old, new):
        for old_edited, new_edited in _edited_ranges(old, old_range, new, new_range):
            edits.append(Edit(_characters(old, old_edited), _characters(new, new_edited)))
    return edits


def _stretches(old: list[Word], new: list[Word]) -> Iterator[tuple[range, range]]:
    """Both texts in stretches that belong together. Long ones are divided at the words that each has once."""
    anchors: list[tuple[int, int]] = []
    if max(len(old), len(new)) > _MOST_WORDS:
        old_rare = _positions_of_rare(old)
        new_rare = _positions_of_rare(new)
        alignment = align([new[position].form for position in new_rare], [old[position].form for position in old_rare])
        anchors = [(old_rare[in_old], new_rare[in_new]) for in_new, in_old in alignment.in_place.items()]
    old_start = 0
    new_start = 0
    for old_stop, new_stop in [*anchors, (len(old), len(new))]:
        yield range(old_start, old_stop), range(new_start, new_stop)
        old_start = old_stop + 1
        new_start = new_stop + 1


def _positions_of_rare(words: list[Word]) -> list[int]:
    counts = Counter(word.form for word in words)
    return [position for position, word in enumerate(words) if counts[word.form] == 1]


def _edited_ranges(
    old: list[Word], old_range: range, new: list[Word], new_range: range
) -> Iterator[tuple[range, range]]:
    while old_range and new_range and old[old_range[0]].form == new[new_range[0]].form:
        old_range = old_range[1:]
        new_range = new_range[1:]
    while old_range and new_range and old[old_range[-1]].form == new[new_range[-1]].form:
        old_range = old_range[:-1]
        new_range = new_range[:-1]
    if max(len(old_range), len(new_range)) > _MOST_WORDS:
        yield old_range, new_range
        return
    old_forms = [old[position].form for position in old_range]
    new_forms = [new[position].form for position in new_range]
    matcher = SequenceMatcher(None, old_forms, new_forms, autojunk=False)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        if tag != "equal":
            yield old_range[old_start:old_stop], new_range[new_start:new_stop]


def _characters(words: list[Word], edited: range) -> slice:
    if edited:
        return slice(words[edited[0]].start, words[edited[-1]].end)
    if edited.start < len(words):
        following = words[edited.start].start
        return slice(following, following)
    end = words[-1].end if words else 0
    return slice(end, end)


class EditedPart(NamedTuple):
    """A cell or a clause that was changed."""

    name: str
    old: str
    new: str
    edits: list[Edit]
