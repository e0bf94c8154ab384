"""Answers that fit: the order in which they are shortened, their pages, and their files."""

import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mcp_local_semantics.server.answers.answer import as_json, size_of
from mcp_local_semantics.server.answers.fitting import Answers
from mcp_local_semantics.server.answers.report import NotReady
from mcp_local_semantics.server.answers.result_files import ResultFiles
from mcp_local_semantics.server.answers.view import View
from mcp_local_semantics.server.items.corpus import Corpus
from mcp_local_semantics.server.items.source import CorpusSource
from rig import full_result, numbered

CALLS = {
    "semantic_search": ({"query": "word3", "k": 60}, "result"),
    "compare_texts": ({"k": 40}, "pairs"),
    "compare_texts duplicates": ({"duplicates_above": 0.99}, "duplicates"),
    "cluster_texts": ({"groups": 100}, "result"),
    "classify_texts": ({"labels": ["word1", "word2"]}, "result"),
}


def identity(entry):
    if isinstance(entry, list):
        return entry[0]
    return [entry.get(key) for key in ("index", "group", "a", "b")]


@pytest.mark.parametrize("name", CALLS)
async def test_pages_cover_the_list_once_and_full_result_is_whole(caller, name):
    tool = name.split()[0]
    arguments, main = CALLS[name]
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


async def test_a_group_loses_members_only_when_its_texts_can_get_no_shorter(caller):
    texts = [text + " padding" * 20 for text in numbered(100)]
    short_texts = await caller.call("cluster_texts", texts=texts, groups=3)
    assert sum(len(group["indices"]) for group in short_texts["result"]) == 100
    assert "are cut" in short_texts["note"]
    few_members = await caller.call("cluster_texts", texts=texts, groups=3, max_chars=4000)
    assert {len(group["indices"]) for group in few_members["result"]} == {5}
    assert "a group's 5 most typical" in few_members["note"]
    assert "next_offset" not in few_members


async def test_counts_go_last_and_say_so(caller):
    arguments = {"texts": numbered(200), "labels": [f"word{n}" for n in range(60)]}
    roomy = await caller.call("classify_texts", **arguments, max_chars=2500)
    assert len(roomy["counts"]) == 60
    assert len(roomy["uncertain"]) < 10
    assert len(roomy["result"]) >= 3
    tight = await caller.call("classify_texts", **arguments, max_chars=1500)
    assert f"only the {len(tight['counts'])} largest of 60 labels" in tight["note"]


async def test_a_brief_answer_is_small_unless_the_caller_chose_a_size(caller):
    arguments = {"texts": [text + " padding" * 20 for text in numbered(90)], "groups": 12, "brief": True}
    small = await caller.call("cluster_texts", **arguments)
    assert size_of(small) <= 3350
    assert len(small["result"]) == 12
    chosen = await caller.call("cluster_texts", **arguments, max_chars=8000)
    assert len(chosen["result"][0]["examples"][2]["text"]) > 100


@given(st.text(st.characters(codec=None)), st.integers(-10_000, 10_000))
@example("\udc80\x7f\x1f\u2028", 1)
def test_the_size_is_that_of_what_is_sent(text, score):
    value = {"text": text, "score": score / 10_000, "label": None}
    assert size_of(value) == len(as_json(value).encode())


def test_a_long_note_is_cut_before_an_answer_is_refused(tmp_path):
    source = CorpusSource(Corpus.inline(["one"]))
    answers = Answers(NotReady(View(source, source.whole)), ["Much was skipped. " * 100], ResultFiles(tmp_path, 0))
    answer = answers.fitted(0, 800, is_chosen=True)
    assert answer["note"].startswith("Much was skipped.")
    assert size_of(answer) <= 800
