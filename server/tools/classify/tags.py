"""Give each text any number of labels, by one ridge regression for each on its meaning and its words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...maths.vectors import CancelCheck, in_ten_thousandths, rounded, unit
from ...text.terms import terms
from .labels import cosines_to
from .lessons import Lessons, Verdicts, best_two, joined

CUT_OFF_FOR_NAMES = 0.3
"""The cosine from which a name alone gives a tag."""

_BLOCK = 2048
_READ_CHARS = 2000
_VOCABULARY = 1500
_WORD_WEIGHT = 0.7
_RIDGE = 0.5
_UNSEEN_TEXTS = 20
"""Means are taken as if so many more texts had nothing, since a few examples say little of the rest."""
_USUAL_CUT_OFF = 0.3
_CUT_OFFS = np.linspace(0.2, 0.5, 16)
_LESSONS_FOR_A_CUT_OFF = 20


class Tagging(NamedTuple):
    verdicts: Verdicts
    """A margin is the distance of the closest tag from the cut-off."""
    tags: np.ndarray
    """True where a text has a tag."""


class _Features(NamedTuple):
    """Describes a text by its centred vector, and by the TF-IDF of the words that the lessons have."""

    mean: np.ndarray
    column_of: dict[str, int]
    rarity: np.ndarray

    def blocks(
        self, texts: Sequence[str], vectors: np.ndarray, check_cancelled: CancelCheck
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Each stretch of the texts, with its features."""
        for start in range(0, len(texts), _BLOCK):
            check_cancelled()
            block = slice(start, start + _BLOCK)
            meaning = unit(vectors[block] - self.mean)
            yield block, np.hstack([meaning, self._words(texts[block])])

    def _words(self, texts: Sequence[str]) -> np.ndarray:
        has_term = np.zeros((len(texts), len(self.column_of)), np.float32)
        if not self.column_of:
            return has_term
        for row, text in enumerate(texts):
            columns = [self.column_of[term] for term in _terms_of(text) if term in self.column_of]
            has_term[row, columns] = 1
        return np.float32(_WORD_WEIGHT) * unit(has_term * self.rarity)


class Tagger(NamedTuple):
    """Fitted tags, which can be applied to any texts."""

    anchors: np.ndarray
    """A unit vector for each tag. A text's score is its cosine to one of these."""
    features: _Features
    weights: np.ndarray
    base_rates: np.ndarray
    cut_off: float

    def apply(self, texts: Sequence[str], vectors: np.ndarray, check_cancelled: CancelCheck) -> Tagging:
        cut_off = in_ten_thousandths(self.cut_off)
        tags = np.empty((len(texts), len(self.anchors)), bool)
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
    features = _Features(np.zeros(names.shape[1], np.float32), {}, np.empty(0, np.float32))
    return Tagger(names, features, names.T, np.zeros(len(names), np.float32), cut_off)


def fit_tags(name_texts: list[str], names: np.ndarray, lessons: Lessons, check_cancelled: CancelCheck) -> FittedTags:
    """Each name is one more lesson. The cut-off is the one with the best F1 on lessons that are left out."""
    count = len(lessons.texts)
    texts = lessons.texts + name_texts
    vectors = np.vstack([lessons.vectors, names])
    labels = np.vstack([lessons.labels, np.eye(len(names), dtype=bool)])
    base_rates = (lessons.labels.sum(axis=0) / (count + _UNSEEN_TEXTS)).astype(np.float32)
    targets = labels - base_rates
    features = _fit_features(texts, vectors)

    size = vectors.shape[1] + len(features.column_of)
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


def _fit_features(texts: list[str], vectors: np.ndarray) -> _Features:
    holders = Counter[str]()
    for text in texts:
        holders.update(_terms_of(text))
    commonest = holders.most_common(_VOCABULARY)
    column_of = {term: column for column, (term, _) in enumerate(commonest)}
    counts = np.array([count for _, count in commonest], np.float32)
    rarity = 1 + np.log((len(texts) + 1) / (counts + 1))
    mean = vectors.sum(axis=0) / np.float32(len(texts) + _UNSEEN_TEXTS)
    return _Features(mean, column_of, rarity)


def _terms_of(text: str) -> list[str]:
    return list(dict.fromkeys(terms(text[:_READ_CHARS])))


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
