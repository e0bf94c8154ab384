"""One tool call: its deadline, its notes, its progress, and the steps that every tool takes."""

import math
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import anyio
import anyio.to_thread

from ..errors import SemanticsError
from ..workers.models.spec import MULTILINGUAL_MODEL
from .index.corpora import Entry
from .index.corpus import Corpus
from .index.embedding import RowRequest, fill
from .runtime import Backend, Runtime
from .sources.document import ReadOptions
from .sources.roots import Roots
from .sources.walk import Walk

T = TypeVar("T")

_ON_THE_LOOP = 500
_HEAVY = 2000
_SCRIPT_SAMPLE = 200


class OutOfTimeError(SemanticsError):
    def __init__(self, work: str, seconds: float) -> None:
        super().__init__(
            f"{work} cannot fit the {seconds:.0f} s limit of a call. Send fewer items at a time, or ask for fewer "
            "groups or results, or run the same job with the `local-semantics` command, which has no limit."
        )


@dataclass
class Progress:
    stage: str = "loading the model"
    done: int = 0
    total: int = 0
    characters_done: int = 0
    characters: int = 0


class Call:
    backend: Backend

    def __init__(self, runtime: Runtime, roots: Roots, seconds: float = math.inf) -> None:
        self.runtime = runtime
        self.roots = roots
        self.seconds = seconds
        self.notes: list[str] = []
        self.progress = Progress()
        self.ended = False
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
            return work()
        threads = self.runtime.heavy_threads if heavy and size > _HEAVY else self.runtime.light_threads
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=threads)

    async def inline(self, texts: Sequence[str], noun: str = "text") -> Entry:
        """Inline texts as a corpus. The library has it only if an earlier call left it incomplete."""
        self.progress.stage = "preparing the texts"
        key, splitter = (noun, *texts), self.backend.splitter
        if kept := self.backend.library.get(key):
            return kept
        is_short = splitter.tokens.surely_fit(*texts)
        read = partial(Corpus.inline, texts, None if is_short else splitter, noun)
        return Entry(key, await self.compute(read, len(texts), heavy=not is_short))

    async def files(self, paths: list[str], recipe: Callable[[Walk], ReadOptions]) -> Entry:
        self.progress.stage = "reading the files"
        walk = await self.compute(partial(Walk, paths, self.roots), 0, heavy=True)
        return await self.backend.library.read(walk, recipe(walk))

    async def embed(
        self, wanted: Sequence[RowRequest], reserve: float, give_up: Callable[[], bool] | None = None
    ) -> None:
        """Wait for vectors until `reserve` seconds are left, or until `give_up`, asked four times a second, says so."""
        progress = self.progress
        progress.stage = "embedding"
        progress.total = sum(len(rows) for _, rows in wanted)

        def arrived(texts: int, characters: int) -> None:
            progress.done += texts
            progress.characters_done += characters

        async def watch(scope: anyio.CancelScope) -> None:
            await anyio.sleep(0.25)
            progress.characters = sum(len(own.corpus.texts[row]) for own, rows in wanted for row in rows.tolist())
            while not (give_up and give_up()):
                await anyio.sleep(0.25)
            scope.cancel()

        with anyio.move_on_after(self.seconds_left - min(reserve, self.seconds / 3)) as scope:
            if give_up is None:
                await fill(self.backend.engine, wanted, arrived)
            else:
                await alongside(partial(fill, self.backend.engine, wanted, arrived), partial(watch, scope))
        progress.stage = "computing"
        self.backend.library.trim()

    async def note_script(self, corpus: Corpus, *others: str) -> None:
        """Say so if most of the text, or of `others`, is in a script that the model cannot read."""
        step = max(1, len(corpus.texts) // _SCRIPT_SAMPLE)
        samples = [
            " ".join([text[:200] for text in texts]) for texts in (corpus.texts[::step], others[:_SCRIPT_SAMPLE])
        ]
        model, tokens = self.backend.model, self.backend.splitter.tokens
        for sample in samples:
            is_nearly_ascii = len(sample.encode("ascii", "ignore")) >= 0.9 * len(sample)
            if is_nearly_ascii or model.name == MULTILINGUAL_MODEL:
                continue
            if script := await self.compute(partial(tokens.unreadable_script, sample), 0, heavy=True):
                self.notes.append(
                    f"Much of the text is in {script} script, which this model cannot read well, so its cosines are "
                    f"unreliable. Start the server with MCP_SEMANTICS_MODEL={MULTILINGUAL_MODEL}."
                )
                return


async def alongside(main: Callable[[], Awaitable[T]], companion: Callable[[], Coroutine[Any, Any, object]]) -> T:
    """Run `companion` for as long as `main` runs. A failure of `main` comes out as itself, not in a group."""
    outcome: list[T] = []
    failure: Exception | None = None
    async with anyio.create_task_group() as group:
        group.start_soon(companion)
        try:
            outcome.append(await main())
        except Exception as error:
            failure = error
        group.cancel_scope.cancel()
    if failure:
        raise failure
    return outcome[0]
