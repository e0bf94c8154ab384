"""Any call gives the same answer in one chunk and in many, apart from what it says was sampled or approximate."""

import itertools
import random

import pytest
from large_table import ITEMS, LABELS, ROWS, TABLE, write_csv

import rig
from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.items import large_tables
from rig import table_of

ODD_ROWS = {
    40: "boats upgrade to v2.1.0 fixed load_mast",
    41: "fruit " + " ".join(f"melon{number} pear" for number in range(300)),
    340: "tools v2.1.0 calls load_mast twice",
}
ROWS_TO_ASK = [
    row | {"text": ODD_ROWS.get(number, row["text"]), "shop": f"shop {number % 150}"}
    for number, row in enumerate(TABLE)
]
SHARED = {
    "where": [None, "id > 100", "topic != 'tools' AND day < '2026-03-01' OR id > 450"],
    "columns": [None, ["day", "shop"], ["path"]],
}
BY = [None, "topic", "month(day)", "shop"]
CHOICES = {
    "classify": {
        "labels": [LABELS, LABELS[:1]],
        "examples": [None, None, {"fruit": [ITEMS[0]["text"], "pear tart"]}],
        "known": [None, {"3": "fruit", "220": "fruit"}],
        "multi_label": [False, False, True],
        "min_score": [None, 0.35],
        "by": BY,
    },
    "cluster": {"groups": [None, 3, 14], "by": BY},
    "compare": {"duplicates_above": [0.85, 1]},
    "search": {
        "queries": [["zebra near the harbour"], ["drill saw", "melon7"], ["load_mast"], ["which has v2.1.0", "keel"]],
        "match": ["hybrid", "keywords", "meaning"],
        "k": [1, 5, 45],
        "field": ["text", None],
        "brief": [False, True],
    },
}


def calls(count):
    chance = random.Random(0)
    for tool in itertools.islice(itertools.cycle(["classify", "search", "cluster", "search", "compare"]), count):
        chosen = {name: chance.choice(values) for name, values in (SHARED | CHOICES[tool]).items()}
        yield tool, {"field": "text", "brief": True} | chosen, chance.choice([1, 2]), chance.choice([7, 50, 199])


def comparable(answer):
    """All of an answer but its note. The table's rows stand for its name."""
    return answer | {"note": None, "table": "table" in answer and table_of(answer)}


async def in_both_ways(tmp_path, monkeypatch, chunk_rows, ask, **settings):
    answers = []
    for most_items in (ROWS, 200):
        monkeypatch.setattr(limits, "ITEMS", most_items)
        monkeypatch.setattr(large_tables, "CHUNK_ROWS", chunk_rows)
        async with AsyncSemantics(**rig.keywords(tmp_path, workers=1, disk_mb=0, **settings)) as semantics:
            answers.append(await ask(semantics))
    return answers


@pytest.mark.parametrize(("tool", "arguments", "file_count", "chunk_rows"), list(calls(40)))
async def test_any_call(semantics, tmp_path, monkeypatch, tool, arguments, file_count, chunk_rows):
    parts = [ROWS_TO_ASK] if file_count == 1 else [ROWS_TO_ASK[:333], ROWS_TO_ASK[333:]]
    paths = [write_csv(tmp_path / f"{number}.csv", rows) for number, rows in enumerate(parts)]
    ask = getattr(semantics, tool)
    whole = await ask(paths=paths, **arguments)
    monkeypatch.setattr(limits, "ITEMS", 200)
    monkeypatch.setattr(large_tables, "CHUNK_ROWS", chunk_rows)
    # Spelt in another way, so that the corpus which was read under the usual limit is not used again.
    streamed = await ask(paths=[*paths, "!nothing"], **arguments)
    assert whole["total"] > limits.ITEMS
    assert list((semantics.settings.cache_dir / "jobs-v1").glob("*")) or arguments.get("match") == "keywords"
    assert comparable(streamed) == comparable(whole)


async def test_with_a_sample_smaller_than_the_table_the_check_and_its_ranges_stay(semantics, path, lower_the_limit):
    asked = {"paths": [path], "field": "text"}
    sample = (await semantics.classify(**asked, sample=30))["sample"]
    known = {item["index"]: ITEMS[item["index"]]["topic"] for item in sample}
    whole = await semantics.classify(**asked, known=known, adapt=False, brief=True)
    lower_the_limit(path)
    assert (await semantics.classify(**asked, sample=30))["sample"] == sample
    streamed = await semantics.classify(**asked, known=known, adapt=False)
    assert (streamed["counts"], streamed["accuracy"]) == (whole["counts"], whole["accuracy"])
    for label, (low, high) in streamed["count_ranges"].items():
        assert low <= whole["count_ranges"][label][0] + 3 <= whole["count_ranges"][label][1] <= high + 3


@pytest.mark.parametrize("more", [{"like": 400}, {"query": "zebra", "context": 2}, {"at": 400, "where": "id > 300"}])
async def test_places_in_a_large_table(semantics, path, lower_the_limit, more):
    more = {name: f"{path}:{value}" if name in ("like", "at") else value for name, value in more.items()}
    whole = await semantics.search(paths=[path], field="text", match="hybrid", **more)
    lower_the_limit(path)
    assert (await semantics.search(paths=[path], field="text", match="hybrid", **more))["result"] == whole["result"]


@pytest.mark.parametrize("where", ["id < 300", "id < 5"])
async def test_a_place_that_does_not_meet_where_is_refused_at_any_size(semantics, path, lower_the_limit, where):
    for _ in range(2):
        with pytest.raises(InputError, match="does not meet `where`"):
            await semantics.search(paths=[path], field="text", at=f"{path}:400", where=where)
        lower_the_limit(path)


@pytest.mark.model
async def test_each_query_has_its_own_model_and_the_weights_of_that(path, tmp_path, monkeypatch):
    queries = ["which boat has a zebra", "Welches Werkzeug brauche ich zum Sägen und Bohren?"]

    async def ask(semantics):
        return await semantics.search(paths=[path], field="text", queries=queries, match="hybrid")

    whole, streamed = await in_both_ways(tmp_path, monkeypatch, 50, ask, encoder="auto")
    assert streamed["result"] == whole["result"]
