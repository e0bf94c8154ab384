"""Fetching, against a stand-in hub on the loopback address that serves a tiny model."""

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
from unittest.mock import patch

import pytest
from huggingface_hub import constants, hf_api
from tiny_models import tiny_files

from mcp_local_semantics.errors import ModelError
from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.models import folder as files
from mcp_local_semantics.workers.models import progress
from mcp_local_semantics.workers.models.catalogue import PINNED, PinnedModel
from mcp_local_semantics.workers.models.download import locate
from mcp_local_semantics.workers.models.spec import Wanted
from mcp_local_semantics.workers.models.verdicts import forget_verdicts
from rig import PROJECT, command, environment, over_stdio

NAME = "test/model"
MAIN_REVISION = "1" * 40
PINNED_REVISION = "2" * 40
XET_HASH = "ab" * 32
WEIGHTS = "model.safetensors"
FETCH = f"from mcp_local_semantics.workers.models.download import locate; locate({NAME!r}, fetch=True)"

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs links")


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        path = self.path.partition("?")[0]
        hub.requests[self.command, path.rpartition("/")[2]] += 1
        hub.agents.add(self.headers["User-Agent"])
        if hub.broken and path.endswith(hub.broken) and self.command == "GET":
            self.send_error(400)
            return
        revision = PINNED_REVISION if PINNED_REVISION in path else MAIN_REVISION
        if path.startswith(f"/api/models/{NAME}"):
            siblings = [{"rfilename": name} for name in hub.files]
            self.send_file(path, json.dumps({"id": NAME, "sha": revision, "siblings": siblings}).encode(), revision)
        elif (file := path.split("/", 5)[-1]) in hub.files:
            self.send_file(path, hub.files[file], revision)
        else:
            self.send_absence("EntryNotFound" if NAME in path else "RepoNotFound", revision)

    do_HEAD = do_GET

    def send_file(self, path, body, revision):
        is_large = path.endswith(".safetensors")
        checksum = hashlib.sha256(body) if is_large else hashlib.sha1(body)
        self.send_response(200)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", checksum.hexdigest())
        self.send_header("Content-Length", str(len(body)))
        if is_large and self.server.has_xet:
            self.send_header("X-Xet-Hash", XET_HASH)
            self.send_header("X-Xet-Refresh-Route", f"{self.server.endpoint}/xet")
        self.end_headers()
        if self.command == "GET":
            with suppress(OSError):
                self.wfile.write(body)

    def send_absence(self, code, revision):
        self.send_response(404)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, cache):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.files = tiny_files()
        self.requests = Counter()
        self.agents = set()
        self.broken = ""
        self.has_xet = False
        self.cache = cache
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.settings = {"encoder": "auto", "model": NAME, "HF_ENDPOINT": self.endpoint, "HF_HUB_CACHE": cache}

    def cached(self, name):
        return next(self.cache.rglob(name))


@pytest.fixture
def hub(folder, monkeypatch):
    """The client in this process uses it. Other processes do when given its `settings`."""
    with Hub(folder / "hub") as hub:
        template = hub.endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(hub.cache))
        monkeypatch.setattr(hf_api.api, "endpoint", hub.endpoint)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture
def pin(hub, monkeypatch):
    """Pins the hub's files as they are when it is called."""

    def pin():
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in hub.files.items()}
        monkeypatch.setitem(PINNED, NAME, PinnedModel(NAME, PINNED_REVISION, 1, checksums))

    return pin


def start_fetching(folder, **settings):
    env = environment(folder, **settings)
    return subprocess.Popen([sys.executable, "-c", FETCH], env=env, stderr=subprocess.PIPE, text=True)


def failure_of(process):
    """What the process said, if it failed."""
    _, message = process.communicate()
    return message if process.returncode else ""


def damage(path):
    with path.open("r+b") as file:
        file.seek(100_000)
        file.write(bytes(64))


def test_processes_that_start_together_fetch_once_and_then_nobody_asks_again(folder, hub):
    processes = [start_fetching(folder, **hub.settings) for _ in range(3)]
    assert [failure_of(process) for process in processes] == ["", "", ""]
    assert hub.requests["GET", WEIGHTS] == 1
    hub.requests.clear()
    assert describe(Wanted(NAME)).window == 64
    assert not hub.requests


async def test_nothing_is_fetched_before_a_call_and_a_broken_download_is_finished_later(folder, hub):
    async with over_stdio(folder, workers=1, **hub.settings) as caller:
        await caller.client.list_tools()
        assert "not on disk yet" in (await caller.status())["note"]
        assert not hub.requests
        hub.broken = WEIGHTS
        assert "could not be downloaded" in await caller.error("compare_texts", texts=["a", "b"])
        hub.broken = ""
        answer = await caller.search("my dog", ["tax law", "my dog"])
        assert answer["complete"]
        assert answer["result"][0]["index"] == 1


@pytest.mark.parametrize("is_pinned", [False, True])
def test_looking_without_fetching_asks_nobody_and_takes_no_half_download(hub, pin, is_pinned):
    if is_pinned:
        pin()
    assert locate(NAME, fetch=False) is None
    assert not hub.requests
    hub.broken = WEIGHTS
    with pytest.raises(ModelError, match="could not be downloaded"):
        locate(NAME, fetch=True)
    assert locate(NAME, fetch=False) is None
    assert progress.downloads() == []


@pytest.mark.parametrize("is_pinned", [pytest.param(False, marks=needs_links), True])
def test_damaged_files_are_fetched_again(hub, pin, is_pinned):
    if is_pinned:
        pin()
    sound = locate(NAME, fetch=True)
    damage(hub.cached(WEIGHTS))
    hub.cached("tokenizer.json").write_text('{"version": ')
    assert locate(NAME, fetch=False) is None
    assert locate(NAME, fetch=True) == sound
    for name in (WEIGHTS, "tokenizer.json"):
        assert hub.cached(name).read_bytes() == hub.files[name]


@pytest.mark.parametrize("only_its_blob", [False, True])
@pytest.mark.parametrize("name", [WEIGHTS, "tokenizer.json", "1_Pooling/config.json"])
def test_a_file_that_was_deleted_is_fetched_again(hub, name, only_its_blob):
    sound = locate(NAME, fetch=True)
    path = sound.folder / name
    deleted = path.resolve() if only_its_blob else path
    deleted.unlink()
    assert locate(NAME, fetch=False) is None
    assert locate(NAME, fetch=True) == sound


def test_a_pinned_model_comes_from_its_revision_and_only_what_it_has_is_asked_for(hub, pin):
    del hub.files["modules.json"]
    pin()
    assert locate(NAME, fetch=True).folder.name == PINNED_REVISION
    assert not hub.requests["HEAD", "modules.json"]
    hub.requests.clear()
    assert locate(NAME, fetch=True).folder.name == PINNED_REVISION
    assert not hub.requests


def test_a_copy_from_before_the_pin_keeps_its_digest_and_is_not_fetched_again(hub, pin):
    before = locate(NAME, fetch=True)
    pin()
    hub.requests.clear()
    assert locate(NAME, fetch=True) == before
    assert not hub.requests
    shutil.copytree(before.folder, before.folder.with_name(PINNED_REVISION))
    assert locate(NAME, fetch=False).folder.name == PINNED_REVISION


def test_a_hub_that_serves_other_files_than_the_pinned_ones_is_not_believed(hub, pin):
    pin()
    hub.files["sentence_bert_config.json"] = b'{"max_seq_length": 8}'
    with pytest.raises(ModelError, match=r"sentence_bert_config.json does not match its checksum"):
        locate(NAME, fetch=True)
    assert hub.requests["GET", "sentence_bert_config.json"] == 2


def test_progress_rises_within_a_file_and_ends_at_the_whole_size(hub, monkeypatch):
    seen = []
    reach = progress.Progress.reach

    def watched(self, *sizes):
        reach(self, *sizes)
        seen.append(progress.progress_of(NAME).done_bytes)
        assert self.done_bytes <= self.total_bytes

    monkeypatch.setattr(progress.Progress, "reach", watched)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 50_000)
    locate(NAME, fetch=True)
    assert seen == sorted(seen)
    assert seen[-1] == sum(map(len, hub.files.values()))
    assert len(set(seen)) > len(hub.files) + 10
    assert progress.progress_of(NAME) is None
    assert str(progress.Progress(NAME, total_bytes=228_000_000, done_bytes=12_900_000)) == "12 of 228 MB"


def test_an_unknown_model_is_named(folder, hub):
    outcome = command(folder, "download", **hub.settings | {"model": "test/absent"})
    assert outcome.returncode == 2
    assert "The model test/absent is unknown" in outcome.stderr


def test_a_pinned_model_that_the_hub_refuses_is_not_called_unknown(hub, monkeypatch):
    monkeypatch.setitem(PINNED, "test/absent", PinnedModel("test/absent", PINNED_REVISION, 1, {WEIGHTS: ""}))
    with pytest.raises(ModelError, match=r"the hub refused it .* Check HF_ENDPOINT"):
        locate("test/absent", fetch=True)


def test_an_offline_client_is_not_waited_for(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=r"could not be downloaded \(Offline"):
        locate(NAME, fetch=True)
    assert not hub.requests


@pytest.fixture(scope="module", params=["newest", pytest.param("lowest", marks=pytest.mark.slow)])
def client(request, tmp_path_factory):
    """Settings that choose the version of the hub's client."""
    if request.param == "newest":
        return {}
    needs = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    need = next(need for need in needs if need.startswith("huggingface"))
    lowest = need.partition(",")[0].replace(">=", "==")
    target = tmp_path_factory.mktemp("client")
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*install, "--target", target, lowest], check=True)
    return {"PYTHONPATH": target}


def share_weights(hub):
    """Move the weights to where the client keeps what several repositories have."""
    blob = hub.cached(WEIGHTS).resolve()
    shared = hub.cache / "blobs" / XET_HASH[:2] / XET_HASH
    shared.parent.mkdir(parents=True)
    (hub.cache / "blobs" / ".huggingface-shared-blobs").write_text("1\n")
    blob.rename(shared)
    blob.symlink_to(shared)
    return shared


@needs_links
def test_a_first_run_and_then_shared_blobs_which_are_never_deleted(folder, hub, client):
    assert not failure_of(start_fetching(folder, **hub.settings, **client))
    assert not any("torch/" in agent for agent in hub.agents), "telemetry names the installed packages"
    shared = share_weights(hub)
    hub.cached("modules.json").with_name("._config.json").write_bytes(b"\0\5\26\7")
    assert locate(NAME, fetch=False)
    assert hub.requests["GET", WEIGHTS] == 1
    damage(shared)
    assert not failure_of(start_fetching(folder, **hub.settings, **client))
    assert shared.exists()
    assert hub.requests["GET", WEIGHTS] == 2


@needs_links
def test_a_first_run_in_which_the_client_links_to_a_shared_blob(hub, monkeypatch):
    locate(NAME, fetch=True)
    shared = share_weights(hub)
    shutil.rmtree(hub.cache / "models--test--model")
    hub.has_xet = True
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    assert locate(NAME, fetch=True)
    assert hub.cached(WEIGHTS).resolve() == shared
    assert hub.requests["GET", WEIGHTS] == 1


def test_weights_in_a_subfolder_are_fetched_and_missed(hub):
    modules = json.loads(hub.files["modules.json"])
    modules.append({"path": "2_Dense", "type": "sentence_transformers.models.Dense"})
    hub.files["modules.json"] = json.dumps(modules).encode()
    hub.files["2_Dense/pytorch_model.bin"] = b"weights"
    for _ in range(2):
        with pytest.raises(ModelError, match="its pooling is not"):
            describe(Wanted(NAME, "onnx"))
        weights = hub.cached("pytorch_model.bin")
        assert weights.read_bytes() == b"weights"
        weights.unlink()
    fetched = [name for method, name in hub.requests if method == "GET"]
    assert fetched[-1] == WEIGHTS, "the top folder's weights mark the end of a download"


def test_a_missing_shard_is_missed_and_no_export_or_second_format_is_fetched(hub):
    weights = hub.files.pop(WEIGHTS)
    shards = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
    hub.files |= {shards[0]: weights, shards[1]: weights[::-1], "pytorch_model.bin": b"1", "onnx/export.json": b"{}"}
    assert locate(NAME, fetch=True)
    assert not hub.requests["GET", "pytorch_model.bin"]
    assert not hub.requests["GET", "export.json"]
    hub.cached(shards[1]).unlink()
    assert locate(NAME, fetch=False) is None


@pytest.mark.parametrize(("scheme", "message"), [("socks5", "ConnectError"), ("socks", "Begin it with socks5://")])
def test_a_socks_proxy_is_used_or_named(folder, hub, scheme, message):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        proxy = f"{scheme}://127.0.0.1:{unheard.getsockname()[1]}"
        process = start_fetching(folder, **hub.settings, ALL_PROXY=proxy, HTTP_PROXY=proxy, NO_PROXY="")
        assert message in failure_of(process)


def test_a_model_without_a_config_at_its_top_is_not_called_unknown(hub):
    del hub.files["config.json"]
    with pytest.raises(ModelError, match=r"has no config.json at its top"):
        locate(NAME, fetch=True)


def test_sound_files_are_read_again_only_when_they_or_the_verdict_have_changed(folder, hub, pin):
    pin()
    sound = locate(NAME, fetch=True)

    def reads_and_digest():
        files._digest.cache_clear()
        with patch.object(hashlib, "file_digest", wraps=hashlib.file_digest) as read:
            located = locate(NAME, fetch=False, cache_dir=str(folder / "cache"))
        return read.called, located and located.digest

    assert reads_and_digest() == (True, sound.digest)
    assert reads_and_digest() == (False, sound.digest)
    [verdict] = (folder / "cache" / "checked").iterdir()
    verdict.write_text(verdict.read_text().replace(sound.digest, "0" * 64))
    assert reads_and_digest() == (True, sound.digest)
    forget_verdicts(folder / "cache")
    assert reads_and_digest() == (True, sound.digest)
    damage(hub.cached(WEIGHTS))
    assert reads_and_digest() == (True, None)
