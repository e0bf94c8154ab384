"""How good each candidate is, and how sure that is. It depends on whether both lists hold the same kind of thing."""

import re
from typing import NamedTuple

import numpy as np

from ....maths.regression import sigmoid, softmax
from ..linkage.candidates import Candidates
from ..linkage.records import Records
from .linker import Linker
from .rivals import two_best_of_each

_SPELLING_WEIGHT = 0.15
"""Between texts that say the same in other words."""
_SHARPNESS = 20
_UNRELATED = 0.3
_CLOSE_SPELLING = 0.7
_MANY_CLOSE = 0.3
_SOME_CLOSE = 0.02
_LONG_LIST = 200
_MOST_LENGTH_RATIO = 3
_TELLING_RECORDS = 300
_SENTENCE = re.compile(
    r"(?i)\b(?:i|my|me|we|our|you|your|it|is|are|was|has|have|not|how|why|can|does|please)\b|\w'[tms] \w+ \w|\?"
    r"|(?-i:^[^A-Z]*[A-Z]?(?:[^\sA-Z]*\s){6}[^A-Z]*$)|[。！？]"
)


class Merits(NamedTuple):
    """Both have an entry for each candidate."""

    merit: np.ndarray
    """The highest is chosen."""
    confidence: np.ndarray


class OfOneKind:
    """For lists of the same things, such as people, products or papers."""

    def __init__(self, linker: Linker) -> None:
        self.linker = linker

    def weigh(self, rows: np.ndarray, candidates: Candidates) -> Merits:
        logits = self.linker.logits(rows, candidates)
        return Merits(logits, sigmoid(logits))


class InOtherWords:
    """For texts against their answers or their categories, of which many may share one."""

    def __init__(self, candidates: Candidates, partner_count: int) -> None:
        likeness = _likeness(candidates)
        self._popularity = np.mean(two_best_of_each(candidates.partners, likeness, partner_count), axis=0)
        favourites = np.take_along_axis(candidates.partners, likeness.argmax(axis=1, keepdims=True), axis=1)
        self._exclusiveness = len(np.unique(favourites)) / len(favourites)
        """Near 1 if each text has a partner to itself, and near 0 if many share one."""

    def weigh(self, rows: np.ndarray, candidates: Candidates) -> Merits:
        """Likeness, less a part of how well the candidate suits other texts (CSLS, Conneau et al., 2018)."""
        likeness = _likeness(candidates)
        merit = likeness - self._exclusiveness * self._popularity[candidates.partners] / 2
        is_related = sigmoid(_SHARPNESS * (likeness - _UNRELATED))
        return Merits(merit, softmax(_SHARPNESS * merit) * is_related)


def are_of_one_kind(first: Records, second: Records, candidates: Candidates) -> bool:
    """Many of their texts are spelled alike, or both have names or titles of about one length."""
    is_close = candidates.spelling.max(axis=1) >= _CLOSE_SPELLING
    close_share = float((is_close & ~first.is_blank).sum() / max(1, (~first.is_blank).sum()))
    if close_share >= _MANY_CLOSE:
        return True
    texts = [["\n".join(row) for row in records.rows[:_TELLING_RECORDS]] for records in (first, second)]
    shorter, longer = sorted(float(np.mean(list(map(len, own)))) for own in texts)
    has_sentences = any(3 * sum(_SENTENCE.search(text) is not None for text in own) > len(own) for own in texts)
    if longer > _MOST_LENGTH_RATIO * shorter:
        return False
    if len(first.fields) == len(second.fields) > 2:
        return True
    return not has_sentences and (close_share >= _SOME_CLOSE or min(len(first), len(second)) >= _LONG_LIST)


def _likeness(candidates: Candidates) -> np.ndarray:
    return (1 - _SPELLING_WEIGHT) * candidates.meaning + _SPELLING_WEIGHT * candidates.spelling
