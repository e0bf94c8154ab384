"""What the reranker's output says of a hit. That output is a logit, from about -11 to 11."""

from typing import Literal

import numpy as np

Quality = Literal["good", "fair", "poor"]

RERANKED_HITS = 10

_WEIGHT = 0.4
"""The reranker's share of a reranked search's score."""
_WEIGHT_FOR_LONG_TEXTS = 0.2
"""It was trained on short passages, and is less sure of whole abstracts."""
_LONG_CHARS = 1000
_GOOD_FROM = 1.5
_POOR_BELOW = -4.0
_NEAR_COSINE = 0.35
_LOGIT_SPAN = 12.0


def rerank_weight(texts: list[str]) -> float:
    """The reranker's share of the score, by the texts that it read."""
    is_long = np.median([len(text) for text in texts]) > _LONG_CHARS
    return _WEIGHT_FOR_LONG_TEXTS if is_long else _WEIGHT


def blended(scores: np.ndarray, positions: np.ndarray, logits: np.ndarray, weight: float) -> np.ndarray:
    """All scores, with the logits of the best items blended in. These only gain, so they stay ahead of the rest."""
    gains = np.zeros(len(scores))
    gains[positions] = ((logits + _LOGIT_SPAN) / (2 * _LOGIT_SPAN)).clip(0, 1)
    return (1 - weight) * scores + weight * gains


def quality_of(logit: float, cosine: float | None) -> Quality:
    """A hit is poor only if both models say so: the reranker alone often misses an answer that is in other words."""
    if logit >= _GOOD_FROM:
        return "good"
    is_near = cosine is not None and cosine >= _NEAR_COSINE
    if logit < _POOR_BELOW and not is_near:
        return "poor"
    return "fair"
