"""How fast vectors arrive, and so how long the rest will take."""

import time
from collections import deque
from typing import NamedTuple

import numpy as np

_SECONDS_BETWEEN_MARKS = 0.05
_RECENT_SECONDS = 3
_LEAST_MARKS = 4
_LEAST_SECONDS = 0.75


class _Mark(NamedTuple):
    time: float
    done: int


class Pace:
    """The recent progress toward a total."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._marks: deque[_Mark] = deque(maxlen=64)

    def mark(self, is_done: np.ndarray) -> None:
        now = time.monotonic()
        if not self._marks or now > self._marks[-1].time + _SECONDS_BETWEEN_MARKS:
            self._marks.append(_Mark(now, int(np.count_nonzero(is_done))))

    def seconds_to_go(self) -> float:
        """By the last few seconds. 0 while it is too early to say."""
        since = time.monotonic() - _RECENT_SECONDS
        recent = [mark for mark in self._marks if mark.time > since]
        if len(recent) < _LEAST_MARKS:
            return 0
        # The first mark may be of cached vectors, which come at once.
        first = recent[1]
        last = recent[-1]
        seconds = last.time - first.time
        if seconds < _LEAST_SECONDS:
            return 0
        seconds_for_each = seconds / max(last.done - first.done, 1)
        return (self._total - last.done) * seconds_for_each
