"""Array steps that every tool shares."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

CancelCheck = Callable[[], None]
"""Called between steps of long work. It raises to stop it."""


class Rows(Protocol):
    """An array, or a file that is read like one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, wanted: slice | np.ndarray, /) -> np.ndarray: ...


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows scaled to length 1."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.maximum(lengths, np.float32(1e-12))


def rounded(scores: np.ndarray) -> np.ndarray:
    """Scores in ten-thousandths. Ranking uses these, so that scores which read the same are a tie."""
    return np.rint(scores * np.float32(10_000))


def in_ten_thousandths(cut_off: float) -> float:
    return round(cut_off * 10_000, 6)


def shown(ten_thousandths: float | np.floating) -> float:
    return int(ten_thousandths) / 10_000


def all_shown(ten_thousandths: np.ndarray) -> list[float]:
    return (ten_thousandths.astype(np.int64) / 10_000).tolist()


def top(scores: np.ndarray, k: int) -> np.ndarray:
    """The places of the `k` highest, best first. Ties go to the lower place."""
    if k < len(scores):
        least = np.partition(scores, -k)[-k]
        better = np.flatnonzero(scores > least)
        tied = np.flatnonzero(scores == least)
        places = np.concatenate([better, tied[: k - len(better)]])
    else:
        places = np.arange(len(scores))
    return places[np.argsort(-scores[places], kind="stable")]


class Best:
    """The few items with the highest values, of any number that are offered in order. An earlier item wins a tie."""

    def __init__(self, count: int) -> None:
        self.indices = np.empty(0, np.intp)
        """The best first."""
        self._values = np.empty(0)
        self._count = count

    def offer(self, indices: np.ndarray, values: np.ndarray) -> None:
        indices = np.concatenate([self.indices, indices])
        values = np.concatenate([self._values, values])
        best = top(values, self._count) if self._count else []
        self.indices = indices[best]
        self._values = values[best]


def members_by(groups: np.ndarray) -> dict[int, np.ndarray]:
    """For each group that occurs, its positions in order."""
    order = np.argsort(groups, kind="stable")
    present, starts = np.unique(groups[order], return_index=True)
    return dict(zip(present.tolist(), np.split(order, starts[1:]), strict=False))


def sums_by(groups: np.ndarray, rows: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The sum of the rows in each of `count` groups."""
    sums = np.zeros((count, rows.shape[1]), np.float32)
    for group, members in members_by(groups).items():
        if weights is None:
            sums[group] = rows[members].sum(axis=0)
        else:
            sums[group] = weights[members] @ rows[members]
    return sums


def item_means(vectors: np.ndarray, rows: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One vector for each item: its only window's, or the weighted mean of its windows."""
    means = vectors[rows[starts[:-1]]]
    for item in np.flatnonzero(np.diff(starts) > 1):
        windows = slice(starts[item], starts[item + 1])
        means[item] = unit(weights[windows] @ vectors[rows[windows]])
    return means
