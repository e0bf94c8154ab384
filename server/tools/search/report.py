"""The report of a search."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...answers.detail import Detail, lower
from ...answers.report import Report
from ...answers.view import View, one_line
from ...items.corpus import Corpus
from ...items.document import ItemKind
from ...items.paragraphs import joined
from ...items.places import address_of
from ...maths.vectors import shown
from ...readers.passages import Span
from ...text.terms import terms
from . import text_form
from .answer import HitScores, SearchAnswer, SearchBody, ShownHit
from .relevance import Quality

_BRIEF_HIT_BYTES = 199
_BRIEF_LEAST_HITS = 5
_BRIEF_COPIES = 3
_SLIGHT_HITS = 10
_LINE_CHARS = 300
_LINE_OR_SENTENCE_END = re.compile(r"\n|(?<=[a-z)][.!?]) (?=[A-Z])|(?<=[。！？])")
_COMMENT_MARKS = ("#", "//", "/*", "*", "@", "```", "..")
_COMMENT_PENALTY = 1.5


class Hit(NamedTuple):
    """An item that a search chose. It counts through the corpus that was ranked."""

    item: int
    score: float
    """In ten-thousandths, as is the next."""
    similarity: float | None = None
    """The cosine, where the score is more than that."""
    part: Span | None = None
    """The best part of a long item."""
    copies: Sequence[int] = ()
    """The other passages with the same text."""
    relevance: float | None = None
    quality: Quality | None = None
    query: int | None = None
    """Which of several queries it is for."""
    paragraph: range | None = None
    """The passages that it shows, where its paragraph has several."""

    @property
    def items(self) -> range:
        """All the items that it shows."""
        return self.paragraph or range(self.item, self.item + 1)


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
        self._items_read = items_read
        self._hits = hits
        self._query_terms = set(query_terms)

    @property
    def is_slight(self) -> bool:
        return self.length <= _SLIGHT_HITS and not self.view.columns

    @property
    def items_shown(self) -> list[int]:
        """The items whose places the answer gives."""
        items = [hit.items.start for hit in self._hits]
        for hit in self._hits:
            items += hit.copies
        return items

    def entry(self, n: int, detail: Detail) -> ShownHit:
        hit = self._hits[n]
        if hit.paragraph and not self._has_room_for(hit.paragraph, detail):
            hit = hit._replace(paragraph=None)
        place = self.view.place(self._index_of(hit.items.start), detail)
        entry: ShownHit = {**self._scores(hit), "text": detail.cut(self._text(hit)), **place}
        if place:
            self._add_to_place(entry, hit, detail)
        if self.neighbours or self.shows_way_on:
            self._add_neighbours(entry, hit, detail)
        return entry

    def body(self, page: range, detail: Detail) -> SearchBody:
        body = SearchBody(result=[self.entry(n, detail) for n in page])
        if self.quality is not None:
            body["quality"] = self.quality
        if self.occurrences is not None:
            body["occurrences"] = self.occurrences
        if self._items_read < len(self.corpus):
            body["read_by_model"] = self._items_read
        return body

    def notes(self, detail: Detail) -> list[str]:
        limit = self._most_copies(detail)
        if limit is None:
            return []
        most = max((len(hit.copies) for hit in self._hits), default=0)
        if most <= limit:
            return []
        return [f"also_at shows {limit} of up to {most:,} copies."]

    def as_text(self, answer: SearchAnswer) -> Iterator[str]:
        return text_form.hits(answer, self.view)

    def as_csv(self, answer: SearchAnswer, notes: list[str]) -> Iterator[str]:
        return text_form.as_csv(answer)

    def _index_of(self, offset: int) -> int:
        return int(self.view.chunk.indices[offset])

    def _most_copies(self, detail: Detail) -> int | None:
        limit = detail.inner_limit(at_least=1)
        if self.view.brief:
            return lower(limit, _BRIEF_COPIES)
        return limit

    def _scores(self, hit: Hit) -> HitScores:
        score = shown(hit.score)
        # In a brief answer, its place names it.
        is_named_by_place = self.view.brief and self.corpus.files
        scores: HitScores = (
            {"score": score} if is_named_by_place else {"index": self._index_of(hit.item), "score": score}
        )
        if hit.similarity is not None and not self.view.brief:
            scores["similarity"] = shown(hit.similarity)
        if hit.relevance is not None and not self.view.brief:
            scores["relevance"] = round(hit.relevance, 4)
        if hit.query is not None:
            scores["query"] = hit.query
        if hit.quality is not None:
            scores["quality"] = hit.quality
        return scores

    def _has_room_for(self, paragraph: range, detail: Detail) -> bool:
        """Where a paragraph would be cut, the passage that matched says more than its start."""
        if self.shows_way_on:
            return True
        chars = sum(len(self.corpus.texts[index]) + 1 for index in paragraph)
        return not self.view.brief and (detail.chars is None or chars <= detail.chars)

    def _add_to_place(self, entry: ShownHit, hit: Hit, detail: Detail) -> None:
        corpus = self.corpus
        line = corpus.first_line(hit.items.start)
        end_line = corpus.place(hit.items[-1]).get("end_line", line)
        entry["end_line"] = end_line
        if hit.part and corpus.kind(hit.item) is not ItemKind.ROW:
            lines_before = corpus.texts[hit.item].count("\n", 0, hit.part[0])
            entry["text_line"] = min(line + lines_before, end_line)
        address = corpus.address(hit.items.start)
        if address != f"{entry.get('path')}:{line}":
            entry["at"] = address
        if hit.copies:
            copies = hit.copies[: self._most_copies(detail)]
            entry["also_at"] = [corpus.address(index) for index in copies]

    def _add_neighbours(self, entry: ShownHit, hit: Hit, detail: Detail) -> None:
        neighbours = Neighbours(self.corpus, hit.items, self.neighbours)
        if self.neighbours:
            entry["before"] = _cut_at_start(neighbours.before, detail.chars)
            entry["after"] = detail.cut(neighbours.after)
        if self.shows_way_on and neighbours.previous_address:
            entry["previous"] = neighbours.previous_address
        if self.shows_way_on and neighbours.next_address:
            entry["next"] = neighbours.next_address

    def _text(self, hit: Hit) -> str:
        text = self.corpus.texts[hit.item]
        if hit.paragraph:
            text = joined(self.corpus.texts[hit.paragraph.start : hit.paragraph.stop])
        if hit.part:
            start, end = hit.part
            text = text[start:end]
        if not self.view.brief:
            return text
        if self.corpus.kind(hit.item) is ItemKind.ROW:
            return one_line(text)
        return one_line(self._best_line(text))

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


class Neighbours:
    """So many items on each side of a hit. They are its file's, whatever `where` chose, and of its sheet only."""

    def __init__(self, corpus: Corpus, items: range, count: int) -> None:
        self._file = corpus.file(items.start)
        self._document = corpus.document(items.start)
        start = int(corpus.positions[items.start])
        stop = start + len(items)
        self._bounds = self._document.sheet_around(start)
        self._before = range(max(start - count, self._bounds.start), start)
        self._after = range(stop, min(stop + count, self._bounds.stop))

    @property
    def before(self) -> str:
        return self._joined(self._before)

    @property
    def after(self) -> str:
        return self._joined(self._after)

    @property
    def previous_address(self) -> str | None:
        """Of the item before all that is shown."""
        return self._address(self._before.start - 1)

    @property
    def next_address(self) -> str | None:
        """Of the item after all that is shown."""
        return self._address(self._after.stop)

    def _joined(self, positions: range) -> str:
        texts = [self._document.texts[position] for position in positions]
        has_several_lines = self._document.is_passages or any("\n" in text for text in texts)
        separator = "\n\n" if has_several_lines else "\n"
        return separator.join(texts)

    def _address(self, position: int) -> str | None:
        if self._file is None or position not in self._bounds:
            return None
        return str(address_of(self._file.shown, self._document, position))
