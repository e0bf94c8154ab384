"""One thread sums in one order, so the maths gives the same bits on any number of cores."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from ...workers.cores import default_workers

T = TypeVar("T")
Part = TypeVar("Part")

_lock = threading.Lock()
_limits: list[Any] = []


def one_math_thread(work: Callable[[], T]) -> T:
    """Run work with BLAS on one thread.

    Our processes start that way. In another program the limit holds only while some of our maths runs.
    """
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return work()
    with _lock:
        if _limits:
            _limits.append(_limits[0])
        else:
            _limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        return work()
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


def on_all_cores(work: Callable[[Part], T], parts: Iterable[Part]) -> list[T]:
    """Each part is done by one thread, so its result is the same however many there are."""
    with ThreadPoolExecutor(default_workers()) as threads:
        return list(threads.map(work, parts))


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
