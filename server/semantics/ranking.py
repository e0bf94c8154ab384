"""Search: how the cosine and the words of a query make one score, and which items lead by it."""

import re
from typing import NamedTuple

import numpy as np

from .terms import literals, query_terms
from .vectors import Checkpoint, rounded

MEANING_WEIGHT = 0.6

_FURTHER_HIT = 0.8
_SHAPED_LIKE_A_NAME = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_")
_MAX_NAMES = 8


class Question(NamedTuple):
    text: str
    terms: list[str]
    literals: list[str]
    names: list[str]
    """The names of code that it spells out."""

    @classmethod
    def of(cls, text: str) -> "Question":
        words = re.findall(r"[\w$]+", text)
        is_symbol = len(text.split()) == 1
        names = (
            words[-1:] if is_symbol else [w for w in words if _SHAPED_LIKE_A_NAME.search(w) or f"{w}(" in text[:500]]
        )
        return cls(text, query_terms(text), literals(text), list(dict.fromkeys(names))[:_MAX_NAMES])


class Evidence(NamedTuple):
    """For each item, from 0 to 1. Rows and inline texts have only the first."""

    text: np.ndarray
    section: np.ndarray | float = 0
    """The query's words in the headings or definitions around it."""
    defines: np.ndarray | float = 0
    file_text: np.ndarray | float = 0
    file_defines: np.ndarray | float = 0
    path: np.ndarray | float = 0
    name: np.ndarray | float = 0
    """The share of its file's name that the query holds."""
    standing: np.ndarray | None = None
    """A factor for what its file is for."""


class Scorer:
    """All parts keep their own scale. Scaling to the best hit would make a poor one look good."""

    def __init__(self, question: Question, evidence: Evidence, files: np.ndarray | None) -> None:
        """`files` has the file of each passage, and -1 for any other item."""
        self._files = files
        self._standing = evidence.standing
        self.words, self._most = (1 - MEANING_WEIGHT) * evidence.text, 1 - MEANING_WEIGHT
        if evidence.standing is not None:
            # A few words name a topic, which is a file's matter. A sentence describes a few lines.
            topic = min(1, W["len"] / max(len(question.terms), 1)) ** W["pow"]
            parts = [(W["section"], evidence.section), (W["defines"] * bool(question.names) * topic, evidence.defines)]
            parts += [(W[n] * topic, getattr(evidence, n)) for n in ("file_text", "file_defines", "path", "name")]
            self.words = self.words + sum(weight * signal for weight, signal in parts)
            self._most += sum(weight for weight, _ in parts)
            self._further_hit = 1 - W["decay"] * topic

    def scores(self, items: np.ndarray, cosines: np.ndarray | None) -> np.ndarray:
        """Of some items, by their words and any cosines. Each further hit in a file counts for less."""
        if cosines is None:
            scores = self.words[items] / self._most
        else:
            scores = (MEANING_WEIGHT * cosines + self.words[items]) / (MEANING_WEIGHT + self._most)
        if self._standing is None:
            return scores
        scores = np.minimum(scores, scores * self._standing[items])
        if self._files is None:
            return scores
        files = self._files[items]
        order = np.lexsort((-rounded(scores), files))
        earlier = np.empty(len(items))
        earlier[order] = np.arange(len(items)) - np.searchsorted(files[order], files[order])
        return np.minimum(scores, scores * self._further_hit ** (np.minimum(earlier, W["cap"]) * (files >= 0)))


W = dict(
    len=4, pow=1, section=0.15, defines=0.5, file_text=0.4, file_defines=0.2, path=0.3, name=0.15, decay=0.3, cap=4
)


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
