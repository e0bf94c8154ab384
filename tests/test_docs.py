"""The docs' examples run, and the names and messages in them exist."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from mcp_local_semantics.server.settings import Settings
from mcp_local_semantics.server.tools.catalogue import TOOLS
from rig import COMMAND, PROJECT, command, environment, over_stdio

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
    assert all(name in printed for name in (*TOOLS, "on onnx"))


@pytest.mark.model
def test_a_wheel_alone_runs_the_real_model_outside_the_checkout(folder):
    """In an environment of its own: torch's pins would hide what the default install resolves to."""
    source = shutil.copytree(PROJECT, folder / "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "build"))
    venv.create(folder / "venv")
    scripts = folder / "venv" / Path(COMMAND).parent.name
    pip = [sys.executable, "-m", "pip", "--python", scripts / Path(sys.executable).name]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", source], check=True)
    shutil.rmtree(source)
    site = next((folder / "venv").rglob("site-packages"))
    assert [name for name in ("torch", "sklearn", "server", "workers") if (site / name).exists()] == []
    assert len(list((site / "mcp_local_semantics").rglob("*.py"))) == len(SOURCES)
    line, env = (
        [scripts / "local-semantics", "search", "retries", DOCS / "examples"],
        environment(folder, encoder="auto"),
    )
    printed = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, check=True).stdout
    assert "uploads.md:5" in printed.splitlines()[0]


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
