"""Have files read by reader processes: for all cores on a large tree, and for safety from other people's parsers."""

from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from ....errors import InputError, SemanticsError
from ....workers import frames
from ....workers.executor import WorkerFault
from ....workers.process import STREAM_FAULTS, spawn
from ... import limits
from ...files.file import File
from ...readers import formats, ocr
from ...readers.content import ReadOptions
from ...tasks import companions
from ..document import Document
from ..file_formats import format_of_file
from ..reading import searches_attachments

_BATCH_BYTES = 1 << 19
_BATCH_FILES = 200
_MAILBOX_BYTES = 32 << 20
_MAX_REPLY_BYTES = 2 << 30
_ADVICE = "save it again, or export it as text or CSV"

_CHECK_SECONDS = 0.1
_SCANNED_PAGE_BYTES = 50_000
_BUSY_SHARE = 0.1
"""A reader that had less of a CPU than this was waiting for its file, not parsing it."""


class Failure(NamedTuple):
    """Why a reader process gave no documents."""

    cause: str
    """It follows the word "it", for the file."""
    may_heal: bool


STOPPED = Failure("stopped its reader", may_heal=True)


class Batch(NamedTuple):
    """Files that one process reads in one go. Either all of them need a parser, or none does."""

    files: list[File]
    extract: bytes = b""
    """Of a lone packed file."""
    is_wary: bool = False
    """A lone mail file has failed, and is now read without its attachments."""


Keep = Callable[[Batch, list[bytes]], Awaitable[None]]
"""Takes a batch with any new extract, and the packed document of each file."""


def batches_of(files: list[File]) -> Iterator[list[File]]:
    """The files in batches, the largest first, so that the processes finish together."""
    parsed: list[File] = []
    plain: list[File] = []
    for file in sorted(files, key=lambda file: -file.size):
        form = format_of_file(file)
        if form.is_packed or file.content is not None:
            yield [file]
        elif form.is_parsed:
            parsed.append(file)
        else:
            plain.append(file)
    yield from _grouped(parsed)
    yield from _grouped(plain)


def _grouped(files: list[File]) -> Iterator[list[File]]:
    group: list[File] = []
    size = 0
    for file in files:
        group.append(file)
        size += file.size
        if size >= _BATCH_BYTES or len(group) == _BATCH_FILES:
            yield group
            group = []
            size = 0
    if group:
        yield group


async def read_in_processes(batches: list[Batch], options: ReadOptions, processes: int, keep: Keep) -> None:
    """Read all batches, and hand each to `keep` as it is done. Raises InputError past a limit of the whole call."""
    pool = _Pool(batches, options, keep)
    errors: list[Exception] = []

    async def work() -> None:
        try:
            await pool.work()
        except Exception as error:
            errors.append(error)
            group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        for _ in range(min(processes, len(batches))):
            group.start_soon(work)
    if errors:
        raise errors.pop()


class _Pool:
    """The batches that are still to be read, which several processes take from."""

    def __init__(self, batches: list[Batch], options: ReadOptions, keep: Keep) -> None:
        self._pending = batches[::-1]
        self._options = options
        self._keep = keep

    async def work(self) -> None:
        """Read batches in one process, and in a new one after each failure."""
        try:
            while self._pending:
                async with spawn(f"{__package__}.process") as process:
                    await self._read_until_failure(process)
        except WorkerFault as error:
            raise SemanticsError(f"No process could start to read the files ({error}).") from error

    async def _read_until_failure(self, process: Process) -> None:
        while self._pending:
            batch = self._pending.pop()
            outcome = await _watched_exchange(process, batch, self._options)
            if isinstance(outcome, Failure):
                await self._recover(batch, outcome)
                return
            await self._take_reply(batch, *outcome)

    async def _take_reply(self, batch: Batch, head: dict, body: bytes) -> None:
        if "refusal" in head:
            raise InputError(head["refusal"])
        documents: list[bytes] = []
        start = 0
        for size in head["sizes"]:
            documents.append(body[start : start + size])
            start += size
        await self._keep(Batch(batch.files, extract=body[start:]), documents)

    async def _recover(self, batch: Batch, failure: Failure) -> None:
        """Find the file that is to blame, so that it costs no other."""
        if len(batch.files) > 1:
            self._pending += [Batch([file]) for file in batch.files]
            return
        if self._may_be_an_attachment(batch, failure):
            self._pending.append(batch._replace(is_wary=True))
            return
        note = f"could not be read: it {failure.cause}; {_ADVICE}"
        document = Document(notes=[note], is_passing=True, may_heal=failure.may_heal)
        await self._keep(Batch(batch.files), [document.pack()])

    def _may_be_an_attachment(self, batch: Batch, failure: Failure) -> bool:
        if batch.is_wary or not searches_attachments(self._options):
            return False
        was_waiting = failure.may_heal and failure is not STOPPED
        return format_of_file(batch.files[0]).has_attachments and not was_waiting


async def _watched_exchange(process: Process, batch: Batch, options: ReadOptions) -> frames.Frame | Failure:
    """A process's reply to a batch. A parser is held to the limits on time and memory."""
    outcome: frames.Frame | Failure = STOPPED

    async def end_past_a_limit() -> None:
        nonlocal outcome
        outcome = await watch(process.pid, _seconds_allowed(batch))
        scope.cancel()

    with anyio.CancelScope() as scope:
        async with companions() as group:
            if format_of_file(batch.files[0]).is_parsed:
                group.start_soon(end_past_a_limit)
            outcome = await _exchange(process, batch, options)
    return outcome


def _seconds_allowed(batch: Batch) -> float:
    """A large mailbox is many documents, and gets the time of several."""
    file = batch.files[0]
    if format_of_file(file).has_attachments:
        return limits.PARSER_SECONDS * (1 + file.size // _MAILBOX_BYTES)
    if ocr.is_installed() and format_of_file(file) in (formats.PDF, formats.IMAGE):
        return limits.PARSER_SECONDS * (2 + file.size // _SCANNED_PAGE_BYTES)
    return limits.PARSER_SECONDS


async def _exchange(process: Process, batch: Batch, options: ReadOptions) -> frames.Frame | Failure:
    assert process.stdin and process.stdout
    piped = batch.files[0].content
    head = {
        "files": [file._replace(content=None) for file in batch.files],
        "options": options,
        "piped": piped is not None,
        "is_wary": batch.is_wary,
    }
    replies = BufferedByteReceiveStream(process.stdout)
    try:
        await process.stdin.send(frames.pack(head, piped or batch.extract))
        return await frames.receive(replies.receive_exactly, _MAX_REPLY_BYTES)
    except STREAM_FAULTS:
        return STOPPED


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
