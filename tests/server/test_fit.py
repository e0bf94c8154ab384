import os
import sys
from pathlib import Path

import pytest

from mcp_local_semantics.server.answers import files as results
from rig import full_result, numbered

CALLS = {
    "semantic_search": ({"query": "word3", "k": 60}, "result"),
    "compare_texts": ({"k": 40}, "pairs"),
    "compare_texts duplicates": ({"duplicates_above": 0.99}, "duplicates"),
    "cluster_texts": ({"groups": 100}, "result"),
    "classify_texts": ({"labels": ["word1", "word2"]}, "result"),
}


def identity(entry):
    return entry[0] if isinstance(entry, list) else [entry.get(key) for key in ("index", "group", "a", "b")]


@pytest.mark.parametrize("name", CALLS)
async def test_pages_cover_the_list_once_and_full_result_is_whole(caller, name):
    tool, (arguments, main) = name.split()[0], CALLS[name]
    path = caller.write("paged.txt", "\n".join(text + " " + "字x" * 2 + "é" * 90 for text in numbered(60) * 2))
    arguments = arguments | {"paths": [path], "split": "lines", "max_chars": 4000}
    pages = [await caller.call(tool, **arguments)]
    while "next_offset" in pages[-1]:
        assert f"offset={pages[-1]['next_offset']}" in pages[-1]["note"]
        pages.append(await caller.call(tool, **arguments, offset=pages[-1]["next_offset"]))
    whole = full_result(pages[0])
    assert len(pages) > 1
    assert [identity(entry) for page in pages for entry in page[main]] == list(map(identity, whole))
    assert "…" not in str(whole)
    assert "past the end" in (await caller.call(tool, **arguments, offset=10_000))["note"]


async def test_texts_are_shortened_before_any_entry_is_left_out(caller):
    answer = await caller.search("q", [text + " padding" * 100 for text in numbered(20)], k=20)
    assert (len(answer["result"]), "next_offset" in answer) == (20, False)
    assert all(hit["text"].endswith("…") for hit in answer["result"])
    path = Path(answer["full_result"])
    assert path.is_relative_to(caller.folder / "cache")
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


async def test_a_large_table_gives_every_group_briefly_and_describes_what_it_points_at(caller):
    path = caller.write("large.csv", "text\n" + "\n".join(numbered(900)))
    clusters = await caller.call("cluster_texts", paths=[path], groups=13)
    assert sum(group["size"] for group in clusters["result"]) == 900
    described = {item["index"]: item for item in clusters["items"]}
    for index in [*clusters["outliers"], *(n for group in clusters["result"] for n in group["examples"])]:
        assert (described[index]["text"], described[index]["row"]) == (numbered(900)[index], index + 1)
    labelled = await caller.call("classify_texts", paths=[path], labels=["word1", "word2"])
    assert list(labelled)[:3] == ["counts", "uncertain", "items"]
    assert {item["index"] for item in labelled["items"]} == {*labelled["uncertain"], *labelled["misfits"]}
    assert sum(labelled["counts"].values()) == len(full_result(labelled)) == 900


async def test_a_size_that_holds_nothing_names_one_that_does(caller):
    arguments = {"texts": numbered(50), "labels": ["word1", "word2"]}
    enough = int((await caller.error("classify_texts", **arguments, max_chars=200)).split()[-1].rstrip("."))
    assert (await caller.call("classify_texts", **arguments, max_chars=enough))["result"]


def test_result_files_are_bounded_in_age_and_size(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "MAX_BYTES", 250)
    stale = results.store_result(tmp_path, ["old"], ".csv")
    os.utime(stale, (0, 0))
    newest = [results.store_result(tmp_path, [letter * 99], ".csv") for letter in "abc"][-1]
    assert (stale.exists(), newest.exists(), len(list(newest.parent.iterdir()))) == (False, True, 2)
