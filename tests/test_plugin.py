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
FILES = {
    "handbook.md": (
        "# Handbook\n\nEvery employee has 28 days of paid leave a year.\n\n"
        "## Travel\n\nHotels are booked for up to 140 euros a night.\n"
    ),
    "src/leave.py": "def days_left(taken):\n    return 28 - taken\n",
    "src/booking.py": "def may_book(taken, days):\n    return days <= days_left(taken)\n",
    "ours.csv": "name\nKettle KX-200\nDesk lamp L4\n",
    "supplier.csv": "title,price\nL4 lamp for desks,30\nKX200 electric kettle,25\n",
    "terms-old.md": "The buyer must pay within 30 days.\n\nGoods stay ours until they are paid for.\n",
    "terms-new.md": "The buyer may pay within 30 days.\n\nGoods stay ours until they are paid for.\n",
}


def read_json(name):
    return json.loads((PROJECT / name).read_text("utf-8"))


@pytest.mark.model
async def test_the_skills_calls_do_what_it_says(folder):
    shutil.copytree(PROJECT / "docs" / "examples-support", folder / "root")
    answers = []
    async with in_memory(folder, encoder="auto", workers=1) as caller:
        for name, text in FILES.items():
            caller.write(name, text)
        for tool, arguments in CALLS:
            assert arguments.keys() <= TOOLS[tool].arguments.input_schema()["properties"].keys()
            if arguments.get("paths") == ["TABLE"]:
                arguments = arguments | {"paths": [answers[-1]["table"]]}
            answers.append(await caller.call(tool, **arguments))

    def answer_to(argument):
        return next(answer for (_, sent), answer in zip(CALLS, answers, strict=True) if argument in sent)

    assert any("28 days of paid leave" in hit["text"] for hit in answer_to("query")["result"][:3])
    assert "quality" in answer_to("query")
    assert "Hotels" in answer_to("at")["result"][0]["after"]
    assert {hit["query"] for hit in answer_to("queries")["result"]} == {0, 1}
    assert [hit["path"] for hit in answer_to("where")["result"]] == ["src/leave.py", "src/booking.py"]
    assert answer_to("where")["occurrences"] == 2
    assert answer_to("split")["problems"]
    assert answer_to("sample")["sample"]
    assert answer_to("known")["counts"].keys() == {"card", "account"}
    with open(answer_to("one_to_one")["table"], encoding="utf-8-sig") as join:
        assert re.search("Kettle KX-200.*KX200 electric kettle.*25", join.read())
    assert [entry["change"] for entry in answer_to("changes")["result"]] == ["changed"]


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
