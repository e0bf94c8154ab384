"""The report of a search."""

from ..embedding.ranking import Hit
from ..semantics.terms import terms
from ..semantics.vectors import shown
from .detail import Detail, lower
from .report import Report
from .types.search import HitScores, SearchBody, ShownHit
from .view import View, one_line

_BRIEF_HIT_BYTES = 199
_BRIEF_LEAST_HITS = 5
_BRIEF_COPIES = 3
_SLIGHT_HITS = 10
_LINE_CHARS = 300
_COMMENT_MARKS = ("#", "//", "/*", "*", "@", "```", "..")
_COMMENT_PENALTY = 1.5


class Hits(Report):
    """The hits, best first. `read` is how many items the model read."""

    for_more = " Raise `k` for more hits."

    def __init__(self, view: View, hits: list[Hit], query: list[str], read: int, *, complete: bool) -> None:
        super().__init__(view, len(hits), complete=complete)
        self.brief_bytes = _BRIEF_HIT_BYTES * max(len(hits), _BRIEF_LEAST_HITS)
        self.read = read
        self._hits = hits
        self._query_terms = set(query)

    @property
    def is_slight(self) -> bool:
        return self.length <= _SLIGHT_HITS and not self.view.columns

    def entry(self, n: int, detail: Detail) -> ShownHit:
        hit = self._hits[n]
        place = self.view.place(hit.item, detail)
        entry: ShownHit = {**self._scores(hit), "text": detail.cut(self._text(hit)), **place}
        if hit.part and "line" in place and "end_line" in place and not self.view.is_row(hit.item):
            lines_before = self.corpus.texts[hit.item].count("\n", 0, hit.part[0])
            entry["text_line"] = min(place["line"] + lines_before, place["end_line"])
        if hit.copies:
            copies = hit.copies[: self._most_copies(detail)]
            entry["also_at"] = [self.corpus.address(index) for index in copies]
        return entry

    def body(self, page: range, detail: Detail) -> SearchBody:
        body = SearchBody(result=[self.entry(n, detail) for n in page])
        if self.read < len(self.corpus):
            body["read_by_model"] = self.read
        return body

    def remarks(self, detail: Detail) -> list[str]:
        limit = self._most_copies(detail)
        if limit is None:
            return []
        most = max((len(hit.copies) for hit in self._hits), default=0)
        if most <= limit:
            return []
        return [f"also_at shows {limit} of up to {most:,} copies."]

    def _most_copies(self, detail: Detail) -> int | None:
        limit = detail.inner_limit(at_least=1)
        if self.view.brief:
            return lower(limit, _BRIEF_COPIES)
        return limit

    def _scores(self, hit: Hit) -> HitScores:
        score = shown(hit.score)
        if self.view.brief and self.corpus.files:
            # Its place names it.
            return {"score": score}
        if self.view.brief or hit.similarity is None:
            return {"index": hit.item, "score": score}
        return {"index": hit.item, "score": score, "similarity": shown(hit.similarity)}

    def _text(self, hit: Hit) -> str:
        text = self.corpus.texts[hit.item]
        if hit.part:
            start, end = hit.part
            text = text[start:end]
        if not self.view.brief:
            return text
        if self.view.is_row(hit.item):
            return one_line(text)
        return one_line(self._best_line(text))

    def _best_line(self, text: str) -> str:
        """The line with most of the query's words."""
        lines = [line.strip() for line in text.split("\n") if any(map(str.isalnum, line))]
        return max(lines, key=self._line_score, default=text)

    def _line_score(self, line: str) -> float:
        shared_terms = self._query_terms.intersection(terms(line[:_LINE_CHARS]))
        if line.startswith(_COMMENT_MARKS):
            # A comment or a heading comes second to what it introduces.
            return len(shared_terms) - _COMMENT_PENALTY
        return len(shared_terms)
