"""The answer of a search."""

from ..embedding.ranking import Hit
from ..semantics.terms import terms
from ..semantics.vectors import shown
from .report import Detail, Record, Report, View, cut, one_line

_BRIEF_HIT_BYTES = 199
_COMMENT = ("#", "//", "/*", "*", "@", "```", "..")


class Hits(Report):
    for_more = " Raise `k` for more hits."
    briefer = tuple(Detail(text, inner=5) for text in (600, 300, 150, 80))
    paged = (Detail(80, inner=3), Detail(24, inner=1))
    summaries = (
        Detail(120, inner=3),
        Detail(80, inner=2),
        Detail(60, inner=1),
        Detail(45, inner=1),
        Detail(30, inner=1),
    )

    def __init__(self, view: View, hits: list[Hit], query: list[str], read: int, *, complete: bool) -> None:
        super().__init__(view, len(hits), complete=complete)
        self.brief_bytes = _BRIEF_HIT_BYTES * max(len(hits), 5)
        self._hits = hits
        self._query = set(query)
        self.read = read

    @property
    def is_slight(self) -> bool:
        return self.length <= 10 and not self.view.columns

    def entry(self, n: int, detail: Detail) -> Record:
        index, score, similarity, part, copies = self._hits[n]
        text, place = self.corpus.texts[index], self.view.place(index, detail)
        start, end = part or (0, len(text))
        entry: Record = (
            {"score": shown(score)} if self.view.brief and place else {"index": index, "score": shown(score)}
        )
        if similarity is not None and not self.view.brief:
            entry["similarity"] = shown(similarity)
        own = self._best_line(text[start:end], place) if self.view.brief else text[start:end]
        entry |= {"text": cut(own, detail), **place}
        if part and place and "row" not in place:
            entry["text_line"] = min(place["line"] + text.count("\n", 0, start), place["end_line"])
        return entry | ({"also_at": list(map(self.corpus.address, copies[: detail.inner]))} if copies else {})

    def body(self, page: range, detail: Detail) -> Record:
        return super().body(page, detail) | ({"read_by_model": self.read} if self.read < len(self.corpus) else {})

    def remarks(self, detail: Detail) -> list[str]:
        most = max((len(hit.copies) for hit in self._hits), default=0)
        return (
            [f"also_at shows {detail.inner} of up to {most:,} copies."] if detail.inner and most > detail.inner else []
        )

    def _best_line(self, text: str, place: Record) -> str:
        """The line with most of the query's words. A comment or a heading comes second to what it introduces."""
        lines = [line.strip() for line in text.split("\n") if any(map(str.isalnum, line))]
        if "row" in place or not lines:
            return one_line(text)
        return one_line(
            max(
                lines,
                key=lambda line: len(self._query.intersection(terms(line[:300]))) - 1.5 * line.startswith(_COMMENT),
            )
        )
