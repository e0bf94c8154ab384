"""The report of compare_texts for two lists."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....answers.answer import Accuracy
from ....answers.detail import Detail, lower
from ....answers.report import ItemTableReport
from ....answers.table import AddedColumns, Cell, with_users_cells
from ....answers.view import View
from ....html_page.data import PagePair
from ....html_page.pairs import Pairing
from ....items.places import Place
from ....maths.vectors import Best, all_shown, in_ten_thousandths, rounded, shown
from ....pipeline.totals import Results, ScoreSpread
from .. import text_form
from ..answer import CompareAnswer, OtherPartner, ShownPair, TwoListsBody
from ..differences import Differ
from ..linkage.fields import rows_at
from ..linkage.verdicts import pair_id
from .choice import NO_PARTNER, Matching, Rules

_BRIEF_EXAMPLES = 5
_BRIEF_UNCERTAIN = 2
_UNCERTAIN = 10
_LEAST_DESCRIBED = 5
_PARTS_IN_THE_TABLE = ("page", "slide", "sheet")


def entry_type(other_count: int) -> np.dtype:
    """What is decided of one item. `closest` is its partner if it has one, and the scores are in ten-thousandths."""
    own = [("closest", "<i8"), ("is_matched", "?"), ("score", "<f4"), ("confidence", "<f4")]
    return np.dtype([*own, ("others", "<i8", (other_count,)), ("other_scores", "<f4", (other_count,))])


def entries_of(matching: Matching, second_indices: np.ndarray) -> np.ndarray:
    """`second_indices` are those of the items among which the matching chose."""
    entries = np.zeros(len(matching.partners), entry_type(matching.other_count))
    entries["is_matched"] = matching.partners != NO_PARTNER
    entries["closest"] = second_indices[np.where(entries["is_matched"], matching.partners, matching.closest)]
    entries["score"] = matching.scores
    entries["confidence"] = matching.confidence.round(4)
    entries["others"] = NO_PARTNER
    for position in range(len(entries) if matching.other_count else 0):
        for rank, (other, score) in enumerate(matching.others(position)):
            entries["others"][position, rank] = second_indices[other]
            entries["other_scores"][position, rank] = score
    return entries


class Match(NamedTuple):
    """An entry, as an answer has its numbers."""

    item: int
    partner: int | None
    closest: int
    score: float
    confidence: float
    others: list[tuple[int, float]]
    """The index and the score of each next best partner."""


class Matched(ItemTableReport):
    """Each item of one list with its partner in the other. Making it blocks."""

    brief_chars = 100

    def __init__(self, view: View, other: View, results: Results, rules: Rules, *, complete: bool) -> None:
        super().__init__(view, 0 if view.brief else len(results.indices), complete=complete)
        self.files = [*view.source.files, *other.source.files]
        self.has_table = bool(view.source.files)
        self.accuracy: Accuracy | None = None
        self.cut = rules.least_confidence or 0
        self._results = results
        self._other_count: int = results.at([])["others"].shape[1]
        self._differ = Differ()
        self._matched_count = 0
        self._spread = ScoreSpread()
        self._first_with_score: dict[tuple[bool, float], int] = {}
        """The first item that has each score, with a partner and without one."""
        least_sure = Best(_UNCERTAIN)
        for indices, entries in results.blocks():
            self._add(indices, entries, least_sure)
        self._uncertain = self._matches_at(least_sure.indices.tolist())
        self._ladders = [self._matches_at(self._ladder(count)) for count in range(_BRIEF_EXAMPLES + 1)]
        highlighted = [*self._uncertain, *itertools.chain.from_iterable(self._ladders)]
        self.view = view.showing(match.item for match in highlighted)
        self.other = other.showing(match.closest for match in highlighted)
        self._listed = self.matches_of(view) if self.length else []

    def entry(self, n: int, detail: Detail) -> ShownPair:
        match = self._listed[n]
        pair = self._pair(match)
        if self._other_count:
            pair["others"] = [OtherPartner(b=index, score=score) for index, score in match.others]
        return pair

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        body = TwoListsBody(
            matched=self._matched_count,
            unmatched=len(self._results.indices) - self._matched_count,
            min_confidence=self.cut,
            score_spread=self._spread.quantiles(),
        )
        if self.accuracy:
            body["accuracy"] = self.accuracy
        if self.view.brief:
            rungs = self._ladders[lower(detail.highlights, _BRIEF_EXAMPLES)]
            least_sure = self._uncertain[: lower(detail.highlights, _BRIEF_UNCERTAIN)]
            body["examples"] = [self._example(match, detail) for match in rungs]
            body["uncertain"] = [self._example(match, detail) for match in least_sure]
            return body
        body["result"] = [self.entry(n, detail) for n in page]
        if not detail.is_bare:
            body["uncertain"] = [match.item for match in self._uncertain[: detail.highlights]]
        self._describe(body, self._listed[page.start : page.stop], detail)
        return body

    def as_text(self, answer: CompareAnswer) -> Iterator[str]:
        return text_form.two_lists(answer, self.view, self.other)

    def matches_of(self, part: View) -> list[Match]:
        offsets, _ = self._results.of(part.chunk)
        return self._matches_at(part.chunk.indices[offsets].tolist())

    def differs(self, match: Match) -> list[str]:
        return self._differs(match, self.view, self.other)

    def _add(self, indices: np.ndarray, entries: np.ndarray, least_sure: Best) -> None:
        is_matched = entries["is_matched"]
        self._matched_count += int(is_matched.sum())
        self._spread.add(entries["score"])
        confidence = rounded(entries["confidence"])
        # With a cut, those just below it are as doubtful as those just above.
        is_unsure = (is_matched | (confidence > 0)) & (confidence < in_ten_thousandths(1))
        least_sure.offer(indices[is_unsure], -np.abs(confidence[is_unsure] - in_ten_thousandths(self.cut)))
        for key, index in zip(entries[["is_matched", "score"]].tolist(), indices.tolist(), strict=True):
            self._first_with_score.setdefault(key, index)

    def _ladder(self, count: int) -> list[int]:
        """Items at even steps of the score, from the best down, so that the caller sees where matches end."""
        has_matches = self._matched_count > 0
        scores = sorted((score for key, score in self._first_with_score if key == has_matches), reverse=True)
        levels = np.linspace(scores[0], scores[-1], count)
        rungs = np.searchsorted(np.negative(scores), -levels).clip(max=len(scores) - 1)
        return [self._first_with_score[has_matches, scores[rung]] for rung in np.unique(rungs).tolist()]

    def _matches_at(self, indices: list[int]) -> list[Match]:
        entries = self._results.at(indices)
        confidences = all_shown(rounded(entries["confidence"]))
        matches: list[Match] = []
        for index, confidence, entry in zip(indices, confidences, entries.tolist(), strict=True):
            closest, is_matched, score, _, others, other_scores = entry
            scored = zip(others.tolist(), other_scores.tolist(), strict=True)
            next_best = [(other, shown(own_score)) for other, own_score in scored if other != NO_PARTNER]
            matches.append(Match(index, closest if is_matched else None, closest, shown(score), confidence, next_best))
        return matches

    def _differs(self, match: Match, view: View, other: View) -> list[str]:
        return [] if match.partner is None else self._differ(view.text(match.item), other.text(match.partner))

    def _pair(self, match: Match) -> ShownPair:
        differs = self.differs(match)
        pair = ShownPair(a=match.item, b=match.partner, score=match.score, differs=differs, confidence=match.confidence)
        if match.partner is None:
            pair["closest"] = match.closest
        return pair

    def _example(self, match: Match, detail: Detail) -> ShownPair:
        """A pair with its texts. An item without a partner is shown with the closest that it missed."""
        pair = self._pair(match)
        pair["a"] = self.view.example(match.item, detail)
        pair["closest" if match.partner is None else "b"] = self.other.example(match.closest, detail)
        return pair

    def _describe(self, body: TwoListsBody, page: list[Match], detail: Detail) -> None:
        """Add the items that the page points at, or as many as there is room for."""
        described = page[: detail.inner_limit(_LEAST_DESCRIBED)][: detail.highlights]
        items = self.view.describe([match.item for match in described], detail)
        if items:
            body["items"] = items
        # A caller who asked for the partners' columns wants them for every pair.
        with_partner = page if self.other.columns else described
        partners = [match.partner for match in with_partner if match.partner is not None]
        partners += [match.closest for match in described]
        partners += [index for match in described for index, _ in match.others]
        against_items = self.other.describe(partners, detail)
        if against_items:
            body["against_items"] = against_items

    def added_columns(self, part: View) -> AddedColumns:
        offsets, _ = self._results.of(part.chunk)
        matches = self.matches_of(part)
        next_best = [index for match in matches for index, _ in match.others]
        other = self.other.showing([match.closest for match in matches] + next_best)
        places = [Place() if match.partner is None else other.place(match.partner) for match in matches]
        columns: dict[str, Sequence[Cell]] = {
            "match_path": [place.get("path") for place in places],
            "match_line": [place.get("line") for place in places],
            "match_text": [None if match.partner is None else other.text(match.partner) for match in matches],
        }
        for name in _PARTS_IN_THE_TABLE:
            if any(name in document.places for document in other.corpus.documents):
                columns[f"match_{name}"] = [place.get(name) for place in places]
        columns["score"] = [match.score for match in matches]
        columns["differs"] = ["; ".join(self._differs(match, part, other)) for match in matches]
        columns["confidence"] = [match.confidence for match in matches]
        if self._matched_count < len(self._results.indices):
            columns["closest_text"] = [
                other.text(match.closest) if match.partner is None else None for match in matches
            ]
        joined = {f"match_{name}": [place.get("columns", {}).get(name) for place in places] for name in other.columns}
        columns = with_users_cells(columns, joined)
        for rank in range(min(self._other_count, other.source.count - 1)):
            ranked = [match.others[rank] if rank < len(match.others) else None for match in matches]
            columns[f"match_{rank + 2}_text"] = [own and other.text(own[0]) for own in ranked]
            columns[f"match_{rank + 2}_score"] = [own and own[1] for own in ranked]
        return AddedColumns(offsets, columns)


def pairing_of(report: Matched, fields: tuple[list[str], list[str]]) -> Pairing:
    """For the HTML page. An item without a partner is there with its closest, below the cut."""
    matches = report.matches_of(report.view)
    pairs: list[PagePair] = []
    for match in matches:
        is_only_unsure = match.partner is not None or 0 < match.confidence < report.cut
        pairs.append(
            PagePair(left=match.item, right=match.closest, sureness=match.confidence)
            if is_only_unsure
            else PagePair(left=match.item)
        )

    def details(position: int) -> PagePair:
        match = matches[position]
        [one] = rows_at(report.view.corpus, [match.item], fields[0])
        [other] = rows_at(report.other.corpus, [match.closest], fields[1])
        differs = report.differs(match._replace(partner=match.closest)) if "right" in pairs[position] else []
        return PagePair(id=pair_id(one, other), score=match.score, differs=differs)

    return Pairing("matches", report.view, report.other, pairs, details, {}, report.cut)
