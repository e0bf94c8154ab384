"""The one way in, for MCP, the command line and Python."""

import math
import os
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self, cast

import anyio
import numpy as np

from ..errors import InputError, SemanticsError
from .answers.files import handed_out
from .answers.paging import Answers
from .answers.types import ClassifyAnswer, ClusterAnswer, CompareAnswer, SearchAnswer
from .context import Context, OutOfTimeError, Threads
from .embedding.index import STILL_READING
from .files.roots import Roots
from .files.walk import Walk
from .runtime import Runtime
from .settings import Settings
from .tasks import companions
from .tools.arguments import Arguments
from .tools.catalogue import TOOLS
from .tools.steps import embed_items
from .wording import well_formed

_PAGED_ANSWERS = 4
_STILL_BUSY = {
    "loading the model": "The model is still downloading, and that goes on. Call again in a minute.",
    "reading the files": STILL_READING,
}


class AsyncSemantics:
    """Keywords are the settings in lower case. Use it in `async with`."""

    def __init__(self, **settings: Any) -> None:
        self.settings = Settings.load(**settings)
        self._real_cache_dir = os.path.realpath(self.settings.cache_dir)
        self._stack = AsyncExitStack()
        self._runtime: Runtime | None = None
        self._calls: set[anyio.CancelScope] = set()
        self._paged: OrderedDict[str, tuple[list[Walk], Answers]] = OrderedDict()

    async def __aenter__(self) -> Self:
        self._threads = Threads(self.settings.workers)
        self._runtime = Runtime(self.settings, await self._stack.enter_async_context(companions()))
        return self

    async def __aexit__(self, *failure: Any) -> bool | None:
        self._runtime = None
        # They need the engine to take back their requests.
        with anyio.CancelScope(shield=True):
            while self._calls:
                for call in self._calls:
                    call.cancel()
                await anyio.sleep(0.001)
        return await self._stack.__aexit__(*failure)

    async def search(self, query: str, documents: Iterable[str] | None = None, **arguments: Any) -> SearchAnswer:
        """The passages, rows or documents that best match `query`."""
        return cast(SearchAnswer, await self._whole("semantic_search", query=query, documents=documents, **arguments))

    async def compare(self, texts: Iterable[str] | None = None, **arguments: Any) -> CompareAnswer:
        """Close pairs, repeats and the odd one out, or each text's closest in a second list."""
        return cast(CompareAnswer, await self._whole("compare_texts", texts=texts, **arguments))

    async def cluster(self, texts: Iterable[str] | None = None, **arguments: Any) -> ClusterAnswer:
        """The texts in groups, by topic."""
        return cast(ClusterAnswer, await self._whole("cluster_texts", texts=texts, **arguments))

    async def classify(
        self, texts: Iterable[str] | None = None, labels: Iterable[str] | None = None, **arguments: Any
    ) -> ClassifyAnswer:
        """The best of `labels` for each text."""
        return cast(ClassifyAnswer, await self._whole("classify_texts", texts=texts, labels=labels, **arguments))

    async def embed(self, texts: Iterable[str]) -> np.ndarray:
        """float32, one unit row for each text. A text past the model's window gives the mean of its parts."""
        given = None if isinstance(texts, str) or not isinstance(texts, Iterable) else list(texts)
        if given is None or not all(isinstance(text, str) for text in given):
            raise InputError('`texts` must be a list of strings, such as ["one", "two"].')
        async with self.call(Roots(())) as context:
            index = await self.runtime.index()
            corpus = index.inline(list(map(well_formed, given)) or [""])
            return (await embed_items(index, context, corpus, "texts")).vectors[: len(given)]

    async def status(self) -> dict[str, Any]:
        """The engine, its workers and its caches. Starts nothing."""
        return await self.runtime.status()

    # The rest is for the MCP server and the command line.

    @property
    def runtime(self) -> Runtime:
        if self._runtime is None:
            raise SemanticsError("This AsyncSemantics is not open. Use it in `async with`.")
        return self._runtime

    @asynccontextmanager
    async def call(self, roots: Roots | None = None, seconds: float = math.inf) -> AsyncIterator[Context]:
        """Without roots, any file may be read. Work in threads stops when the block is left."""
        assert self.runtime
        cache_dir = self.settings.cache_dir
        roots = roots or Roots((os.path.realpath(os.getcwd()),), confined=False)
        results = roots.handed_out or partial(handed_out, cache_dir)
        context = Context(self._threads, replace(roots, cache_dir=self._real_cache_dir, handed_out=results), seconds)
        with anyio.CancelScope() as call:
            self._calls.add(call)
            try:
                yield context
            finally:
                context.ended = True
                self._calls.remove(call)
        if call.cancelled_caught:
            raise SemanticsError("It was closed during this call. Wait for every call before closing it.")

    async def answers(self, context: Context, tool: str, sent: Mapping[str, Any]) -> tuple[Answers, Arguments]:
        # Arguments come first: bad input is refused before any model is looked for.
        arguments = TOOLS[tool].arguments.read(sent, context.notes)
        if arguments.offset and (kept := self._paged.get(_job(tool, arguments, context))):
            walks, answers = kept
            if await context.compute(lambda: all(walk.is_current() for walk in walks), 0, heavy=True):
                context.walks = walks
                return answers, arguments
        report = await TOOLS[tool].run(await self.runtime.index(), context, arguments)
        context.progress.stage = "computing"
        return Answers(report, context.notes, self.settings.cache_dir, context.publish), arguments

    async def fitted_answer(self, context: Context, tool: str, sent: Mapping[str, Any]) -> dict[str, Any]:
        """Within the call's time and the caller's size. A next page does not compute the job again."""
        with anyio.move_on_after(context.seconds_left):
            answers, arguments = await self.answers(context, tool, sent)
            is_chosen = "max_chars" in arguments.model_fields_set
            fit = partial(answers.fitted, arguments.offset, arguments.max_chars, is_chosen=is_chosen)
            answer = await context.compute(fit, 0, heavy=not answers.report.is_slight)
            if "next_offset" in answer and answer["complete"]:
                self._paged[_job(tool, arguments, context)] = context.walks, answers
                while len(self._paged) > _PAGED_ANSWERS:
                    self._paged.popitem(last=False)
            return answer
        if context.progress.stage in _STILL_BUSY:
            raise SemanticsError(_STILL_BUSY[context.progress.stage])
        if context.progress.stage == "embedding" or context.seconds_for_maths < 0.8 * context.seconds:
            raise SemanticsError("Reading and embedding left too little time for the rest. They are kept; call again.")
        raise OutOfTimeError("This work", context.seconds)

    async def _whole(self, tool: str, /, **sent: Any) -> dict[str, Any]:
        async with self.call() as context:
            answers, arguments = await self.answers(context, tool, sent)
            return await context.compute(
                partial(answers.whole, arguments.offset), 0, heavy=not answers.report.is_slight
            )


def _job(tool: str, arguments: Arguments, context: Context) -> str:
    return f"{tool} {context.roots.folders} {arguments.model_dump_json(exclude={'offset', 'max_chars'})}"
