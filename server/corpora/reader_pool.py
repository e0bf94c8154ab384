"""Have files read by reader processes: for all cores on a large tree, and for safety from other people's parsers."""

import itertools
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from ...errors import InputError, SemanticsError
from ...workers import frames
from ...workers.process import STREAM_FAULTS, WorkerFault, spawn
from .. import limits
from ..files.file import File
from ..readers import format_of
from ..readers.content import ReadOptions
from ..tasks import companions
from .document import Document

_BATCH_BYTES = 1 << 19
_BATCH_FILES = 200
_MAX_REPLY_BYTES = 2 << 30
_ADVICE = "save it again, or export it as text or CSV"


class Batch(NamedTuple):
    files: list[File]
    extract: bytes = b""
    """Of a lone packed file."""


Keep = Callable[[Batch, list[bytes]], Awaitable[None]]
"""Takes a batch with any new extract, and the packed document of each file."""


def batches_of(files: list[File]) -> Iterator[list[File]]:
    """The largest first, so that the processes finish together."""
    batch, size = list[File](), 0
    for file in sorted(files, key=lambda file: -file.size):
        if format_of(file.ending).is_parsed or file.content is not None:
            yield [file]
            continue
        batch.append(file)
        if (size := size + file.size) >= _BATCH_BYTES or len(batch) == _BATCH_FILES:
            yield batch
            batch, size = [], 0
    yield from [batch] if batch else []


async def read_in_processes(batches: list[Batch], options: ReadOptions, processes: int, keep: Keep) -> None:
    pending, failures = batches[::-1], list[Exception]()

    async def work() -> None:
        try:
            while pending:
                async with spawn(f"{__package__}.reader_process") as process:
                    while pending and await _read_batch(process, pending.pop(), options, keep):
                        pass
        except Exception as error:
            is_start = isinstance(error, WorkerFault)
            failures.append(
                SemanticsError(f"No process could start to read the files ({error}).") if is_start else error
            )
            group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        for _ in range(min(processes, len(batches))):
            group.start_soon(work)
    if failures:
        raise failures.pop()


async def _read_batch(process: Process, batch: Batch, options: ReadOptions, keep: Keep) -> bool:
    """False if that cost the process."""
    assert process.stdin and process.stdout
    first, reply, cause = batch.files[0], None, ["stopped its reader"]
    head = {"files": [file._replace(content=None) for file in batch.files], "options": options}
    with anyio.CancelScope() as scope:
        async with companions() as group:
            if format_of(first.ending).is_parsed:
                group.start_soon(_watch, process, scope, cause)
            with suppress(*STREAM_FAULTS):
                await process.stdin.send(
                    frames.pack(head | {"piped": first.content is not None}, first.content or batch.extract)
                )
                reply = await frames.receive(
                    BufferedByteReceiveStream(process.stdout).receive_exactly, _MAX_REPLY_BYTES
                )
    if reply is None:
        lost = Document(notes=[f"could not be read: it {cause[-1]}; {_ADVICE}"], is_passing=True)
        lost.may_heal = len(cause) == 1
        await keep(Batch(batch.files), [lost.pack()] * len(batch.files))
        return False
    if "refusal" in reply[0]:
        raise InputError(reply[0]["refusal"])
    ends = [0, *itertools.accumulate(reply[0]["sizes"])]
    await keep(
        Batch(batch.files, reply[1][ends[-1] :]), [reply[1][start:end] for start, end in itertools.pairwise(ends)]
    )
    return True


async def _watch(process: Process, scope: anyio.CancelScope, cause: list[str]) -> None:
    import psutil

    with anyio.move_on_after(limits.PARSER_SECONDS) as timer, suppress(psutil.Error):
        own = psutil.Process(process.pid)
        while True:
            await anyio.sleep(0.1)
            # On Windows a virtual environment's python.exe is a launcher, and its child does the work.
            family = [own, *own.children()] if psutil.WINDOWS else [own]
            if sum(member.memory_info().rss for member in family) > limits.PARSER_BYTES:
                cause.append(f"needs over {limits.PARSER_BYTES >> 20:,} MB of memory")
                scope.cancel()
    if timer.cancelled_caught:
        cause.append(f"takes over {limits.PARSER_SECONDS:.0f} s to parse")
        scope.cancel()
