"""Fetching, against a stand-in hub on the loopback address that serves the real model's files."""

import hashlib
import json
import shutil
import socket
import subprocess
import sys
import threading
import tomllib
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anyio
import pytest

from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, Wanted
from rig import COMMAND, PROJECT, command, environment, over_stdio

pytestmark = pytest.mark.model

NAME, REVISION, XET_HASH = "test/model", "1" * 40, "ab" * 32


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        files, path = self.server.files, self.path.partition("?")[0]
        self.server.requests[self.command, path.rpartition("/")[2]] += 1
        self.server.agents.add(self.headers["User-Agent"])
        listing = json.dumps({"id": NAME, "sha": REVISION, "siblings": [{"rfilename": name} for name in files]})
        body = listing.encode() if path == f"/api/models/{NAME}" else files.get(path.split("/", 5)[-1])
        if self.server.broken and path.endswith(self.server.broken) and self.command == "GET":
            self.send_error(400)
            return
        self.send_response(404 if body is None else 200)
        self.send_header("X-Error-Code", "" if body else "EntryNotFound" if NAME in path else "RepoNotFound")
        self.send_header("X-Repo-Commit", REVISION)
        if self.server.has_xet and path.endswith(".safetensors"):
            self.send_header("X-Xet-Hash", XET_HASH)
            self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/xet")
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
    source = Path(describe(Wanted(DEFAULT_MODEL, "onnx", "auto")).folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files = {path.relative_to(source).as_posix(): path.read_bytes() for path in source.rglob("*.*")}
        hub.requests, hub.broken, hub.agents = Counter(), "", set()
        hub.has_xet = False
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
        hub.broken = ".safetensors"
        assert "could not be downloaded" in await caller.error("compare_texts", texts=["a", "b"])
        hub.broken = ""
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


@pytest.fixture(scope="module", params=["newest", "lowest"])
def client(request, tmp_path_factory):
    """Settings that choose the version of the hub's client."""
    if request.param == "newest":
        return {}
    needs = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = next(need for need in needs if need.startswith("huggingface")).partition(",")[0].replace(">=", "==")
    target = tmp_path_factory.mktemp("client")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-compile", "-t", target, lowest], check=True)
    return {"PYTHONPATH": target}


def share(folder):
    """Move the weights to where the client keeps what several repositories have."""
    blob = next((folder / "hub").rglob("model.safetensors")).resolve()
    shared = folder / "hub" / "blobs" / XET_HASH[:2] / XET_HASH
    shared.parent.mkdir(parents=True)
    (folder / "hub" / "blobs" / ".huggingface-shared-blobs").write_text("1\n")
    blob.symlink_to(blob.rename(shared))
    return shared


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_first_run_and_then_shared_blobs_which_are_never_deleted(folder, hub, client):
    settings = hub.settings | client
    assert "is ready" in command(folder, "download", **settings).stdout
    assert not any("torch/" in agent for agent in hub.agents), "telemetry names the installed packages"
    shared = share(folder)
    (next((folder / "hub").rglob("modules.json")).parent / "._config.json").write_bytes(b"\0\5\26\7")
    assert "is ready" in command(folder, "download", **settings, HF_HUB_OFFLINE=1).stdout
    assert hub.requests["GET", "model.safetensors"] == 1
    with shared.open("r+b") as file:
        file.seek(50_000_000)
        file.write(bytes(64))
    assert "is ready" in command(folder, "download", **settings).stdout
    assert (shared.exists(), hub.requests["GET", "model.safetensors"]) == (True, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_first_run_in_which_the_client_links_to_a_shared_blob(folder, hub):
    command(folder, "download", **hub.settings)
    shared = share(folder)
    shutil.rmtree(folder / "hub" / "models--test--model")
    hub.has_xet = True
    assert "is ready" in command(folder, "download", **hub.settings, HF_HUB_DISABLE_XET=0).stdout
    assert next((folder / "hub").rglob("model.safetensors")).resolve() == shared
    assert hub.requests["GET", "model.safetensors"] == 1


def test_weights_in_a_subfolder_are_fetched_and_missed(folder, hub):
    dense = {"path": "2_Dense", "type": "sentence_transformers.models.Dense"}
    hub.files["modules.json"] = json.dumps([*json.loads(hub.files["modules.json"]), dense]).encode()
    hub.files["2_Dense/pytorch_model.bin"] = b"weights"
    settings = hub.settings | {"encoder": "onnx"}
    for _ in range(2):
        assert "its pooling is not" in command(folder, "download", **settings).stderr
        weights = next((folder / "hub").rglob("pytorch_model.bin"))
        assert weights.read_bytes() == b"weights"
        weights.unlink()


def test_a_socks_proxy_is_used_or_named(folder, hub):
    def message(scheme):
        proxy = dict.fromkeys(("ALL_PROXY", "HTTP_PROXY"), f"{scheme}://127.0.0.1:{unheard.getsockname()[1]}")
        return command(folder, "download", **hub.settings, **proxy, NO_PROXY="").stderr

    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "ConnectError" in message("socks5")
        assert "Begin it with socks5://" in message("socks")
