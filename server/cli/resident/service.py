"""The life of the resident. Each connection is one command. Hanging up without an answer declines it."""

import io
import os
import socket
from contextlib import redirect_stderr, redirect_stdout, suppress

import anyio

from ....batching.shared.launch import Listener
from ....batching.shared.link import Link
from ....errors import SemanticsError
from ....workers.frames import Head
from ....workers.process import STREAM_FAULTS
from ...api import AsyncSemantics
from ...files.roots import Roots
from ...pipeline.call import Conversation, ToolCall
from ...tasks import companions, until_signalled
from ..jobs import answer_of
from ..output import print_answer
from ..parser import build_parser
from ..progress_bar import REFRESH_SECONDS
from .eligibility import installation
from .rights import has_our_rights

_CHECK_SECONDS = 0.25


def serve(listener: Listener, at_the_start: Head) -> None:
    """`at_the_start` has the fields in which a request must agree with this process."""

    async def run() -> None:
        async with AsyncSemantics() as semantics:
            await Resident(semantics, listener, at_the_start).run()

    anyio.run(until_signalled, run)


class Resident:
    def __init__(self, semantics: AsyncSemantics, listener: Listener, at_the_start: Head) -> None:
        self._semantics = semantics
        self._listener = listener
        self._at_the_start = at_the_start
        self._stopping = anyio.Event()
        self._jobs: list[str] = []
        """The commands that are running."""
        self._leave_at = anyio.current_time() + semantics.settings.idle_seconds

    async def run(self) -> None:
        async with companions() as group:
            group.start_soon(self._listener.accept_all, self._serve)
            while True:
                with anyio.move_on_after(_CHECK_SECONDS):
                    await self._stopping.wait()
                if not self._should_stay():
                    self._listener.give_up_address()
                    return

    def _should_stay(self) -> bool:
        is_of_use = bool(self._jobs) or anyio.current_time() < self._leave_at
        return is_of_use and not self._stopping.is_set() and self._listener.owns_address()

    def _is_outdated(self) -> bool:
        return installation() != self._at_the_start["installation"] or not self._semantics.runtime.models.are_current()

    async def _serve(self, connection: socket.socket) -> None:
        link = Link(connection)
        try:
            with suppress(*STREAM_FAULTS):
                request, _ = await link.receive()
                if "order" in request:
                    await self._obey(link, request["order"])
                elif self._is_outdated():
                    self._stopping.set()
                elif self._at_the_start.items() <= request.items() and has_our_rights(connection):
                    await self._run_job(link, request)
        except Exception:
            # The command meets the same fault, and has somebody to tell. If the fault is this process's, it goes too.
            self._stopping.set()
        finally:
            link.close()

    async def _obey(self, link: Link, order: str) -> None:
        await link.send({"pid": os.getpid()})
        if order == "stop":
            link.close_only_at_exit()
            self._stopping.set()

    async def _run_job(self, link: Link, request: Head) -> None:
        command = request["argv"][0]
        if command != "search" and set(self._jobs) - {"search"}:
            # Two table jobs would share one interpreter here. In their own processes, each has a core.
            return
        roots = Roots((request["folder"],), confined=False)
        self._jobs.append(command)
        try:
            async with self._semantics.call(roots, conversation=Conversation()) as call, companions() as group:
                group.start_soon(_report_progress, link, call, group.cancel_scope)
                reply = await self._reply(call, request["argv"])
                if reply:
                    await link.send(reply)
        finally:
            self._jobs.remove(command)
            self._leave_at = anyio.current_time() + self._semantics.settings.idle_seconds

    async def _reply(self, call: ToolCall, argv: list[str]) -> Head | None:
        try:
            options = build_parser(argv).parse_args(argv)
            outcome = await answer_of(self._semantics, call, options)
        except SemanticsError as error:
            return {"error": str(error)}
        except SystemExit:
            # It asks for help.
            return None
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as notes:
            print_answer(options.command, options.format, outcome.answers, outcome.answer)
        return {"format": options.format, "output": output.getvalue(), "notes": notes.getvalue()}


async def _report_progress(link: Link, call: ToolCall, job: anyio.CancelScope) -> None:
    """End the job when its command has gone, or if it turns out to be streamed, which is the command's own."""
    progress = call.progress
    with suppress(*STREAM_FAULTS):
        while not call.is_bulk:
            await anyio.sleep(REFRESH_SECONDS)
            await link.send({"progress": [progress.stage, progress.done, progress.total]})
    job.cancel()
