"""Watch the time and the memory that a reader process takes for one batch."""

from typing import NamedTuple

import anyio

from .. import limits

_CHECK_SECONDS = 0.1
_BUSY_SHARE = 0.1
"""A reader that had less of a CPU than this was waiting for its file, not parsing it."""


class Failure(NamedTuple):
    """Why a reader process gave no documents."""

    cause: str
    """It follows the word "it", for the file."""
    may_heal: bool


STOPPED = Failure("stopped its reader", may_heal=True)


async def watch(pid: int, seconds: float) -> Failure:
    """Return once the process is past a limit. While it is within them, this waits until it is cancelled."""
    import psutil

    first_cpu_seconds: float | None = None
    cpu_seconds = 0.0
    with anyio.move_on_after(seconds):
        while True:
            await anyio.sleep(_CHECK_SECONDS)
            try:
                process = psutil.Process(pid)
                # On Windows a virtual environment's python.exe is a launcher, and its child does the work.
                family = [process, *process.children()] if psutil.WINDOWS else [process]
                memory = sum(member.memory_info().rss for member in family)
                cpu_seconds = sum(member.cpu_times().user for member in family)
            except (psutil.Error, OSError):
                continue
            if memory > limits.PARSER_BYTES:
                return Failure(f"needs over {limits.PARSER_BYTES >> 20:,} MB of memory", may_heal=False)
            if first_cpu_seconds is None:
                first_cpu_seconds = cpu_seconds
    was_waiting = cpu_seconds - (first_cpu_seconds or 0) < _BUSY_SHARE * seconds
    return Failure(f"takes over {seconds:.0f} s to parse", may_heal=was_waiting)
