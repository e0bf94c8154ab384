"""How the cosine and the words of a query make one score."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...maths.vectors import rounded
from .question import Question

MEANING_WEIGHT = 0.6
"""The cosine's. For rows, lines and inline texts, the rest goes to the query's words."""
MULTILINGUAL_MEANING_WEIGHT = 0.4
"""The same with the multilingual model, which is less sure in any one language."""


class Signal(NamedTuple):
    """One thing that ranks a passage beside its cosine."""

    weight: float
    fading: float = 0
    """How fast it fades as the query grows from a topic into a description. The weight is times breadth ** fading."""
    is_for_code_only: bool = False
    topic_discount: float = 0
    """In code, the share of the weight that it lacks for a topic. It gets that back as the query grows."""


# `bench.signals` measures what each one gains.
SIGNALS = {
    # These are added to the cosine.
    # The query's words in the passage.
    "text": Signal(0.3),
    # The query's words in the headings or definitions around it. A topic's word is in many functions' names.
    "section": Signal(0.4, topic_discount=0.25),
    # It begins its section, where a reader would start.
    "opens": Signal(0.05),
    # It defines a name that the query spells out.
    "defines": Signal(0.4, fading=2),
    # The query's words in its file's path.
    "path": Signal(0.3, fading=1),
    # The share of its file's name that the query holds.
    "name": Signal(0.2, fading=1),
    # The query's words in its whole file.
    "file_text": Signal(0.4, fading=1, is_for_code_only=True),
    # The mean of its file's best cosines: a file that is about the topic has several close passages.
    "file_cosine": Signal(0.4, fading=1, is_for_code_only=True),
    # These are shares of the score that a passage loses.
    # For each better passage in its file.
    "further_hit": Signal(0.5, fading=1.5, is_for_code_only=True),
    # Among code, for a test, an example or a page of docs that was not asked for.
    "aside": Signal(0.4),
    # Among code, for each further folder: a project's core lies near its top.
    "deeper": Signal(0.05),
}

_FAR_BEHIND = 0.33
_JUST_BELOW = 0.97
_KEPT_ORDER = 0.02
_FILE_PASSAGES = 3
_MAX_EARLIER_HITS = 4
_SCORE_RANGE = 40_000
_PLACE_BITS = 24
_TOP_OF_A_TIER = 0.999


class Tier(IntEnum):
    """Where an item stands for a query that is one name. Its score only orders it within its tier."""

    RESEMBLES = 0
    USES = 1
    DEFINES = 2


class PassageEvidence(NamedTuple):
    """What is known of each passage before the model has read it."""

    signals: dict[str, np.ndarray]
    """From 0 to 1, by their names in `SIGNALS`. One that cannot tell these passages apart is left out."""
    steps_aside: np.ndarray
    """How many times it loses the share `aside`."""
    steps_deeper: np.ndarray
    is_code: np.ndarray
    files: np.ndarray | None
    """The number of its file, or -1 for an item that is no passage. None if there is one file."""


class Scorer:
    """Scores items for one query. No signal is scaled to the best hit, which would make a poor one look good."""

    def __init__(self, question: Question, text: np.ndarray, passages: PassageEvidence | None) -> None:
        """`text` is each item's keyword score. `passages` is None for a corpus that has none."""
        self.tiers: np.ndarray | None = None
        """Each item's `Tier`, if the query is one name."""
        self.meaning_weight = MEANING_WEIGHT
        self.by_words = np.zeros(len(text))
        """For each item, the weighted sum of the signals that need no model."""
        self._words_weights = np.zeros(len(text))
        self._passages = passages
        self._breadth = question.breadth
        if passages is None:
            self._add(1 - MEANING_WEIGHT, text)
            return
        for name, signal in {"text": text, **passages.signals}.items():
            self._add(self._weight(name, passages.is_code), signal)

    def scores(self, items: np.ndarray, cosines: np.ndarray | None) -> np.ndarray:
        """The scores of some items, by their words and by their cosines if there are any."""
        scores = self._weighted_means(items, cosines)
        if self._passages is not None:
            scores = self._after_losses(scores, items, self._passages)
        if self.tiers is not None:
            scores = (self.tiers[items] + scores.clip(0, _TOP_OF_A_TIER)) / len(Tier)
        return scores

    def _add(self, weight: np.ndarray | float, signal: np.ndarray) -> None:
        self.by_words += weight * signal
        self._words_weights += weight

    def _weight(self, name: str, is_code: np.ndarray) -> np.ndarray | float:
        signal = SIGNALS[name]
        weight = signal.weight * self._breadth**signal.fading
        weight_in_code = weight * (1 - signal.topic_discount * self._breadth)
        weight_in_prose = 0 if signal.is_for_code_only else weight
        if weight_in_code == weight_in_prose:
            return weight
        return np.where(is_code, weight_in_code, weight_in_prose)

    def _weighted_means(self, items: np.ndarray, cosines: np.ndarray | None) -> np.ndarray:
        sums = self.by_words[items]
        weights = self._words_weights[items]
        if cosines is None:
            return sums / weights
        sums += self.meaning_weight * cosines
        weights += self.meaning_weight
        passages = self._passages
        if passages is not None and passages.files is not None:
            weight = self._weight("file_cosine", passages.is_code[items])
            sums += weight * _file_cosines(cosines, passages.files[items])
            weights += weight
        return sums / weights

    def _after_losses(self, scores: np.ndarray, items: np.ndarray, passages: PassageEvidence) -> np.ndarray:
        is_code = passages.is_code[items]
        scores = _lowered(scores, self._weight("aside", is_code), passages.steps_aside[items])
        scores = _lowered(scores, self._weight("deeper", is_code), passages.steps_deeper[items])
        scores = _with_source_first(scores, passages.steps_aside[items])
        if passages.files is None:
            return scores
        files = passages.files[items]
        earlier_hits = np.minimum(_ranks_in_file(scores, files), _MAX_EARLIER_HITS)
        earlier_hits[files < 0] = 0
        return _lowered(scores, self._weight("further_hit", is_code), earlier_hits)


def _with_source_first(scores: np.ndarray, steps_aside: np.ndarray) -> np.ndarray:
    """The best of what was asked for goes before tests and changelogs, unless it is far behind them."""
    best = scores[steps_aside == 0].max(initial=0)
    gives_way = (steps_aside > 1) & (scores >= best) & (scores * _FAR_BEHIND <= best)
    # They keep their order among themselves.
    return np.where(gives_way, best * (_JUST_BELOW + _KEPT_ORDER * scores), scores)


def _lowered(scores: np.ndarray, loss: np.ndarray | float, times: np.ndarray) -> np.ndarray:
    """Scores that lose a share so many times. A negative score stays, since it would rise."""
    return np.minimum(scores, scores * (1 - loss) ** times)


def _file_cosines(cosines: np.ndarray, files: np.ndarray) -> np.ndarray:
    """For each item, the mean of the best cosines in its file. All that are no passages count as one file."""
    is_among_best = _ranks_in_file(cosines, files) < _FILE_PASSAGES
    groups = files + 1
    sums = np.bincount(groups, cosines * is_among_best)
    counts = np.bincount(groups, is_among_best).clip(1)
    return (sums / counts)[groups]


def _ranks_in_file(scores: np.ndarray, files: np.ndarray) -> np.ndarray:
    """For each item, how many in its file are ahead of it."""
    places = np.arange(len(scores))
    by_file_then_score = files.astype(np.int64) * _SCORE_RANGE - rounded(scores).astype(np.int64)
    # Sorting numbers that end in their place is several times as fast as a stable argsort.
    order = np.sort(by_file_then_score << _PLACE_BITS | places) & ((1 << _PLACE_BITS) - 1)
    opens_file = np.diff(files[order], prepend=-2) != 0
    file_starts = np.maximum.accumulate(places * opens_file)
    ranks = np.empty(len(scores), np.intp)
    ranks[order] = places - file_starts
    return ranks
