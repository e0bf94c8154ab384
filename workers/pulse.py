"""Telling a frozen process from one that is merely slow."""

import sys
from contextlib import suppress

STALL_SECONDS = 10
"""A worker that uses no CPU for this long is frozen."""


class Pulse:
    """Is checked once a second. Checks are counted, not read off the clock, so that a laptop's sleep is no stall."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._cpu_seconds: float | None = None
        self._still_checks = 0
        self.checks = 0

    @property
    def is_frozen(self) -> bool:
        return self._still_checks >= STALL_SECONDS

    def restart(self) -> None:
        self._cpu_seconds = None
        self._still_checks = 0
        self.checks = 0

    def check_idle(self) -> None:
        # A reading opens files. While the process has no descriptor left, there is none, and nothing is counted.
        with suppress(OSError):
            self._count(is_still=_is_suspended(self._pid))

    def check_busy(self) -> None:
        self.checks += 1
        # Most batches are over before a second check, and never need the reading.
        if self.checks == 1:
            return
        before = self._cpu_seconds
        with suppress(OSError):
            self._cpu_seconds = _cpu_seconds(self._pid)
            self._count(is_still=before is not None and before == self._cpu_seconds)

    def _count(self, *, is_still: bool) -> None:
        if is_still:
            self._still_checks += 1
        else:
            self._still_checks = 0


def _is_suspended(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


def _cpu_seconds(pid: int) -> float | None:
    import psutil

    try:
        process = psutil.Process(pid)
        family = [process]
        if sys.platform == "win32":
            # A virtual environment's python.exe is a launcher, and its child does the work.
            family += process.children()
        times = [member.cpu_times() for member in family]
    except psutil.Error:
        return None
    return sum(used.user + used.system for used in times)
