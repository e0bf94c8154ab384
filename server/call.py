"""What belongs to one call: its deadline, its notes, its progress, and its ways to run blocking work."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import anyio
import anyio.to_thread

from ..errors import SemanticsError
from .files.roots import Roots
from .files.walk import Walk
from .maths.threads import one_math_thread

T = TypeVar("T")
Stage = Literal["loading the model", "reading the files", "embedding", "computing"]

FEW_ITEMS = 500
"""One pass over so many items takes less time than handing it to a thread."""

_MANY_ITEMS = 2000
_SHORT_WORK_THREADS = 8
_USABLE_SHARE = 0.96
"""Of a call's time. The rest is for sending the answer."""


class OutOfTimeError(SemanticsError):
    """Work that cannot end within a call's time."""

    def __init__(self, work: str, seconds: float) -> None:
        super().__init__(
            f"{work} cannot fit the {seconds:.0f} s limit of a call. Send fewer items at a time, or ask for fewer "
            "groups or results, or run the same job with the `local-semantics` command, which has no limit."
        )


@dataclass
class Progress:
    """How far a call has come."""

    stage: Stage = "computing"
    done: int = 0
    total: int = 0
    detail: str = ""
    """More on the stage, such as how far a download is."""

    def begin(self, stage: Stage, total: int) -> None:
        self.stage = stage
        self.done = 0
        self.total = total


class Threads:
    """The threads that all calls share. Long work has its own, so that it cannot hold up short work."""

    def __init__(self, cores: int) -> None:
        self.for_short_work = anyio.CapacityLimiter(_SHORT_WORK_THREADS)
        self.for_long_work = anyio.CapacityLimiter(max(2, cores))


class Call:
    """One request, from its arrival to its answer."""

    def __init__(self, threads: Threads, roots: Roots, seconds: float = math.inf) -> None:
        self.roots = roots
        self.seconds = seconds
        self.notes: list[str] = []
        self.one_time_notes: set[str] = set()
        """Those that the caller has had, in this call or an earlier one."""
        self.progress = Progress()
        self.walks: list[Walk] = []
        """The files that the answer rests on."""
        self.coverage: list[tuple[str, int]] = []
        """Which models the answer rests on, and how much they had read."""
        self.publish: Callable[[Path], str] = str
        """Gives the name by which the caller can get at a result file."""
        self.used_multilingual = False
        self.lacks_multilingual = False
        """It needed that model, and could not have it."""
        self.is_bulk = False
        """It is a streamed job, which must not hold up other callers or push their vectors out of the caches."""
        self.ended = False
        self.seconds_for_maths = seconds
        self._threads = threads
        self._deadline = time.monotonic() + seconds * _USABLE_SHARE

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def note_once(self, *notes: str) -> None:
        self.notes += [note for note in dict.fromkeys(notes) if note not in self.notes]

    def note_one_time(self, note: str) -> None:
        """Say what no later answer to this caller need repeat."""
        if note not in self.one_time_notes:
            self.one_time_notes.add(note)
            self.notes.append(note)

    def check_cancelled(self) -> None:
        """Stop work in a thread once nobody waits for it."""
        if self.ended:
            raise SemanticsError("The call has ended.")

    def on_loop(self, work: Callable[[], T]) -> T:
        """Run work here and now. Every other call waits meanwhile, so it must be slight."""
        return one_math_thread(work)

    async def in_thread(self, work: Callable[[], T], *, items: int = 0) -> T:
        """Run blocking work in a thread. `items` is how many it goes through, which tells long work from short."""
        is_long = items > _MANY_ITEMS
        threads = self._threads.for_long_work if is_long else self._threads.for_short_work
        return await anyio.to_thread.run_sync(one_math_thread, work, abandon_on_cancel=True, limiter=threads)
