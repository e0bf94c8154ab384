"""Items that are not labelled like the rest: those that say nothing, and the few in another language."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...embedding.language import is_surely_foreign
from ...items.source import ItemSource
from ...maths.vectors import CancelCheck, Rows
from ...text.blanks import means_the_rest, says_nothing
from .teaching import Teaching

BLANK_MARGIN = 10_000
"""That of an item that says nothing, which is in no doubt."""
_MOST_FOREIGN = 20_000


class Exceptions(NamedTuple):
    """Their indices, in order."""

    blank: np.ndarray
    foreign: np.ndarray


def find_exceptions(
    source: ItemSource, teaching: Teaching, is_known_word: Callable[[str], bool] | None, check_cancelled: CancelCheck
) -> Exceptions:
    """`is_known_word` is the English model's, if that is in use and another may be chosen. It blocks."""
    taught = [*teaching.labels, *(lesson.text for lesson in teaching.lessons if lesson.labels and not lesson.is_drawn)]
    # Where "no" is a label or an example of one, it is an answer.
    has_blanks = bool(teaching.subject) or not any(says_nothing(text) and not means_the_rest(text) for text in taught)
    is_foreign = partial(is_surely_foreign, is_known=is_known_word) if is_known_word else None
    blank: list[np.ndarray] = []
    foreign: list[np.ndarray] = []
    for chunk in source.chunks():
        check_cancelled()
        texts = chunk.corpus.texts
        is_prose = not any(document.is_code for document in chunk.corpus.documents)
        blank.append(chunk.indices[np.array([has_blanks and says_nothing(text) for text in texts], bool)])
        if is_foreign and is_prose and sum(map(len, foreign)) < _MOST_FOREIGN:
            foreign.append(chunk.indices[np.array(list(map(is_foreign, texts)), bool)])
    blank_indices = np.concatenate(blank)
    return Exceptions(blank_indices, np.setdiff1d(np.concatenate([blank_indices[:0], *foreign]), blank_indices))


class Amended:
    """The entries of all items, with those of the exceptions in place of what was stored."""

    def __init__(self, entries: Rows, blank: np.ndarray, replaced: np.ndarray, replacements: np.ndarray) -> None:
        """`blank` and `replaced` are positions among the entries, in order."""
        self._entries = entries
        self._blank = blank
        self._replaced = replaced
        self._replacements = replacements

    @property
    def shape(self) -> tuple[int, ...]:
        return self._entries.shape

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, wanted: slice | np.ndarray, /) -> np.ndarray:
        entries = self._entries[wanted].copy()
        positions = np.arange(*wanted.indices(len(self))) if isinstance(wanted, slice) else wanted
        is_replaced = np.isin(positions, self._replaced) & ~entries["is_given"]
        entries[is_replaced] = self._replacements[self._replaced.searchsorted(positions[is_replaced])]
        is_blank = np.isin(positions, self._blank) & ~entries["is_given"]
        entries["is_matched"][is_blank] = False
        entries["tags"][is_blank] = 0
        entries["margin"][is_blank] = BLANK_MARGIN
        return entries
