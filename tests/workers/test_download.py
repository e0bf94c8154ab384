"""Fetching, against a stand-in hub on the loopback address that serves the real model's files."""

import hashlib
import json
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anyio
import pytest

from mcp_local_semantics.workers.model import DEFAULT_MODEL, describe
from rig import COMMAND, command, environment, over_stdio

pytestmark = pytest.mark.model

NAME, REVISION = "test/model", "1" * 40


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files, path = self.server.files, self.path.partition("?")[0]
        self.server.requests[self.command, path.rpartition("/")[2]] += 1
        listing = json.dumps({"id": NAME, "sha": REVISION, "siblings": [{"rfilename": name} for name in files]})
        body = listing.encode() if path == f"/api/models/{NAME}" else files.get(path.split("/", 5)[-1])
        if self.server.is_broken and path.endswith(".safetensors") and self.command == "GET":
            self.send_error(400)
            return
        self.send_response(404 if body is None else 200)
        self.send_header("X-Error-Code", "" if body else "EntryNotFound" if NAME in path else "RepoNotFound")
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header(
            "ETag", (hashlib.sha256 if path.endswith("tensors") else hashlib.sha1)(body or b"").hexdigest()
        )
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body if body and self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(folder):
    source = Path(describe(DEFAULT_MODEL, "onnx", "auto").folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files = {path.relative_to(source).as_posix(): path.read_bytes() for path in source.rglob("*.*")}
        hub.requests, hub.is_broken = Counter(), False
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        hub.settings = {"encoder": "auto", "model": NAME, "HF_ENDPOINT": endpoint, "HF_HUB_CACHE": folder / "hub"}
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


async def test_servers_that_start_together_fetch_once_and_then_never_ask_again(folder, hub):
    async with anyio.create_task_group() as group:
        for _ in range(3):
            group.start_soon(lambda: anyio.run_process([COMMAND, "download"], env=environment(folder, **hub.settings)))
    assert hub.requests["GET", "model.safetensors"] == 1
    hub.requests.clear()
    async with over_stdio(folder, **hub.settings) as caller:
        assert (await caller.search("a pet", ["tax law", "my dog"]))["result"][0]["index"] == 1
    assert not hub.requests


async def test_nothing_is_fetched_before_a_call_and_a_broken_download_is_finished_later(folder, hub):
    async with over_stdio(folder, **hub.settings) as caller:
        await caller.client.list_tools()
        assert "not on disk yet" in (await caller.status())["note"]
        assert not hub.requests
        hub.is_broken = True
        assert "could not be downloaded" in await caller.error("compare_texts", texts=["a", "b"])
        hub.is_broken = False
        assert (await caller.call("compare_texts", texts=["a", "b"]))["complete"]


def test_damaged_files_are_fetched_again(folder, hub):
    assert command(folder, "download", **hub.settings).returncode == 0
    weights, tokenizer = (next((folder / "hub").rglob(name)) for name in ("model.safetensors", "tokenizer.json"))
    with weights.open("r+b") as file:
        file.seek(50_000_000)
        file.write(bytes(64))
    tokenizer.write_text('{"version": ')
    assert "is ready" in command(folder, "download", **hub.settings).stdout
    assert (weights.read_bytes(), tokenizer.read_bytes()) == (hub.files[weights.name], hub.files[tokenizer.name])


def test_an_unknown_model_is_named(folder, hub):
    outcome = command(folder, "download", **hub.settings | {"model": "test/absent"})
    assert outcome.returncode == 2
    assert "The model test/absent is unknown" in outcome.stderr
