"""The same way in, for programs that are not async."""

import atexit
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any, Self, TypeVar

import anyio.from_thread
import numpy as np

from .answers.types import ClassifyAnswer, ClusterAnswer, CompareAnswer, SearchAnswer
from .api import AsyncSemantics

T = TypeVar("T")


class Semantics:
    """`AsyncSemantics` on a thread of its own, so that it works from any thread and inside a running event loop."""

    def __init__(self, **settings: Any) -> None:
        self._inner = AsyncSemantics(**settings)
        self._stack = ExitStack()
        self._portal: anyio.from_thread.BlockingPortal | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends its own processes and writes its caches. A later call opens it again."""
        with self._opening:
            self._portal = None
            atexit.unregister(self.close)
            self._stack.close()

    def search(self, query: str, documents: Iterable[str] | None = None, **arguments: Any) -> SearchAnswer:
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
        with self._opening:
            if self._portal is None:
                self._portal = self._stack.enter_context(anyio.from_thread.start_blocking_portal())
                self._stack.enter_context(self._portal.wrap_async_context_manager(self._inner))
                # Later in the exit, its thread would be frozen and the wait for it endless.
                atexit.register(self.close)
            future = self._portal.start_task_soon(work)
        try:
            return future.result()
        finally:
            # After Ctrl-C the work must not go on.
            future.cancel()
