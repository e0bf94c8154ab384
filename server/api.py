"""The one way in, for MCP, HTTP, the command line and Python."""

import hashlib
import math
import os
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, cast

import anyio
import numpy as np
from anyio.abc import TaskGroup

from ..batching.cache.folder import computer_folder
from ..batching.engine import LocalEngine
from ..errors import InputError, SemanticsError
from ..workers import VERSION
from ..workers.cores import default_workers
from ..workers.models.spec import Model
from .answers.answer import Answer
from .answers.fitting import Answers, Form, as_text
from .answers.paging import Pages
from .answers.report import Report
from .answers.result_files import ResultFiles, handed_out
from .call import Call, OutOfTimeError, Threads
from .embedding.models import Models
from .files.roots import Roots
from .frames import Frames
from .items.corpora import STILL_READING, Corpora
from .items.corpus import Corpus
from .items.index import DocumentCache
from .items.source import CorpusSource
from .pipeline.arguments import Arguments, HtmlArguments
from .pipeline.call import Conversation, ToolCall
from .pipeline.job_folders import JobFolders
from .pipeline.sample_log import SampleLog
from .pipeline.vectors import embed_items
from .settings import Settings
from .tasks import companions
from .text.wording import well_formed
from .tools import TOOLS

if TYPE_CHECKING:
    from .tools.classify.answer import ClassifyAnswer
    from .tools.cluster.answer import ClusterAnswer
    from .tools.compare.answer import CompareAnswer
    from .tools.search.answer import SearchAnswer

_NOT_ON_DISK = "The model is not on disk yet. The first call, or `local-semantics download`, fetches it."

_STILL_DOWNLOADING = "The model is still downloading, and that goes on. Call again in a minute."
_TOO_LITTLE_LEFT = "Reading and embedding left too little time for the rest. They are kept; call again."


class Runtime:
    """What all calls share, for as long as a server or a `Semantics` lives. Nothing is loaded until it is needed."""

    def __init__(self, settings: Settings, group: TaskGroup) -> None:
        self._settings = settings
        # The index may have half as much of the disk as the vectors.
        index_bytes = int(settings.disk_mb * 2**20) // 2
        documents = DocumentCache(computer_folder(settings.cache_dir), index_bytes, default_workers())
        self.corpora = Corpora(documents, group)
        self.models = Models(settings, group)
        self.threads = Threads(settings.workers)
        self.results = ResultFiles(settings.cache_dir, settings.results_bytes)
        self.jobs = JobFolders(settings.cache_dir, settings.results_bytes)
        self.samples = SampleLog(settings.cache_dir)

    async def status(self) -> dict[str, Any]:
        """The engine, its workers and its caches. It never downloads, and never starts an engine or a worker."""
        status: dict[str, Any] = {"version": VERSION, "shared": self._settings.share, "running": True}
        status["stored"] = await anyio.to_thread.run_sync(self._stored_bytes)
        if not self._settings.share:
            status["not_shared_because"] = "MCP_SEMANTICS_SHARE is 0"
        problem = _NOT_ON_DISK
        try:
            await self.models.on_disk(self._settings.model)
        except SemanticsError as error:
            problem = str(error)
        if self.models.engine:
            return status | await self.models.engine.status()
        return status | await self._status_without_engine() | {"running": False, "note": problem}

    def _stored_bytes(self) -> dict[str, int]:
        return {"result_bytes": self.results.stored_bytes(), "job_bytes": self.jobs.stored_bytes()}

    async def _status_without_engine(self) -> dict[str, Any]:
        settings = self._settings
        wanted = Model(settings.model, settings.encoder, settings.precision, window=0)
        return await LocalEngine(settings.engine_config(wanted)).status()


class AsyncSemantics:
    """The four tools, for async programs. Keywords are the settings in lower case. Use it in `async with`."""

    def __init__(self, **settings: Any) -> None:
        self.settings = Settings.load(**settings)
        self._real_cache_dir = os.path.realpath(self.settings.cache_dir)
        self._stack = AsyncExitStack()
        self._runtime: Runtime | None = None
        self._running_calls: set[anyio.CancelScope] = set()
        self._pages = Pages()
        self._conversation = Conversation()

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
    ) -> "SearchAnswer":
        """The passages, rows or documents that best match `query`."""
        return cast("SearchAnswer", await self._whole("semantic_search", query=query, documents=documents, **arguments))

    async def compare(self, texts: Iterable[str] | None = None, **arguments: Any) -> "CompareAnswer":
        """Close pairs, repeats and the odd one out, or each text's closest in a second list."""
        return cast("CompareAnswer", await self._whole("compare_texts", texts=texts, **arguments))

    async def cluster(self, texts: Iterable[str] | None = None, **arguments: Any) -> "ClusterAnswer":
        """The texts in groups, by topic."""
        return cast("ClusterAnswer", await self._whole("cluster_texts", texts=texts, **arguments))

    async def classify(
        self, texts: Iterable[str] | None = None, labels: Iterable[str] | None = None, **arguments: Any
    ) -> "ClassifyAnswer":
        """The best of `labels` for each text."""
        return cast("ClassifyAnswer", await self._whole("classify_texts", texts=texts, labels=labels, **arguments))

    async def embed(self, texts: Iterable[str]) -> np.ndarray:
        """float32, one unit row for each text. A text past the model's window gives the mean of its parts."""
        checked = _list_of_strings(texts)
        # An empty list needs a vector too, to learn the width.
        corpus = Corpus.inline(checked or [""])
        async with self.call(Roots(())) as call:
            embedder = await call.models.default(call)
            embedded = await embed_items(call, embedder, CorpusSource(corpus).whole)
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
    async def call(
        self, roots: Roots | None = None, seconds: float = math.inf, conversation: Conversation | None = None
    ) -> AsyncIterator[ToolCall]:
        """One call. Without roots, any file may be read. Work in threads stops when the block is left."""
        runtime = self.runtime
        call = ToolCall(
            runtime.corpora,
            runtime.models,
            runtime.jobs,
            runtime.samples,
            runtime.threads,
            self._with_cache(roots),
            seconds,
            conversation or self._conversation,
        )
        with anyio.CancelScope() as scope, call.open_files:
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

    async def fitted_answer(self, call: ToolCall, tool: str, sent: Mapping[str, Any]) -> Answer | str:
        """Run a tool, and give one page of its answer in the settings' form, within the call's time and size."""
        with anyio.move_on_after(call.seconds_left):
            arguments = TOOLS[tool].arguments.read(sent, call.notes)
            give_page = self._later_page if arguments.offset else self._first_page
            report, page = await give_page(call, tool, arguments)
            return page if self.settings.answers == "json" else as_text(report, page)
        raise _out_of_time(call)

    async def _first_page(self, call: ToolCall, tool: str, arguments: Arguments) -> tuple[Report, Answer]:
        answers = await self._run(call, tool, arguments)
        page = await _page(call, answers, arguments, self.settings.answers)
        if "next_offset" in page:
            await self._pages.remember(call, _answer_key(call, tool, arguments), answers, is_first=True)
        elif not self._pages.is_empty and arguments.paths:
            self._pages.forget(_answer_key(call, tool, arguments))
        return answers.report, page

    async def _later_page(self, call: ToolCall, tool: str, arguments: Arguments) -> tuple[Report, Answer]:
        key = _answer_key(call, tool, arguments)
        answers = await self._pages.recall(call, key)
        if answers is None:
            answers = await self._run(call, tool, arguments)
            await self._pages.note_any_change(call, key)
            await self._pages.remember(call, key, answers, is_first=False)
        return answers.report, await _page(call, answers, arguments, self.settings.answers)

    async def _run(self, call: ToolCall, tool: str, arguments: Arguments) -> Answers:
        report = await TOOLS[tool].run(call, arguments)
        if call.used_multilingual:
            report.model = "multilingual"
        report.has_workbook = isinstance(arguments, HtmlArguments) and arguments.xlsx
        if isinstance(arguments, HtmlArguments) and arguments.html:
            from .pipeline.html import add_html

            await add_html(call, arguments, report)
        return Answers(report, call.notes, self.runtime.results, call.publish)

    async def _whole(self, tool: str, /, **sent: Any) -> Answer:
        async with self.call() as call:
            frames = Frames(sent, call.roots.pipes)
            answers, arguments = await self.answers(call, tool, frames.arguments)

            def write() -> Answer:
                return frames.with_rows(answers.whole(arguments.offset), answers.report)

            if answers.report.is_slight:
                return call.on_loop(write)
            return await call.in_thread(write)

    def _with_cache(self, roots: Roots | None) -> Roots:
        """Roots that keep walks out of the cache, and yet let an earlier answer's files be read."""
        if roots is None:
            roots = Roots((os.path.realpath(os.getcwd()),), confined=False)
        results = roots.handed_out or partial(handed_out, self.settings.cache_dir)
        return replace(roots, cache_dir=self._real_cache_dir, handed_out=results)


async def _page(call: Call, answers: Answers, arguments: Arguments, form: Form) -> Answer:
    is_chosen = "max_chars" in arguments.model_fields_set
    fit = partial(answers.fitted, arguments.offset, arguments.max_chars, form, is_chosen=is_chosen)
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
