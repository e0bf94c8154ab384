"""Standard input and output for the SDK's transport.

The SDK's own streams hold a line of any length, reject a message with a lone surrogate, and go through a thread for
every read, write and flush.
"""

import os
import re
import select
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio
import anyio.to_thread

from .. import limits
from .calls import error_result
from .roots import with_valid_roots

# JSON may spend six bytes on one byte of text.
MAX_LINE_BYTES = 7 * limits.INLINE_BYTES

_CHUNK_BYTES = 1 << 18
_END_BYTES = 512
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{1,128}")\s*'
_ID_BEFORE_PARAMS = re.compile(_ID + rb",")
_ID_AFTER_PARAMS = re.compile(_ID + rb"[^{}\[\]]*\}\s*$")

_ANY_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash, a whole pair, or in the group a lone half.
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


class _Line:
    """A line as it arrives. Of one that is too long only the two ends are kept, where the request's id is."""

    def __init__(self) -> None:
        self.content = bytearray()
        self.is_too_long = False

    def add(self, piece: bytes) -> None:
        self.content += piece
        if len(self.content) > MAX_LINE_BYTES:
            self.is_too_long = True
        if self.is_too_long:
            del self.content[_END_BYTES:-_END_BYTES]

    def request_id(self) -> str | None:
        """The id as JSON, if either end has it."""
        start = self.content[:_END_BYTES].partition(b'"params"')[0]
        end = self.content[-_END_BYTES:]
        match = _ID_BEFORE_PARAMS.search(start) or _ID_AFTER_PARAMS.search(end)
        return match[1].decode() if match else None


class StdioStreams:
    """Both streams. It takes descriptors 0 and 1 for itself, so that no stray print or child touches the protocol."""

    def __init__(self) -> None:
        self._input = os.dup(0)
        self._output = os.dup(1)
        _redirect_standard_streams()
        self._can_poll_input = _can_poll(self._input)
        self._can_poll_output = _can_poll(self._output)
        self._writing = anyio.Lock(fast_acquire=True)

    async def __aiter__(self) -> AsyncIterator[str]:
        line = _Line()
        while chunk := await self._read():
            *line_ends, rest = chunk.split(b"\n")
            for piece in line_ends:
                line.add(piece)
                if line.is_too_long:
                    await self._refuse(line)
                elif line.content.strip():
                    text = line.content.decode("utf-8", "replace")
                    yield with_valid_roots(without_lone_surrogates(text))
                line = _Line()
            line.add(rest)

    async def write(self, text: str) -> None:
        data = memoryview(text.encode())
        async with self._writing:
            with suppress(BrokenPipeError, ConnectionResetError):
                while data:
                    written = await self._write_some(data)
                    data = data[written:]

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def _read(self) -> bytes:
        try:
            if not self._can_poll_input:
                return await anyio.to_thread.run_sync(os.read, self._input, _CHUNK_BYTES, abandon_on_cancel=True)
            await anyio.wait_readable(self._input)
            return os.read(self._input, _CHUNK_BYTES)
        except ConnectionResetError:
            return b""

    async def _write_some(self, data: memoryview) -> int:
        if sys.platform == "win32" or not self._can_poll_output:
            return await anyio.to_thread.run_sync(os.write, self._output, data, abandon_on_cancel=True)
        _, writable, _ = select.select([], [self._output], [], 0)
        if not writable:
            await anyio.wait_writable(self._output)
        # A pipe that is writable takes this much without blocking.
        return os.write(self._output, data[: select.PIPE_BUF])

    async def _refuse(self, line: _Line) -> None:
        request_id = line.request_id()
        if request_id is None:
            return
        result = error_result(str(limits.too_much_inline()))
        as_json = result.model_dump_json(by_alias=True, exclude_none=True)
        await self.write(f'{{"jsonrpc":"2.0","id":{request_id},"result":{as_json}}}\n')


def _redirect_standard_streams() -> None:
    """Let descriptor 0 read nothing, and 1 write to the error stream."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        os.dup2(2, 1)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _can_poll(descriptor: int) -> bool:
    if sys.platform == "win32":
        return False
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def without_lone_surrogates(message: str) -> str:
    """The same JSON text, with U+FFFD for each escape of half a pair."""
    if not _ANY_SURROGATE.search(message):
        return message
    return _ESCAPE.sub(_replacement, message)


def _replacement(escape: re.Match[str]) -> str:
    return "\\ufffd" if escape[1] else escape[0]
