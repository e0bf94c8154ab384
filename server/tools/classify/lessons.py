"""What labels are learnt from, and what is decided about each text."""

from typing import NamedTuple, Self

import numpy as np


class Lessons(NamedTuple):
    """Labelled texts, one in each row."""

    texts: list[str]
    vectors: np.ndarray
    labels: np.ndarray
    """True where a text has a label, with a column for each label. A text may have none."""
    is_random: np.ndarray
    """Whether it is of a random sample of the items, and so tells how common each label is among them."""

    def at(self, rows: np.ndarray) -> Self:
        texts = [self.texts[row] for row in rows.tolist()]
        return type(self)(texts, self.vectors[rows], self.labels[rows], self.is_random[rows])


class Verdicts(NamedTuple):
    """For each text, its best label and the next. Scores are in ten-thousandths."""

    best: np.ndarray
    score: np.ndarray
    """The text's cosine to its best label."""
    runner_up: np.ndarray
    margin: np.ndarray
    """How far the decision was from going another way."""


def best_two(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The column of each row's highest score, and of its second highest. With one column, both are that."""
    best = scores.argmax(axis=1)
    others = scores.copy()
    others[np.arange(len(scores)), best] = -np.inf
    return best, others.argmax(axis=1)


def at_columns(scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """One score of each row."""
    return scores[np.arange(len(scores)), columns]


def joined(blocks: list[Verdicts]) -> Verdicts:
    columns = zip(*blocks, strict=True)
    return Verdicts(*map(np.concatenate, columns))
