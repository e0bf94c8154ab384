"""One thread sums in one order, so the maths gives the same bits on any number of cores."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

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


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
