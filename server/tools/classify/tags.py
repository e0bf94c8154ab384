"""Give each text any number of labels, by one ridge regression for each on its meaning and its words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.vectors import CancelCheck, in_ten_thousandths, rounded, unit
from .features import Background, Features
from .labels import cosines_to
from .lessons import Lessons, Verdicts, best_two, joined

CUT_OFF_FOR_NAMES = 0.3
"""The cosine from which a name alone gives a tag."""

_WORD_WEIGHT = 0.75
_RIDGE = 0.5
_UNSEEN_TEXTS = 20
"""Base rates are taken as if so many more texts had nothing, since a few examples say little of the rest."""
_USUAL_CUT_OFF = 0.3
_CUT_OFFS = np.linspace(0.2, 0.5, 16)
_LESSONS_FOR_A_CUT_OFF = 20


class Tagging(NamedTuple):
    verdicts: Verdicts
    """A margin is the distance of the closest tag from the cut-off."""
    tags: np.ndarray
    """True where a text has a tag."""


class Tagger(NamedTuple):
    """Fitted tags, which can be applied to any texts."""

    anchors: np.ndarray
    """A unit vector for each tag. A text's score is its cosine to one of these."""
    features: Features
    weights: np.ndarray
    base_rates: np.ndarray
    cut_off: float

    def apply(self, texts: Sequence[str], vectors: np.ndarray, check_cancelled: CancelCheck) -> Tagging:
        cut_off = in_ten_thousandths(self.cut_off)
        tags = np.empty((len(vectors), len(self.anchors)), bool)
        blocks: list[Verdicts] = []
        for block, features in self.features.blocks(texts, vectors, check_cancelled):
            standings = rounded(features @ self.weights + self.base_rates)
            tags[block] = standings >= cut_off
            best, runner_up = best_two(standings)
            margin = np.abs(standings - cut_off).min(axis=1)
            blocks.append(Verdicts(best, cosines_to(vectors[block], self.anchors, best), runner_up, margin))
        return Tagging(joined(blocks), tags)


class FittedTags(NamedTuple):
    tagger: Tagger
    left_out: np.ndarray
    """The tags that each lesson would have got, had it alone been left out of the fitting."""


def tags_by_name(names: np.ndarray, cut_off: float) -> Tagger:
    """With nothing to learn from, a text has each tag whose name reaches the cut-off in cosine."""
    features = Features.of_lessons([], Background.of([], names[:0]), _WORD_WEIGHT)
    return Tagger(names, features, names.T, np.zeros(len(names), np.float32), cut_off)


def fit_tags(name_texts: list[str], names: np.ndarray, lessons: Lessons, check_cancelled: CancelCheck) -> FittedTags:
    """Each name is one more lesson. The cut-off is the one with the best F1 on lessons that are left out."""
    count = len(lessons.texts)
    texts = lessons.texts + name_texts
    vectors = np.vstack([lessons.vectors, names])
    labels = np.vstack([lessons.labels, np.eye(len(names), dtype=bool)])
    base_rates = (lessons.labels.sum(axis=0) / (count + _UNSEEN_TEXTS)).astype(np.float32)
    targets = labels - base_rates
    features = Features.of_lessons(texts, Background.of(texts, vectors), _WORD_WEIGHT)

    size = features.size
    gram = _RIDGE * np.eye(size)
    moments = np.zeros((size, len(names)))
    for block, rows in features.blocks(texts, vectors, check_cancelled):
        gram += rows.T @ rows
        moments += rows.T @ targets[block]
    inverse = np.linalg.inv(gram).astype(np.float32)
    weights = (inverse @ moments).astype(np.float32)

    # For ridge regression, the error on a row that is left out follows from its error when it is not.
    standings = np.empty_like(targets)
    for block, rows in features.blocks(texts, vectors, check_cancelled):
        leverage = np.einsum("ij,ij->i", rows @ inverse, rows)
        errors = targets[block] - rows @ weights
        standings[block] = labels[block] - errors / (1 - leverage)[:, None]
    cut_off = _best_cut_off(standings[:count], lessons.labels)

    anchors = unit(labels.T.astype(np.float32) @ vectors)
    tagger = Tagger(anchors, features, weights, base_rates, cut_off)
    return FittedTags(tagger, standings[:count] >= cut_off)


def _best_cut_off(standings: np.ndarray, labels: np.ndarray) -> float:
    if len(labels) < _LESSONS_FOR_A_CUT_OFF:
        return _USUAL_CUT_OFF

    def f1(cut_off: float) -> float:
        given = standings >= cut_off
        right = np.count_nonzero(given & labels)
        return 2 * right / max(given.sum() + labels.sum(), 1)

    cut_offs: list[float] = _CUT_OFFS.tolist()
    # Of equally good ones, the nearest to the usual.
    cut_offs.sort(key=lambda cut_off: abs(cut_off - _USUAL_CUT_OFF))
    return max(cut_offs, key=f1)
