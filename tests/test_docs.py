"""The docs' examples run, and the names and messages in them exist."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import mcp_local_semantics
from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.server.tools import TOOLS
from rig import PROJECT, command, environment, in_memory

DOCS = PROJECT / "docs"
EXAMPLES = DOCS / "examples"
PATTERNS = ("README.md", "docs/*.md", "docs/guides/*.md", "docs/reference/*.md")
PAGES = {path: path.read_text(encoding="utf-8") for pattern in PATTERNS for path in sorted(PROJECT.glob(pattern))}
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


def name_of(page):
    return page.relative_to(PROJECT).as_posix()


@pytest.mark.model
@pytest.mark.parametrize("page", [page for page in PAGES if '```json\n{"name"' in PAGES[page]], ids=name_of)
async def test_the_tool_examples(folder, page):
    values, answer = blocks(PAGES[page], "json"), {}
    async with in_memory(folder, encoder="auto", roots=EXAMPLES) as caller:
        for sent, shown in zip(values[::2], values[1::2], strict=True):
            call = json.loads(sent.replace('"TABLE"', json.dumps(answer.get("table"))))
            answer = await caller.call(call["name"], **call["arguments"])
            assert contains(answer, json.loads(shown)), json.dumps(answer)


@pytest.mark.model
@pytest.mark.skipif(sys.platform == "win32", reason="shows the shared engine")
@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in PAGES[page]], ids=name_of)
def test_the_command_examples(folder, page):
    shutil.copytree(EXAMPLES, folder / "root")
    examples = re.findall(r"^\$ local-semantics (.*)\n((?:[^$`].*\n)+)", PAGES[page], re.MULTILINE)
    assert examples
    for line, shown in examples:
        printed = command(folder, *shlex.split(line), encoder="auto", share=1).stdout
        assert [own for own in shown.splitlines() if own not in printed] == [], printed


@pytest.mark.model
@pytest.mark.parametrize("name", ["python.md", "guides/tables.md"])
def test_the_python_examples(folder, name):
    page, env = PAGES[DOCS / name], environment(folder, encoder="auto", share=1)
    for script, shown in zip(blocks(page, "python"), blocks(page, "text"), strict=True):
        assert subprocess.check_output([sys.executable, "-c", script], cwd=EXAMPLES, env=env, text=True) == shown
    assert [name for name in mcp_local_semantics.__all__ if f"`{name}" not in PAGES[DOCS / "python.md"]] == []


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
    sections = {page.split("\n")[0].strip("# `"): page for path, page in PAGES.items() if "reference" in path.parts}
    for name, tool in TOOLS.items():
        tables = (sections[own].partition("| Argument |")[2].partition("\n\n")[0] for own in (name, "Tools"))
        shown = dict(re.findall(r"^\| `(\w+)` \| `?([\w.]*)`? ?\|", "\n".join(tables), re.MULTILINE))
        properties = tool.arguments.input_schema()["properties"]
        assert shown == {own: str(properties[own].get("default", "")).lower().removesuffix(".0") for own in properties}
    variables = [name.upper() for name in Settings.model_fields]
    assert [name for name in variables if f"`MCP_SEMANTICS_{name}`" not in PAGES[DOCS / "settings.md"]] == []


def test_links_and_source_paths_exist():
    for path, page in PAGES.items():
        assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", page) if not (path.parent / link).exists()] == []
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page):
            headings = re.findall(
                r"^#+ (.*)", PAGES[(path.parent / target).resolve() if target else path], re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], path
        named = re.findall(r"`((?:server|batching|workers|bench|tests)/[\w/]+\.py)`", page)
        assert [name for name in named if not (PROJECT / name).exists()] == []
