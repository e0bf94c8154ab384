"""`serve --http`, through a real server on loopback."""

import base64
import csv
import io
import json
import signal
import socket
import sys
from contextlib import asynccontextmanager

import anyio
import httpx2
import numpy as np
import openai
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from prometheus_client.parser import text_string_to_metric_families

from mcp_local_semantics import AsyncSemantics, SemanticsError
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.http import admission
from mcp_local_semantics.server.http.paths import remote_status
from mcp_local_semantics.server.http.serve import listen
from rig import PATIENCE, Caller, command, eventually, http_server, keywords, numbered, sabotaged

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="the sabotage needs POSIX")]

TOKEN = "a-secret-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
ROUTES = [
    ("POST", "/mcp"),
    ("POST", "/v1/embeddings"),
    ("POST", "/v1/rerank"),
    ("GET", "/metrics"),
    ("GET", "/results/a.csv"),
    ("GET", "/x"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("http")
    with http_server(folder, token=TOKEN, allowed_hosts="search.example.org", **sabotaged(folder)) as server:
        yield server


def web_client(server, headers=BEARER):
    limits = httpx2.Limits(max_connections=None)
    # There is no TLS here, and loading the system's certificates would take longer than most tests.
    options = {"timeout": PATIENCE, "trust_env": False, "verify": False, "limits": limits}
    return httpx2.AsyncClient(base_url=server.url, headers=headers, **options)


@asynccontextmanager
async def over_http(server, **options):
    async with (
        web_client(server) as web,
        Client(streamable_http_client(server.url + "/mcp", http_client=web), **options) as client,
    ):
        yield Caller(client, server.folder)


@asynccontextmanager
async def held(server):
    """Texts that begin with !hold keep their workers until the block is left."""
    for name in ("holding", "release"):
        (server.folder / name).unlink(missing_ok=True)
    try:
        yield (server.folder / "holding").exists
    finally:
        (server.folder / "release").touch()


async def measure(web, name, **labels):
    response = await web.get("/metrics")
    total = 0
    for family in text_string_to_metric_families(response.text):
        for sample in family.samples:
            if sample.name == name and labels.items() <= sample.labels.items():
                total += sample.value
    return total


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_tools_answer_as_they_do_locally(server, caller, mode):
    async with over_http(server, mode=mode) as remote:
        for tool, arguments in {
            "semantic_search": {"query": "word3", "documents": numbered(20)},
            "compare_texts": {"texts": numbered(5)},
            "cluster_texts": {"texts": numbered(20), "groups": 3},
            "classify_texts": {"texts": numbered(9), "labels": ["word1", "word2"]},
        }.items():
            assert await remote.call(tool, **arguments) == await caller.call(tool, **arguments)


async def test_the_openai_client_gets_the_tools_vectors_from_the_same_cache(server, folder):
    texts = ["first of two", "word " * 900 + "needle"]
    async with AsyncSemantics(**keywords(folder, workers=1)) as semantics:
        expected = await semantics.embed(texts)
    async with web_client(server) as web, openai.AsyncOpenAI(base_url=server.url + "/v1", api_key=TOKEN) as client:
        for form in (openai.omit, "float", "base64"):
            before = await measure(web, "semantics_texts_encoded_total")
            answer = await client.embeddings.create(input=texts, model="any", encoding_format=form)
            if form != "base64":
                assert (np.array([vector.embedding for vector in answer.data], np.float32) == expected).all()
        assert base64.b64decode(answer.data[1].embedding) == expected[1].tobytes()
        assert await measure(web, "semantics_texts_encoded_total") == before > 0
        assert answer.model == "hash"
        assert answer.usage.total_tokens == 3 + 901 + 4
        assert "index 1 exceeded the model's window" in answer.note
        assert len((await client.embeddings.create(input="one", model="any", dimensions=384)).data) == 1
        assert [model.id async for model in client.models.list()] == ["hash"]
        assert await measure(web, "semantics_request_seconds_count", route="/v1/models", status="200") == 1


async def test_a_bad_request_for_embeddings_names_its_field(server):
    bad_inputs = [[], "", ["a", ""], [[1, 2]], [1], ["a"] * 10_001, "a" * (limits.INLINE_BYTES + 1), ["!raise"]]
    async with web_client(server) as web, openai.AsyncOpenAI(base_url=server.url + "/v1", api_key=TOKEN) as client:
        for param, bad in (
            *(("input", {"input": value}) for value in bad_inputs),
            ("dimensions", {"input": "a", "dimensions": 10}),
            ("encoding_format", {"input": "a", "encoding_format": "hex"}),
        ):
            with pytest.raises(openai.BadRequestError) as raised:
                await client.embeddings.create(model="any", **bad)
            assert raised.value.param == param
            assert raised.value.type == "invalid_request_error"
        with pytest.raises(openai.AuthenticationError):
            await client.with_options(api_key="wrong").embeddings.create(input="a", model="any")
        for body, status in ((b"{", 400), (b"[" * 5000, 400), (b"\xff", 400), (b'{"input": "a \\ud800"}', 200)):
            assert (await web.post("/v1/embeddings", content=body)).status_code == status


async def test_an_encoder_without_a_reranker_says_so(server):
    async with web_client(server) as web:
        response = await web.post("/v1/rerank", json={"query": "q", "documents": ["a"]})
    assert response.status_code == 503
    assert "There is no reranker" in response.json()["error"]["message"]


async def test_every_route_checks_the_token_the_host_and_the_origin(server):
    async with web_client(server, {}) as web:

        async def statuses(headers, routes=(*ROUTES, ("GET", "/health"))):
            return {(await web.request(*route, headers=headers)).status_code for route in routes}

        for wrong in (
            {},
            {"Authorization": TOKEN},
            {"Authorization": f"Basic {TOKEN}"},
            {"Authorization": f"Bearer {TOKEN}x"},
            {"Authorization": b"Bearer \xff"},
        ):
            assert await statuses(wrong, ROUTES) == {401}
        for host in ("other.example.org", "127.0.0.1.example.org", "other.example.org@localhost", "["):
            assert await statuses(BEARER | {"Host": host}) == {421}
        for origin in ("https://other.example.org", "null", "http://localhost.example.org"):
            assert await statuses(BEARER | {"Origin": origin}) == {403}
        for host in ("Search.Example.org:443", "localhost", "[::1]:1"):
            assert await statuses({"Host": host, "Origin": f"https://{host}"}, [("GET", "/health")]) == {200}


async def test_result_files_are_urls_that_need_the_token_and_cannot_be_guessed(server):
    async with over_http(server) as remote, web_client(server) as web:
        remote.write("rows.csv", "id,body\n" + "".join(f"{n},{text}\n" for n, text in enumerate(numbered(30))))
        url = (await remote.call("cluster_texts", paths=["rows.csv"], groups=2, brief=True))["table"]
        assert len(list(csv.DictReader(io.StringIO((await web.get(url)).text)))) == 30
        assert (await web.get(url, headers={"Authorization": ""})).status_code == 401
        assert (await remote.search("word3", paths=[url], field="body"))["total"] == 30
        [stored] = (server.folder / "cache").rglob("*.csv")
        for guess in (stored.name, stored.stem + "0" * 32 + ".csv", "..%2Fcomputer"):
            assert (await web.get(f"/results/{guess}")).status_code == 404
        assert "outside the folders" in await remote.error("semantic_search", query="q", paths=[str(stored)])
        assert str(server.folder) not in json.dumps(await remote.status())


def test_the_status_loses_every_path():
    status = {
        "model": "/srv/my models/mini",
        "models": [{"model": "/srv/other"}],
        "log": "/var/x",
        "disk": {"problem": "OSError: '/srv/a b/c.sqlite' is full"},
    }
    assert remote_status(status) == {
        "model": "mini",
        "models": [{"model": "other"}],
        "disk": {"problem": "OSError: '…' is full"},
    }
    assert remote_status({"model": "owner/model", "note": "Use owner/model"})["note"] == "Use owner/model"


async def test_overload_gets_429_and_leaves_room_for_a_query_and_for_another_client(server):
    most = admission.MOST[admission.Budget.LARGE_CALLS] // 2
    refused = []
    async with web_client(server) as web, anyio.create_task_group() as group, held(server):

        async def bulk():
            response = await web.post("/v1/embeddings", json={"input": "!hold bulk", "user": "x" * 9000})
            if response.status_code != 200:
                refused.append(response)

        for _ in range(most + 3):
            group.start_soon(bulk)
        await eventually(lambda: len(refused) >= 3)
        assert {(response.status_code, response.headers["retry-after"]) for response in refused} == {(429, "1")}
        assert (await web.post("/v1/embeddings", json={"input": "a query"})).status_code == 200
        other = {"X-Forwarded-For": "192.0.2.7"}
        assert (await web.post("/v1/embeddings", json={"input": numbered(900)}, headers=other)).status_code == 200


async def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_size(server):
    async def endless():
        for _ in range((limits.HTTP_BODY_BYTES >> 20) + 1):
            yield b" " * (1 << 20)

    async with web_client(server) as web:
        assert (await web.post("/v1/embeddings", content=endless())).status_code == 413
        assert (await web.post("/mcp", content=b" " * (limits.HTTP_BODY_BYTES + 1))).status_code == 413


@pytest.mark.parametrize("door", ["legacy", "auto", "embeddings"])
async def test_a_disconnect_cancels_its_work(server, door):
    texts = numbered(3000, f"!hold {door}")

    async def ask():
        if door == "embeddings":
            await web.post("/v1/embeddings", json={"input": texts})
        async with over_http(server, mode=door) as remote:
            await remote.search("q", texts)

    async with web_client(server) as web, over_http(server) as watcher, held(server) as is_holding:
        before = (await watcher.status())["encoded"]
        async with anyio.create_task_group() as group:
            group.start_soon(ask)
            await eventually(is_holding)
            await watcher.until(lambda status: status["queued"])
            group.cancel_scope.cancel()
        await watcher.until(lambda status: not status["queued"])
        assert (await watcher.status())["encoded"] - before < 200


async def test_only_roots_open_files_and_sigterm_lets_a_call_finish(folder):
    (folder / "here.txt").write_text("in the working folder")

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=folder.as_uri())])

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(server.url.rpartition(":")[2]))) != 0

    with http_server(folder, token=TOKEN, roots="", CLAUDE_PROJECT_DIR=folder, **sabotaged(folder)) as server:
        async with over_http(server, list_roots_callback=list_roots, mode="legacy") as remote:
            for path in ("here.txt", str(folder / "here.txt"), "-"):
                assert "MCP_SEMANTICS_ROOTS" in await remote.error("semantic_search", query="q", paths=[path])
            await remote.client.list_tools()
            async with anyio.create_task_group() as group, held(server) as is_holding:
                group.start_soon(remote.search, "q", ["!hold"])
                await eventually(is_holding)
                server.send_signal(signal.SIGTERM)
                await eventually(is_closed)
        assert server.wait(PATIENCE) == 0
        assert server.stderr.read() == ""
    assert (folder / "cache" / "vectors-v1.sqlite").exists()


def test_another_address_needs_a_token_and_a_taken_port_is_named(server, folder):
    with pytest.raises(SemanticsError, match="Set MCP_SEMANTICS_TOKEN"):
        listen("0.0.0.0", 0, has_token=False)
    with pytest.raises(SemanticsError, match="Cannot listen"):
        listen("127.0.0.1", int(server.url.rpartition(":")[2]), has_token=False)
    outcome = command(folder, "serve", "--http", token="two words")
    assert outcome.returncode == 2
    assert "two words" not in outcome.stderr
