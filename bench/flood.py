"""5,000 connections that keep a server on loopback waiting. The soak runs this in a process of its own.

It reads the port from its input, and ends when that input closes.
"""

import asyncio
import json
import random
import resource
import sys
from contextlib import suppress

CONNECTIONS = 5000

_LARGE_ANSWERS = 10
_PAUSE_SECONDS = 10
_POST = b"POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\n"
_MANY_TEXTS = json.dumps({"input": ["a"] * 1500}).encode()

# What each kind sends at once, and what it then sends every few seconds. None of them reads.
_SILENT = (b"", b"")
_SLOW_HEADER = (_POST + b"X-Slow: ", b"a")
_SLOW_BODY = (_POST + b"Content-Length: 5000\r\n\r\n", b" ")
_SMALL_ANSWER = (b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n", b"")
_LARGE_ANSWER = (_POST + b"Content-Length: %d\r\n\r\n" % len(_MANY_TEXTS) + _MANY_TEXTS, b"")


class _NeverReads(asyncio.Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:
        transport.pause_reading()


async def linger(port: int, opening: bytes, trickle: bytes) -> None:
    """Hold one connection, and replace it when it breaks or has had its time."""
    loop = asyncio.get_running_loop()
    await asyncio.sleep(random.uniform(0, _PAUSE_SECONDS))
    while True:
        with suppress(OSError):
            transport, _ = await loop.create_connection(_NeverReads, "127.0.0.1", port)
            transport.write(opening)
            for _ in range(4):
                await asyncio.sleep(_PAUSE_SECONDS)
                if transport.is_closing():
                    break
                transport.write(trickle)
            transport.abort()
        await asyncio.sleep(0.1)


async def main() -> None:
    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (CONNECTIONS + 100, ceiling))
    port = int(sys.stdin.readline())
    kinds = [_SILENT, _SLOW_HEADER, _SLOW_BODY, _SMALL_ANSWER] * (CONNECTIONS // 4)
    kinds[:_LARGE_ANSWERS] = [_LARGE_ANSWER] * _LARGE_ANSWERS
    tasks = [asyncio.create_task(linger(port, opening, trickle)) for opening, trickle in kinds]
    await asyncio.to_thread(sys.stdin.read)
    for task in tasks:
        task.cancel()


if __name__ == "__main__":
    asyncio.run(main())
