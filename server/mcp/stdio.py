"""Standard input and output for the SDK's transport.

The SDK's own streams hold a line of any length, reject a message with a lone surrogate, and go through a thread for
every read, write and flush.
"""

import json
import os
import re
import select
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

import anyio
import anyio.to_thread

from .. import limits
from .app import error_result
from .escapes import without_lone_surrogates
from .roots import with_valid_roots

# JSON may spend six bytes on one byte of text.
MAX_LINE_BYTES = 7 * limits.INLINE_BYTES

_CHUNK = 1 << 18
_ENDS = 512
_ID = rb'"id"\s*:\s*(-?\d{1,18}|"[\w.:-]{1,128}")\s*'


class StdioStreams:
    """Takes descriptors 0 and 1 for itself, so that no stray print or child process can touch the protocol."""

    def __init__(self) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        try:
            os.dup2(2, 1)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        self._can_poll_input, self._can_poll_output = _can_poll(self._input), _can_poll(self._output)
        self._writing = anyio.Lock(fast_acquire=True)

    async def __aiter__(self) -> AsyncIterator[str]:
        line, start = bytearray(), b""
        while chunk := await self._read():
            *finished, rest = chunk.split(b"\n")
            for piece in finished:
                line += piece
                if start:
                    await self._refuse(start, bytes(line[-_ENDS:]))
                elif line.strip():
                    yield with_valid_roots(without_lone_surrogates(line.decode("utf-8", "replace")))
                line, start = bytearray(), b""
            line += rest
            if start or len(line) > MAX_LINE_BYTES:
                # Only the two ends are kept, where the request's id is.
                start, line = start or bytes(line[:_ENDS]), line[-_ENDS:]

    async def write(self, text: str) -> None:
        data = memoryview(text.encode())
        async with self._writing:
            with suppress(BrokenPipeError, ConnectionResetError):
                while data:
                    data = data[await self._write_some(data) :]

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def _read(self) -> bytes:
        read = partial(os.read, self._input, _CHUNK)
        with suppress(ConnectionResetError):
            if not self._can_poll_input:
                return await anyio.to_thread.run_sync(read, abandon_on_cancel=True)
            await anyio.wait_readable(self._input)
            return read()
        return b""

    async def _write_some(self, data: memoryview) -> int:
        if sys.platform == "win32" or not self._can_poll_output:
            return await anyio.to_thread.run_sync(os.write, self._output, data, abandon_on_cancel=True)
        if not select.select([], [self._output], [], 0)[1]:
            await anyio.wait_writable(self._output)
        # A pipe that is writable takes this much without blocking.
        return os.write(self._output, data[: select.PIPE_BUF])

    async def _refuse(self, start: bytes, end: bytes) -> None:
        found = re.search(_ID + rb",", start.partition(b'"params"')[0]) or re.search(_ID + rb"[^{}\[\]]*\}\s*$", end)
        if found:
            result = error_result(str(limits.too_much_inline())).model_dump(
                by_alias=True, exclude_none=True, mode="json"
            )
            await self.write(f'{{"jsonrpc":"2.0","id":{found[1].decode()},"result":{json.dumps(result)}}}\n')


def _can_poll(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
