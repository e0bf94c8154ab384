"""Choose what the model reads of a large corpus. The choice rests on the corpus and the query alone.

The first round takes the best by keywords, and by the words that are nearest in meaning to the query's. The second
follows the words of those that the model found closest.
"""

from functools import partial

import numpy as np

from ...call import Call
from ...embedding.embedder import Embedder
from ...embedding.embedding import Embedding
from ...items.corpus import Corpus
from ...maths.vectors import rounded, top
from ...text.bm25 import TermLists
from ...text.terms import STOP_WORDS, stem, term_id, words
from .keywords import Keywords
from .question import Question
from .signals import Scorer

WHOLE_CHARS = 200_000
"""A corpus up to this size is read whole."""
WHOLE_CHARS_ACROSS_LANGUAGES = 800_000
"""The same for the multilingual model. Keywords choose a shortlist, and they say little across languages."""
SECONDS_TO_RANK = 1.5
"""What a search keeps back of its time, for what follows the embedding."""

_ROUND_CHARS = 40_000
_ROUND_ITEMS = 40
"""The least, however long they are."""
_ITEM_OVERHEAD_CHARS = 30
_CODE_COST = 2.5
"""Code is found by its names, so the model adds little past the first few dozen passages."""
_AHEAD_OF_ALL = 20_000
_NEAR_WORDS = 150
_MOST_NEAR_EACH_WORD = 24
_LEAST_NEAR_EACH_WORD = 4

_HIGHEST_GUESS = 0.5
_UNRELATED_SHARE = 0.2
_BEST_HITS = 20
_FOLLOWED_TERMS = 100


def needs_shortlist(corpus: Corpus, k: int, embedder: Embedder) -> bool:
    """Whether a search for `k` hits has the model read a shortlist."""
    has_many_items = len(corpus) > 4 * max(k, _ROUND_ITEMS)
    most_chars = WHOLE_CHARS_ACROSS_LANGUAGES if embedder.is_multilingual else WHOLE_CHARS
    return has_many_items and corpus.once(_count_chars) > most_chars


def _count_chars(corpus: Corpus) -> int:
    return sum(map(len, corpus.texts))


class Shortlist:
    """The items of a large corpus that the model reads for one query."""

    def __init__(self, call: Call, embedder: Embedder, corpus: Corpus, scorer: Scorer, k: int) -> None:
        self._call = call
        self._embedder = embedder
        self._corpus = corpus
        self._scorer = scorer
        self._k = k

    async def embed(self, question: Question, vector: np.ndarray) -> Embedding:
        """Choose the items and embed them. `vector` is the query's."""
        in_thread = partial(self._call.in_thread, items=len(self._corpus))
        near_terms = await self._near_terms(question, vector)
        guesses = await in_thread(partial(by_near_terms, self._corpus.once(Keywords).text, near_terms))
        first = await self._embed(await in_thread(partial(self._first_round, guesses)))
        if not first.is_complete:
            return first
        return await self._embed(await in_thread(partial(self._second_round, guesses, first, vector)))

    def _first_round(self, guesses: np.ndarray) -> np.ndarray:
        scores = self._scores_if(guesses)
        # A guess must not push out the rows that have the query's very words.
        by_words = top(rounded(self._scorer.by_words), _ROUND_ITEMS // 2)
        is_passage = self._corpus.is_passage[by_words]
        scores[by_words[~is_passage]] += _AHEAD_OF_ALL
        return self._with_leaders(scores, [])

    def _second_round(self, guesses: np.ndarray, first: Embedding, vector: np.ndarray) -> np.ndarray:
        cosines = first.cosines(vector).of_items
        followed = by_best_hits(self._corpus.once(Keywords).text, first.items, cosines)
        scores = self._scores_if(guesses + followed)
        scores[first.items] = -np.inf
        return self._with_leaders(scores, first.items.tolist())

    def _scores_if(self, cosines: np.ndarray) -> np.ndarray:
        """What each item would score if its cosine were as guessed."""
        return rounded(self._scorer.scores(np.arange(len(self._corpus)), cosines))

    def _with_leaders(self, scores: np.ndarray, taken: list[int]) -> np.ndarray:
        """The taken items and one round's worth of the best others, in order."""
        corpus = self._corpus
        least_items = max(_ROUND_ITEMS, self._k)
        most_needed = 2 * least_items + 4 * _ROUND_CHARS // _ITEM_OVERHEAD_CHARS
        candidates = top(scores, min(most_needed, len(corpus) - len(taken)))
        seen_texts = {corpus.texts[index] for index in taken}
        leaders: list[int] = []
        spent_chars = 0.0
        spent_items = 0.0
        for index in candidates.tolist():
            if spent_chars >= _ROUND_CHARS and spent_items >= least_items and len(leaders) >= self._k:
                break
            text = corpus.texts[index]
            # Copies of a passage would spend the round on one answer.
            if text in seen_texts and corpus.is_passage[index]:
                continue
            seen_texts.add(text)
            leaders.append(index)
            cost = _CODE_COST if corpus.document(index).is_code else 1
            spent_chars += cost * (len(text) + _ITEM_OVERHEAD_CHARS)
            spent_items += cost
        return np.sort(taken + leaders)

    async def _embed(self, items: np.ndarray) -> Embedding:
        embedder = self._embedder
        embedding = await embedder.prepare(self._call, self._corpus, embedder.model.passage_prefix, "paths", items)
        await embedder.fill(self._call, [embedding.missing()], reserve=SECONDS_TO_RANK)
        return embedding

    async def _near_terms(self, question: Question, vector: np.ndarray) -> dict[int, float]:
        """Terms that the model's table of words suggests, each with its cosine to the whole query."""
        embedder = self._embedder
        near_words = await self._call.in_thread(partial(words_near, question.text, embedder))
        if not near_words:
            return {}
        corpus = Corpus.inline(near_words, "word")
        embedding = await embedder.prepare(self._call, corpus, embedder.model.passage_prefix, "query")
        await embedder.fill(self._call, [embedding.missing()], reserve=SECONDS_TO_RANK)
        if not embedding.is_complete:
            return {}
        cosines: dict[int, float] = {}
        for word, cosine in zip(near_words, embedding.cosines(vector).of_items.tolist(), strict=True):
            term = term_id(stem(word))
            cosines[term] = max(cosine, cosines.get(term, -1))
        return cosines


def words_near(query: str, embedder: Embedder) -> list[str]:
    """Those that the model's table of words suggests. It blocks."""
    asked = [word for word in dict.fromkeys(words(query)) if word.isalpha() and word not in STOP_WORDS]
    share = _NEAR_WORDS // max(len(asked), 1)
    for_each_word = max(_LEAST_NEAR_EACH_WORD, min(_MOST_NEAR_EACH_WORD, share))
    return [word for word in embedder.words.near(asked, for_each_word) if word not in STOP_WORDS]


def by_near_terms(lists: TermLists, cosines: dict[int, float]) -> np.ndarray:
    """Guesses from terms and how close each is to the query. Only their order and spread count, as models differ."""
    if not cosines:
        return np.zeros(len(lists.lengths))
    closeness = np.array(list(cosines.values()))
    unrelated = np.quantile(closeness, _UNRELATED_SHARE)
    return _guesses(lists, list(cosines), np.maximum(closeness - unrelated, 0))


def by_best_hits(lists: TermLists, read: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Guesses from the items that were read. A term counts by how far the closest that have it lead the rest."""
    terms_of = [np.unique(lists.of_item(item)) for item in read]
    best = top(rounded(cosines), _BEST_HITS)
    leads = np.maximum(cosines[best] - cosines[best[-1]], 1e-4)
    best_terms = [terms_of[position] for position in best]
    sizes = np.array([len(terms) for terms in best_terms])
    candidates, candidate_of = np.unique(np.concatenate(best_terms), return_inverse=True)
    lead_for_each_term = leads / np.sqrt(sizes.clip(min=1))
    weights = np.bincount(candidate_of, np.repeat(lead_for_each_term, sizes), len(candidates))

    # A term that most of what was read has leads nowhere new.
    all_terms = np.sort(np.concatenate(terms_of))
    holders = np.searchsorted(all_terms, candidates, "right") - np.searchsorted(all_terms, candidates)
    followed = top(weights * np.log1p(len(read) / holders), _FOLLOWED_TERMS)
    return _guesses(lists, candidates[followed].tolist(), weights[followed])


def _guesses(lists: TermLists, terms: list[int], weights: np.ndarray) -> np.ndarray:
    matches = lists.match(terms)
    scores = matches.weighted(weights * matches.idf())
    return _HIGHEST_GUESS * scores / (scores.max() or 1)
