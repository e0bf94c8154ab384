"""Cut two versions of a document into clauses, at the same places.

Formats disagree on where a paragraph ends: a PDF runs some together, and plain text wraps them. So each version is also
cut wherever the other one is, which it knows by the words on either side.
"""

import numpy as np

from .whole_text import Clause, WholeText
from .words import WordReader

_CONTEXT_WORDS = 3
_ONE_SIDED_WORDS = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class _Cuts:
    """Before which of a whole_text's words it is cut."""

    def __init__(self, whole_text: WholeText, reader: WordReader, forms: dict[str, int]) -> None:
        """`forms` numbers the words of both versions."""
        numbers: list[int] = []
        starts: list[int] = []
        for word in reader.words(whole_text.wording()):
            numbers.append(forms.setdefault(word.form, len(forms) + 1))
            starts.append(word.start)
        self._word_starts = np.array(starts, np.intp)
        self._positions = self._word_starts.copy()
        self.is_cut = self._mark(whole_text.sure_cuts())
        self.is_possible = self._mark(whole_text.possible_cuts())
        words = np.array(numbers, np.uint64)
        self.around = _contexts(words, _CONTEXT_WORDS, _CONTEXT_WORDS)
        self.before = _contexts(words, _ONE_SIDED_WORDS, 0)
        self.after = _contexts(words, 0, _ONE_SIDED_WORDS)

    def positions(self) -> list[int]:
        return self._positions[self.is_cut].tolist()

    def _mark(self, positions: list[int]) -> np.ndarray:
        """Which words are the first at or after one of these positions. A cut there keeps the word's number."""
        cuts = np.array(positions, np.intp)
        words = np.searchsorted(self._word_starts, cuts)
        has_word = words < len(self._word_starts)
        np.minimum.at(self._positions, words[has_word], cuts[has_word])
        is_marked = np.zeros(len(self._word_starts), bool)
        is_marked[words[has_word]] = True
        return is_marked


def cut_alike(new: WholeText, old: WholeText, reader: WordReader) -> tuple[list[Clause], list[Clause]]:
    """The clauses of both versions."""
    words_in_new = new.numbers_taken_for_words()
    words_in_old = old.numbers_taken_for_words()
    new.take_for_words(words_in_old)
    old.take_for_words(words_in_new)

    forms: dict[str, int] = {}
    new_cuts = _Cuts(new, reader, forms)
    old_cuts = _Cuts(old, reader, forms)
    for_new = _cuts_beside_edits(new_cuts, old_cuts)
    for_old = _cuts_beside_edits(old_cuts, new_cuts)
    new_cuts.is_cut |= for_new
    old_cuts.is_cut |= for_old

    contexts = np.concatenate([new_cuts.around[new_cuts.is_cut], old_cuts.around[old_cuts.is_cut]])
    new_cuts.is_cut |= np.isin(new_cuts.around, contexts)
    old_cuts.is_cut |= np.isin(old_cuts.around, contexts)
    return new.clauses(new_cuts.positions()), old.clauses(old_cuts.positions())


def _cuts_beside_edits(cuts: _Cuts, other: _Cuts) -> np.ndarray:
    """The possible cuts that have the words of one of the other's on one side, where its other side was edited."""
    is_lost = other.is_cut & ~np.isin(other.around, cuts.around)
    is_new = ~np.isin(cuts.around, other.around)
    is_known = np.isin(cuts.before, other.before[is_lost]) | np.isin(cuts.after, other.after[is_lost])
    return cuts.is_possible & is_new & is_known


def _contexts(words: np.ndarray, before: int, after: int) -> np.ndarray:
    """For the place before each word, a hash of so many words on either side."""
    padded = np.pad(words, (before, after))
    hashes = np.zeros(len(words), np.uint64)
    for offset in range(before + after):
        hashes = (hashes + padded[offset : offset + len(words)]) * _MULTIPLIER
    return hashes
