"""Give each text one label, by its cosine to one unit vector for each: the name's, refined by labelled texts."""

import re
from typing import NamedTuple

import numpy as np

from ...maths.vectors import CancelCheck, rounded, sums_by, unit
from .lessons import Lessons, Verdicts, at_columns, best_two, joined

_WORD_BREAK = re.compile(r"_+|(?<=\w)-(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])")
_BLOCK = 4096
_NAME_WEIGHT = 2
"""A name counts for so many examples, so that one odd example cannot take its label over."""
SHARPNESS = 20
_STEPS = 60
_STEP = 0.05
_MOMENTUM = 0.8
_UNSEEN_ITEMS = 5
"""Added to the count of every label, so that a small sample cannot rule one out."""


class Labeller(NamedTuple):
    """Fitted labels, which can be applied to any texts."""

    anchors: np.ndarray
    """The labels as they were taught. A text's score is its cosine to one of these."""
    vectors: np.ndarray
    """The labels by which it decides: the anchors, unless they were adapted."""
    head_starts: np.ndarray
    """Added to the cosine of each label, in ten-thousandths. A common label wins a close case."""

    def apply(self, texts: np.ndarray, check_cancelled: CancelCheck) -> Verdicts:
        blocks: list[Verdicts] = []
        for start in range(0, len(texts), _BLOCK):
            check_cancelled()
            blocks.append(self._decide(texts[start : start + _BLOCK]))
        return joined(blocks)

    def _decide(self, texts: np.ndarray) -> Verdicts:
        cosines = rounded(texts @ self.vectors.T)
        standings = cosines + self.head_starts
        best, runner_up = best_two(standings)
        margin = at_columns(standings, best) - at_columns(standings, runner_up)
        # An adapted label lies nearer to all that is like these texts, so its cosine would hide the misfits.
        return Verdicts(best, cosines_to(texts, self.anchors, best), runner_up, margin)


def label_text(label: str) -> str:
    """A label as the model reads it: `card_arrival` and `cardArrival` as words, and a description as it is."""
    if " " in label.strip():
        return label
    return _WORD_BREAK.sub(" ", label).strip() or label


def fit_labels(names: np.ndarray, lessons: Lessons, check_cancelled: CancelCheck) -> Labeller:
    """`names` has the vector of each label's name. A lesson without a label teaches nothing here."""
    rows, labels = np.nonzero(lessons.labels)
    anchors = names
    if len(rows):
        anchors = _learn(names, lessons.vectors[rows], labels, check_cancelled)
    # Learning weighs all labels alike. Bayes' rule then adds the log of how common each one is.
    counts = lessons.labels[lessons.is_random].sum(axis=0) + _UNSEEN_ITEMS
    head_starts = rounded(np.log(counts / counts.max()) / SHARPNESS)
    return Labeller(anchors, anchors, head_starts.astype(np.float32))


def cosines_to(texts: np.ndarray, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The cosine of each text to its chosen label, in ten-thousandths."""
    return rounded(np.einsum("ij,ij->i", texts, labels[chosen]))


def _learn(
    names: np.ndarray, examples: np.ndarray, example_labels: np.ndarray, check_cancelled: CancelCheck
) -> np.ndarray:
    """Logistic regression with unit weights and no bias, so that its scores stay cosines. A name is an example too."""
    count = len(names)
    points = np.vstack([examples, _names_as_examples(names, examples, example_labels)])
    labels = np.concatenate([example_labels, np.arange(count)])
    weights = np.ones(len(points), np.float32)
    weights[-count:] = _NAME_WEIGHT
    label_weights = np.bincount(labels, weights).astype(np.float32)
    shares = weights / label_weights[labels]

    vectors = unit(sums_by(labels, points, count, weights))
    velocity = np.zeros_like(vectors)
    for _ in range(_STEPS):
        velocity *= _MOMENTUM
        for start in range(0, len(points), _BLOCK):
            check_cancelled()
            block = slice(start, start + _BLOCK)
            velocity -= _gradient(vectors, points[block], labels[block], shares[block])
        vectors = unit(vectors + _STEP * velocity)
    return vectors


def _gradient(vectors: np.ndarray, points: np.ndarray, labels: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The gradient of the cross-entropy of some points, each weighed by its share."""
    errors = np.exp(SHARPNESS * (points @ vectors.T - 1))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.arange(len(errors)), labels] -= 1
    errors *= shares[:, None]
    return errors.T @ points


def _names_as_examples(names: np.ndarray, examples: np.ndarray, example_labels: np.ndarray) -> np.ndarray:
    """The names. One without examples is shifted as the others' examples are, or it would seldom win a text."""
    is_taught = np.bincount(example_labels, minlength=len(names)) > 0
    centres = unit(sums_by(example_labels, examples, len(names)))
    shifts = centres[is_taught] - names[is_taught]
    # The mean of a few shifts is mostly their own subjects, so it is shrunk.
    shift = shifts.sum(axis=0) / np.float32(len(shifts) + 2)
    return np.where(is_taught[:, None], names, unit(names + shift))
