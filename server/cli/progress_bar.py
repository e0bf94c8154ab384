"""The bar that a person sees while a job takes its time."""

import sys
import time
from contextlib import ExitStack
from typing import Any

REFRESH_SECONDS = 0.2

_QUIET_SECONDS = 0.5


class ProgressBar(ExitStack):
    """It shows only on a terminal, and only after a moment. Use it in `with`."""

    def __init__(self) -> None:
        super().__init__()
        self._appears_at = time.monotonic() + _QUIET_SECONDS
        self._bar: Any = None

    def show(self, stage: str, done: int, total: int) -> None:
        if not sys.stderr.isatty() or time.monotonic() < self._appears_at:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = self.enter_context(tqdm(unit=" texts", leave=False, mininterval=0, miniters=0, smoothing=0.05))
        self._bar.total = total or None
        self._bar.set_description(stage, refresh=False)
        self._bar.update(done - self._bar.n)
