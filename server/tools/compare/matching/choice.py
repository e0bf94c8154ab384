"""Give each text of one list its partner in another."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ....maths.vectors import CancelCheck, rounded
from ..linkage.candidates import Candidates, Nominator
from ..linkage.records import Records
from ..linkage.spelling import Spelling
from ..linkage.verdicts import UNJUDGED, USUAL_CONFIDENCE, Decisions, judged_pairs
from .judge import InOtherWords, OfOneKind, are_of_one_kind
from .linker import Linker

NO_PARTNER = -1

_CANDIDATES = 12
_SETTLED_MERIT = 1000
_LEAST_RETRIES = 20_000
"""One to one, a text whose candidates are all taken gets new ones. That is done so often, or once for each text."""


class Rules(NamedTuple):
    """What the caller asks of a matching."""

    least_score: float = -np.inf
    """The cosine that a pair must reach, in ten-thousandths."""
    one_to_one: bool = False
    other_count: int = 0
    """How many next best partners to keep."""
    least_confidence: float | None = None
    """None leaves it to the kind of the lists."""
    is_of_one_kind: bool | None = None
    """None leaves it to the lists."""
    verdicts: Mapping[str, int] = {}


class Matching:
    """For each position in the first list, its partner's position in the second, their cosine and a confidence."""

    def __init__(self, first: Records, second: Records, ranked: Candidates, rules: Rules) -> None:
        """`ranked` has each distinct text's candidates, the best first. At the start no text has a partner."""
        self._first = first
        self._second = second
        self._ranked = ranked
        self.rules = rules
        """With nothing left open."""
        self.other_count = rules.other_count
        closest = ranked.scores.argmax(axis=1, keepdims=True)
        closest_numbers = np.take_along_axis(ranked.partners, closest, axis=1).ravel()
        self.closest = second.first_positions[closest_numbers][first.number_at]
        """By meaning alone, unless a confidence is asked for."""
        self.partners = np.full(len(first.number_at), NO_PARTNER)
        self.scores = ranked.scores.max(axis=1)[first.number_at]
        """In ten-thousandths. A text without a partner has its score with the closest."""
        self.confidence = np.zeros(len(first.number_at))
        self.decisions: Decisions | None = None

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

    def count_crowded_out(self) -> int:
        """How many texts have no partner, although their closest is good enough."""
        is_good = (self.scores >= self.rules.least_score) & (self.confidence >= (self.rules.least_confidence or 0))
        return int(
            np.count_nonzero((self.partners == NO_PARTNER) & is_good & ~self._first.is_blank[self._first.number_at])
        )

    def count_repeated_partners(self) -> int:
        """How many texts have a partner whose text the second list has more than once."""
        numbers = self._second.number_at[self.partners[self.partners != NO_PARTNER]]
        occurrences = np.bincount(self._second.number_at)
        return int(np.count_nonzero(occurrences[numbers] > 1))


class _Offers(NamedTuple):
    """Candidates of some distinct texts, as the judge sees them."""

    rows: np.ndarray
    candidates: Candidates
    merit: np.ndarray
    confidence: np.ndarray
    is_allowed: np.ndarray


class _Matcher:
    """The state of one matching."""

    def __init__(self, first: Records, second: Records, rules: Rules, check_cancelled: CancelCheck) -> None:
        self._first = first
        self._second = second
        self._equals = _equals(first, second)
        self._verdicts: dict[tuple[int, int], int] = {}
        spelling = Spelling(first.plain_texts, second.plain_texts, check_cancelled)
        self._nominator = Nominator(first.vectors, second.vectors, spelling, check_cancelled)
        rows = np.arange(len(first))
        candidates = self._nominator.nominate(rows, max(_CANDIDATES, rules.other_count + 1))
        # Asking for more `others` must not change the choice.
        usual = candidates.first_few(_CANDIDATES)
        self._include_equals(usual)
        self._rules = _settled(rules, first, second, usual)
        self._judge: OfOneKind | InOtherWords
        if self._rules.is_of_one_kind:
            self._judge = OfOneKind(Linker(first, second, usual, check_cancelled))
            self._judge.linker.learn({})
        else:
            self._judge = InOtherWords(usual, len(second))
        self._first_offers = self._weigh(rows, usual)
        self._offers = self._taught_offers(rows, usual) if rules.verdicts else self._first_offers
        merit = np.pad(
            self._offers.merit, ((0, 0), (0, candidates.partners.shape[1] - usual.partners.shape[1])), "minimum"
        )
        self.matching = Matching(first, second, candidates.at(np.argsort(-merit, axis=1, kind="stable")), self._rules)
        if self._rules.least_confidence:
            self._show_likeliest()

    def note_decisions(self) -> None:
        """For each distinct text, its pair or else its likeliest candidate."""
        matching = self.matching
        offers = self._first_offers
        positions = self._first.first_positions
        is_made = matching.partners[positions] != NO_PARTNER
        partners = np.where(is_made, self._second.number_at[matching.partners[positions]], _best_partners(offers))
        is_chosen = offers.candidates.partners == partners[:, None]
        verdicts = [self._verdicts.get(pair, UNJUDGED) for pair in enumerate(partners.tolist())]
        chances = self._offers.confidence
        unseen = float(((chances * ~is_chosen).max(axis=1) * (1 - (chances * is_chosen).max(axis=1))).sum())
        first_confidence = (offers.confidence * is_chosen).max(axis=1)
        ends = (positions, self._second.first_positions[partners])
        decisions = Decisions(*ends, first_confidence, is_made, np.array(verdicts), unseen)
        matching.decisions = decisions.only(~self._first.is_blank)

    def _taught_offers(self, rows: np.ndarray, usual: Candidates) -> _Offers:
        self._verdicts = judged_pairs(dict(self._rules.verdicts), self._first, self._second)
        if isinstance(self._judge, OfOneKind):
            self._judge.linker.learn(self._verdicts)
        return self._weigh(rows, usual)

    def _show_likeliest(self) -> None:
        """A text that gets no partner is shown with its likeliest candidate."""
        offers = self._offers
        numbers = self._first.number_at
        cells = (numbers, offers.merit.argmax(axis=1)[numbers])
        self.matching.closest = self._second.first_positions[offers.candidates.partners[cells]]
        self.matching.scores = offers.candidates.scores[cells]
        self.matching.confidence = offers.confidence[cells]

    def choose_freely(self) -> None:
        """Each text takes its best candidate."""
        offers = self._offers
        is_allowed = offers.is_allowed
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
            could_match = offers.is_allowed.any(axis=1)
            rows = np.array([row for row in offers.rows[could_match].tolist() if waiting[row]])
            among = np.flatnonzero([bool(positions) for positions in free])
            retries_left -= len(rows)
            if not len(rows) or not len(among) or retries_left < 0:
                return
            offers = self._weigh(rows, self._nominator.nominate(rows, _CANDIDATES, among))

    def _pair_best_first(self, offers: _Offers, waiting: list[deque[int]], free: list[deque[int]]) -> bool:
        """Returns whether any pair was made."""
        rows, columns = np.nonzero(offers.is_allowed)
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
        self.matching.partners[positions] = partners
        self.matching.scores[positions] = offers.candidates.scores[cells]
        self.matching.confidence[positions] = offers.confidence[cells]

    def _weigh(self, rows: np.ndarray, candidates: Candidates) -> _Offers:
        """Equal texts are the same, blank ones never are, and the caller's verdicts hold."""
        merit, confidence = self._judge.weigh(rows, candidates)
        settled = np.where(candidates.partners == self._equals[rows, None], 1, UNJUDGED)
        settled[self._first.is_blank[rows, None] | self._second.is_blank[candidates.partners]] = 0
        for (row, partner), verdict in self._verdicts.items():
            for position in np.flatnonzero(rows == row):
                settled[position, candidates.partners[position] == partner] = verdict
        is_settled = settled != UNJUDGED
        merit = merit + is_settled * _SETTLED_MERIT * (2 * settled - 1)
        confidence = np.where(is_settled, settled, confidence).round(4)
        is_good = (candidates.scores >= self._rules.least_score) & (confidence >= (self._rules.least_confidence or 0))
        return _Offers(rows, candidates, merit, confidence, is_good & (settled != 0))

    def _include_equals(self, candidates: Candidates) -> None:
        """Make an equal text a candidate, where it was crowded out by texts that score the same."""
        is_included = (candidates.partners == self._equals[:, None]).any(axis=1)
        rows = np.flatnonzero((self._equals != NO_PARTNER) & ~is_included)
        candidates.partners[rows, -1] = self._equals[rows]
        cosines = np.einsum("ij,ij->i", self._first.vectors[rows], self._second.vectors[self._equals[rows]])
        candidates.scores[rows, -1] = rounded(cosines)
        candidates.spelling[rows, -1] = 1


def match(first: Records, second: Records, rules: Rules, check_cancelled: CancelCheck) -> Matching:
    """Choose a partner in `second` for each text of `first`."""
    matcher = _Matcher(first, second, rules, check_cancelled)
    if rules.one_to_one:
        matcher.choose_one_to_one()
    else:
        matcher.choose_freely()
    matcher.note_decisions()
    return matcher.matching


def _settled(rules: Rules, first: Records, second: Records, candidates: Candidates) -> Rules:
    if rules.is_of_one_kind is None:
        rules = rules._replace(is_of_one_kind=are_of_one_kind(first, second, candidates))
    if rules.least_confidence is None:
        is_cut = rules.is_of_one_kind and rules.least_score == -np.inf
        rules = rules._replace(least_confidence=USUAL_CONFIDENCE if is_cut else 0)
    return rules


def _equals(first: Records, second: Records) -> np.ndarray:
    """For each record, the one of the second list with the same cells, or else with the same words."""
    with_words = {text: number for number, text in reversed(list(enumerate(second.plain_texts))) if text.strip()}
    pairs = zip(first.rows, first.plain_texts, strict=True)
    return np.array([second.numbers.get(row, with_words.get(text, NO_PARTNER)) for row, text in pairs])


def _best_partners(offers: _Offers) -> np.ndarray:
    return np.take_along_axis(offers.candidates.partners, offers.merit.argmax(axis=1, keepdims=True), axis=1).ravel()
