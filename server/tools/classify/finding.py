"""`find`: the chance that each item is about a subject, how many are, and which would teach most.

The items to judge are drawn by their text alone, so a calibration on them holds for the rest too.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...answers.answer import RANGE_AND_MEDIAN
from ...answers.view import CountsBy
from ...maths.regression import sigmoid
from ...maths.vectors import Best, CancelCheck
from ...pipeline.totals import Results
from .classifier import Classifier, Course, left_out_standings
from .correcting import Priors, fit_correction
from .labels import SHARPNESS
from .one_label import Items, Learner

LEAST_JUDGED = 10
_PRIORS = Priors(features=0, bias=1, scale=0.3)
_PRIORS_UNCHECKED = Priors(features=0, bias=2, scale=0.3)
_OVERLAP = 1.6
"""Folds share most of their lessons, so their errors vary as those of fewer would."""
_DRAWS = 1000
_STEPS_A_LOGIT = 4
_MOST_LOGIT = 40
_CERTAIN = _MOST_LOGIT * _STEPS_A_LOGIT + 1
_DOUBT_POWER = 1.5
_SEED = 20_270_102


class Outcomes(NamedTuple):
    """Likely truths, one in each row: how many of the found items are about the subject, and how many others."""

    right: np.ndarray
    missed: np.ndarray
    found: int
    total: int

    def true_count(self) -> list[int]:
        """The low end of its range, the estimate and the high end."""
        return np.quantile(self.right + self.missed, RANGE_AND_MEDIAN, method="nearest").tolist()

    def precision(self) -> list[float]:
        return np.quantile(self.right / max(self.found, 1), RANGE_AND_MEDIAN).tolist()

    def recall(self) -> list[float]:
        return np.quantile(self.right / np.maximum(self.right + self.missed, 1), RANGE_AND_MEDIAN).tolist()

    def accuracy(self) -> list[float]:
        return np.quantile(1 - (self.found - self.right + self.missed) / self.total, RANGE_AND_MEDIAN).tolist()


class Finder:
    """The fitted subject, and what is unsure of its calibration. Making it blocks."""

    def __init__(self, course: Course, items: Items | None, check_cancelled: CancelCheck) -> None:
        lessons = course.lessons
        learner = Learner(course.names, np.array([False, True]), lessons, items, check_cancelled, is_subject=True)
        fitted = learner.fit(np.arange(len(lessons.texts)))
        self.judged = len(lessons.texts)
        self._spread = np.diag([_PRIORS_UNCHECKED.scale**2, _PRIORS_UNCHECKED.bias**2])
        if self.judged >= LEAST_JUDGED:
            rows, standings = left_out_standings(learner, lessons, np.arange(self.judged))
            logits = SHARPNESS * standings
            labels = lessons.labels[rows].argmax(axis=1)
            calibration = fit_correction(logits, logits[:, :0], labels, _PRIORS, check_cancelled)
            fitted = fitted._replace(calibration=calibration)
            self._spread = _spread(-np.diff(calibration.applied(logits, logits[:, :0]), axis=1).ravel())
        self.classifier = Classifier(fitted, 2, None, None, learner.is_adapted)

    def outcomes(self, steps: Counter[int]) -> Outcomes:
        """For some items. `steps` has how many of them have each step of the logit."""
        random = np.random.default_rng(0)
        scales, biases = random.multivariate_normal([1, 0], self._spread, _DRAWS).T
        step, sizes = np.array(sorted(steps.items())).T
        logits = np.outer(scales.clip(0.5), (step + 0.5) / _STEPS_A_LOGIT) + biases[:, None]
        chances = np.where(np.abs(step) >= _CERTAIN, step > 0, sigmoid(logits))
        about = random.binomial(sizes, chances)
        is_found = step >= 0
        return Outcomes(
            about[:, is_found].sum(axis=1),
            about[:, ~is_found].sum(axis=1),
            int(sizes[is_found].sum()),
            int(sizes.sum()),
        )


def logits_in(entries: np.ndarray) -> np.ndarray:
    """For the subject. That of an item that was judged, or says nothing, is infinite."""
    sizes = np.where(entries["is_given"] | ~entries["is_matched"], np.inf, SHARPNESS * entries["margin"] / 10_000)
    return np.where(is_found(entries), sizes, -sizes - 1e-6)


def is_found(entries: np.ndarray) -> np.ndarray:
    return entries["is_matched"] & (entries["best"] == 0)


def steps_in(entries: np.ndarray) -> np.ndarray:
    logits = logits_in(entries)
    steps = np.floor(_STEPS_A_LOGIT * logits.clip(-_MOST_LOGIT, _MOST_LOGIT))
    return np.where(np.isinf(logits), np.sign(logits) * _CERTAIN, steps).astype(np.intp)


def found_by_value(steps: CountsBy) -> CountsBy:
    """From the counts of each step, those of the found items alone."""
    found = CountsBy()
    found.items = steps.items
    for (value, step), count in steps.pairs.items():
        found.pairs[value, 0] += count if step >= 0 else 0
    return found


def most_telling(results: Results, size: int) -> list[int]:
    """Each item's chance to be drawn follows its doubt. One that was judged is never drawn."""
    lots = np.random.default_rng(_SEED)
    best = Best(size)
    for indices, entries in results.blocks():
        logits = np.abs(logits_in(entries))
        worth = -_DOUBT_POWER * (logits + 2 * np.log1p(np.exp(-logits))) - np.log(lots.random(len(indices)))
        best.offer(indices[np.isfinite(logits)], worth[np.isfinite(logits)])
    return best.indices.tolist()


def _spread(logits: np.ndarray) -> np.ndarray:
    """The covariance of the calibration's scale and bias, by Laplace's approximation."""
    chances = sigmoid(logits)
    slopes = np.column_stack([logits, np.ones(len(logits))])
    prior = np.diag([_PRIORS.scale**-2, _PRIORS.bias**-2 / 2])
    return _OVERLAP * np.linalg.inv((slopes.T * chances * (1 - chances)) @ slopes + prior)
