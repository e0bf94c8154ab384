"""Search: the best window of each item, fused with keywords, with optional diversity."""

import numpy as np

from .vectors import Checkpoint, rounded

MEANING_WEIGHT = 0.6


def best_windows(window_scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each item's highest score."""
    return window_scores if len(window_scores) == len(starts) - 1 else np.maximum.reduceat(window_scores, starts[:-1])


def fuse(cosines: np.ndarray, keyword_shares: np.ndarray) -> np.ndarray:
    """Both parts keep their own scale. Scaling to the best hit would make a poor one look good."""
    return np.float32(MEANING_WEIGHT) * cosines + np.float32(1 - MEANING_WEIGHT) * keyword_shares


def diverse(scores: np.ndarray, vectors: np.ndarray, k: int, diversity: float, checkpoint: Checkpoint) -> np.ndarray:
    """Maximal marginal relevance, in the order of choice. At 1 the query counts for nothing, even in the first."""
    relevance = np.float32(1 - diversity) * scores
    chosen = [int(np.argmax(rounded(scores))) if diversity < 1 else 0]
    overlap = np.full(len(scores), -1, np.float32)
    while len(chosen) < min(k, len(scores)):
        checkpoint()
        np.maximum(overlap, vectors @ vectors[chosen[-1]], out=overlap)
        relevance[chosen[-1]] = -np.inf
        chosen.append(int(np.argmax(rounded(relevance - np.float32(diversity) * overlap))))
    return np.array(chosen)
