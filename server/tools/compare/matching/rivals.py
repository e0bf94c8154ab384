"""How much the other texts of a list want each partner."""

import numpy as np


def two_best_of_each(partners: np.ndarray, likeness: np.ndarray, partner_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each partner's highest likeness to a text, and its second highest."""
    partners = partners.ravel()
    likeness = likeness.ravel()
    order = np.lexsort((-likeness, partners))
    partners = partners[order]
    likeness = likeness[order]
    ranks = np.arange(len(partners)) - np.searchsorted(partners, partners)

    # A partner that few texts nominated is taken to be an ordinary candidate for the others.
    best = np.full(partner_count, np.median(likeness), likeness.dtype)
    second_best = best.copy()
    best[partners[ranks == 0]] = likeness[ranks == 0]
    second_best[partners[ranks == 1]] = likeness[ranks == 1]
    return best, np.minimum(best, second_best)
