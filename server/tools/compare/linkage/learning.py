"""Learn the weights of the evidence from the lists themselves, by expectation and maximisation.

It is Fellegi and Sunter's model, fitted as a logistic regression so that overlapping evidence is not counted twice.
"""

from typing import NamedTuple

import numpy as np

from ....maths.regression import sigmoid

VERDICT_WEIGHT = 5
"""A pair that the caller judged counts for so many of those that the model only believes."""
_HALF_TRUSTED_RECORDS = 500
_MOST_CHANGE = 3


class Prior(NamedTuple):
    """What is expected of each weight."""

    expected: np.ndarray
    deviations: np.ndarray

    def for_lists(self, records: int, verdicts: int, scale: float) -> "Prior":
        """A short list can mislead itself, so its weights may move less."""
        size = records + VERDICT_WEIGHT**2 * verdicts
        return self._replace(deviations=self.deviations * scale * size / (size + _HALF_TRUSTED_RECORDS))


def improved(
    weights: np.ndarray, evidence: np.ndarray, same: np.ndarray, different: np.ndarray, prior: Prior, offset: float = 0
) -> np.ndarray:
    """One step of Newton's method. `same` and `different` say how much each pair counts as such."""
    chances = sigmoid(evidence @ weights + offset)
    counts = same + different
    precision = prior.deviations**-2
    gradient = evidence.T @ (counts * chances - same) + precision * (weights - prior.expected)
    curvature = (evidence.T * (counts * chances * (1 - chances))) @ evidence + np.diag(precision)
    step = np.linalg.solve(curvature, gradient)
    return weights - step / max(1, np.abs(step).max() / _MOST_CHANGE)
