"""Hits that are relevant and unlike each other."""

import numpy as np

from .vectors import Checkpoint, rounded


def diverse(scores: np.ndarray, vectors: np.ndarray, k: int, diversity: float, checkpoint: Checkpoint) -> np.ndarray:
    """Maximal marginal relevance, in the order of choice. At 1 the query counts for nothing, even in the first."""
    if not len(scores):
        return np.empty(0, np.intp)
    relevance = np.float32(1 - diversity) * scores
    first = int(np.argmax(rounded(scores))) if diversity < 1 else 0
    chosen = [first]
    overlap = np.full(len(scores), -1, np.float32)
    while len(chosen) < min(k, len(scores)):
        checkpoint()
        latest = chosen[-1]
        np.maximum(overlap, vectors @ vectors[latest], out=overlap)
        relevance[latest] = -np.inf
        gains = relevance - np.float32(diversity) * overlap
        chosen.append(int(np.argmax(rounded(gains))))
    return np.array(chosen)
