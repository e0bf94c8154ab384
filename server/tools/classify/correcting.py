"""Correct what the names alone say, by a logistic regression on the lessons that starts from that.

Its prior is "no change", so one lesson moves only the texts that are like it, and many take over.
"""

from typing import NamedTuple

import numpy as np

from ...maths.regression import cross_entropy, minimise
from ...maths.vectors import CancelCheck


class Priors(NamedTuple):
    """How far each kind of weight is expected to move, as a standard deviation."""

    features: float
    bias: float
    scale: float = 0
    """Of what the names say, as a share."""


class Correction(NamedTuple):
    """It is added to the logits of the names."""

    weights: np.ndarray
    bias: np.ndarray
    scale: float

    def applied(self, logits: np.ndarray, features: np.ndarray) -> np.ndarray:
        return self.scale * logits + features @ self.weights + self.bias


def fit_correction(
    logits: np.ndarray, features: np.ndarray, labels: np.ndarray, priors: Priors, check_cancelled: CancelCheck
) -> Correction:
    """The three arrays have a row for each lesson."""
    classes = logits.shape[1]
    centred = logits - logits.mean(axis=1, keepdims=True)
    weights = np.ones(len(labels), np.float32)

    def correction_at(point: np.ndarray) -> Correction:
        rows = point[1:].reshape(-1, classes)
        return Correction(priors.features * rows[1:], priors.bias * rows[0], 1 + priors.scale * float(point[0]))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, errors = cross_entropy(correction_at(point).applied(centred, features), labels, weights)
        of_scale = [priors.scale * np.vdot(errors, centred)]
        of_bias = priors.bias * errors.sum(axis=0)
        of_weights = priors.features * (features.T @ errors).ravel()
        gradient = np.concatenate([of_scale, of_bias, of_weights], dtype=np.float32)
        return value + float(point @ point) / 2, gradient + point

    start = np.zeros(1 + (1 + features.shape[1]) * classes, np.float32)
    return correction_at(minimise(loss, start, check_cancelled))
