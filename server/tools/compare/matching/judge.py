"""How good a candidate is, and how sure a choice. Both follow from what the two lists are like.

The constants were chosen on product names, papers, companies, addresses and people on the one hand, and on questions
against answers, intents and paraphrases on the other. bench/lists.py measures them.
"""

from typing import NamedTuple

import numpy as np

from .candidates import Candidates

_SPELLING_WEIGHTS = (0.15, 0.75)
"""For lists that say the same in other words, and for lists of the same names."""
_CLARITIES = (0.7, 1.15)
"""How clearly spelling points to a partner in those two kinds of list, where meaning's clarity is 1."""
_USUAL_AGREEMENT = 0.6
_USUAL_ROWS = 5
"""Short lists show little, so they are taken to have some more rows on which the two agree as usual."""
_SAME_SPELLING = 0.9999
_SPELLING_WITH_OTHER_FIGURES = 0.85
"""What is left of the likeness in spelling of "5 ml" and "25 ml"."""
_CONFIDENCE_WITH_OTHER_FIGURES = 0.6
"""Such a pair is never sure, however far it leads: the right size may be missing from the list."""
_CLEAR_LEAD = 0.25
_MOST_LEAD = 0.5
"""As a share of the pair's likeness."""


class _Odds(NamedTuple):
    """A logistic regression from the evidence for a pair to whether it is right."""

    base: float
    log_likeness: float
    lead: float
    lead_over_rival: float


_ODDS_FOR_OTHER_WORDS = _Odds(0.2, 1.6, 4.0, 1.3)
_ODDS_FOR_NAMES = _Odds(-1.1, 1.5, 5.8, 1.4)


class Judge:
    """Weighs candidates. It learns the lists from the candidates of every text."""

    def __init__(self, candidates: Candidates, partner_count: int) -> None:
        self._names = _likeness_to_names(candidates)
        self.spelling_weight = float(np.interp(self._names, (0, 1), _SPELLING_WEIGHTS))
        likeness = self.likeness(candidates)
        self._best, self._second_best = _two_best_of_each(candidates.partners, likeness, partner_count)
        favourites = np.take_along_axis(candidates.partners, likeness.argmax(axis=1, keepdims=True), axis=1)
        self._exclusiveness = len(np.unique(favourites)) / len(favourites)
        """Near 1 if each text has a partner to itself, and near 0 if many share one, as tickets do an answer."""

    def likeness(self, candidates: Candidates) -> np.ndarray:
        """Meaning and spelling together."""
        weight = self.spelling_weight
        spelling = np.where(
            candidates.figures_clash, _SPELLING_WITH_OTHER_FIGURES * candidates.spelling, candidates.spelling
        )
        return (1 - weight) * candidates.meaning + weight * spelling

    def merit(self, candidates: Candidates) -> np.ndarray:
        """Likeness, less a part of how well the candidate suits other texts (CSLS, Conneau et al., 2018)."""
        popularity = (self._best + self._second_best)[candidates.partners] / 2
        merit = self.likeness(candidates) - self._exclusiveness * popularity / 2
        # A text of the same words wins clearly, however near the next one comes.
        return merit + (candidates.spelling >= _SAME_SPELLING)

    def confidence(
        self, partners: np.ndarray, likeness: np.ndarray, lead: np.ndarray, figures_clash: np.ndarray
    ) -> np.ndarray:
        """From 0 to 1, for pairs whose merit is `lead` above that of their text's next choice."""
        for_other_words = np.array(_ODDS_FOR_OTHER_WORDS)
        for_names = np.array(_ODDS_FOR_NAMES)
        odds = (1 - self._names) * for_other_words + self._names * for_names
        log_odds = odds @ self._evidence(partners, likeness, lead)
        confidence = 1 / (1 + np.exp(-log_odds))
        return np.where(figures_clash, _CONFIDENCE_WITH_OTHER_FIGURES * confidence, confidence)

    def _evidence(self, partners: np.ndarray, likeness: np.ndarray, lead: np.ndarray) -> np.ndarray:
        """One row for each field of `_Odds`."""
        is_best = likeness >= self._best[partners]
        rival = np.where(is_best, self._second_best[partners], self._best[partners])
        lead_over_rival = self._exclusiveness * np.tanh((likeness - rival) / _CLEAR_LEAD)
        # A text that is merely left over for a partner leads widely, since the others are spoken for.
        lead = np.minimum(lead, _MOST_LEAD * likeness)
        log_likeness = np.log(likeness.clip(min=0.01))
        base = np.ones(len(partners))
        return np.array([base, log_likeness, np.tanh(lead / _CLEAR_LEAD), lead_over_rival])


def _likeness_to_names(candidates: Candidates) -> float:
    """From 0 to 1: how far the lists hold the same names, by how clearly spelling singles out a partner."""
    row_count, candidate_count = candidates.partners.shape
    if candidate_count == 1:
        return 0.0
    agreeing = np.count_nonzero(candidates.spelling.argmax(axis=1) == 0)
    agreement = (agreeing + _USUAL_AGREEMENT * _USUAL_ROWS) / (row_count + _USUAL_ROWS)
    clarity = agreement * _mean_lead(candidates.spelling) / max(_mean_lead(candidates.meaning), 1e-6)
    return float(np.interp(clarity, _CLARITIES, (0, 1)))


def _mean_lead(scores: np.ndarray) -> float:
    ascending = np.sort(scores, axis=1)
    return float(np.mean(ascending[:, -1] - ascending[:, -2]))


def _two_best_of_each(partners: np.ndarray, likeness: np.ndarray, partner_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each partner's highest likeness to a text, and its second highest."""
    partners = partners.ravel()
    likeness = likeness.ravel()
    order = np.lexsort((-likeness, partners))
    partners = partners[order]
    likeness = likeness[order]
    ranks = np.arange(len(partners)) - np.searchsorted(partners, partners)

    # A partner that few texts nominated is taken to be an ordinary candidate for the others.
    best = np.full(partner_count, np.median(likeness), likeness.dtype)
    second_best = best.copy()
    best[partners[ranks == 0]] = likeness[ranks == 0]
    second_best[partners[ranks == 1]] = likeness[ranks == 1]
    return best, np.minimum(best, second_best)
