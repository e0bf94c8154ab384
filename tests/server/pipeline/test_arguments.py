import json

import pytest
from mcp import MCPError

from mcp_local_semantics.errors import SemanticsError
from mcp_local_semantics.server.settings import Settings

SEARCH = {"query": "q", "documents": ["a"]}
BAD_CALLS = [
    ("semantic_search", SEARCH | {"documents": []}, "Give at least one text in `documents`, or files in `paths`"),
    ("semantic_search", SEARCH | {"documents": ["", " "]}, "Give at least one text with words"),
    ("semantic_search", SEARCH | {"documents": ["a", None]}, "`documents[1]` is null. Give a string"),
    ("semantic_search", SEARCH | {"documents": "plain"}, "Give an array of strings"),
    ("semantic_search", SEARCH | {"paths": ["."]}, "Give only one of them"),
    ("semantic_search", SEARCH | {"query": " \n"}, "Give the words or the question"),
    ("semantic_search", {"documents": ["a"]}, "`query` is missing"),
    ("semantic_search", {"query": "q", "texts": ["a"]}, "did you mean `documents`?"),
    ("semantic_search", SEARCH | {"k": 0}, "Give a whole number of 1 or more"),
    ("semantic_search", SEARCH | {"k": True}, "Give a whole number"),
    ("semantic_search", SEARCH | {"k": 1.5}, "Give a whole number"),
    ("semantic_search", SEARCH | {"diversity": "nan"}, "Give a number from 0 to 1"),
    ("semantic_search", SEARCH | {"diversity": 1.5}, "Give a number from 0 to 1"),
    ("semantic_search", SEARCH | {"match": "fuzzy"}, "Give one of auto, meaning, hybrid, keywords"),
    ("semantic_search", SEARCH | {"match": "keywords", "query": "?!"}, "use match=meaning"),
    ("semantic_search", SEARCH | {"max_chars": 80_001}, "from 200 to 80,000"),
    ("semantic_search", SEARCH | {"offset": -1}, "of 0 or more"),
    ("compare_texts", {"texts": ["a"]}, "Give at least two"),
    ("compare_texts", {"texts": ["a", "b"], "duplicates_above": "inf"}, "Give a number from -1 to 1"),
    ("cluster_texts", {"texts": ["a", "b"], "groups": 3}, "Give at most 2, or leave `groups` out"),
    ("cluster_texts", {"texts": ["a"], "groups": 0}, "Give a whole number of 1 or more"),
    ("cluster_texts", {"texts": ["a"] * 10_001}, "limit of 10,000. Save the texts to a file and pass `paths`"),
    ("classify_texts", {"texts": ["a"], "labels": []}, "Give the labels to choose from"),
    ("classify_texts", {"texts": ["a"], "labels": ["x", " "]}, "`labels[1]` is blank"),
    ("classify_texts", {"texts": ["a"], "labels": ["x"], "examples": {"y": ["b"]}}, "Add it there, or use one of: x"),
    ("classify_texts", {"texts": ["a"], "examples_path": "t.csv"}, "Give the table and its label column"),
    ("classify_texts", {"texts": ["a"], "labels": ["x"], "adapt": 1}, "Give true or false"),
    ("semantic_search", SEARCH | {"query": "word " * 40_000}, "limit of 100,000 characters. Shorten it"),
]


@pytest.mark.parametrize(("tool", "arguments", "instruction"), BAD_CALLS, ids=[row[2] for row in BAD_CALLS])
async def test_bad_input_says_what_to_do(caller, tool, arguments, instruction):
    assert instruction in await caller.error(tool, **arguments)


async def test_what_hosts_and_models_really_send_just_works(caller):
    expected = await caller.search("cat", ["dog", "cat"], k=1)
    sent = {"k": "1", "paths": [], "field": None, "wait_for_previous": True}
    assert await caller.search("cat", json.dumps(["dog", "cat"]), **sent) == expected
    uri = (caller.root / caller.write("sent.csv", "a,b\nx,y\n")).as_uri()
    answer = await caller.call("cluster_texts", paths=uri, field=["a", "b"], groups="auto")
    assert answer["result"][0]["texts"] == ["x\ny"]


async def test_a_near_miss_is_named(caller):
    assert "name them in `paths`" in (await caller.search("cat", ["data/tickets.csv"]))["note"]
    assert "did you mean `k`?" in (await caller.search("cat", ["cat"], top_k=1))["note"]


async def test_any_other_unknown_argument_is_named_and_an_unknown_tool_is_a_protocol_error(caller):
    note = (await caller.search("cat", ["cat"], exclude=["a"], colour=1))["note"]
    assert "`exclude` is not an argument and was ignored; to leave files out, add `!pattern`" in note
    assert "`colour` is not an argument" in note
    with pytest.raises(MCPError, match="Use one of: semantic_search") as failure:
        await caller.result("embed")
    assert failure.value.code == -32602


async def test_the_listing_suits_every_host(caller):
    tools = (await caller.client.list_tools()).tools
    assert [tool.name for tool in tools] == ["semantic_search", "compare_texts", "cluster_texts", "classify_texts"]
    assert sum(len(json.dumps([tool.name, tool.description, tool.input_schema])) for tool in tools) < 12_000
    for tool in tools:
        schema = json.dumps(tool.input_schema)
        assert len(schema) < 4000 and len(tool.description) < 1024
        assert not any(word in schema for word in ("$ref", "anyOf", "prefixItems"))
        assert tool.annotations.read_only_hint
        assert all(phrase in tool.description for phrase in ("Use it", "`paths`", "Local and free"))


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        ("ENCODER", "gpu", "auto, native, onnx, torch, hash, remote or ray"),
        ("PRECISION", "fp16", "auto, int8 or float32"),
        ("WORKERS", "0", "a whole number from 1"),
        ("WORKERS", "²", "a whole number from 1"),
        ("CACHE_MB", "nan", "a number from 0"),
        ("DISK_MB", "-1", "a number from 0"),
        ("IDLE_SECONDS", "soon", "a number from 0"),
        ("SHARE", "maybe", "1 or 0"),
        ("ROOTS", "/no/such/folder", "existing folders"),
        ("MODEL", "./no-such-folder", "a Hugging Face name or an existing folder"),
        ("CACHE_DIR", __file__, "a folder"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_setting_is_named_with_the_values_it_takes(monkeypatch, name, value, allowed):
    monkeypatch.setenv(f"MCP_SEMANTICS_{name}", value)
    with pytest.raises(SemanticsError, match=f"MCP_SEMANTICS_{name} is .*, but it takes {allowed}"):
        Settings.load()
