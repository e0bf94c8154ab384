"""Search: how the cosine and the words of a query make one score, and which items lead by it."""

import re
from typing import NamedTuple

import numpy as np

from .terms import literals, query_terms
from .vectors import Checkpoint, rounded

MEANING_WEIGHT = 0.6

_OF_PASSAGE = {"text": 0.3, "section": 0.4, "opens": 0.05}
_OF_FILE = {"file_text": 0.4, "path": 0.3, "name": 0.2}
_DEFINES = 0.6
_FILE_COSINE = 0.4
_FILE_PASSAGES = 3
_FURTHER_HIT_LOSS = 0.5
_MAX_EARLIER = 4
_SHAPED_LIKE_A_NAME = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_")
_MAX_NAMES = 8
_DECLARES = frozenset("class def fn func function interface struct enum trait".split())


class Question(NamedTuple):
    text: str
    terms: list[str]
    literals: list[str]
    names: list[str]
    """The names of code that it spells out."""

    @property
    def breadth(self) -> float:
        """1 for a topic or for how something works, which is a file's matter. A long description means a few lines."""
        return 1 if self.text.lower().startswith("how ") else min(1, 2 / max(len(self.terms), 1))

    @classmethod
    def of(cls, text: str) -> "Question":
        words = re.findall(r"[\w$]+", text)
        is_symbol = len(text.split()) == 1 + (text.partition(" ")[0] in _DECLARES)
        names = (
            words[-1:] if is_symbol else [w for w in words if _SHAPED_LIKE_A_NAME.search(w) or f"{w}(" in text[:500]]
        )
        return cls(text, query_terms(text), literals(text), list(dict.fromkeys(names))[:_MAX_NAMES])


class Evidence(NamedTuple):
    """For each item, from 0 to 1. Rows and inline texts have only the first."""

    text: np.ndarray
    section: np.ndarray | float = 0
    """The query's words in the headings or definitions around it."""
    opens: np.ndarray | float = 0
    """Whether it begins its section, where a reader would start."""
    defines: np.ndarray | float = 0
    """Whether it defines a name that the query spells out."""
    file_text: np.ndarray | float = 0
    path: np.ndarray | float = 0
    name: np.ndarray | float = 0
    """The share of its file's name that the query holds."""
    standing: np.ndarray | None = None
    """A factor for what its file is for."""


class Scorer:
    """All parts keep their own scale. Scaling to the best hit would make a poor one look good."""

    def __init__(self, question: Question, evidence: Evidence, files: np.ndarray | None) -> None:
        """`files` has the file of each passage, and -1 for any other item. None if there is one file."""
        self._files = None if evidence.standing is None else files
        self._standing = evidence.standing
        self._topic = question.breadth
        parts = [(1 - MEANING_WEIGHT, evidence.text)]
        if evidence.standing is not None:
            of_file = {name: weight * self._topic * (files is not None) for name, weight in _OF_FILE.items()}
            weights = _OF_PASSAGE | of_file | {"defines": _DEFINES * self._topic * bool(question.names)}
            parts = [(weight, getattr(evidence, name)) for name, weight in weights.items()]
        self.words = np.asarray(sum(weight * signal for weight, signal in parts))
        self._most = sum(weight for weight, _ in parts)

    def scores(self, items: np.ndarray, cosines: np.ndarray | None) -> np.ndarray:
        """Of some items, by their words and any cosines. Each further hit in a file counts for less."""
        scores, most = self.words[items], self._most
        files = None if self._files is None else self._files[items]
        if cosines is not None:
            scores, most = scores + MEANING_WEIGHT * cosines, most + MEANING_WEIGHT
        if cosines is not None and files is not None:
            # A file that is about the topic has several close passages, and not one by chance. Rows count as one file.
            is_among_best = _places_in_file(cosines, files) < _FILE_PASSAGES
            means = np.bincount(files + 1, cosines * is_among_best) / np.bincount(files + 1, is_among_best).clip(1)
            weight = _FILE_COSINE * self._topic
            scores, most = scores + weight * means[files + 1], most + weight
        scores = scores / most
        if self._standing is not None:
            scores = np.minimum(scores, scores * self._standing[items])
        if files is None:
            return scores
        earlier = np.minimum(_places_in_file(scores, files), _MAX_EARLIER) * (files >= 0)
        return np.minimum(scores, scores * (1 - _FURTHER_HIT_LOSS * self._topic) ** earlier)


def _places_in_file(scores: np.ndarray, files: np.ndarray) -> np.ndarray:
    """For each item, how many in its file are ahead of it."""
    order = np.argsort(files.astype(np.int64) * 40_000 - rounded(scores).astype(np.int64), kind="stable")
    places = np.empty(len(scores), np.intp)
    places[order] = np.arange(len(scores)) - np.searchsorted(files[order], files[order])
    return places


def best_windows(window_scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each item's highest score."""
    return window_scores if len(window_scores) == len(starts) - 1 else np.maximum.reduceat(window_scores, starts[:-1])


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
