"""Guess each item's cosine to a query from its terms alone, so that the model need read only the likeliest."""

import numpy as np

from .bm25 import TermLists
from .vectors import rounded, top

_HIGHEST_GUESS = 0.5
_UNRELATED_SHARE = 0.2
_BEST_HITS = 20
_FOLLOWED_TERMS = 100


def by_near_terms(lists: TermLists, cosines: dict[int, float]) -> np.ndarray:
    """`cosines` has terms, and how close each is to the query. Only their order and spread count, as models differ."""
    if not cosines:
        return np.zeros(len(lists.lengths))
    closeness = np.array(list(cosines.values()))
    return _scaled(lists, list(cosines), np.maximum(closeness - np.quantile(closeness, _UNRELATED_SHARE), 0))


def by_best_hits(lists: TermLists, read: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """A term counts by how far the closest items that have it stand above the rest that were read."""
    best = top(rounded(cosines), _BEST_HITS)
    leads = np.maximum(cosines[best] - cosines[best[-1]], 1e-4)
    own = [np.unique(lists.own(item)) for item in read[best]]
    ids, places = np.unique(np.concatenate(own), return_inverse=True)
    weights = np.bincount(
        places, np.repeat(leads / np.sqrt([max(len(terms), 1) for terms in own]), list(map(len, own))), len(ids)
    )
    # A term that most of what was read has leads nowhere new.
    every = np.concatenate([np.unique(lists.own(item)) for item in read])
    holders = np.bincount(np.searchsorted(ids, every[np.isin(every, ids)]), minlength=len(ids))
    chosen = top(weights * np.log1p(len(read) / holders), _FOLLOWED_TERMS)
    return _scaled(lists, ids[chosen].tolist(), weights[chosen])


def _scaled(lists: TermLists, terms: list[int], weights: np.ndarray) -> np.ndarray:
    matches = lists.match(terms)
    scores = matches.weighted(weights * matches.idf())
    return _HIGHEST_GUESS * scores / (scores.max() or 1)
