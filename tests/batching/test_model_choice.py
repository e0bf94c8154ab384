"""Which models the settings ask for, and which of them `download` makes ready."""

import os
from unittest.mock import patch

import pytest
from engines import inherited, model_named

from mcp_local_semantics.errors import ModelError, SemanticsError
from mcp_local_semantics.server.cli import download as command
from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.workers.models.catalogue import ENGLISH, MULTILINGUAL, RERANKER, RETRIEVAL


@pytest.fixture(autouse=True)
def no_variables():
    others = {name: value for name, value in os.environ.items() if not name.startswith("MCP_SEMANTICS")}
    with patch.dict(os.environ, others, clear=True):
        yield


def test_a_named_model_does_all_the_embedding_and_is_not_centred():
    assert not Settings.load(model=" ").has_one_model
    assert Settings.load(model=ENGLISH.name).has_one_model
    assert Settings.load(encoder="remote", remote_url="http://127.0.0.1:1").has_one_model
    assert not Settings.load(model=RETRIEVAL.name).wanted_for(RETRIEVAL.name).centred
    wanted = Settings.load(encoder="ONNX", precision="float32").wanted_for(RETRIEVAL.name)
    assert (wanted.name, wanted.encoder, wanted.precision, wanted.centred) == (RETRIEVAL.name, "onnx", "float32", True)


def test_a_prefix_keeps_its_spaces_and_a_blank_one_is_unset(monkeypatch):
    monkeypatch.setenv("MCP_SEMANTICS_REMOTE_QUERY_PREFIX", "query: ")
    monkeypatch.setenv("MCP_SEMANTICS_REMOTE_DOCUMENT_PREFIX", " ")
    wanted = Settings.load(encoder="remote", remote_url=" http://127.0.0.1:1 ").wanted()
    assert (wanted.query_prefix, wanted.passage_prefix, wanted.address) == ("query: ", None, "http://127.0.0.1:1")


class Hub:
    """Stands in for `describe`. No model is on disk at first."""

    def __init__(self):
        self.fetched = []
        self.unreachable = []
        self.run = []

    def describe(self, wanted, *, fetch):
        if not fetch:
            return None
        if wanted.name in self.unreachable:
            raise ModelError("It could not be downloaded.")
        self.fetched.append(wanted.name)
        return model_named(wanted.name)

    async def run_once(self, settings, model):
        self.run.append(model.name)


@pytest.fixture
def hub(monkeypatch):
    hub = Hub()
    monkeypatch.setattr(command, "describe", hub.describe)
    monkeypatch.setattr(command, "_run_once", hub.run_once)
    return hub


@pytest.mark.parametrize(
    ("settings", "multilingual", "expected"),
    [
        ({}, False, [ENGLISH, RETRIEVAL, RERANKER]),
        ({}, True, [ENGLISH, RETRIEVAL, RERANKER, MULTILINGUAL]),
        ({"model": RETRIEVAL.name}, False, [RETRIEVAL]),
    ],
)
async def test_download_fetches_and_runs_what_calls_will_use(hub, capsys, settings, multilingual, expected):
    output = await command.download(Settings.load(**settings), multilingual=multilingual)
    names = [pinned.name for pinned in expected]
    assert hub.fetched == hub.run == names
    assert [line.partition(" is ready")[0] for line in output.splitlines()] == names
    announced = capsys.readouterr().err.splitlines()
    assert announced == [f"Fetching {pinned.name} ({pinned.megabytes} MB)." for pinned in expected]


async def test_download_fails_only_for_a_model_that_is_needed_or_asked_for(hub):
    hub.unreachable = [RETRIEVAL.name, MULTILINGUAL.name]
    output = await command.download(Settings.load())
    assert f"{RETRIEVAL.name} is not ready" in output
    assert f"{RERANKER.name} is ready" in output
    with pytest.raises(ModelError):
        await command.download(Settings.load(), multilingual=True)
    with pytest.raises(SemanticsError, match="would not be used"):
        await command.download(Settings.load(model=ENGLISH.name), multilingual=True)
    hub.unreachable = [ENGLISH.name]
    with pytest.raises(ModelError):
        await command.download(Settings.load())


async def test_download_fails_for_a_model_that_does_not_run(folder, monkeypatch):
    monkeypatch.setattr(command, "describe", lambda wanted, fetch: model_named("!raises"))
    with inherited(folder), pytest.raises(ModelError, match="bad model"):
        await command.download(Settings.load())
