"""Let many unlabelled texts refine what the labels mean."""

import numpy as np

from ...maths.vectors import CancelCheck, sums_by, unit
from .labels import Labeller
from .lessons import Verdicts

TEXTS_PER_LABEL = 10
MIN_TEXTS_TO_ADAPT = 50

_ROUNDS = 3
_SHARED_PART = 0.3
_PULL = 3.0
_MOST_ABOVE_EVEN = 0.15
_LEAST_IN_USE = 0.65
_USUAL_QUANTILE = 0.75
_LEAST_OF_ITS_LABELS = 0.3
_LEAST_OF_ALL = 0.15
_FULL_SUPPORT = 0.25
"""The size, as a share of the usual label's, from which a label moves freely."""


def adapt(labeller: Labeller, texts: np.ndarray, check_cancelled: CancelCheck) -> Labeller | None:
    """Move each name toward the texts that it wins, always from its anchor. None where that would do harm."""
    count = len(labeller.anchors)
    if count < 2 or len(texts) < max(MIN_TEXTS_TO_ADAPT, TEXTS_PER_LABEL * count):
        return None
    # What all texts share says nothing of any label.
    shared = _SHARED_PART * texts.mean(axis=0)
    for done in range(_ROUNDS):
        verdicts = labeller.apply(texts, check_cancelled)
        if not done and _is_lopsided(verdicts.best, count):
            return None
        suits = _suit_their_label(verdicts)
        moves = _means(texts, verdicts, suits, count) - shared
        moves *= (_PULL * _support(verdicts.best[suits], count))[:, None]
        labeller = labeller._replace(vectors=unit(labeller.anchors + moves).astype(np.float32))
    return labeller


def _is_lopsided(best: np.ndarray, count: int) -> bool:
    """Whether a few labels hold most texts. The others would then settle inside their crowds and take a part."""
    shares = np.bincount(best, minlength=count) / len(best)
    has_a_giant = shares.max() > 1 / count + _MOST_ABOVE_EVEN
    labels_in_real_use = 1 / (shares**2).sum()
    return bool(has_a_giant or labels_in_real_use < _LEAST_IN_USE * count)


def _suit_their_label(verdicts: Verdicts) -> np.ndarray:
    """Which texts are near their label's anchor. The others must not draw it toward themselves and their like."""
    least = np.zeros(verdicts.best.max() + 1)
    for label in np.unique(verdicts.best):
        usual = np.quantile(verdicts.score[verdicts.best == label], _USUAL_QUANTILE)
        least[label] = _LEAST_OF_ITS_LABELS * usual
    least_of_all = _LEAST_OF_ALL * np.quantile(verdicts.score, _USUAL_QUANTILE)
    return verdicts.score >= np.maximum(least[verdicts.best], least_of_all)


def _means(texts: np.ndarray, verdicts: Verdicts, suits: np.ndarray, count: int) -> np.ndarray:
    """The mean of the texts that each label wins. A clear win counts for more."""
    trust = np.where(suits, np.sqrt(verdicts.margin + 1), 0)
    totals = np.bincount(verdicts.best, trust, count)
    return sums_by(verdicts.best, texts, count, trust) / np.maximum(totals, 1)[:, None]


def _support(won_by: np.ndarray, count: int) -> np.ndarray:
    """From 0 to 1 for each label. One that wins only a few strays is probably unused, and stays where it is."""
    sizes = np.bincount(won_by, minlength=count)
    usual_size = max((sizes**2).sum(), 1) / max(sizes.sum(), 1)
    return np.minimum(1, sizes / (_FULL_SUPPORT * usual_size)) ** 2
