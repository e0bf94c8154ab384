"""Over HTTP: `/v1/embeddings` against Infinity, and MCP against stdio. Interleaved, and always with new texts."""

import argparse
import asyncio
import json
import socket
import subprocess
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import anyio
import httpx2
import numpy as np
from mcp import Client

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, Wanted

from .harness import Texts, cache_folder, environment, http_server, report, server, timed, together
from .speed import eight_callers, one_call

_REQUEST = "POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
_ROUNDS = 3
_SECONDS = 3


@asynccontextmanager
async def infinity(program: str, cache: Path) -> AsyncIterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [program, "v2", "--model-id", describe(Wanted(DEFAULT_MODEL)).folder, "--served-model-name", DEFAULT_MODEL]
    line += f"--host 127.0.0.1 --port {port} --url-prefix /v1 --device cpu --engine torch --log-level warning".split()
    # BetterTransformer is gone from the libraries that it installs today.
    with subprocess.Popen(
        [*line, "--no-bettertransformer", "--no-model-warmup"], env=environment(cache), cwd=cache
    ) as process:
        try:
            async with httpx2.AsyncClient(trust_env=False) as web:
                while process.poll() is None:
                    with suppress(httpx2.TransportError):
                        await web.get(f"http://127.0.0.1:{port}/health")
                        break
                    await anyio.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


async def load(url: str, clients: int, size: int, texts: Texts) -> tuple[float, list[float]]:
    """Texts a second, and each request's time. On bare sockets, since a full client would take a core of its own."""
    waits, end = list[float](), time.monotonic() + _SECONDS

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        while time.monotonic() < end:
            body = json.dumps(
                {"model": DEFAULT_MODEL, "input": texts.short(size), "encoding_format": "base64"}
            ).encode()
            head = f"{_REQUEST}Content-Length: {len(body)}\r\n\r\n"
            started = time.perf_counter()
            writer.write(head.encode() + body)
            reply = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(reply.partition(b"content-length:")[2].split()[0]))
            if reply.split()[1] != b"200":
                raise RuntimeError(reply)
            waits.append(time.perf_counter() - started)
        writer.close()

    took = await timed(together([client] * clients))
    return len(waits) * size / took, waits


async def embeddings(ours: str, theirs: str, cache: Path) -> list[dict[str, Any]]:
    texts, rows = Texts(), list[dict[str, Any]]()
    async with (
        AsyncSemantics(cache_dir=cache) as local,
        AsyncSemantics(cache_dir=cache, encoder="remote", remote_url=theirs + "/v1", share=False) as remote,
    ):
        sample = [*texts.short(100), " ".join(texts.long(5))]
        cosines = (await local.embed(sample) * await remote.embed(sample)).sum(axis=1)
        print(f"Least cosine of ENCODER=remote on Infinity to native: {cosines.min():.4f}")
    for size, clients in [(size, clients) for size in (1, 16) for clients in (1, 8, 64)]:
        runs = [[await load(url, clients, size, texts) for url in (ours, theirs)] for _ in range(_ROUNDS)]
        p99 = [1000 * float(np.percentile([wait for run in runs for wait in run[n][1]], 99)) for n in range(2)]
        rate, ratio = median(run[0][0] for run in runs), median(run[0][0] / run[1][0] for run in runs)
        rows.append(
            {
                "texts a request": size,
                "clients": clients,
                "texts/s": rate,
                "over Infinity": ratio,
                "p99 ms": p99[0],
                "Infinity's p99 ms": p99[1],
            }
        )
    return rows


async def transports(url: str, cache: Path) -> list[dict[str, Any]]:
    texts, ratios = Texts(1), defaultdict[str, list[float]](list)
    async with Client(url + "/mcp") as over_http, server(cache) as over_stdio:
        for case in [one_call, eight_callers] * (2 * _ROUNDS + 1):
            ratios[case.__name__].append(
                await case(over_stdio, texts.short(1000)) / await case(over_http, texts.short(1000))
            )
    return [{"1,000 cold texts": name, "HTTP's throughput over stdio's": median(own)} for name, own in ratios.items()]


async def main(program: str | None) -> None:
    with cache_folder() as cache, http_server(cache) as url:
        report("transports", await transports(url, cache))
        if program:
            async with infinity(program, cache) as theirs:
                report("embeddings", await embeddings(url, theirs, cache))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--infinity", metavar="PROGRAM", help="the command infinity_emb, in an environment of its own")
    anyio.run(partial(main, parser.parse_args().infinity))
