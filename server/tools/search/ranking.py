"""Rank the items of a corpus for one query."""

import numpy as np

from ....workers.models.spec import HASH_MODEL
from ....workers.models.tokens import Tokens
from ...embedding.reranker import relevance_of
from ...embedding.windows import windows_of
from ...items.corpus import Corpus
from ...items.document import ItemKind
from ...items.places import opened_at
from ...maths.vectors import CancelCheck, rounded, top
from ...readers.passages import Span
from . import relevance
from .hits import Claims, Hit
from .keywords import shares_of_terms
from .question import Question
from .signals import MEANING_WEIGHT, Scorer
from .vectors import SearchVectors

_SHOWN_WHOLE = (ItemKind.PASSAGE, ItemKind.TEMPLATE)
_JUDGED_WHOLE_CHARS = 2000
_JUDGED_LINE_CHARS = 1200
_CHOICE_OF_UNITS = 400
_BY_WORDS = Tokens(HASH_MODEL)
"""Cuts a long item into parts by its words, so that a keyword search needs no model."""


class Ranking:
    """The scores of the items that were read. A position counts through `items`."""

    def __init__(
        self,
        corpus: Corpus,
        question: Question,
        scorer: Scorer | None,
        vectors: SearchVectors | None,
        *,
        by_meaning: bool,
    ) -> None:
        """It ranks by the words if there is a scorer, and by the cosine if `by_meaning` is set."""
        self.corpus = corpus
        self.is_complete = vectors is None or vectors.items.is_complete
        self.items = np.arange(len(corpus)) if vectors is None else vectors.items.items
        self._question = question
        self._scorer = scorer
        self._vectors = vectors
        self._has_passages = bool(corpus.files) and corpus.has_passages
        self._left_out: set[int] = set()
        self._logits: dict[int, float] = {}
        """The reranker's, by position."""
        self._is_graded = False
        self._cosines: np.ndarray | None = None
        self._window_cosines: np.ndarray | None = None
        if vectors is not None and by_meaning:
            self._take_cosines(vectors)
        self.items_read = len(self.items)
        scores = scorer.scores(self.items, self._cosines) if scorer else self._cosines
        assert scores is not None
        self._scores = scores

    def leave_out(self, items: np.ndarray) -> None:
        self._left_out = set(items.tolist())
        self.keep(np.setdiff1d(self.items, items))

    def keep(self, items: np.ndarray) -> None:
        is_kept = np.isin(self.items, items)
        self.items = self.items[is_kept]
        self._scores = self._scores[is_kept]
        if self._cosines is not None:
            self._cosines = self._cosines[is_kept]

    def blend_in(self, positions: np.ndarray, logits: np.ndarray, weight: float, *, is_graded: bool) -> None:
        """Take what the reranker said of the best items. `is_graded` says that it can tell their quality too."""
        self._scores = relevance.blended(self._scores, positions, logits, weight)
        self._logits = dict(zip(positions.tolist(), logits.tolist(), strict=True))
        self._is_graded = is_graded

    def best(self, k: int) -> np.ndarray:
        """The positions of the `k` best. A unit, or a passage with copies, stands only once."""
        return self._best_distinct(np.arange(len(self.items)), k)

    def diverse(self, k: int, diversity: float, check_cancelled: CancelCheck) -> np.ndarray:
        """The positions of `k` items that are relevant and unlike each other."""
        assert self._vectors is not None
        embedded, vectors = self._vectors.items.means()
        positions = np.flatnonzero(np.isin(self.items, embedded))
        if self._has_passages:
            positions = np.sort(self._best_distinct(positions, max(k, _CHOICE_OF_UNITS)))
        vectors = vectors[np.searchsorted(embedded, self.items[positions])]
        return positions[diverse(self._scores[positions], vectors, k, diversity, check_cancelled)]

    def text_to_judge(self, position: int) -> str:
        """What the reranker reads of an item: a paragraph with its title, or the best part of a very long item."""
        item = int(self.items[position])
        if self._has_passages and self.corpus.kind(item) is ItemKind.PASSAGE:
            return self._paragraph(item)
        text = self.corpus.for_model(item)
        part = self._best_part(item) if len(text) > _JUDGED_WHOLE_CHARS else None
        return text[slice(*part)] if part else text

    def hits(self, positions: np.ndarray) -> list[Hit]:
        copies = self._copies(self.items[positions].tolist())
        claims = Claims(self.corpus)
        return [self._hit(position, copies, claims) for position in positions.tolist()]

    def _paragraph(self, item: int) -> str:
        """A passage as the model read it, with the others on its line if they are few."""
        document = self.corpus.document(item)
        position = int(self.corpus.positions[item])
        positions = opened_at(document, position)
        first = item - (position - positions.start)
        texts = document.texts[positions.start : positions.stop]
        if self.corpus.chosen is not None or sum(map(len, texts)) > _JUDGED_LINE_CHARS:
            return self.corpus.for_model(item)
        return " ".join([self.corpus.for_model(first), *texts[1:]])

    def _hit(self, position: int, copies: dict[int, list[int]], claims: Claims) -> Hit:
        item = int(self.items[position])
        score = float(rounded(self._scores[position]))
        hit = Hit(item, score, part=self._best_part(item), copies=copies.get(item, ()), unit=claims.take(item))
        cosine = None if self._cosines is None else float(self._cosines[position])
        is_more_than_the_cosine = self._scorer is not None or self._logits
        if self._cosines is not None and is_more_than_the_cosine:
            hit = hit._replace(similarity=float(rounded(self._cosines[position])))
        logit = self._logits.get(position)
        if logit is None:
            return hit
        quality = relevance.quality_of(logit, cosine) if self._is_graded else None
        return hit._replace(relevance=relevance_of(logit), quality=quality)

    def _take_cosines(self, vectors: SearchVectors) -> None:
        cosines, self._window_cosines = vectors.cosines(blends_wholes=self._scorer is not None)
        is_read = cosines > -np.inf
        self.items = self.items[is_read]
        self._cosines = cosines[is_read]

    def _best_distinct(self, positions: np.ndarray, k: int) -> np.ndarray:
        scores = rounded(self._scores[positions])
        if not self._has_passages:
            return positions[top(scores, k)]
        looked_at = 2 * k
        while True:
            best = self._first_of_each(positions[top(scores, looked_at)].tolist(), k)
            if len(best) >= k or looked_at >= len(positions):
                return np.array(best[:k], np.intp)
            looked_at *= 8

    def _first_of_each(self, positions: list[int], k: int) -> list[int]:
        """The first `k`, without a passage whose text or unit has come before."""
        corpus = self.corpus
        claims = Claims(corpus)
        seen_texts: set[str] = set()
        firsts: list[int] = []
        for position in positions:
            item = int(self.items[position])
            if corpus.is_passage[item]:
                if corpus.texts[item] in seen_texts or claims.has(item):
                    continue
                seen_texts.add(corpus.texts[item])
                claims.take(item)
            firsts.append(position)
            if len(firsts) == k:
                break
        return firsts

    def _copies(self, items: list[int]) -> dict[int, list[int]]:
        """For each of these passages, the others with the same text."""
        if not self._has_passages:
            return {}
        is_passage = self.corpus.is_passage
        texts = self.corpus.texts
        item_with = {texts[item]: item for item in items if is_passage[item]}
        hashes = self.corpus.once(_hashes_of_texts)
        copies: dict[int, list[int]] = {}
        for index in np.flatnonzero(np.isin(hashes, hashes[items])).tolist():
            original = item_with.get(texts[index], index)
            if is_passage[index] and index != original and index not in self._left_out:
                copies.setdefault(original, []).append(index)
        return copies

    def _best_part(self, item: int) -> Span | None:
        """The part to show of a long item. It is chosen as the item was, so that a name which found it is in it."""
        if self.corpus.kind(item) in _SHOWN_WHOLE:
            return None
        text = self.corpus.texts[item]
        scores: np.ndarray | float = 0
        if self._vectors is None or self._window_cosines is None:
            spans = windows_of(text, _BY_WORDS)
        else:
            embedding = self._vectors.items
            position = int(np.searchsorted(embedding.items, item))
            spans = embedding.spans.get(position)
            scores = MEANING_WEIGHT * self._window_cosines[embedding.windows_at(position)]
        if not spans:
            return None
        if self._scorer:
            parts = [text[start:end] for start, end in spans]
            scores = scores + (1 - MEANING_WEIGHT) * shares_of_terms(self._question, parts)
        return spans[int(np.argmax(scores))]


def diverse(
    scores: np.ndarray, vectors: np.ndarray, k: int, diversity: float, check_cancelled: CancelCheck
) -> np.ndarray:
    """Maximal marginal relevance, in the order of choice. At 1 the query counts for nothing, even in the first."""
    if not len(scores):
        return np.empty(0, np.intp)
    relevance = np.float32(1 - diversity) * scores
    first = int(np.argmax(rounded(scores))) if diversity < 1 else 0
    chosen = [first]
    overlap = np.full(len(scores), -1, np.float32)
    while len(chosen) < min(k, len(scores)):
        check_cancelled()
        latest = chosen[-1]
        np.maximum(overlap, vectors @ vectors[latest], out=overlap)
        relevance[latest] = -np.inf
        gains = relevance - np.float32(diversity) * overlap
        chosen.append(int(np.argmax(rounded(gains))))
    return np.array(chosen)


def _hashes_of_texts(corpus: Corpus) -> np.ndarray:
    return np.fromiter(map(hash, corpus.texts), np.int64, len(corpus))
