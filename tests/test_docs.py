"""The docs' examples run, and the names and messages in them exist."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.server.tools.catalogue import TOOLS
from rig import PROJECT, command, environment, over_stdio

DOCS = PROJECT / "docs"
PAGES = {path: path.read_text(encoding="utf-8") for path in (PROJECT / "README.md", *sorted(DOCS.glob("*.md")))}
SOURCES = [path for layer in ("server", "batching", "workers") for path in (PROJECT / layer).rglob("*.py")]
SOURCES += [PROJECT / "__init__.py", PROJECT / "errors.py"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def contains(actual, shown):
    if isinstance(shown, dict):
        return all(contains(actual[key], value) for key, value in shown.items())
    if isinstance(shown, list):
        return len(actual) == len(shown) and all(map(contains, actual, shown))
    return actual == shown


@pytest.mark.model
async def test_the_tool_examples(folder):
    values = [json.loads(block) for page in PAGES.values() for block in blocks(page, "json")]
    examples = [(value, values[n + 1]) for n, value in enumerate(values) if "arguments" in value]
    assert {call["name"] for call, _ in examples} == set(TOOLS)
    async with over_stdio(folder, encoder="auto", roots=DOCS / "examples") as caller:
        for call, shown in examples:
            answer = await caller.call(call["name"], **call["arguments"])
            assert contains(answer, shown), answer


@pytest.mark.model
@pytest.mark.skipif(sys.platform == "win32", reason="shows the shared engine")
def test_the_command_examples(folder):
    shutil.copytree(DOCS / "examples", folder / "root")
    examples = re.findall(r"^\$ local-semantics (.*)\n(.*)", PAGES[DOCS / "command-line.md"], re.MULTILINE)
    assert len(examples) >= 7
    for line, shown in examples:
        assert shown in command(folder, *shlex.split(line), encoder="auto", share=1).stdout


@pytest.mark.model
def test_the_demo(folder):
    line, env = [sys.executable, "-m", "bench.demo"], environment(folder, encoder="auto", share=1)
    printed = subprocess.run(line, cwd=PROJECT, env=env, capture_output=True, text=True, check=True).stdout
    lists = {part.split()[0]: list(map(json.loads, part.splitlines()[1:])) for part in printed.split("\n\n")[1:-1]}
    assert lists["semantic_search"][0]["text"] == "Please refund the duplicate payment"
    assert lists["compare_texts"][0]["differs"] == ["number: 3 vs 4"]
    assert sorted(group["indices"] for group in lists["cluster_texts"]) == [[0, 2], [1, 3], [4, 5]]
    assert [row["label"] for row in lists["classify_texts"]] == ["billing", "software_crash"] * 2 + [
        "parcel delivery"
    ] * 2
    assert "4 servers, 1 engine" in printed and "on native" in printed


def test_every_troubleshooting_heading_is_a_real_message():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES]
    strings = "\n".join(str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    headings = re.findall(r"^### `(.*)`", PAGES[DOCS / "troubleshooting.md"], re.MULTILINE)
    assert headings
    assert [part for heading in headings for part in heading.split("…") if part.strip() not in strings] == []


def test_every_argument_and_variable_is_documented():
    names = {name for tool in TOOLS.values() for name in tool.arguments.model_fields}
    assert [name for name in names if f"`{name}`" not in PAGES[DOCS / "tools.md"]] == []
    variables = [name.upper() for name in Settings.model_fields]
    assert [name for name in variables if f"`MCP_SEMANTICS_{name}`" not in PAGES[DOCS / "settings.md"]] == []


def test_links_and_source_paths_exist():
    for path, page in PAGES.items():
        assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", page) if not (path.parent / link).exists()] == []
        named = re.findall(r"`((?:server|batching|workers|bench|tests)/[\w/]+\.py)`", page)
        assert [name for name in named if not (PROJECT / name).exists()] == []
