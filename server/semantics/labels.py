"""Classify by the cosine to one unit vector for each label: its name's, refined by examples and by the texts."""

import re
from typing import NamedTuple

import numpy as np

from .vectors import Checkpoint, rounded, sums_by, unit

TEXTS_PER_LABEL = 10
MIN_TEXTS_TO_ADAPT = 50

_BLOCK = 4096
_SHARPNESS, _STEPS, _STEP, _MOMENTUM = 20, 60, 0.05, 0.8
_ROUNDS = 3
_OF_ITS_LABELS, _OF_ALL = 0.3, 0.15
_PULL_ON_NAMES, _PULL_ON_EXAMPLES = 3.0, 0.5


class Verdicts(NamedTuple):
    """For each text. Scores are in ten-thousandths."""

    best: np.ndarray
    score: np.ndarray
    runner_up: np.ndarray
    margin: np.ndarray


def label_text(label: str) -> str:
    """`card_arrival`, `card-arrival` and `cardArrival` read as words. A description is left as it is."""
    if " " in label.strip():
        return label
    return re.sub(r"_+|(?<=\w)-(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", label).strip() or label


def classify(texts: np.ndarray, labels: np.ndarray, checkpoint: Checkpoint) -> Verdicts:
    parts: list[tuple[np.ndarray, ...]] = []
    for start in range(0, len(texts), _BLOCK):
        checkpoint()
        scores = rounded(texts[start : start + _BLOCK] @ labels.T)
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        score = scores[rows, best]
        if len(labels) > 1:
            scores[rows, best] = -np.inf
        second = scores.argmax(axis=1)
        parts.append((best, score, second, score - scores[rows, second]))
    return Verdicts(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def learn(names: np.ndarray, examples: np.ndarray, owners: np.ndarray, checkpoint: Checkpoint) -> np.ndarray:
    """Logistic regression with unit weights and no bias, so that its scores stay cosines. A name is an example too."""
    count = len(names)
    taught = np.bincount(owners, minlength=count) > 0
    centres = unit(sums_by(owners, examples, count))
    # Texts lie nearer to examples than to names. A label without any gets the same shift, or it would seldom win.
    shift = (centres[taught] - names[taught]).mean(axis=0) * np.float32(taught.sum() / (taught.sum() + 2))
    points = np.vstack([examples, np.where(taught[:, None], names, unit(names + shift))])
    owners = np.concatenate([owners, np.arange(count)])
    shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
    labels = unit(sums_by(owners, points, count))
    velocity = np.zeros_like(labels)
    for _ in range(_STEPS):
        velocity *= _MOMENTUM
        for start in range(0, len(points), _BLOCK):
            checkpoint()
            block = slice(start, start + _BLOCK)
            chances = np.exp(_SHARPNESS * (points[block] @ labels.T - 1))
            chances /= chances.sum(axis=1, keepdims=True)
            chances[np.arange(len(chances)), owners[block]] -= 1
            velocity -= (chances * shares[block, None]).T @ points[block]
        labels = unit(labels + _STEP * velocity)
    return labels


def is_enough_to_adapt(texts: int, labels: int) -> bool:
    return labels > 1 and texts >= max(MIN_TEXTS_TO_ADAPT, TEXTS_PER_LABEL * labels)


def is_lopsided(best: np.ndarray, labels: int) -> bool:
    """Where a few labels hold most texts, the others would settle inside their crowds and take a part."""
    shares = np.bincount(best, minlength=labels) / len(best)
    labels_in_real_use = 1 / (shares**2).sum()
    return bool(shares.max() > 1 / labels + 0.15 or labels_in_real_use < 0.65 * labels)


def cosines_to(texts: np.ndarray, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of each text with its chosen label, in ten-thousandths."""
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(texts), _BLOCK))
    return rounded(np.concatenate([np.einsum("ij,ij->i", texts[own], labels[chosen[own]]) for own in blocks]))


def _suiting(best: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """A text that is far from its label's anchor suits no label, and must not draw one toward itself and its like."""
    usual = np.zeros(best.max() + 1)
    for label in np.unique(best):
        usual[label] = np.quantile(nearness[best == label], 0.75)
    return nearness >= np.maximum(_OF_ITS_LABELS * usual[best], _OF_ALL * np.quantile(nearness, 0.75))


def adapt(texts: np.ndarray, anchors: np.ndarray, taught: np.ndarray, checkpoint: Checkpoint) -> np.ndarray:
    """Move each label toward the texts that it wins, always from its anchor. `taught` marks those with examples."""
    count, labels = len(anchors), anchors
    # What all texts share says nothing of any label.
    shared = 0.3 * texts.mean(axis=0)
    pull = np.where(taught, _PULL_ON_EXAMPLES, _PULL_ON_NAMES if not taught.any() else 2 * _PULL_ON_EXAMPLES)
    for _ in range(_ROUNDS):
        verdicts = classify(texts, labels, checkpoint)
        suits = _suiting(verdicts.best, cosines_to(texts, anchors, verdicts.best))
        trust = np.sqrt(verdicts.margin + 1) * suits
        totals = np.bincount(verdicts.best, trust, count)
        means = sums_by(verdicts.best, texts, count, trust) / np.maximum(totals, 1)[:, None]
        # A label that wins only a few strays is probably unused, and stays where it is.
        sizes = np.bincount(verdicts.best[suits], minlength=count)
        support = np.minimum(1, 4 * sizes * sizes.sum() / max((sizes**2).sum(), 1)) ** 2
        labels = unit(anchors + (pull * support)[:, None] * (means - shared)).astype(np.float32)
    return labels
