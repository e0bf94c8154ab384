"""What belongs to one call: its deadline, its notes, its progress, and its way to run blocking work."""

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
from .semantics.threads import one_math_thread

T = TypeVar("T")

_ON_THE_LOOP = 500
_HEAVY = 2000


class OutOfTimeError(SemanticsError):
    def __init__(self, work: str, seconds: float) -> None:
        super().__init__(
            f"{work} cannot fit the {seconds:.0f} s limit of a call. Send fewer items at a time, or ask for fewer "
            "groups or results, or run the same job with the `local-semantics` command, which has no limit."
        )


@dataclass
class Progress:
    stage: Literal["loading the model", "reading the files", "embedding", "computing"] = "loading the model"
    done: int = 0
    total: int = 0


class Threads:
    """Long work has threads of its own, so that it cannot hold up short work."""

    def __init__(self, cores: int) -> None:
        self.light = anyio.CapacityLimiter(8)
        self.heavy = anyio.CapacityLimiter(max(2, cores))


class Context:
    def __init__(self, threads: Threads, roots: Roots, seconds: float = math.inf) -> None:
        self.roots = roots
        self.seconds = seconds
        self.notes: list[str] = []
        self.progress = Progress()
        self.walks: list[Walk] = []
        """The files that the answer rests on."""
        self.publish: Callable[[Path], str] = str
        """The name by which the caller can get at a result file."""
        self.ended = False
        self.seconds_for_maths = seconds
        self._threads = threads
        # A little is kept back for sending the answer.
        self._deadline = time.monotonic() + seconds * 0.96

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def checkpoint(self) -> None:
        """Stops work in a thread once nobody waits for it."""
        if self.ended:
            raise SemanticsError("The call has ended.")

    async def compute(self, work: Callable[[], T], size: int, *, heavy: bool = False) -> T:
        """Run blocking work on `size` items. The smallest takes less time than a hand-over to a thread would."""
        if size <= _ON_THE_LOOP and not heavy:
            return one_math_thread(work)
        threads = self._threads.heavy if heavy and size > _HEAVY else self._threads.light
        return await anyio.to_thread.run_sync(one_math_thread, work, abandon_on_cancel=True, limiter=threads)
