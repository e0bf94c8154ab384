"""The one way in, for MCP, HTTP, the command line and Python."""

import hashlib
import math
import os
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
from .answers.report import Report
from .answers.types import ClassifyAnswer, ClusterAnswer, CompareAnswer, SearchAnswer
from .answers.types.common import Answer
from .call import Call, OutOfTimeError
from .corpora.corpora import STILL_READING
from .corpora.corpus import Corpus
from .corpora.large_tables import LargeTablesError
from .files.roots import Roots
from .pages import Pages
from .runtime import Runtime
from .settings import Settings
from .tasks import companions
from .tools.arguments import Arguments, PageArguments
from .tools.call import ToolCall
from .tools.catalogue import TOOLS
from .tools.vectors import embed_items
from .wording import well_formed

_STILL_DOWNLOADING = "The model is still downloading, and that goes on. Call again in a minute."
_TOO_LITTLE_LEFT = "Reading and embedding left too little time for the rest. They are kept; call again."


class AsyncSemantics:
    """The four tools, for async programs. Keywords are the settings in lower case. Use it in `async with`."""

    def __init__(self, **settings: Any) -> None:
        self.settings = Settings.load(**settings)
        self._real_cache_dir = os.path.realpath(self.settings.cache_dir)
        self._stack = AsyncExitStack()
        self._runtime: Runtime | None = None
        self._running_calls: set[anyio.CancelScope] = set()
        self._pages = Pages()

    async def __aenter__(self) -> Self:
        group = await self._stack.enter_async_context(companions())
        self._runtime = Runtime(self.settings, group)
        return self

    async def __aexit__(self, *failure: Any) -> bool | None:
        self._runtime = None
        # The calls end first, since they need the engine to take back their requests.
        with anyio.CancelScope(shield=True):
            while self._running_calls:
                for scope in self._running_calls:
                    scope.cancel()
                await anyio.sleep(0.001)
        return await self._stack.__aexit__(*failure)

    async def search(
        self, query: str | None = None, documents: Iterable[str] | None = None, **arguments: Any
    ) -> SearchAnswer:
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
        checked = _list_of_strings(texts)
        # An empty list needs a vector too, to learn the width.
        corpus = Corpus.inline(checked or [""])
        async with self.call(Roots(())) as call:
            embedder = await call.models.default(call)
            embedded = await embed_items(call, embedder, corpus)
        return embedded.vectors[: len(checked)]

    async def status(self) -> dict[str, Any]:
        """The engine, its workers and its caches. Starts nothing."""
        return await self.runtime.status()

    # The rest is for the servers and the command line.

    @property
    def runtime(self) -> Runtime:
        if self._runtime is None:
            raise SemanticsError("This AsyncSemantics is not open. Use it in `async with`.")
        return self._runtime

    @asynccontextmanager
    async def call(self, roots: Roots | None = None, seconds: float = math.inf) -> AsyncIterator[ToolCall]:
        """One call. Without roots, any file may be read. Work in threads stops when the block is left."""
        runtime = self.runtime
        call = ToolCall(runtime.corpora, runtime.models, runtime.threads, self._with_cache(roots), seconds)
        with anyio.CancelScope() as scope:
            self._running_calls.add(scope)
            try:
                yield call
            finally:
                call.ended = True
                self._running_calls.remove(scope)
        if scope.cancelled_caught:
            raise SemanticsError("It was closed during this call. Wait for every call before closing it.")

    async def answers(self, call: ToolCall, tool: str, sent: Mapping[str, Any]) -> tuple[Answers, Arguments]:
        """Run a tool. What it reports can then be had whole."""
        arguments = TOOLS[tool].arguments.read(sent, call.notes)
        return await self._run(call, tool, arguments), arguments

    async def fitted_answer(self, call: ToolCall, tool: str, sent: Mapping[str, Any]) -> Answer:
        """Run a tool, and give one page of its answer within the call's time and the caller's size."""
        with anyio.move_on_after(call.seconds_left):
            arguments = TOOLS[tool].arguments.read(sent, call.notes)
            if arguments.offset:
                return await self._later_page(call, tool, arguments)
            return await self._first_page(call, tool, arguments)
        raise _out_of_time(call)

    async def _first_page(self, call: ToolCall, tool: str, arguments: Arguments) -> Answer:
        answers = await self._run(call, tool, arguments)
        page = await _page(call, answers, arguments)
        if "next_offset" in page:
            await self._pages.remember(call, _answer_key(call, tool, arguments), answers, is_first=True)
        elif not self._pages.is_empty and arguments.paths:
            self._pages.forget(_answer_key(call, tool, arguments))
        return page

    async def _later_page(self, call: ToolCall, tool: str, arguments: Arguments) -> Answer:
        key = _answer_key(call, tool, arguments)
        answers = await self._pages.recall(call, key)
        if answers is None:
            answers = await self._run(call, tool, arguments)
            await self._pages.note_any_change(call, key)
            await self._pages.remember(call, key, answers, is_first=False)
        return await _page(call, answers, arguments)

    async def _run(self, call: ToolCall, tool: str, arguments: Arguments) -> Answers:
        earlier_notes = list(call.notes)
        try:
            report = await TOOLS[tool].run(call, arguments)
        except LargeTablesError as error:
            # Its frames hold all the rows that were read up to the limit.
            large = error.with_traceback(None)
            call.notes[:] = earlier_notes
            report = await self._stream(call, tool, arguments, large)
        if call.used_multilingual:
            report.model = "multilingual"
        if isinstance(arguments, PageArguments) and arguments.html:
            from .tools.page import add_page

            await add_page(call, tool, arguments, report)
        return Answers(report, call.notes, self.settings.cache_dir, call.publish)

    async def _stream(self, call: ToolCall, tool: str, arguments: Arguments, large: LargeTablesError) -> Report:
        """Run a job on tables past the limits. That takes long, so a call with a deadline is told how to."""
        if getattr(arguments, "at", None):
            # One row is opened, and its place names its file.
            return await TOOLS[tool].run(call, arguments.model_copy(update={"paths": None, "where": None}))
        if math.isfinite(call.seconds):
            from .streaming.command import advice_for

            raise InputError(f"{large} {advice_for(tool, arguments, call.roots)}") from None
        from .streaming.jobs import run_streamed

        return await run_streamed(call, arguments, large, self.settings.cache_dir)

    async def _whole(self, tool: str, /, **sent: Any) -> Answer:
        async with self.call() as call:
            answers, arguments = await self.answers(call, tool, sent)
            write = partial(answers.whole, arguments.offset)
            if answers.report.is_slight:
                return call.on_loop(write)
            return await call.in_thread(write)

    def _with_cache(self, roots: Roots | None) -> Roots:
        """Roots that keep walks out of the cache, and yet let an earlier answer's files be read."""
        if roots is None:
            roots = Roots((os.path.realpath(os.getcwd()),), confined=False)
        results = roots.handed_out or partial(handed_out, self.settings.cache_dir)
        return replace(roots, cache_dir=self._real_cache_dir, handed_out=results)


async def _page(call: Call, answers: Answers, arguments: Arguments) -> Answer:
    is_chosen = "max_chars" in arguments.model_fields_set
    fit = partial(answers.fitted, arguments.offset, arguments.max_chars, is_chosen=is_chosen)
    if answers.report.is_slight:
        return call.on_loop(fit)
    return await call.in_thread(fit)


def _answer_key(call: Call, tool: str, arguments: Arguments) -> bytes:
    """What the pages of one answer have in common."""
    shared = arguments.model_dump_json(exclude={"offset", "max_chars"})
    return hashlib.sha256(f"{tool} {call.roots.folders!a} {shared}".encode()).digest()


def _out_of_time(call: Call) -> SemanticsError:
    stage = call.progress.stage
    if stage == "loading the model":
        return SemanticsError(_STILL_DOWNLOADING)
    if stage == "reading the files":
        return SemanticsError(STILL_READING)
    if stage == "embedding" or call.seconds_for_maths < 0.8 * call.seconds:
        return SemanticsError(_TOO_LITTLE_LEFT)
    return OutOfTimeError("This work", call.seconds)


def _list_of_strings(texts: object) -> list[str]:
    if isinstance(texts, Iterable) and not isinstance(texts, str):
        given = list(texts)
        if all(isinstance(text, str) for text in given):
            return [well_formed(text) for text in given]
    raise InputError('`texts` must be a list of strings, such as ["one", "two"].')
