"""Read the rest of a folder that is being worked in, so that its later questions need not wait for the model.

It only fills caches. What a search reads is chosen as before, so no answer changes.
"""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress

import anyio
import anyio.to_thread
import numpy as np
from anyio.abc import TaskGroup

from ..items.corpus import Corpus
from ..items.units import units_of
from ..settings import Settings
from .embedder import Embedder

FIRST_QUESTION = 4
_QUIET_SECONDS = 0.3
_ITEMS_AT_ONCE = 48
_BYTES_OF_AN_ITEM = 4000
"""Two vectors, with what the caches keep beside them."""
_MOST_FOLDERS = 1000


class ReadAhead:
    """Reads one corpus at a time: the one that was last asked about."""

    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        # A service may bill for each text, and a cluster's cores are not ours to fill.
        self._is_on = settings.read_ahead and settings.encoder not in ("remote", "ray")
        # Half of a cache is left for other work.
        self._most_items = max(settings.disk_mb, settings.cache_mb) * 2**20 / 2 / _BYTES_OF_AN_ITEM
        self._group = group
        self._questions = Counter[Hashable]()
        self._last_asked = 0.0
        self._corpus: Corpus | None = None
        self._scope = anyio.CancelScope()

    def hear_of_question(self, corpus: Corpus, embedder: Embedder) -> None:
        """Of one for which the model read only a shortlist."""
        if len(self._questions) > _MOST_FOLDERS:
            self._questions.clear()
        self._questions[corpus.key] += 1
        self._last_asked = anyio.current_time()
        is_wanted = self._is_on and self._questions[corpus.key] >= FIRST_QUESTION and len(corpus) <= self._most_items
        if is_wanted and corpus is not self._corpus:
            self._scope.cancel()
            self._corpus = corpus
            self._scope = anyio.CancelScope()
            self._group.start_soon(self._read, corpus, embedder, self._scope)

    async def _read(self, corpus: Corpus, embedder: Embedder, scope: anyio.CancelScope) -> None:
        # The next live call meets the same failure, and has somebody to tell.
        with scope, suppress(Exception):
            # A question's shortlist also takes the vectors of the words that are near its own.
            words = await anyio.to_thread.run_sync(embedder.words.every_word)
            has_room = len(corpus) + len(words) <= self._most_items
            parts = [corpus, Corpus.inline(words)] if words and has_room else [corpus]
            for part in parts:
                if not await self._has_read(part, embedder):
                    break
            else:
                return
        if self._corpus is corpus:
            self._corpus = None

    async def _has_read(self, corpus: Corpus, embedder: Embedder) -> bool:
        """False if it gave up to spare a battery."""
        for start in range(0, len(corpus), _ITEMS_AT_ONCE):
            while anyio.current_time() < self._last_asked + _QUIET_SECONDS:
                await anyio.sleep(_QUIET_SECONDS)
            if await anyio.to_thread.run_sync(_is_on_battery):
                return False
            items = np.arange(start, min(start + _ITEMS_AT_ONCE, len(corpus)))
            await embedder.warm(corpus, items)
            await anyio.to_thread.run_sync(_prepare_units, corpus, items)
        return True


def _prepare_units(corpus: Corpus, items: np.ndarray) -> None:
    for owner in set(corpus.owners[items].tolist()):
        units = units_of(corpus.documents[owner])
        if units:
            units.prepare()


def _is_on_battery() -> bool:
    import psutil

    battery = psutil.sensors_battery() if hasattr(psutil, "sensors_battery") else None
    return battery is not None and battery.power_plugged is False
