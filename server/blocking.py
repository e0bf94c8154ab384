"""`Semantics`: the Python interface for programs that are not async."""

import atexit
import os
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any, Self, TypeVar

import anyio
import numpy as np
from anyio.from_thread import BlockingPortal

from ..errors import SemanticsError
from .api import AsyncSemantics
from .tools.classify.answer import ClassifyAnswer
from .tools.cluster.answer import ClusterAnswer
from .tools.compare.answer import CompareAnswer
from .tools.search.answer import SearchAnswer

T = TypeVar("T")


class _Loop:
    """An event loop on its own thread, which keeps an `AsyncSemantics` open.

    anyio's start_blocking_portal would do, but at the exit of a forked process it waits for a thread that is not there.
    """

    def __init__(self, inner: AsyncSemantics) -> None:
        opened = Future[BlockingPortal]()

        async def keep_open() -> None:
            async with BlockingPortal() as portal, inner:
                opened.set_result(portal)
                await portal.sleep_until_stopped()

        self._pid = os.getpid()
        self._thread = threading.Thread(target=anyio.run, args=[keep_open], daemon=True)
        self._thread.start()
        self.portal = opened.result()

    @property
    def is_inherited(self) -> bool:
        return self._pid != os.getpid()

    def stop(self) -> None:
        self.portal.call(self.portal.stop)
        self._thread.join()


class Semantics:
    """`AsyncSemantics` on a thread of its own, so that it works from any thread and inside a running event loop."""

    def __init__(self, **settings: Any) -> None:
        self._inner = AsyncSemantics(**settings)
        self._loop: _Loop | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End its processes and write its caches. A later call opens it again."""
        if self._loop and self._loop.is_inherited:
            return
        with self._opening:
            loop = self._loop
            self._loop = None
            atexit.unregister(self.close)
            if loop:
                loop.stop()

    def search(
        self, query: str | None = None, documents: Iterable[str] | None = None, **arguments: Any
    ) -> SearchAnswer:
        """The passages, rows or documents that best match `query`."""
        return self._run(partial(self._inner.search, query, documents, **arguments))

    def compare(self, texts: Iterable[str] | None = None, **arguments: Any) -> CompareAnswer:
        """Close pairs, repeats and the odd one out, or each text's closest in a second list."""
        return self._run(partial(self._inner.compare, texts, **arguments))

    def cluster(self, texts: Iterable[str] | None = None, **arguments: Any) -> ClusterAnswer:
        """The texts in groups, by topic."""
        return self._run(partial(self._inner.cluster, texts, **arguments))

    def classify(
        self, texts: Iterable[str] | None = None, labels: Iterable[str] | None = None, **arguments: Any
    ) -> ClassifyAnswer:
        """The best of `labels` for each text."""
        return self._run(partial(self._inner.classify, texts, labels, **arguments))

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        """float32, one unit row for each text. A text past the model's window gives the mean of its parts."""
        return self._run(partial(self._inner.embed, texts))

    def status(self) -> dict[str, Any]:
        """The engine, its workers and its caches. Starts nothing."""
        return self._run(self._inner.status)

    def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        if self._loop and self._loop.is_inherited:
            raise SemanticsError("This Semantics was opened before a fork. Make a new one in this process.")
        with self._opening:
            if self._loop is None:
                self._loop = _Loop(self._inner)
                # Later in the exit, its thread would be frozen and the wait for it endless.
                atexit.register(self.close)
            future = self._loop.portal.start_task_soon(work)
        try:
            return future.result()
        finally:
            # After Ctrl-C the work must not go on.
            future.cancel()
