"""Choose what the model reads of a large corpus. The choice rests on the corpus and the query alone.

The first round takes the best by keywords, and by the words that are nearest in meaning to the query's. The second
follows the words of those that the model found closest.
"""

from functools import partial

import numpy as np

from ..context import Context
from ..corpora.corpus import Corpus
from ..semantics import feedback
from ..semantics.ranking import Question, Scorer
from ..semantics.terms import STOP_WORDS, stem, term_id, words
from ..semantics.vectors import rounded, top
from .embedding import Embedding
from .index import Index

WHOLE_CHARS = 200_000
"""A corpus up to this size is read whole."""

_ROUND_CHARS = 40_000
_ROUND_ITEMS = 40
"""The least, however long they are."""
_ITEM_OVERHEAD_CHARS = 30
_CODE_COST = 2.5
"""Code is found by its names, so the model adds little past the first few dozen passages."""
_AHEAD = 20_000
_NEAR_WORDS = 150
_NEAR_EACH_WORD = 24


def is_large(corpus: Corpus, k: int) -> bool:
    return len(corpus) > 4 * max(k, _ROUND_ITEMS) and sum(map(len, corpus.texts)) > WHOLE_CHARS


async def shortlist(
    index: Index, context: Context, corpus: Corpus, question: Question, scorer: Scorer, vector: np.ndarray, k: int
) -> Embedding:
    async def read(items: np.ndarray) -> Embedding:
        embedding = await index.embedding(context, corpus, index.model.passage_prefix, "paths", items)
        await index.fill(context, [embedding.missing()], reserve=1.5)
        return embedding

    def choose(guesses: np.ndarray, taken: np.ndarray) -> np.ndarray:
        """The items that would lead if their cosines were as guessed, beside those that are taken."""
        scores = rounded(scorer.scores(np.arange(len(corpus)), guesses))
        if not len(taken):
            # A guess must not push out the rows that have the query's own words.
            best = top(rounded(scorer.words), _ROUND_ITEMS // 2)
            scores[best[~corpus.keywords.is_passage[best]]] += _AHEAD
        scores[taken] = -np.inf
        chosen, chars, count, seen = taken.tolist(), 0, 0, {corpus.texts[item] for item in taken.tolist()}
        least = max(_ROUND_ITEMS, k)
        for item in top(
            scores, min(2 * least + 4 * _ROUND_CHARS // _ITEM_OVERHEAD_CHARS, len(corpus) - len(taken))
        ).tolist():
            if chars >= _ROUND_CHARS and count >= least and len(chosen) - len(taken) >= k:
                break
            # Copies of a passage would spend the budget on one answer.
            if corpus.texts[item] not in seen or not corpus.keywords.is_passage[item]:
                seen.add(corpus.texts[item])
                chosen.append(item)
                cost = _CODE_COST if corpus.document(item).is_code else 1
                chars, count = chars + cost * (len(corpus.texts[item]) + _ITEM_OVERHEAD_CHARS), count + cost
        return np.sort(chosen)

    near = await _near_terms(index, context, question, vector)
    compute = partial(context.compute, size=len(corpus), heavy=False)
    guesses = await compute(partial(feedback.by_near_terms, corpus.keywords.text, near))
    embedding = await read(await compute(partial(choose, guesses, np.empty(0, np.intp))))
    if not embedding.is_complete:
        return embedding
    follow = partial(feedback.by_best_hits, corpus.keywords.text, embedding.items, embedding.cosines(vector)[0])
    return await read(await compute(partial(choose, guesses + await compute(follow), embedding.items)))


async def _near_terms(index: Index, context: Context, question: Question, vector: np.ndarray) -> dict[int, float]:
    """The table suggests words, and the model says how close each is to the whole query."""
    own = [word for word in dict.fromkeys(words(question.text)) if word not in STOP_WORDS and word.isalpha()]
    near = await context.compute(
        partial(index.words.near, own, max(4, min(_NEAR_EACH_WORD, _NEAR_WORDS // max(len(own), 1)))), 0, heavy=True
    )
    if not (near := [word for word in near if word not in STOP_WORDS]):
        return {}
    embedding = await index.embedding(context, index.inline(near, "word"), index.model.passage_prefix, "query")
    await index.fill(context, [embedding.missing()], reserve=1.5)
    weights: dict[int, float] = {}
    for word, cosine in zip(near, embedding.cosines(vector)[0].tolist() if embedding.is_complete else (), strict=False):
        weights[term_id(stem(word))] = max(cosine, weights.get(term_id(stem(word)), -1))
    return weights
