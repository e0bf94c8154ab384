"""From a random sample, estimate how many items truly have each label, and give the labels in those numbers.

Counting each item's likeliest label is biased toward the commonest. So the standings are calibrated on lessons that
were left out of the fitting, with the value of `by` as a weak feature, and the probabilities are summed.
"""

import math
from typing import NamedTuple

import numpy as np

from ...maths.regression import cross_entropy, minimise, sigmoid, softmax
from ...maths.vectors import CancelCheck, members_by, sums_by

_Z = 1.96
_OF_SCALE = 0.5
_OF_LABEL = 1.0
_OF_VALUE = 0.5
"""These three are how far the logits are expected to be off, as standard deviations."""
_FEW_LABELS = 3
_LEAST_SCALE = 0.1
_OVERLAP = 1.3
"""Folds share most of their lessons, so their errors are not independent."""
_SLACK = 0.25
"""A count that is within so many standard deviations of the estimate stays, since moving labels costs accuracy."""
_CUTTING_ROUNDS = 60
_LEAST_CUT_ITEMS = 10


class Sample(NamedTuple):
    """Some items, with a row in each array."""

    logits: np.ndarray
    values: np.ndarray
    """The number of each one's value of `by`."""


class Counting:
    """The calibration, and for each value what must be added to the logits to give the estimated counts."""

    def __init__(
        self, checked: Sample, true: np.ndarray, others: Sample, value_count: int, check_cancelled: CancelCheck
    ) -> None:
        """`true` are the labels of the checked items, and `others` are items whose labels are not known."""
        self._scale, self._biases = _calibrate(checked, true, value_count, check_cancelled)
        self._others = others
        self._chances = softmax(self._calibrated(others))
        chances = softmax(self._calibrated(checked))
        # What the checked items tell of each bias, as its precision.
        told = sums_by(checked.values, chances * (1 - chances), value_count)
        of_label = 1 / (told.sum(axis=0) + _OF_LABEL**-2)
        of_value = 1 / (told + _OF_VALUE**-2)
        self._deviation = _OVERLAP * np.sqrt(of_label)
        self._deviations = _OVERLAP * np.sqrt(of_value + of_label * (of_value / _OF_VALUE**2) ** 2)
        self._cuts = np.zeros_like(self._biases)
        self._members = members_by(others.values)
        for value, members in self._members.items():
            check_cancelled()
            self._cuts[value] = self._cuts_for(members)

    def logits(self, items: Sample) -> np.ndarray:
        """The highest is the label to give."""
        return self._calibrated(items) + self._cuts[items.values]

    def range_of_all(self, count: int) -> np.ndarray:
        """For each label, the 95% range of how many of `count` such items have it."""
        return _range(self._chances, self._deviation, count)

    def range_of(self, value: int, count: int) -> np.ndarray:
        chances = self._chances[self._members[value]] if value in self._members else self._chances
        return _range(chances, self._deviations[value], count)

    def _calibrated(self, items: Sample) -> np.ndarray:
        return self._scale * items.logits + self._biases[items.values]

    def _cuts_for(self, members: np.ndarray) -> np.ndarray:
        """By Sinkhorn's scaling, while the softmax is cooled into a maximum."""
        chances = self._chances[members]
        logits = np.log(np.maximum(chances, 1e-30))
        cuts = np.zeros(logits.shape[1])
        if len(members) < _LEAST_CUT_ITEMS:
            return cuts
        slack = _SLACK * self._deviation * (chances * (1 - chances)).sum(axis=0)
        likeliest = np.bincount(logits.argmax(axis=1), minlength=len(cuts))
        wanted = likeliest.clip(chances.sum(axis=0) - slack, chances.sum(axis=0) + slack).clip(0)
        wanted *= len(members) / wanted.sum()
        for done in range(_CUTTING_ROUNDS):
            temperature = max(0.02, 0.85**done)
            counts = softmax((logits + cuts) / temperature).sum(axis=0)
            cuts += temperature * np.log((wanted + 0.3) / (counts + 0.3))
        return cuts


def _calibrate(
    checked: Sample, true: np.ndarray, value_count: int, check_cancelled: CancelCheck
) -> tuple[float, np.ndarray]:
    """The scale of the logits, and a bias for each value and label."""
    labels = checked.logits.shape[1]
    centred = checked.logits - checked.logits.mean(axis=1, keepdims=True)
    present, values = np.unique(checked.values, return_inverse=True)
    # Of many labels, a sample has too few items of each to move it far.
    shrink = math.sqrt(min(1, _FEW_LABELS / labels))
    of_label = shrink * _OF_LABEL
    of_value = shrink * _OF_VALUE if len(present) > 1 else 0

    def parts(point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        rows = point[1:].reshape(-1, labels)
        return 1 + _OF_SCALE * float(point[0]), of_label * rows[0], of_value * rows[1:]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        scale, common, own = parts(point)
        value, errors = cross_entropy(scale * centred + common + own[values], true, np.ones(len(true)))
        by_value = sums_by(values, errors, len(present))
        gradient = [[_OF_SCALE * np.vdot(errors, centred)], of_label * errors.sum(axis=0), of_value * by_value.ravel()]
        return value + float(point @ point) / 2, np.concatenate(gradient) + point

    scale, common, own = parts(minimise(loss, np.zeros(1 + (1 + len(present)) * labels), check_cancelled))
    biases = np.tile(common, (value_count, 1))
    biases[present] += own
    return max(scale, _LEAST_SCALE), biases


def _range(chances: np.ndarray, deviation: np.ndarray, count: int) -> np.ndarray:
    """What is unsure of the calibration, together with the items' own chance."""
    if not len(chances):
        return np.tile([0, count], (chances.shape[1], 1))
    odds = np.log(chances.clip(1e-9)) - np.log((1 - chances).clip(1e-9))
    expected = count * chances.mean(axis=0)
    by_chance = _Z**2 * count * (chances * (1 - chances)).mean(axis=0)
    # If these stand for more items, they are a sample too.
    by_chance += _Z**2 * count * max(0, count / len(chances) - 1) * chances.var(axis=0)
    below = expected - count * sigmoid(odds - _Z * deviation).mean(axis=0)
    above = count * sigmoid(odds + _Z * deviation).mean(axis=0) - expected
    low = np.floor(expected - np.sqrt(below**2 + by_chance))
    high = np.ceil(expected + np.sqrt(above**2 + by_chance))
    return np.column_stack([low, high]).clip(0, count).astype(np.int64)
