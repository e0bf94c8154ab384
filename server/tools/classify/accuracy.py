"""How right labels are, from texts whose true labels are known and were kept out of the fitting."""

import math
from typing import NamedTuple

import numpy as np

from ...maths.vectors import top

_Z = 1.96
_TAILS = (0.025, 0.975)
_OVERLAP = 1.3
"""Folds share most of their lessons, so their errors vary as those of fewer independent texts would."""
_DRAWS = 2000
_JEFFREYS = 0.5


class Share(NamedTuple):
    """An estimated share, with its 95% range."""

    estimate: float
    low: float
    high: float


class Confusion(NamedTuple):
    """Two labels, and how often one was given in place of the other."""

    first: int
    second: int
    times: int


class Check(NamedTuple):
    """Both have a row for each checked text, and are true in the columns of its labels."""

    true: np.ndarray
    given: np.ndarray
    rows: np.ndarray
    """Which lessons they are."""

    @property
    def size(self) -> int:
        return len(self.true)

    def accuracy(self) -> Share:
        """The share of texts whose labels are all right, with Wilson's range."""
        is_right = (self.true == self.given).all(axis=1)
        estimate = float(is_right.mean())
        n = self.size / _OVERLAP
        scale = 1 + _Z**2 / n
        middle = (estimate + _Z**2 / (2 * n)) / scale
        variance = estimate * (1 - estimate) / n + (_Z / (2 * n)) ** 2
        reach = _Z * math.sqrt(variance) / scale
        return Share(estimate, max(middle - reach, 0), min(middle + reach, 1))

    def precision(self) -> float:
        """The share of the given labels that are true."""
        return self._right() / max(int(self.given.sum()), 1)

    def recall(self) -> float:
        """The share of the true labels that were given."""
        return self._right() / max(int(self.true.sum()), 1)

    def commonest(self) -> tuple[int, float]:
        """The commonest true label, and the share of texts that have it."""
        shares = self.true.mean(axis=0)
        return int(shares.argmax()), float(shares.max())

    def confusions(self, most: int) -> list[Confusion]:
        """The pairs of labels that were most often taken for each other."""
        missed = (self.true & ~self.given).astype(np.float32)
        wrongly_given = (self.given & ~self.true).astype(np.float32)
        one_way = missed.T @ wrongly_given
        times = np.triu(one_way + one_way.T).ravel()
        confusions: list[Confusion] = []
        for pair in top(times, most).tolist():
            first, second = divmod(pair, len(one_way))
            if times[pair]:
                confusions.append(Confusion(first, second, int(times[pair])))
        return confusions

    def count_ranges(self, given_counts: np.ndarray, total: int) -> np.ndarray:
        """For tags, a 95% range for how many of `total` texts truly have each, when `given_counts` were given it.

        The checked texts tell which share of those that were given a label have it, and which share of the others.
        """
        random = np.random.default_rng(0)
        kept = _true_counts(random, given_counts, self.true, self.given)
        missed = _true_counts(random, total - given_counts, self.true, ~self.given)
        return np.quantile(kept + missed, _TAILS, axis=0, method="nearest").T

    def _right(self) -> int:
        return int(np.count_nonzero(self.true & self.given))


def _true_counts(random: np.random.Generator, sizes: np.ndarray, true: np.ndarray, is_alike: np.ndarray) -> np.ndarray:
    """Likely counts of each label among `sizes` texts, of which the checked texts in `is_alike` are a sample."""
    having = (true & is_alike).sum(axis=0) / _OVERLAP
    lacking = (~true & is_alike).sum(axis=0) / _OVERLAP
    shares = random.beta(having + _JEFFREYS, lacking + _JEFFREYS, (_DRAWS, len(sizes)))
    return random.binomial(sizes, shares)
