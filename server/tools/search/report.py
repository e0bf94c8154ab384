"""The report of a search."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from ...answers.detail import Detail, lower
from ...answers.report import Report
from ...answers.view import View, one_line
from ...items.document import ItemKind
from ...items.units import Unit
from ...maths import vectors
from ...text.terms import terms
from . import text_form
from .answer import HitScores, SearchAnswer, SearchBody, ShownHit
from .hits import Hit, pointer, units_at
from .names import Use
from .neighbours import Neighbours
from .relevance import Quality

_BRIEF_HIT_BYTES = 199
_BRIEF_LEAST_HITS = 5
_BRIEF_COPIES = 3
_BRIEF_USES = 10
_LEAST_USES = 5
_SLIGHT_HITS = 10
_WHOLE_ITEM_CHARS = 3000
_STEPS = [(30_000, 400), (20_000, 200), (12_000, 100), (7000, 60), (5500, 50), (4000, 40), (3200, 35)]
_STEPS += [(chars, 30) for chars in (2600, 2200, 1900, 1600, 1400, 1200, 1000, 800, 600, 300)]
"""The longest text and the most uses, as an answer is made to fit."""
_LINE_CHARS = 300
_LINE_OR_SENTENCE_END = re.compile(r"\n|(?<=[a-z)][.!?]) (?=[A-Z])|(?<=[。！？])")
_COMMENT_MARKS = ("#", "//", "/*", "*", "@", "```", "..")
_COMMENT_PENALTY = 1.5


class _Shown(NamedTuple):
    """The text of a hit at some detail."""

    text: str
    positions: range
    """Of the items in it, in their document."""
    is_cut: bool
    lines: tuple[int, int] | None = None
    lines_before: int | None = None
    """For a part of a long item, how many of the item's lines come before it."""


class Hits(Report):
    """The hits, best first."""

    for_more = " Raise `k` for more hits."

    def __init__(self, view: View, hits: list[Hit], query_terms: list[str], items_read: int, *, complete: bool) -> None:
        super().__init__(view, len(hits), complete=complete)
        self.corpus = view.corpus
        self.brief_bytes = _BRIEF_HIT_BYTES * max(len(hits), _BRIEF_LEAST_HITS)
        self.quality: Quality | None = None
        self.occurrences: int | None = None
        self.neighbours = 0
        """How many items to show on each side of a hit."""
        self.shows_way_on = False
        """Whether a hit gives the places from which to read on."""
        self.is_exact = False
        """Whether the caller named the first and the last line."""
        self.more: Sequence[Hit] = ()
        self.absent: Sequence[str] = ()
        self.uses: Sequence[Use] | None = None
        self.questions: Sequence[str] = ()
        """Those of `queries`."""
        self._items_read = items_read
        self._hits = hits
        self._query_terms = set(query_terms)

    @property
    def is_slight(self) -> bool:
        return self.length <= _SLIGHT_HITS and not self.view.columns and not self.uses

    def fuller_steps(self) -> list[Detail]:
        return [Detail(chars, inner) for chars, inner in _STEPS]

    @property
    def items_shown(self) -> list[int]:
        """The items whose places the answer gives."""
        items = [hit.item for hit in self._hits]
        for hit in self._hits:
            items += hit.copies
        return items

    def entry(self, n: int, detail: Detail) -> ShownHit:
        hit = self._hits[n]
        shown = self._whole_item(hit, detail) if hit.unit is None else self._excerpt(hit, hit.unit, detail)
        entry = cast(
            ShownHit, {**self._scores(hit), "text": shown.text, **self.view.place(self._index_of(hit.item), detail)}
        )
        if self.corpus.files:
            self._add_to_place(entry, hit, shown, detail)
        if shown.is_cut and not self.view.brief:
            entry["cut"] = True
        if self.neighbours or self.shows_way_on:
            self._add_neighbours(entry, hit, shown.positions, detail)
        return entry

    def body(self, page: range, detail: Detail) -> SearchBody:
        body = SearchBody(result=[self.entry(n, detail) for n in page])
        if self.uses is not None:
            body["uses"] = [use.shown(self.corpus) for use in self.uses[: self._most_uses(detail)]]
        if self.more and page.stop == self.length and not detail.is_bare:
            body["more"] = [pointer(self.corpus, hit) for hit in self.more]
        if self.absent:
            body["absent"] = list(self.absent)
        if self.quality is not None:
            body["quality"] = self.quality
        if self.occurrences is not None:
            body["occurrences"] = self.occurrences
        if self._items_read < len(self.corpus):
            body["read_by_model"] = self._items_read
        return body

    def notes(self, detail: Detail) -> list[str]:
        notes: list[str] = []
        limit = self._most_copies(detail)
        most = max((len(hit.copies) for hit in self._hits), default=0)
        if limit is not None and most > limit:
            notes.append(f"also_at shows {limit} of up to {most:,} copies.")
        most_uses = self._most_uses(detail)
        if self.uses and most_uses is not None and len(self.uses) > most_uses:
            notes.append(f"This is {most_uses} of {len(self.uses):,} uses. Narrow `paths`, or raise `max_chars`.")
        return notes

    def as_text(self, answer: SearchAnswer) -> Iterator[str]:
        return text_form.hits(answer, self.view, self.questions, self._irrelevant_scores())

    def as_csv(self, answer: SearchAnswer, notes: list[str]) -> Iterator[str]:
        return text_form.as_csv(answer)

    def _irrelevant_scores(self) -> set[float]:
        """Those of the hits that both models reject while another answers, or that match no word."""
        has_answer = any(hit.quality == "good" for hit in self._hits)
        return {
            vectors.shown(hit.score) for hit in self._hits if (has_answer and hit.quality == "poor") or not hit.score
        }

    def _most_uses(self, detail: Detail) -> int | None:
        limit = detail.inner_limit(at_least=_LEAST_USES)
        return lower(limit, _BRIEF_USES) if self.view.brief else limit

    def _index_of(self, offset: int) -> int:
        return int(self.view.chunk.indices[offset])

    def _most_copies(self, detail: Detail) -> int | None:
        limit = detail.inner_limit(at_least=1)
        if self.view.brief:
            return lower(limit, _BRIEF_COPIES)
        return limit

    def _scores(self, hit: Hit) -> HitScores:
        score = vectors.shown(hit.score)
        # In a brief answer, its place names it.
        is_named_by_place = self.view.brief and self.corpus.files
        scores: HitScores = (
            {"score": score} if is_named_by_place else {"index": self._index_of(hit.item), "score": score}
        )
        if hit.similarity is not None and not self.view.brief:
            scores["similarity"] = vectors.shown(hit.similarity)
        if hit.relevance is not None and not self.view.brief:
            scores["relevance"] = round(hit.relevance, 4)
        if hit.query is not None:
            scores["query"] = hit.query
        if hit.quality is not None and hit.query is not None:
            scores["quality"] = hit.quality
        return scores

    def _whole_item(self, hit: Hit, detail: Detail) -> _Shown:
        """A row, a line or an inline text. Of a long one, its best part."""
        text = self.corpus.texts[hit.item]
        position = int(self.corpus.positions[hit.item])
        is_row = self.corpus.kind(hit.item) is ItemKind.ROW
        most_chars = lower(detail.chars, _WHOLE_ITEM_CHARS)
        part = hit.part if len(text) > most_chars else None
        shown = text[slice(*part)] if part else text
        if self.view.brief:
            shown = one_line(shown if is_row else self._best_line(shown))
        lines_before = text.count("\n", 0, part[0]) if part and not is_row else None
        return _Shown(detail.cut(shown), range(position, position + 1), part is not None, lines_before=lines_before)

    def _excerpt(self, hit: Hit, unit: Unit, detail: Detail) -> _Shown:
        units = units_at(self.corpus, hit.item)
        if self.view.brief:
            best = units.exactly(unit.best)
            text = detail.cut(one_line(self._best_line(best.text)))
            return _Shown(text, units.whole.positions_in(unit.best), is_cut=False, lines=(best.line, best.end_line))
        shown = units.from_the_start(unit, detail.chars) if self.is_exact else units.excerpt(unit, detail.chars)
        text = detail.cut(shown.text) if shown.span[1] - shown.span[0] > (detail.chars or math.inf) else shown.text
        positions = units.whole.positions_in(shown.span)
        return _Shown(text, positions, shown.is_cut or text != shown.text, (shown.line, shown.end_line))

    def _add_to_place(self, entry: ShownHit, hit: Hit, shown: _Shown, detail: Detail) -> None:
        corpus = self.corpus
        address = corpus.address(hit.item)
        if address != f"{entry.get('path')}:{corpus.first_line(hit.item)}" and (not hit.unit or "#item" in address):
            entry["at"] = address
        if hit.unit and shown.lines:
            entry["line"], entry["end_line"] = shown.lines
            if hit.unit.name:
                entry["section"] = hit.unit.name
            if not self.view.brief and not self.shows_way_on:
                entry["best_lines"] = list(units_at(corpus, hit.item).whole.lines_of(hit.unit.best))
        if shown.lines_before is not None:
            entry["text_line"] = min(entry.get("line", 1) + shown.lines_before, entry.get("end_line", 1))
        if hit.copies:
            copies = hit.copies[: self._most_copies(detail)]
            entry["also_at"] = [corpus.address(index) for index in copies]

    def _add_neighbours(self, entry: ShownHit, hit: Hit, positions: range, detail: Detail) -> None:
        neighbours = Neighbours(self.corpus, hit.item, positions, self.neighbours)
        if self.neighbours:
            entry["before"] = _cut_at_start(neighbours.before, detail.chars)
            entry["after"] = detail.cut(neighbours.after)
        if self.shows_way_on and neighbours.previous_address:
            entry["previous"] = neighbours.previous_address
        if self.shows_way_on and neighbours.next_address:
            entry["next"] = neighbours.next_address

    def _best_line(self, text: str) -> str:
        """The line with most of the query's words. Of a long line, that sentence."""
        parts = text.split("\n")
        if any(len(part) > self.brief_chars for part in parts):
            parts = _LINE_OR_SENTENCE_END.split(text)
        lines = [line.strip() for line in parts if any(map(str.isalnum, line))]
        return max(lines, key=self._line_score, default=text)

    def _line_score(self, line: str) -> float:
        shared_terms = self._query_terms.intersection(terms(line[:_LINE_CHARS]))
        if line.startswith(_COMMENT_MARKS):
            # A comment or a heading comes second to what it introduces.
            return len(shared_terms) - _COMMENT_PENALTY
        return len(shared_terms)


def _cut_at_start(text: str, limit: int | None) -> str:
    """The end of a text, which is what stands next to the hit."""
    if limit is None or len(text) <= limit:
        return text
    return "…" + text[1 - limit :].lstrip()
