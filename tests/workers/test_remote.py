"""`ENCODER=remote`, against a faulty mock and against our own server."""

import base64
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import numpy as np
import pytest

from mcp_local_semantics import AsyncSemantics, SemanticsError
from mcp_local_semantics.workers.backends.hashed import Encoder
from mcp_local_semantics.workers.remote import service, taker
from rig import command, eventually, http_server, in_memory, keywords, numbered, over_stdio

TEXTS = numbered(100)
EXPECTED = Encoder().encode(TEXTS)


class Mock(ThreadingHTTPServer):
    """`fault` takes the texts and the sound entries of a batch, and gives entries or a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.batches, self.keys, self.fault, self.roll = [], set(), lambda texts, data: data, 0
        self.spares_nothing = False


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock, texts = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        rows = np.roll(Encoder().encode(texts), mock.roll, axis=1)
        outcome = [{"index": n, "embedding": row.tolist()} for n, row in enumerate(rows)]
        mock.keys.add(self.headers["Authorization"])
        if texts != [service.PROBE] or mock.spares_nothing:
            mock.batches.append(texts)
            outcome = mock.fault(texts, outcome)
        status, wait = outcome if isinstance(outcome, tuple) else (200, 0)
        body = json.dumps({"data": outcome, "model": "m"} if status == 200 else {"error": f"no, {mock.keys}"}).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Retry-After", str(wait))
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0.5)
    with Mock() as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()


def remote(mock, **more):
    return {"encoder": "remote", "remote_url": mock.url, "remote_key": "sesame", "model": "m", "workers": ""} | more


async def embed(folder, mock, texts=TEXTS, **more):
    async with AsyncSemantics(**keywords(folder, **remote(mock, **more))) as semantics:
        return await semantics.embed(texts)


def changed(change):
    return lambda texts, data: [own | {"embedding": change(own["embedding"])} for own in data]


async def test_full_batches_fly_together_and_each_text_is_sent_once(folder, mock):
    gate = threading.Barrier(4)
    mock.fault = lambda texts, data: (gate.wait(30), data)[1]
    async with in_memory(folder, **remote(mock)) as caller, anyio.create_task_group() as group:
        for _ in range(3):
            group.start_soon(caller.search, TEXTS[0], TEXTS)
        assert (await caller.search(TEXTS[0], TEXTS))["result"][0] == {"index": 0, "score": 1, "text": TEXTS[0]}
        assert (await caller.status())["sends_text_to"] == mock.url
        assert all(mock.url in tool.description for tool in (await caller.client.list_tools()).tools)
    assert (sorted(map(len, mock.batches)), mock.keys) == ([4, 32, 32, 32], {"Bearer sesame"})


HARMLESS = {
    "another order": lambda texts, data: data[::-1],
    "no unit length": changed(lambda row: [7 * value for value in row]),
    "base64": changed(lambda row: base64.b64encode(np.array(row, "<f4").tobytes()).decode()),
    "smaller batches only": lambda texts, data: (413, 0) if len(texts) > 10 else data,
}


@pytest.mark.parametrize("fault", HARMLESS.values(), ids=HARMLESS)
async def test_what_a_service_may_do(folder, mock, fault):
    mock.fault = fault
    assert await embed(folder, mock) == pytest.approx(EXPECTED, abs=1e-6)


@pytest.mark.parametrize("status", [429, 500, 503, "timeout"])
async def test_a_busy_service_is_waited_for_and_no_text_is_blamed(folder, mock, monkeypatch, status):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    if status == "timeout":
        monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.2)
    times, answered = [], threading.Event()

    def fault(texts, data):
        times.append(time.monotonic())
        if len(times) > (1 if status == "timeout" else 3):
            answered.set()
            return data
        return answered.wait(30) and data if status == "timeout" else (status, 0.3 if len(times) == 1 else 0)

    mock.fault = fault
    assert (await embed(folder, mock, TEXTS[:1]) == EXPECTED[:1]).all()
    assert status == "timeout" or times[1] - times[0] >= 0.3


FATAL = {
    "31 vectors for 32 texts": lambda texts, data: data[1:] if len(data) == 32 else data,
    "do not give their order": lambda texts, data: [own | {"index": 0} for own in data],
    "width 383, not 384": changed(lambda row: [1, *row[2:]]),
    "uneven width": lambda texts, data: [data[0] | {"embedding": [1]}, *data[1:]],
    "not finite": changed(lambda row: [float("nan"), *row[1:]]),
    "zero or": changed(lambda row: [0] * len(row)),
    "not a list of indexed embeddings": lambda texts, data: "nonsense",
    "HTTP 503.* Call again later": lambda texts, data: (503, 0),
    "HTTP 429": lambda texts, data: (429, 3600),
    "Set MCP_SEMANTICS_REMOTE_KEY": lambda texts, data: (401, 0),
    "index 7 of `texts`": lambda texts, data: (400, 0) if TEXTS[7] in texts else data,
}


@pytest.mark.parametrize("cause", FATAL)
async def test_a_bad_reply_is_named_and_never_stored(folder, mock, cause):
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        mock.fault = FATAL[cause]
        with pytest.raises(SemanticsError, match=cause) as raised:
            await semantics.embed(TEXTS[:32])
        assert "sesame" not in str(raised.value)
        mock.fault = lambda texts, data: data
        assert (await semantics.embed(TEXTS) == EXPECTED).all()


async def test_one_failing_batch_costs_only_its_call_and_no_proxy_sees_loopback(folder, mock, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "unusable://")
    mock.fault = lambda texts, data: (500, 0) if texts == ["poison"] else data
    async with in_memory(folder, **remote(mock, workers=1)) as caller, anyio.create_task_group() as group:
        group.start_soon(lambda: caller.error("cluster_texts", texts=["poison"]))
        await eventually(lambda: mock.batches)
        assert (await caller.search("word3", TEXTS))["total"] == 100


async def test_a_service_that_refuses_everything_is_blamed_and_no_text(folder, mock):
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        await semantics.embed(TEXTS[:1])
        mock.fault, mock.spares_nothing = lambda texts, data: (400, 0), True
        with pytest.raises(SemanticsError, match=r"^The service at .* HTTP 400"):
            await semantics.embed(TEXTS)


async def test_a_text_that_draws_a_500_is_parted_from_the_others_in_its_batch(folder, mock, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    mock.fault = lambda texts, data: (500, 0) if "poison" in texts else data
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics, anyio.create_task_group() as group:
        group.start_soon(semantics.embed, ["poison", TEXTS[0]])
        await eventually(lambda: mock.batches)
        assert (await semantics.embed(TEXTS[:1]) == EXPECTED[:1]).all()
        assert (await semantics.status())["model_there"]
        group.cancel_scope.cancel()


@pytest.mark.parametrize("url", ["http://127.0.0.1:79970/v1", "http://[::1/v1", "127.0.0.1:7997"])
def test_a_slip_in_the_address_is_named(url):
    with pytest.raises(SemanticsError, match="remote_url is"):
        AsyncSemantics(encoder="remote", remote_url=url)


async def test_services_and_models_never_share_vectors(folder, mock, monkeypatch):
    await embed(folder, mock, TEXTS[:1])
    await embed(folder, mock, TEXTS[:1], remote_key="another")
    assert len(mock.batches) == 1
    await embed(folder, mock, TEXTS[:1], model="n")
    await embed(folder, mock, TEXTS[:1], remote_url=mock.url + "/other")
    assert len(mock.batches) == 3
    monkeypatch.setattr(taker, "_TRUSTED_SECONDS", 0)
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        await semantics.embed(TEXTS[:1])
        mock.roll = 1
        with pytest.raises(SemanticsError, match="other vectors than at the start"):
            await semantics.embed(TEXTS)
    assert (await embed(folder, mock, TEXTS[:1]) == np.roll(EXPECTED[:1], 1)).all()


async def test_a_long_text_goes_in_parts_and_an_absent_service_is_named(folder, mock):
    await embed(folder, mock, [" ".join(TEXTS)], remote_window=64)
    parts = [text for batch in mock.batches for text in batch]
    assert sorted(" ".join(parts).split()) == sorted(" ".join(TEXTS).split())
    assert max(len(part.split()) for part in parts) < 64
    mock.shutdown()
    mock.server_close()
    with pytest.raises(SemanticsError, match=f"{mock.url} cannot be reached"):
        await embed(folder, mock, remote_url=mock.url.replace("//", "//user:password@"))
    with pytest.raises(SemanticsError, match="REMOTE_URL is ''"):
        AsyncSemantics(encoder="remote")


@pytest.mark.slow
async def test_our_own_server_as_the_service_through_the_shared_engine(folder, caller):
    (folder / "service").mkdir()
    with http_server(folder / "service", token="sesame") as server:
        server.url += "/v1"
        async with over_stdio(folder, share=1, **remote(server)) as client:
            assert await client.search("word3", TEXTS, k=20) == await caller.search("word3", TEXTS, k=20)
            assert (await client.status())["shared"]
        assert "Stopped 1 engine" in command(folder, "stop", **remote(server)).stdout
