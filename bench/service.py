"""Over HTTP: `/v1/embeddings` against Infinity, and MCP against stdio. Interleaved, and always with new texts."""

import argparse
import asyncio
import itertools
import json
import re
import socket
import subprocess
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlsplit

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
_TRANSPORT_ROUNDS = 7
_SECONDS = 3


class Load(NamedTuple):
    """What one run of clients measured."""

    texts_a_second: float
    request_seconds: list[float]


@asynccontextmanager
async def infinity(program: str, cache: Path) -> AsyncIterator[str]:
    """The base URL of a new Infinity server with our default model."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = describe(Wanted(DEFAULT_MODEL)).folder
    line = [program, "v2", "--model-id", folder, "--served-model-name", DEFAULT_MODEL]
    line += f"--host 127.0.0.1 --port {port} --url-prefix /v1 --device cpu --engine torch --log-level warning".split()
    # BetterTransformer is gone from the libraries that it installs today.
    line += ["--no-bettertransformer", "--no-model-warmup"]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(line, env=environment(cache), cwd=cache) as process:
        try:
            await until_it_answers(url, process)
            yield url
        finally:
            process.kill()


async def until_it_answers(url: str, process: subprocess.Popen[bytes]) -> None:
    async with httpx2.AsyncClient(trust_env=False) as web:
        while process.poll() is None:
            with suppress(httpx2.TransportError):
                await web.get(url + "/health")
                return
            await anyio.sleep(0.5)


def embeddings_request(texts: list[str]) -> bytes:
    body = json.dumps({"model": DEFAULT_MODEL, "input": texts, "encoding_format": "base64"})
    return f"{_REQUEST}Content-Length: {len(body)}\r\n\r\n{body}".encode()


async def read_response(reader: asyncio.StreamReader) -> None:
    head = await reader.readuntil(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(head)
    length = re.search(rb"content-length: *(\d+)", head, re.IGNORECASE)
    await reader.readexactly(int(length[1]))


async def load(url: str, clients: int, size: int, texts: Texts) -> Load:
    """Requests of `size` texts from so many clients. They use bare sockets, since a full client would take a core."""
    request_seconds: list[float] = []
    end = time.monotonic() + _SECONDS

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        while time.monotonic() < end:
            request = embeddings_request(texts.short(size))
            started = time.perf_counter()
            writer.write(request)
            await read_response(reader)
            request_seconds.append(time.perf_counter() - started)
        writer.close()

    seconds = await timed(together([client] * clients))
    return Load(len(request_seconds) * size / seconds, request_seconds)


def p99_milliseconds(runs: list[Load]) -> float:
    request_seconds = np.concatenate([run.request_seconds for run in runs])
    return 1000 * float(np.percentile(request_seconds, 99))


async def least_cosine(theirs: str, cache: Path, texts: Texts) -> float:
    """How far the remote encoder's vectors from Infinity are from the native ones, at worst."""
    sample = [*texts.short(100), " ".join(texts.long(5))]
    async with (
        AsyncSemantics(cache_dir=cache) as local,
        AsyncSemantics(cache_dir=cache, encoder="remote", remote_url=theirs + "/v1", share=False) as remote,
    ):
        cosines = np.vecdot(await local.embed(sample), await remote.embed(sample))
    return float(cosines.min())


async def embeddings(ours: str, theirs: str, cache: Path) -> list[dict[str, Any]]:
    texts = Texts()
    print(f"Least cosine of ENCODER=remote on Infinity to native: {await least_cosine(theirs, cache, texts):.4f}")
    rows: list[dict[str, Any]] = []
    for size, clients in itertools.product((1, 16), (1, 8, 64)):
        our_runs: list[Load] = []
        their_runs: list[Load] = []
        ratios: list[float] = []
        for _ in range(_ROUNDS):
            our_runs.append(await load(ours, clients, size, texts))
            their_runs.append(await load(theirs, clients, size, texts))
            ratios.append(our_runs[-1].texts_a_second / their_runs[-1].texts_a_second)
        row = {
            "texts a request": size,
            "clients": clients,
            "texts/s": median(run.texts_a_second for run in our_runs),
            "over Infinity": median(ratios),
            "p99 ms": p99_milliseconds(our_runs),
            "Infinity's p99 ms": p99_milliseconds(their_runs),
        }
        rows.append(row)
    return rows


async def transports(url: str, cache: Path) -> list[dict[str, Any]]:
    texts = Texts(1)
    rows: list[dict[str, Any]] = []
    async with Client(url + "/mcp") as over_http, server(cache) as over_stdio:
        for case in (one_call, eight_callers):
            ratios: list[float] = []
            for _ in range(_TRANSPORT_ROUNDS):
                stdio_seconds = await case(over_stdio, texts.short(1000))
                http_seconds = await case(over_http, texts.short(1000))
                ratios.append(stdio_seconds / http_seconds)
            rows.append({"1,000 cold texts": case.__name__, "HTTP's throughput over stdio's": median(ratios)})
    return rows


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
