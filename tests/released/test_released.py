"""The two promises: what a release offered still works, and what it stored still opens."""

import json
import shutil
from pathlib import Path

import pytest

from released.surface import surface
from rig import COMMAND, command, in_memory

HERE = Path(__file__).parent
STORED = HERE / "c4f0b90-cache"
TEXTS = [f"stored text number{n}" for n in range(8)]


@pytest.mark.slow
def test_nothing_released_is_removed_or_changed(folder):
    facts = surface(COMMAND, folder)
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
    found = [json.loads(line)["text"] for line in printed.splitlines()]
    assert (found[0], sorted(found)) == (TEXTS[5], TEXTS)
