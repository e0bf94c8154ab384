"""Guess each item's cosine to a query from its terms alone, so that the model need read only the likeliest."""

import numpy as np

from .bm25 import TermLists
from .vectors import rounded, top

_HIGHEST_GUESS = 0.5
_UNRELATED_SHARE = 0.2
_BEST_HITS = 20
_FOLLOWED_TERMS = 100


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
    all_terms = np.concatenate(terms_of)
    held = all_terms[np.isin(all_terms, candidates)]
    holders = np.bincount(np.searchsorted(candidates, held), minlength=len(candidates))
    followed = top(weights * np.log1p(len(read) / holders), _FOLLOWED_TERMS)
    return _guesses(lists, candidates[followed].tolist(), weights[followed])


def _guesses(lists: TermLists, terms: list[int], weights: np.ndarray) -> np.ndarray:
    matches = lists.match(terms)
    scores = matches.weighted(weights * matches.idf())
    return _HIGHEST_GUESS * scores / (scores.max() or 1)
