"""The two promises: what a release offered still works, and what it stored still opens."""

import json
import shutil
from pathlib import Path

import pytest

from released import stored_index
from released.surface import surface
from rig import command, in_memory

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


async def test_index_v1_is_used_in_place_of_the_files(folder):
    root = folder / "root"
    root.mkdir()
    # No file says "zebra" now, so a hit that does can only come from the index.
    for name, text in stored_index.FILES.items():
        (root / name).write_bytes(text.replace("zebra", "horse").encode())
    stored_index.adopt(folder / "cache", root)

    async with in_memory(folder, workers=1) as caller:
        answer = await caller.search("zebra", paths=["."], match="keywords")
        hits = {hit["path"]: hit for hit in answer["result"] if "zebra" in hit["text"]}
        assert hits.keys() == stored_index.FILES.keys()
        assert hits["guide.md"]["section"] == "Animals"
        assert hits["herd.py"]["end_line"] == 3

        caller.write("note.txt", "A zebra went home.\n")
        answer = await caller.search("zebra home", paths=["."], match="keywords")
        assert answer["result"][0]["text"] == "A zebra went home."
