"""Give each text of one list its partner in another."""

from collections import deque
from typing import NamedTuple

import numpy as np

from ....maths.vectors import CancelCheck
from .candidates import Candidates, Distinct, Nominator
from .judge import Judge
from .spelling import Spelling

NO_PARTNER = -1

_CANDIDATES = 12
_SAME_TEXT_MERIT = 10
_LEAST_RETRIES = 20_000
"""One to one, a text whose candidates are all taken gets new ones. That is done so often, or once for each text."""


class Rules(NamedTuple):
    """What the caller asks of a matching."""

    least_score: float = -np.inf
    """The cosine that a pair must reach, in ten-thousandths."""
    one_to_one: bool = False
    other_count: int = 0
    """How many next best partners to keep."""


class Matching:
    """For each position in the first list, its partner's position in the second, their cosine and a confidence."""

    def __init__(self, first: Distinct, second: Distinct, ranked: Candidates, other_count: int) -> None:
        """`ranked` has each distinct text's candidates, the best first. At the start no text has a partner."""
        self._first = first
        self._second = second
        self._ranked = ranked
        self.other_count = other_count
        closest = ranked.scores.argmax(axis=1, keepdims=True)
        closest_numbers = np.take_along_axis(ranked.partners, closest, axis=1).ravel()
        self.closest = second.first_positions[closest_numbers][first.number_at]
        """By meaning alone."""
        self.partners = np.full(len(first.number_at), NO_PARTNER)
        self.scores = ranked.scores.max(axis=1)[first.number_at]
        """In ten-thousandths. A text without a partner has its score with the closest."""
        self.confidence = np.zeros(len(first.number_at))

    def others(self, position: int) -> list[tuple[int, float]]:
        """The next best partners of a text, each with its score."""
        if not self.other_count:
            return []
        number = self._first.number_at[position]
        partners = self._ranked.partners[number].tolist()
        scores = self._ranked.scores[number].tolist()
        others: list[tuple[int, float]] = []
        for partner, score in zip(partners, scores, strict=True):
            for other in self._second.positions[partner][: self.other_count + 1]:
                if other != self.partners[position]:
                    others.append((other, score))
        return others[: self.other_count]

    def count_unmatched(self, least_score: float) -> int:
        """How many texts have no partner, although their closest reaches this score."""
        return int(np.count_nonzero((self.partners == NO_PARTNER) & (self.scores >= least_score)))

    def count_repeated_partners(self) -> int:
        """How many texts have a partner whose text the second list has more than once."""
        numbers = self._second.number_at[self.partners[self.partners != NO_PARTNER]]
        occurrences = np.bincount(self._second.number_at)
        return int(np.count_nonzero(occurrences[numbers] > 1))


class _Offers(NamedTuple):
    """Candidates of some distinct texts, as the judge sees them."""

    rows: np.ndarray
    candidates: Candidates
    likeness: np.ndarray
    merit: np.ndarray


class _Matcher:
    """The state of one matching."""

    def __init__(self, first: Distinct, second: Distinct, rules: Rules, check_cancelled: CancelCheck) -> None:
        self._first = first
        self._second = second
        self._rules = rules
        self._equals = np.array([second.numbers.get(text, NO_PARTNER) for text in first.texts])
        spelling = Spelling(first.texts, second.texts, check_cancelled)
        self._nominator = Nominator(first.vectors, second.vectors, spelling, check_cancelled)

        rows = np.arange(len(first))
        candidates = self._nominator.nominate(rows, max(_CANDIDATES, rules.other_count + 1))
        self._include_equals(candidates.first_few(_CANDIDATES))
        # Asking for more `others` must not change the choice.
        usual = candidates.first_few(_CANDIDATES)
        self._judge = Judge(usual, len(second))
        self._offers = self._weigh(rows, usual)
        self.matching = Matching(first, second, _ranked(self._weigh(rows, candidates)), rules.other_count)

    def choose_freely(self) -> None:
        """Each text takes its best candidate."""
        offers = self._offers
        is_allowed = offers.candidates.scores >= self._rules.least_score
        columns = np.where(is_allowed, offers.merit, -np.inf).argmax(axis=1)
        rows = self._first.number_at
        positions = np.flatnonzero(is_allowed[rows, columns[rows]])
        cells = (rows[positions], columns[rows[positions]])
        partners = self._second.first_positions[offers.candidates.partners[cells]]
        self._record(positions, partners, offers, cells)

    def choose_one_to_one(self) -> None:
        """The best pairs are made first, and then the best of those whose texts are both still free."""
        waiting = [deque(positions) for positions in self._first.positions]
        free = [deque(positions) for positions in self._second.positions]
        offers = self._offers
        retries_left = max(_LEAST_RETRIES, len(self._first))
        while self._pair_best_first(offers, waiting, free):
            could_match = (offers.candidates.scores >= self._rules.least_score).any(axis=1)
            rows = np.array([row for row in offers.rows[could_match].tolist() if waiting[row]])
            among = np.flatnonzero([bool(positions) for positions in free])
            retries_left -= len(rows)
            if not len(rows) or not len(among) or retries_left < 0:
                return
            offers = self._weigh(rows, self._nominator.nominate(rows, _CANDIDATES, among))

    def _pair_best_first(self, offers: _Offers, waiting: list[deque[int]], free: list[deque[int]]) -> bool:
        """Returns whether any pair was made."""
        rows, columns = np.nonzero(offers.candidates.scores >= self._rules.least_score)
        # Of two texts that want one partner, the one with no good second choice has the better claim.
        best_two = np.sort(offers.merit, axis=1)[:, -2:].mean(axis=1)
        claims = offers.merit[rows, columns] - best_two[rows] / 2
        order = np.argsort(-claims, kind="stable")
        rows = rows[order]
        columns = columns[order]
        texts = offers.rows[rows].tolist()
        candidates = offers.candidates.partners[rows, columns].tolist()

        made: list[tuple[int, int, int]] = []
        for offer, (text, candidate) in enumerate(zip(texts, candidates, strict=True)):
            while waiting[text] and free[candidate]:
                made.append((waiting[text].popleft(), free[candidate].popleft(), offer))
        if not made:
            return False
        positions, partners, accepted = np.transpose(made)
        self._record(positions, partners, offers, (rows[accepted], columns[accepted]))
        return True

    def _record(
        self, positions: np.ndarray, partners: np.ndarray, offers: _Offers, cells: tuple[np.ndarray, np.ndarray]
    ) -> None:
        """Enter pairs into the matching. `cells` are their rows and columns in `offers`."""
        texts = self._first.number_at[positions]
        chosen = self._second.number_at[partners]
        lead = offers.merit[cells] - self._next_best_merit(texts, chosen)
        figures_clash = offers.candidates.figures_clash[cells]
        confidence = self._judge.confidence(chosen, offers.likeness[cells], lead, figures_clash)
        confidence[self._equals[texts] == chosen] = 1
        self.matching.partners[positions] = partners
        self.matching.scores[positions] = offers.candidates.scores[cells]
        self.matching.confidence[positions] = confidence

    def _next_best_merit(self, texts: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """For each of these texts, the highest merit among the candidates that it did not get."""
        merit = self._offers.merit[texts]
        if merit.shape[1] == 1:
            # With nothing to choose from, the likeness has to speak for itself.
            return merit[:, 0] - self._offers.likeness[texts, 0] / 3
        is_other = self._offers.candidates.partners[texts] != chosen[:, None]
        return merit.max(axis=1, where=is_other, initial=-np.inf)

    def _weigh(self, rows: np.ndarray, candidates: Candidates) -> _Offers:
        is_equal = candidates.partners == self._equals[rows, None]
        merit = self._judge.merit(candidates) + _SAME_TEXT_MERIT * is_equal
        return _Offers(rows, candidates, self._judge.likeness(candidates), merit)

    def _include_equals(self, candidates: Candidates) -> None:
        """Make an equal text a candidate, where it was crowded out by texts that score the same."""
        is_included = (candidates.partners == self._equals[:, None]).any(axis=1)
        rows = np.flatnonzero((self._equals != NO_PARTNER) & ~is_included)
        candidates.partners[rows, -1] = self._equals[rows]
        candidates.scores[rows, -1] = 10_000
        candidates.spelling[rows, -1] = 1
        candidates.figures_clash[rows, -1] = False


def match(first: Distinct, second: Distinct, rules: Rules, check_cancelled: CancelCheck) -> Matching:
    """Choose a partner in `second` for each text of `first`."""
    matcher = _Matcher(first, second, rules, check_cancelled)
    if rules.one_to_one:
        matcher.choose_one_to_one()
    else:
        matcher.choose_freely()
    return matcher.matching


def _ranked(offers: _Offers) -> Candidates:
    order = np.argsort(-offers.merit, axis=1, kind="stable")
    return Candidates(*(np.take_along_axis(array, order, axis=1) for array in offers.candidates))
