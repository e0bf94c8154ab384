"""Rank the items of a corpus for one query."""

from typing import NamedTuple

import numpy as np

from ...workers.models.tokens import Tokens
from ..corpora.corpus import Corpus
from ..readers.passages.packing import Span
from ..semantics.ranking import MEANING_WEIGHT, Question, Scorer, diverse
from ..semantics.vectors import Checkpoint, rounded, top
from .embedding import Embedding
from .windows import windows_of

_ABOUT_ONE_THING = 8
"""An item of up to so many windows, such as an abstract, also counts as a whole. A longer one holds needles."""


class Hit(NamedTuple):
    item: int
    score: float
    """In ten-thousandths, as is the next."""
    similarity: float | None
    part: Span | None
    """The best window of a long item."""
    copies: list[int]


def scorer_for(corpus: Corpus, query: str) -> tuple[Question, Scorer]:
    question, keywords = Question.of(query), corpus.keywords
    has_files = corpus.owners[0] != corpus.owners[-1]
    files = np.where(keywords.is_passage, corpus.owners, -1) if has_files else None
    return question, Scorer(question, keywords.evidence(question), files)


class Ranking:
    """By the words if there is a scorer, and by the cosine if there is a vector."""

    def __init__(
        self,
        corpus: Corpus,
        question: Question,
        scorer: Scorer | None,
        embedding: Embedding | None,
        vector: np.ndarray | None,
    ) -> None:
        self._corpus, self._question, self._scorer, self._embedding = corpus, question, scorer, embedding
        self.is_complete = embedding is None or embedding.is_complete
        self.items = np.arange(len(corpus)) if embedding is None else embedding.items
        self._cosines = self._windows = None
        if embedding and vector is not None:
            cosines, self._windows = embedding.cosines(vector)
            if scorer and embedding.spans:
                places, wholes = embedding.whole_cosines(vector, _ABOUT_ONE_THING)
                is_passage = corpus.keywords.is_passage[self.items[places]]
                cosines[places] = np.where(is_passage, cosines[places], (cosines[places] + wholes) / 2)
            self.items, self._cosines = self.items[cosines > -np.inf], cosines[cosines > -np.inf]
        scores = scorer.scores(self.items, self._cosines) if scorer else self._cosines
        assert scores is not None
        self._scores = scores

    def best(self, k: int, diversity: float, tokens: Tokens, checkpoint: Checkpoint) -> list[Hit]:
        corpus, scores = self._corpus, rounded(self._scores)
        merges = bool(corpus.files) and bool(corpus.keywords.is_passage.any())
        if diversity and self._embedding:
            done, vectors = self._embedding.means()
            places = np.flatnonzero(np.isin(self.items, done))
            places = self._distinct(scores, places, len(places)) if merges else places
            places.sort()
            own = vectors[np.searchsorted(done, self.items[places])]
            chosen = places[diverse(self._scores[places], own, k, diversity, checkpoint)] if len(places) else places
        else:
            chosen = self._distinct(scores, np.arange(len(scores)), k) if merges else top(scores, k)
        items: list[int] = self.items[chosen].tolist()
        copies = self._copies(items) if merges else {}
        shows_cosine = self._scorer is not None and self._cosines is not None
        similarities = (
            rounded(self._cosines[chosen]).tolist()
            if shows_cosine and self._cosines is not None
            else [None] * len(items)
        )
        return [
            Hit(item, score, similarity, self._best_window(item, tokens), copies.get(item, []))
            for item, score, similarity in zip(items, scores[chosen].tolist(), similarities, strict=True)
        ]

    def _distinct(self, scores: np.ndarray, places: np.ndarray, k: int) -> np.ndarray:
        """The best, with each passage only where it scores highest."""
        is_passage, texts, wanted = self._corpus.keywords.is_passage, self._corpus.texts, 2 * k
        while True:
            best: dict[str | int, int] = {}
            for place in places[top(scores[places], wanted)].tolist():
                best.setdefault(texts[item] if is_passage[item := int(self.items[place])] else item, place)
            if len(best) >= k or wanted >= len(places):
                return np.array(list(best.values())[:k], np.intp)
            wanted *= 8

    def _copies(self, items: list[int]) -> dict[int, list[int]]:
        is_passage, texts = self._corpus.keywords.is_passage, self._corpus.texts
        shown = {texts[item]: item for item in items if is_passage[item]}
        copies: dict[int, list[int]] = {}
        for other in [n for n, text in enumerate(texts) if text in shown]:
            if is_passage[other] and other != shown[texts[other]]:
                copies.setdefault(shown[texts[other]], []).append(other)
        return copies

    def _best_window(self, item: int, tokens: Tokens) -> Span | None:
        """By the measure that ranked the item, so that an identifier which found it is in the excerpt."""
        embedding, scores = self._embedding, 0
        if embedding and self._windows is not None:
            n = int(np.searchsorted(embedding.items, item))
            spans, scores = (
                embedding.spans.get(n),
                MEANING_WEIGHT * self._windows[embedding.starts[n] : embedding.starts[n + 1]],
            )
        else:
            spans = windows_of(self._corpus.for_model(item), tokens)
        # A passage is short enough to be shown whole.
        if not spans or self._corpus.document(item).is_passages or self._corpus.counts is not None:
            return None
        if self._scorer:
            parts = [self._corpus.texts[item][start:end] for start, end in spans]
            scores = scores + (1 - MEANING_WEIGHT) * self._corpus.keywords.parts(self._question, parts)
        return spans[int(np.argmax(scores))]
