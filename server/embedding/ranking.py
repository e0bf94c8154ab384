"""Rank the items of a corpus for one query."""

from typing import NamedTuple

import numpy as np

from ...workers.models.tokens import Tokens
from ..corpora.corpus import Corpus
from ..corpora.item import ItemKind
from ..corpora.keywords import shares_of_terms
from ..readers.passages.packing import Span
from ..semantics.diversity import diverse
from ..semantics.question import Question
from ..semantics.signals import MEANING_WEIGHT, Scorer
from ..semantics.vectors import Checkpoint, rounded, top
from .embedding import Embedding
from .windows import windows_of

_ABOUT_ONE_THING = 8
"""An item of up to so many windows, such as an abstract, also counts as a whole. A longer one holds needles."""
_SHOWN_WHOLE = (ItemKind.PASSAGE, ItemKind.TEMPLATE)


class Hit(NamedTuple):
    """An item that a search chose."""

    item: int
    score: float
    """In ten-thousandths, as is the next."""
    similarity: float | None
    part: Span | None
    """The best window of a long item."""
    copies: list[int]
    """The other passages with the same text."""


class Ranking:
    """The scores of the items that were read: by words if there is a scorer, and by cosine if there is a vector.

    A position counts through `items`.
    """

    def __init__(
        self,
        corpus: Corpus,
        question: Question,
        scorer: Scorer | None,
        embedding: Embedding | None,
        vector: np.ndarray | None,
    ) -> None:
        self._corpus = corpus
        self._question = question
        self._scorer = scorer
        self._embedding = embedding
        self._has_passages = bool(corpus.files) and corpus.keywords.has_passages
        self.is_complete = embedding is None or embedding.is_complete
        self.items = np.arange(len(corpus)) if embedding is None else embedding.items
        self._cosines: np.ndarray | None = None
        self._window_cosines: np.ndarray | None = None
        if embedding is not None and vector is not None:
            cosines, self._window_cosines = embedding.cosines(vector)
            if scorer and embedding.spans:
                self._blend_in_wholes(cosines, embedding, vector)
            is_read = cosines > -np.inf
            self.items = self.items[is_read]
            self._cosines = cosines[is_read]
        scores = scorer.scores(self.items, self._cosines) if scorer else self._cosines
        assert scores is not None
        self._scores = scores

    def best(self, k: int) -> np.ndarray:
        """The positions of the `k` best. A passage that has copies stands only where it scores highest."""
        return self._best_distinct(np.arange(len(self.items)), k)

    def diverse(self, k: int, diversity: float, checkpoint: Checkpoint) -> np.ndarray:
        """The positions of `k` items that are relevant and unlike each other."""
        assert self._embedding is not None
        embedded, vectors = self._embedding.means()
        positions = np.flatnonzero(np.isin(self.items, embedded))
        if self._has_passages:
            positions = np.sort(self._best_distinct(positions, len(positions)))
        vectors = vectors[np.searchsorted(embedded, self.items[positions])]
        return positions[diverse(self._scores[positions], vectors, k, diversity, checkpoint)]

    def hits(self, positions: np.ndarray, tokens: Tokens) -> list[Hit]:
        items: list[int] = self.items[positions].tolist()
        copies = self._copies(items)
        hits: list[Hit] = []
        for position, item in zip(positions.tolist(), items, strict=True):
            similarity = None
            if self._scorer is not None and self._cosines is not None:
                similarity = float(rounded(self._cosines[position]))
            score = float(rounded(self._scores[position]))
            hits.append(Hit(item, score, similarity, self._best_window(item, tokens), copies.get(item, [])))
        return hits

    def _blend_in_wholes(self, cosines: np.ndarray, embedding: Embedding, vector: np.ndarray) -> None:
        """Let a row of a few windows count half by its best window and half as a whole."""
        long_items, means = embedding.long_means()
        positions = np.searchsorted(embedding.items, long_items)
        has_few_windows = np.diff(embedding.starts)[positions] <= _ABOUT_ONE_THING
        is_blended = has_few_windows & ~self._corpus.keywords.is_passage[long_items]
        positions = positions[is_blended]
        cosines[positions] = (cosines[positions] + means[is_blended] @ vector) / 2

    def _best_distinct(self, positions: np.ndarray, k: int) -> np.ndarray:
        scores = rounded(self._scores[positions])
        if not self._has_passages:
            return positions[top(scores, k)]
        is_passage = self._corpus.keywords.is_passage
        looked_at = 2 * k
        while True:
            best: dict[str | int, int] = {}
            for position in positions[top(scores, looked_at)].tolist():
                item = int(self.items[position])
                identity = self._corpus.texts[item] if is_passage[item] else item
                best.setdefault(identity, position)
            if len(best) >= k or looked_at >= len(positions):
                return np.array(list(best.values())[:k], np.intp)
            looked_at *= 8

    def _copies(self, items: list[int]) -> dict[int, list[int]]:
        """For each of these passages, the others with the same text."""
        if not self._has_passages:
            return {}
        is_passage = self._corpus.keywords.is_passage
        texts = self._corpus.texts
        item_with = {texts[item]: item for item in items if is_passage[item]}
        same_texts = [index for index, text in enumerate(texts) if text in item_with]
        copies: dict[int, list[int]] = {}
        for index in same_texts:
            original = item_with[texts[index]]
            if is_passage[index] and index != original:
                copies.setdefault(original, []).append(index)
        return copies

    def _best_window(self, item: int, tokens: Tokens) -> Span | None:
        """The part to show of a long item. It is chosen as the item was, so that a name which found it is in it."""
        if self._corpus.kind(item) in _SHOWN_WHOLE:
            return None
        text = self._corpus.texts[item]
        scores: np.ndarray | float = 0
        if self._embedding is None or self._window_cosines is None:
            spans = windows_of(text, tokens)
        else:
            position = int(np.searchsorted(self._embedding.items, item))
            spans = self._embedding.spans.get(position)
            scores = MEANING_WEIGHT * self._window_cosines[self._embedding.windows_at(position)]
        if not spans:
            return None
        if self._scorer:
            parts = [text[start:end] for start, end in spans]
            scores = scores + (1 - MEANING_WEIGHT) * shares_of_terms(self._question, parts)
        return spans[int(np.argmax(scores))]
