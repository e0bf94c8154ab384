"""The Claude Code plugin and the registry's server.json. Every call that the skill teaches is run."""

import json
import re
import shutil
import tomllib

import pytest

from mcp_local_semantics.server.settings import PREFIX, Settings
from mcp_local_semantics.server.tools import TOOLS
from mcp_local_semantics.workers import VERSION
from rig import PROJECT, in_memory

SKILL = (PROJECT / "skills" / "local-semantics" / "SKILL.md").read_text("utf-8")
CALLS = [(tool, json.loads(arguments)) for tool, arguments in re.findall(r"^(\w+) (\{.*)$", SKILL, re.MULTILINE)]


def read_json(name):
    return json.loads((PROJECT / name).read_text("utf-8"))


@pytest.mark.model
async def test_the_skills_calls_do_what_it_says(folder):
    shutil.copytree(PROJECT / "docs" / "examples", folder / "root")
    answers = []
    async with in_memory(folder, encoder="auto", workers=1) as caller:
        for tool, arguments in CALLS:
            assert arguments.keys() <= TOOLS[tool].arguments.input_schema()["properties"].keys()
            if arguments.get("paths") == ["TABLE"]:
                arguments = arguments | {"paths": [answers[-1]["table"]]}
            answers.append(await caller.call(tool, **arguments))

    def answer_to(argument):
        return next(answer for (_, sent), answer in zip(CALLS, answers, strict=True) if argument in sent)

    assert answer_to("query")["result"][0]["path"] == "notes/uploads.md"
    assert {hit["query"] for hit in answer_to("queries")["result"]} == {0, 1}
    name, outline, lines = answers[2:5]
    assert [hit["path"] for hit in name["result"]] == ["src/leave.py"]
    assert len(name["uses"]) == 2
    assert len(outline["outline"]) == 3
    assert "Hotels" in lines["result"][0]["text"]
    assert answer_to("split")["problems"]
    assert answer_to("sample")["sample"]
    assert answer_to("known")["counts"].keys() == {"calm", "angry"}
    assert answer_to("find")["count"]["estimate"] == 5
    with open(answer_to("against_field")["table"], encoding="utf-8-sig") as join:
        assert re.search("BW-220.*BW220 Drill Driver.*89.00", join.read())
    assert answer_to("changes")["counts"]["changed"] == 1


def test_the_skill_is_short_and_names_only_what_exists():
    assert len(SKILL.encode()) < 4500
    names = {*TOOLS, "fair", "poor", "duplicate_of"}
    for tool in TOOLS.values():
        names.update(tool.arguments.input_schema()["properties"])
    for module in (PROJECT / "server").rglob("answer.py"):
        names.update(re.findall(r"^    (\w+): ", module.read_text("utf-8"), re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", SKILL)) - names == set()


def test_the_manifests_name_this_release_and_its_commands():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    plugin = read_json(".claude-plugin/plugin.json")
    [listed] = read_json(".claude-plugin/marketplace.json")["plugins"]
    assert listed["name"] == plugin["name"]
    assert plugin["mcpServers"]["local-semantics"]["command"] in project["scripts"]

    server = read_json("server.json")
    [package] = server["packages"]
    assert plugin["version"] == server["version"] == package["version"] == VERSION
    assert package["identifier"] == project["name"]
    assert package["identifier"] in project["scripts"]
    for variable in package["environmentVariables"]:
        assert variable["name"].removeprefix(PREFIX).lower() in Settings.model_fields
