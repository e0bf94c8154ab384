"""The chance that a record of one list and one of another are the same thing.

Nobody has said which pairs are true. But where a record has its partner, its second best candidate shows what the best
one looks like for a record that has none. Those decoys are the known wrong pairs, as in a target-decoy search.
"""

import math

import numpy as np

from ....maths.regression import sigmoid
from ....maths.sampling import sample_rows
from ....maths.vectors import CancelCheck
from ..linkage.candidates import Candidates
from ..linkage.evidence import Evidence, Sign
from ..linkage.learning import VERDICT_WEIGHT, Prior, improved
from ..linkage.records import Records
from ..linkage.verdicts import UNJUDGED
from .rivals import two_best_of_each

_WEIGHED = 4
"""So many of a record's candidates get the full evidence."""
_LEAD_OVER_OTHERS = Sign(0, 2)
_LEAD_OVER_RIVALS = Sign(1, 2)
_CLEAR_LEAD = 0.15
_PRIOR_SCALE = 1.6
_ROUNDS = 30
_DECOY_WEIGHT = 2
"""Above 1, since a record without a partner often has a better candidate than a decoy is."""
_SECOND_PARTNER = -4
"""The log of the odds that the second list has a partner twice."""
_LEARNT_RECORDS = 5000
_UNWEIGHED = -100


class Linker:
    """Gives the log of the odds for any candidates. Making it blocks."""

    def __init__(self, first: Records, second: Records, candidates: Candidates, check_cancelled: CancelCheck) -> None:
        self._evidence = Evidence(first, second, check_cancelled)
        self._check_cancelled = check_cancelled
        self._candidates = candidates
        self._columns = candidates.likeliest(_WEIGHED)
        weighed = candidates.at(self._columns)
        self._weighed = weighed
        self._of_pairs = self._evidence.of(np.arange(len(first)), weighed)
        self._own_best = np.pad(weighed.likeness, ((0, 0), (0, 1)))[:, :2]
        self._rivals = two_best_of_each(weighed.partners, weighed.likeness, len(second))
        signs = np.array([_LEAD_OVER_OTHERS, _LEAD_OVER_RIVALS]).T
        self._prior = Prior(*np.hstack([[self._evidence.expected, self._evidence.deviations], signs]))
        self._weights = self._prior.expected
        self._share = 0.5
        """Of the records that have a partner."""
        self._is_open = ~first.is_blank

    def learn(self, verdicts: dict[tuple[int, int], int]) -> None:
        judged = np.full(self._weighed.partners.shape, UNJUDGED)
        for (row, partner), verdict in verdicts.items():
            judged[row, self._weighed.partners[row] == partner] = verdict
        rows = sample_rows(np.flatnonzero(self._is_open), _LEARNT_RECORDS)
        rows = np.union1d(rows, np.flatnonzero((judged != UNJUDGED).any(axis=1)))
        if len(judged.T) < 3 or not len(rows):
            return
        prior = self._prior.for_lists(len(rows), len(verdicts), _PRIOR_SCALE)
        weighed = Candidates(*(array[rows] for array in self._weighed))
        evidence = self._with_leads(rows, weighed, self._of_pairs[rows]).astype(float)
        self._weights = prior.expected
        self._share = 0.5
        for _ in range(_ROUNDS):
            self._check_cancelled()
            self._improve(evidence, weighed.likeness, judged[rows], prior)

    def logits(self, rows: np.ndarray, candidates: Candidates) -> np.ndarray:
        columns = self._columns if candidates is self._candidates else candidates.likeliest(_WEIGHED)
        weighed = candidates.at(columns)
        of_pairs = self._of_pairs if candidates is self._candidates else self._evidence.of(rows, weighed)
        logits = _UNWEIGHED + candidates.likeness.astype(float)
        np.put_along_axis(
            logits, columns, self._with_leads(rows, weighed, of_pairs) @ self._weights + self._odds, axis=1
        )
        return logits

    @property
    def _odds(self) -> float:
        return math.log(self._share / (1 - self._share))

    def _improve(self, evidence: np.ndarray, likeness: np.ndarray, judged: np.ndarray, prior: Prior) -> None:
        rows = np.arange(len(evidence))
        order = np.argsort(-(evidence @ self._weights) - 1000 * (judged == 1), axis=1, kind="stable")
        targets = evidence[rows, order[:, 0]]
        decoys = evidence[rows, order[:, 1]]
        # A decoy is seen as if the best candidate were not there.
        in_order = np.take_along_axis(likeness, order, axis=1)
        decoys[:, -2] = _lead(in_order[:, 1], in_order[:, 2:].max(axis=1))
        verdicts = judged[rows, order[:, 0]]
        is_same = np.where(verdicts == UNJUDGED, sigmoid(targets @ self._weights + self._odds), verdicts)
        self._share = (is_same.sum() + 5) / (len(rows) + 10)
        counts = np.where(verdicts == UNJUDGED, 1, VERDICT_WEIGHT)
        # Where few records have a partner, their decoys must stand for all those that have none.
        weight = _DECOY_WEIGHT * max(1, (1 - self._share) / self._share)
        is_decoy = weight * is_same**2 * sigmoid(-(decoys @ self._weights + _SECOND_PARTNER))
        same = np.concatenate([counts * is_same, np.zeros(len(rows))])
        different = np.concatenate([counts * (1 - is_same), is_decoy])
        self._weights = improved(
            self._weights, np.vstack([targets, decoys]), same, different, prior, math.log(self._share)
        )

    def _with_leads(self, rows: np.ndarray, weighed: Candidates, of_pairs: np.ndarray) -> np.ndarray:
        """Add how far each pair leads the record's other candidates, and the candidate's other records."""
        likeness = weighed.likeness
        own_best, own_second = self._own_best[rows].T[:, :, None]
        best, second = (of_partners[weighed.partners] for of_partners in self._rivals)
        over_others = _lead(likeness, np.where(likeness >= own_best, own_second, own_best))
        over_rivals = _lead(likeness, np.where(likeness >= best, second, best))
        return np.dstack([of_pairs, over_others, over_rivals])


def _lead(likeness: np.ndarray, next_best: np.ndarray) -> np.ndarray:
    return np.tanh((likeness - next_best) / _CLEAR_LEAD) - 0.5
