"""The two promises: what a release offered still works, and what it stored still opens."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from large_table import LABELS, TABLE, write_csv

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.items import index, large_tables
from mcp_local_semantics.server.tools.classify import steps as classify
from mcp_local_semantics.server.tools.cluster import steps as cluster
from released import stored_by_b571b47 as b571b47
from released import stored_index
from released.surface import surface
from rig import command, in_memory, keywords, table_of

HERE = Path(__file__).parent
STORED = HERE / "c4f0b90-cache"
TEXTS = [f"stored text number{n}" for n in range(8)]


@pytest.mark.slow
def test_nothing_released_is_removed_or_changed(folder):
    facts = surface(folder)
    for release in HERE.glob("*.txt"):
        assert [fact for fact in release.read_text().splitlines() if fact not in facts] == []


async def test_vectors_v1_opens(folder):
    shutil.copytree(STORED, folder / "cache")
    async with in_memory(folder) as caller:
        assert (await caller.search(TEXTS[3], TEXTS))["result"][0] == {"index": 3, "score": 1, "text": TEXTS[3]}
        status = await caller.status()
    assert (status["encoded"], status["disk"]["hits"]) == (0, len(TEXTS))


def test_results_v1_opens(folder):
    [stored] = (shutil.copytree(STORED, folder / "cache") / "results-v1").iterdir()
    printed = command(folder, "search", TEXTS[5], str(stored), "--field", "text", "-k", "9", "--format", "jsonl").stdout
    texts = [json.loads(line)["text"] for line in printed.splitlines()]
    assert texts[0] == TEXTS[5]
    assert sorted(texts) == TEXTS


def zebras_in(answer):
    return {hit["path"] for hit in answer["result"] if "zebra" in hit["text"]}


async def test_index_v1_is_used_in_place_of_the_files_where_the_reader_is_the_same(folder):
    root = folder / "root"
    root.mkdir()
    # No file says "zebra" now, so a hit that does can only come from the index.
    for name, text in stored_index.FILES.items():
        (root / name).write_bytes(text.replace("zebra", "horse").encode())
    stored_index.adopt(folder / "cache", root)

    async with in_memory(folder, workers=1) as caller:
        lines = {"paths": ["."], "match": "keywords", "split": "lines"}
        assert zebras_in(await caller.search("zebra", **lines)) == stored_index.FILES.keys()
        # Passages are cut by another reader now.
        assert not zebras_in(await caller.search("zebra", paths=["."], match="keywords"))

        caller.write("note.txt", "A zebra went home.\n")
        assert (await caller.search("zebra home", **lines))["result"][0]["text"] == "A zebra went home."


async def test_the_index_of_b571b47_is_used_in_place_of_the_files_where_the_reader_is_the_same(folder, monkeypatch):
    (folder / "cache").mkdir()
    shutil.copy(b571b47.STORED / "index-v1.sqlite", folder / "cache")
    async with in_memory(folder, workers=1) as caller:
        paths = {caller.write(name, text) for name, text in stored_index.FILES.items()}
        assert zebras_in(await caller.search("zebra", paths=["."], match="keywords")) == paths
    monkeypatch.setattr(index, "read_document", None)
    for _ in range(2):
        async with in_memory(folder, workers=1) as caller:
            assert zebras_in(await caller.search("zebra", paths=["."], match="keywords", split="lines")) == paths


STOPPED_JOBS = {
    "labels": ("classify", {"labels": LABELS}),
    "groups": ("cluster", {"groups": 3}),
    "vectors": ("compare", {"duplicates_above": 0.85}),
}


@pytest.mark.parametrize("is_replaced", [False, True])
@pytest.mark.parametrize("step", STOPPED_JOBS)
async def test_a_job_that_b571b47_stopped_goes_on_unless_its_table_was_replaced(folder, monkeypatch, step, is_replaced):
    monkeypatch.setattr(limits, "ITEMS", 200)
    monkeypatch.setattr(large_tables, "CHUNK_ROWS", 50)
    for module in (classify, cluster):
        monkeypatch.setattr(module, "SAMPLE_ITEMS", 100)
    monkeypatch.chdir(folder)
    path = Path(write_csv(folder / "t.csv", TABLE[::-1] if is_replaced else TABLE))
    checkpoints = b571b47.adopt_job(folder / "resumed" / "cache", path, step)
    os.utime(checkpoints, (time.time() + 5,) * 2)
    tool, arguments = STOPPED_JOBS[step]
    tables = {}
    encoded = {}
    (folder / "afresh").mkdir()
    for name in ("resumed", "afresh"):
        async with AsyncSemantics(**keywords(folder / name, workers=1)) as semantics:
            tables[name] = table_of(await getattr(semantics, tool)(paths=["t.csv"], field="text", **arguments))
            encoded[name] = (await semantics.status())["encoded"]
    assert tables["resumed"] == tables["afresh"]
    spared = encoded["afresh"] - encoded["resumed"]
    assert spared == 0 if is_replaced else spared > 190


async def test_corrections_that_b571b47_saved_are_kept(caller):
    corrections = caller.write("saved.csv", (b571b47.STORED / "corrections.csv").read_bytes())
    arguments = {"examples_path": corrections, "examples_field": "text", "label_field": "label"}
    answer = await caller.call("classify_texts", texts=b571b47.CORRECTED, labels=LABELS, **arguments)
    assert answer["result"][0]["label"] == "boats"
    assert "kept for the 1 item" in answer["note"]
