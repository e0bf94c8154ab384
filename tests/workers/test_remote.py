"""`ENCODER=remote`, against a faulty mock and against our own server."""

import base64
import json
import select
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import anyio
import numpy as np
import pytest
from engines import inherited

from mcp_local_semantics import AsyncSemantics, SemanticsError
from mcp_local_semantics.workers.backends.hashed import Encoder
from mcp_local_semantics.workers.remote import executor, service
from mcp_local_semantics.workers.remote.identity import PROBE
from rig import command, eventually, http_server, in_memory, keywords, numbered

TEXTS = numbered(100)
EXPECTED = Encoder().encode(TEXTS)


class Failure(NamedTuple):
    """An error reply. Without a body of its own, it quotes the key, as some services do."""

    status: int
    retry_after: float | str = 0
    body: object = None


def no_fault(texts, entries):
    return entries


class Mock(ThreadingHTTPServer):
    """A service. `fault` takes the texts and the sound entries of a batch, and gives entries or a Failure."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.batches = []
        self.keys = set()
        self.fault = no_fault
        self.spares_nothing = False
        """Whether the fault meets the probe too."""
        self.roll = 0
        self.forms = ("float",)
        self.model_name = "m"
        self.load_seconds = 0
        """As in Ollama, a model loads while a request waits, and not if its client leaves first."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        request = self.rfile.read(int(self.headers["Content-Length"]))
        texts = json.loads(request)["input"]
        if json.loads(request)["encoding_format"] not in mock.forms:
            self.reply(400, {"detail": "Value 'float' supplied for argument 'encoding_format' is not valid"})
            return
        has_left, _, _ = select.select([self.connection], [], [], mock.load_seconds)
        if has_left:
            return
        mock.load_seconds = 0
        mock.keys.add(self.headers["Authorization"])
        rows = np.roll(Encoder().encode(texts), mock.roll, axis=1)
        outcome = [{"object": "embedding", "index": n, "embedding": row.tolist()} for n, row in enumerate(rows)]
        if texts != [PROBE] or mock.spares_nothing:
            mock.batches.append(texts)
            outcome = mock.fault(texts, outcome)
        if isinstance(outcome, Failure):
            self.reply(outcome.status, outcome.body or {"error": f"no, {mock.keys}"}, outcome.retry_after)
        else:
            self.reply(200, {"object": "list", "data": outcome, "model": mock.model_name})

    def reply(self, status, body, retry_after=0):
        encoded = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Retry-After", str(retry_after))
            self.send_header("Content-Length", str(len(encoded)))
            self.end_headers()
            self.wfile.write(encoded)

    def log_message(self, *_):
        pass


def as_gemini(texts, entries):
    """Its replies are protocol buffers in JSON, which leave out a field that is 0."""
    del entries[0]["index"]
    return entries


def tei_failure(message):
    """Text Embeddings Inference's reply to any error of its back end."""
    return Failure(424, body={"message": message, "code": 424, "type": "Backend"})


def openai_failure(kind, code):
    return Failure(429, body={"error": {"message": "Check your plan.", "type": kind, "param": None, "code": code}})


OUT_OF_MEMORY = tei_failure('DriverError(CUDA_ERROR_OUT_OF_MEMORY, "out of memory")')
WRONG_GEMINI_KEY = Failure(
    400, body=[{"error": {"code": 400, "message": "Please pass a valid API key", "status": "INVALID_ARGUMENT"}}]
)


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
    return lambda texts, data: [entry | {"embedding": change(entry["embedding"])} for entry in data]


async def test_full_batches_fly_together_and_each_text_is_sent_once(folder, mock):
    gate = threading.Barrier(4)

    def wait_for_all_four(texts, data):
        gate.wait(30)
        return data

    mock.fault = wait_for_all_four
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
    "no index 0, as Gemini": as_gemini,
    "no index 0, in another order": lambda texts, data: as_gemini(texts, data)[::-1],
    "no index at all": lambda texts, data: [{"embedding": entry["embedding"]} for entry in data],
    "smaller batches only": lambda texts, data: Failure(413) if len(texts) > 10 else data,
}


@pytest.mark.parametrize("fault", HARMLESS.values(), ids=HARMLESS)
async def test_what_a_service_may_do(folder, mock, fault):
    mock.fault = fault
    assert await embed(folder, mock) == pytest.approx(EXPECTED, abs=1e-6)


BUSY = [Failure(429), Failure(500), Failure(503), OUT_OF_MEMORY, openai_failure("requests", "rate_limit_exceeded")]


@pytest.mark.parametrize("failure", BUSY)
async def test_a_busy_service_is_waited_for_and_no_text_is_blamed(folder, mock, monkeypatch, failure):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(service, "_LONGEST_PAUSE_SECONDS", 0.01)
    times = []

    def fault(texts, data):
        times.append(time.monotonic())
        if len(times) == 1:
            return failure._replace(retry_after=0.1)
        return failure if len(times) <= 3 else data

    mock.fault = fault
    assert (await embed(folder, mock, TEXTS[:1]) == EXPECTED[:1]).all()
    assert times[1] - times[0] >= 0.1


async def test_a_batch_that_gets_no_answer_is_sent_again(folder, mock, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.2)
    sent_again = threading.Event()

    def fault(texts, data):
        if len(mock.batches) > 1:
            sent_again.set()
        sent_again.wait(30)
        return data

    mock.fault = fault
    assert (await embed(folder, mock, TEXTS[:1]) == EXPECTED[:1]).all()
    assert sent_again.is_set()


async def test_a_slow_load_is_waited_for_at_the_start_and_after_a_pause_but_not_for_ever(folder, mock, monkeypatch):
    monkeypatch.setattr(service, "TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr(service, "_MAX_TIMEOUT_FACTOR", 1)
    monkeypatch.setattr(executor, "_TRUSTED_SECONDS", 0)
    monkeypatch.setattr(executor, "_IS_UP_SECONDS", 0.1)
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        mock.load_seconds = 30
        assert "may be loading its model" in (await semantics.status())["note"]
        for number in range(2):
            mock.load_seconds = 0.6
            assert (await semantics.embed([TEXTS[number]]) == EXPECTED[number]).all()
        monkeypatch.setattr(service, "LOAD_SECONDS", 0.1)
        mock.load_seconds = 30
        with pytest.raises(SemanticsError, match="gave no answer"):
            await semantics.embed(TEXTS)


async def test_a_batch_too_large_for_the_gpu_goes_in_halves(folder, mock, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(service, "_LONGEST_PAUSE_SECONDS", 0.01)
    mock.fault = lambda texts, data: OUT_OF_MEMORY if len(texts) > 10 else data
    assert (await embed(folder, mock, TEXTS[:32]) == EXPECTED[:32]).all()


async def test_a_lasting_fault_of_the_back_end_is_not_blamed_on_the_models_name(folder, mock):
    mock.fault = lambda texts, data: OUT_OF_MEMORY
    with pytest.raises(SemanticsError, match=r"HTTP 424.*GPU lacks memory") as raised:
        await embed(folder, mock, TEXTS[:1])
    assert "MCP_SEMANTICS_MODEL" not in str(raised.value)


REFUSALS = [
    (openai_failure("insufficient_quota", "insufficient_quota"), "will not help: .* needs credit"),
    (openai_failure("insufficient_quota", "project_spend_limit_exceeded"), "needs credit"),
    (openai_failure("billing_not_active", "billing_not_active"), "needs credit"),
    (tei_failure("Backend error: Model is not an embedding model"), "names an embedding model"),
    (WRONG_GEMINI_KEY, "Set MCP_SEMANTICS_REMOTE_KEY"),
    (Failure(404, body={"error": {"message": 'model "m" not found, try pulling it first'}}), "try pulling it"),
    (Failure(429, "Fri, 01 Jan 2100 00:00:00 GMT"), "Call again later"),
]


@pytest.mark.parametrize(("failure", "advice"), REFUSALS)
async def test_what_will_not_pass_is_asked_once_and_explained(folder, mock, monkeypatch, failure, advice):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    mock.fault = lambda texts, data: failure
    with pytest.raises(SemanticsError, match=advice):
        await embed(folder, mock, TEXTS[:5])
    assert len(mock.batches) == 1


PREFIXES = [
    ({}, ["ask", "doc", "text"]),
    ({"model": "nomic-embed-text:v1.5"}, ["search_query: ask", "search_document: doc", "clustering: text"]),
    ({"model": "intfloat/multilingual-e5-large"}, ["query: ask", "passage: doc", "query: text"]),
    ({"remote_query_prefix": "Q: ", "remote_document_prefix": "D:"}, ["Q: ask", "D:doc", "D:text"]),
    ({"model": "nomic-embed-text", "remote_document_prefix": "none"}, ["search_query: ask", "doc", "text"]),
]


@pytest.mark.parametrize(("settings", "expected"), PREFIXES)
async def test_prefixes(folder, mock, settings, expected):
    async with AsyncSemantics(**keywords(folder, **remote(mock, **settings))) as semantics:
        await semantics.search("ask", ["doc"])
        await semantics.embed(["text"])
    assert sorted(text for batch in mock.batches for text in batch) == sorted(expected)


FATAL = {
    "31 vectors for 32 texts": lambda texts, data: data[1:] if len(data) == 32 else data,
    "do not give their order": lambda texts, data: [entry | {"index": 0} for entry in data],
    "width 383, not 384": changed(lambda row: [1, *row[2:]]),
    "uneven width": lambda texts, data: [data[0] | {"embedding": [1]}, *data[1:]],
    "not finite": changed(lambda row: [float("nan"), *row[1:]]),
    "zero or": changed(lambda row: [0] * len(row)),
    "not a list of indexed embeddings": lambda texts, data: "nonsense",
    "HTTP 503.* Call again later": lambda texts, data: Failure(503),
    "indices do not": lambda texts, data: [*as_gemini(texts, data)[:-1], {"embedding": data[-1]["embedding"]}],
    "HTTP 429": lambda texts, data: Failure(429, 3600),
    "Set MCP_SEMANTICS_REMOTE_KEY": lambda texts, data: Failure(401),
    "index 7 of `texts`": lambda texts, data: Failure(400) if TEXTS[7] in texts else data,
}


@pytest.mark.parametrize("cause", FATAL)
async def test_a_bad_reply_is_named_and_never_stored(folder, mock, cause):
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        mock.fault = FATAL[cause]
        with pytest.raises(SemanticsError, match=cause) as raised:
            await semantics.embed(TEXTS[:32])
        assert "sesame" not in str(raised.value)
        mock.fault = no_fault
        assert (await semantics.embed(TEXTS) == EXPECTED).all()


async def test_one_failing_batch_costs_only_its_call_and_no_proxy_sees_loopback(folder, mock, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "unusable://")
    mock.fault = lambda texts, data: Failure(500) if texts == ["poison"] else data
    async with in_memory(folder, **remote(mock, workers=1)) as caller, anyio.create_task_group() as group:
        group.start_soon(lambda: caller.error("cluster_texts", texts=["poison"]))
        await eventually(lambda: mock.batches)
        assert (await caller.search("word3", TEXTS))["total"] == 100


async def test_a_service_that_refuses_everything_is_blamed_and_no_text(folder, mock):
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        await semantics.embed(TEXTS[:1])
        mock.fault = lambda texts, data: Failure(400)
        mock.spares_nothing = True
        with pytest.raises(SemanticsError, match=r"^The service at .* HTTP 400"):
            await semantics.embed(TEXTS)


async def test_when_the_service_is_down_queued_calls_do_not_wait_for_their_own_turn_to_fail(folder, mock, monkeypatch):
    monkeypatch.setattr(executor, "_TRUSTED_SECONDS", 60)
    async with in_memory(folder, **remote(mock, workers=1)) as caller:
        await caller.search("a", ["a"])
        queued = threading.Event()
        mock.fault = lambda texts, data: queued.wait(30) and Failure(401)
        mock.spares_nothing = True
        async with anyio.create_task_group() as group:
            for tag in "abc":
                group.start_soon(partial(caller.error, "cluster_texts", texts=numbered(32, tag)))
            await caller.until(lambda status: status["queued"] == 64)
            queued.set()
    assert [len(batch) for batch in mock.batches].count(32) == 1


async def test_a_text_that_draws_a_500_is_parted_from_the_others_in_its_batch(folder, mock, monkeypatch):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 60)
    mock.fault = lambda texts, data: Failure(500) if "poison" in texts else data
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics, anyio.create_task_group() as group:
        group.start_soon(semantics.embed, ["poison", TEXTS[0]])
        await eventually(lambda: mock.batches)
        assert (await semantics.embed(TEXTS[:1]) == EXPECTED[:1]).all()
        assert (await semantics.status())["model_there"] == "m"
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
    monkeypatch.setattr(executor, "_TRUSTED_SECONDS", 0)
    async with AsyncSemantics(**keywords(folder, **remote(mock))) as semantics:
        await semantics.embed(TEXTS[:1])
        mock.model_name = "renamed"
        with pytest.raises(SemanticsError, match="now runs renamed, not m"):
            await semantics.embed(TEXTS)
        mock.model_name = "m"
        mock.roll = 1
        # Other texts, since one that is still in flight would bring the earlier reply's error.
        with pytest.raises(SemanticsError, match="other vectors than at the start"):
            await semantics.embed(numbered(100, "other"))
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
    with http_server(folder / "service", token="sesame", workers=1) as server, inherited(folder):
        server.url += "/v1"
        async with in_memory(folder, share=1, **remote(server)) as client:
            assert await client.search("word3", TEXTS, k=20) == await caller.search("word3", TEXTS, k=20)
            assert (await client.status())["shared"]
        assert "Stopped 1 engine" in command(folder, "stop", **remote(server)).stdout


async def test_a_service_that_refuses_floats_is_asked_for_base64(folder, mock):
    mock.forms = ("base64",)
    assert await embed(folder, mock) == pytest.approx(EXPECTED, abs=1e-6)


async def test_a_wait_that_the_service_asks_for_is_kept_past_the_usual_patience(folder, mock):
    mock.fault = lambda texts, data: Failure(429, retry_after=0.8) if len(mock.batches) == 1 else data
    assert (await embed(folder, mock, TEXTS[:1]) == EXPECTED[:1]).all()


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (200, "Unexpected endpoint or method"),
        (500, "input is too large to process. increase the physical batch size"),
        (501, "This server does not support embeddings"),
    ],
)
async def test_what_asking_again_cannot_mend_is_told_at_once(folder, mock, status, message):
    mock.fault = lambda texts, data: Failure(status, body={"error": message})
    with pytest.raises(SemanticsError, match=message):
        await embed(folder, mock, TEXTS[:1])
    assert len(mock.batches) <= 2


@pytest.mark.parametrize(
    ("name", "start"),
    [("embeddinggemma:300m", "task: search"), ("qwen3-embedding", "Instruct:"), ("mxbai-embed-large", "Represent")],
)
async def test_a_known_family_gets_its_prefix(folder, mock, name, start):
    async with in_memory(folder, **remote(mock, model=name)) as caller:
        await caller.search("why", ["because"])
    assert any(text.startswith(start) and text.endswith("why") for batch in mock.batches for text in batch)
