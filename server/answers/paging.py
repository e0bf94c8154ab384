"""Keeps the pages of one answer together."""

import hashlib
from collections.abc import Hashable
from typing import NamedTuple

from ..call import Call
from ..files.walk import Walk
from ..lru import Lru
from .fitting import Answers

_KEPT_ANSWERS = 4
_KEPT_BASES = 2000
_START_AGAIN = "so this page does not continue the earlier ones. Start again at offset=0."


class _Basis(NamedTuple):
    """What an answer rested on."""

    files: bytes
    coverage: tuple[Hashable, ...]


class _Kept(NamedTuple):
    walks: list[Walk]
    answers: Answers


class Pages:
    """Remembers first pages, so that a later one is of the same answer or says that it is not.

    An answer's key stands for a tool with all its arguments but `offset` and `max_chars`.
    """

    def __init__(self) -> None:
        self._kept = Lru[bytes, _Kept](_KEPT_ANSWERS)
        self._bases = Lru[bytes, _Basis](_KEPT_BASES)

    async def recall(self, call: Call, key: bytes) -> Answers | None:
        """The answers that the first page came from, if they were complete and no file has changed."""
        kept = self._kept.get(key)
        if kept is None:
            return None
        is_current = await call.in_thread(lambda: all(walk.is_current() for walk in kept.walks))
        return kept.answers if is_current else None

    async def note_any_change(self, call: Call, key: bytes) -> None:
        """For a later page that was computed anew: say so if it is of another answer than the first page."""
        first = self._bases.get(key)
        if first is None:
            return
        now = await call.in_thread(lambda: _basis_of(call))
        if now.files != first.files:
            call.notes.insert(0, f"The files changed after the first page, {_START_AGAIN}")
        elif now.coverage != first.coverage:
            call.notes.insert(0, f"More was embedded after the first page, {_START_AGAIN}")

    async def remember(self, call: Call, key: bytes, answers: Answers, *, is_first: bool) -> None:
        """Note what an answer that has further pages rested on."""
        if is_first or self._bases.get(key) is None:
            basis = await call.in_thread(lambda: _basis_of(call))
            self._bases.put(key, basis)
        self._kept.remove(key)
        if answers.report.complete:
            self._kept.put(key, _Kept(call.walks, answers))

    def forget(self, key: bytes) -> None:
        """For an answer that came whole."""
        self._kept.remove(key)
        self._bases.remove(key)

    @property
    def is_empty(self) -> bool:
        return not self._bases


def _basis_of(call: Call) -> _Basis:
    digest = hashlib.blake2b(digest_size=16)
    for walk in call.walks:
        for file in walk.files:
            digest.update(ascii((file.real, file.stamp)).encode())
    return _Basis(digest.digest(), tuple(call.coverage))
