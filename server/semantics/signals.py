"""How the cosine and the words of a query make one score."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .question import Question
from .vectors import rounded

MEANING_WEIGHT = 0.6
"""The cosine's. For rows, lines and inline texts, the rest goes to the query's words."""


@dataclass(frozen=True)
class Weights:
    """The signals that rank a passage beside its cosine. `bench.signals` measures what each one gains."""

    text: float
    """The query's words in the passage."""
    section: float
    """The query's words in the headings or definitions around it."""
    opens: float
    """It begins its section, where a reader would start."""
    defines: float
    """It defines a name that the query spells out."""
    file_text: float
    """The query's words in its whole file."""
    path: float
    """The query's words in its file's path."""
    name: float
    """The share of its file's name that the query holds."""
    file_cosine: float
    """The mean of its file's best cosines. A file that is about the topic has several close passages."""
    further_hit: float
    """The share of its score that it loses for each better passage in its file."""


WEIGHTS = Weights(
    text=0.3, section=0.4, opens=0.05, defines=0.6, file_text=0.4, path=0.3, name=0.2, file_cosine=0.4, further_hit=0.5
)

_FILE_PASSAGES = 3
_MAX_EARLIER_HITS = 4
_SCORE_RANGE = 40_000
_TOP_OF_A_TIER = 0.999


class Tier(IntEnum):
    """Where an item stands for a query that is one name. Its score only orders it within its tier."""

    RESEMBLES = 0
    USES = 1
    DEFINES = 2


class PassageEvidence(NamedTuple):
    """What a query's words say of each passage, from 0 to 1. The fields are those of `Weights`."""

    section: np.ndarray
    opens: np.ndarray
    defines: np.ndarray
    file_text: np.ndarray
    path: np.ndarray
    name: np.ndarray
    standing: np.ndarray
    """A factor for what its file is for."""
    files: np.ndarray | None
    """The number of its file, or -1 for an item that is no passage. None if there is one file."""


class Scorer:
    """Scores items for one query. No signal is scaled to the best hit, which would make a poor one look good."""

    def __init__(self, question: Question, text: np.ndarray, passages: PassageEvidence | None) -> None:
        """`text` is each item's keyword score. `passages` is None for a corpus that has none."""
        self.tiers: np.ndarray | None = None
        """Each item's `Tier`, if the query is one name."""
        self._passages = passages
        self._breadth = question.breadth
        signals = [(1 - MEANING_WEIGHT, text)]
        if passages is not None:
            signals = _weighted_signals(question, text, passages)
        self.by_words = np.asarray(sum(weight * signal for weight, signal in signals))
        """For each item, the weighted sum of the signals that need no model."""
        self._words_weight = sum(weight for weight, _ in signals)

    def scores(self, items: np.ndarray, cosines: np.ndarray | None) -> np.ndarray:
        """The scores of some items, by their words and by their cosines if there are any."""
        files = self._files_of(items)
        scores = self.by_words[items]
        total_weight = self._words_weight
        if cosines is not None:
            scores = scores + MEANING_WEIGHT * cosines
            total_weight += MEANING_WEIGHT
        if cosines is not None and files is not None:
            weight = WEIGHTS.file_cosine * self._breadth
            scores = scores + weight * _file_cosines(cosines, files)
            total_weight += weight
        scores = scores / total_weight
        if self._passages is not None:
            scores = _lowered(scores, self._passages.standing[items])
        if files is not None:
            earlier_hits = np.minimum(_ranks_in_file(scores, files), _MAX_EARLIER_HITS)
            earlier_hits[files < 0] = 0
            scores = _lowered(scores, (1 - WEIGHTS.further_hit * self._breadth) ** earlier_hits)
        if self.tiers is not None:
            scores = (self.tiers[items] + scores.clip(0, _TOP_OF_A_TIER)) / len(Tier)
        return scores

    def _files_of(self, items: np.ndarray) -> np.ndarray | None:
        if self._passages is None or self._passages.files is None:
            return None
        return self._passages.files[items]


def _weighted_signals(
    question: Question, text: np.ndarray, passages: PassageEvidence
) -> list[tuple[float, np.ndarray]]:
    breadth = question.breadth
    signals = [
        (WEIGHTS.text, text),
        (WEIGHTS.section, passages.section),
        (WEIGHTS.opens, passages.opens),
    ]
    if passages.files is not None:
        signals.append((WEIGHTS.file_text * breadth, passages.file_text))
        signals.append((WEIGHTS.path * breadth, passages.path))
        signals.append((WEIGHTS.name * breadth, passages.name))
    if question.names:
        signals.append((WEIGHTS.defines * breadth, passages.defines))
    return signals


def _lowered(scores: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Scores times factors of at most 1. A negative score stays, since it would rise."""
    return np.minimum(scores, scores * factors)


def _file_cosines(cosines: np.ndarray, files: np.ndarray) -> np.ndarray:
    """For each item, the mean of the best cosines in its file. All that are no passages count as one file."""
    is_among_best = _ranks_in_file(cosines, files) < _FILE_PASSAGES
    groups = files + 1
    sums = np.bincount(groups, cosines * is_among_best)
    counts = np.bincount(groups, is_among_best).clip(1)
    return (sums / counts)[groups]


def _ranks_in_file(scores: np.ndarray, files: np.ndarray) -> np.ndarray:
    """For each item, how many in its file are ahead of it."""
    by_file_then_score = files.astype(np.int64) * _SCORE_RANGE - rounded(scores).astype(np.int64)
    order = np.argsort(by_file_then_score, kind="stable")
    file_starts = np.searchsorted(files[order], files[order])
    ranks = np.empty(len(scores), np.intp)
    ranks[order] = np.arange(len(scores)) - file_starts
    return ranks
