"""Tables past the limit of a call, which is lowered here. A job that is streamed is held against one that is not."""

import csv
import errno
import io
import json
import os
import shlex
import subprocess
import sys
from collections import Counter

import pytest
from large_table import ITEMS, LABELS, ROWS, TABLE, write_csv
from table_files import on_disk, read_file, workbook

import rig
from mcp_local_semantics.errors import InputError, SemanticsError
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.output import print_answer
from mcp_local_semantics.server.pipeline import checkpoints
from mcp_local_semantics.server.pipeline.job_folders import FOLDER
from rig import table_of


async def printed(semantics, capfd, command, form, sent):
    """What the command line prints."""
    async with semantics.call() as call:
        answers, _ = await semantics.answers(call, f"{command}_texts", sent)
        print_answer(command, form, answers, answers.whole(0))
    return capfd.readouterr().out


async def test_a_place_in_a_large_table_is_opened_with_its_neighbours(caller, lower_the_limit):
    path = write_csv(caller.root / "places.csv", TABLE)
    arguments = {"at": "places.csv:400", "context": 2, "paths": ["places.csv"], "field": "text"}
    [whole] = (await caller.call("semantic_search", **arguments))["result"]
    lower_the_limit(path)
    answer = await caller.call("semantic_search", **arguments)
    assert answer["result"] == [whole]
    assert "count only this file's rows" in answer["note"]


def test_a_condition_chooses_the_rows_of_a_workbook_before_they_are_counted(tmp_path, lower_the_limit):
    rows = [["share", "text"], *([number / 1000, "late parcel"] for number in range(1, ROWS + 1))]

    def finish(book, sheet):
        sheet.write_column("A2", [share for share, _ in rows[1:]], book.add_format({"num_format": "0%"}))

    file = on_disk(tmp_path / "t.xlsx", workbook(finish, S=rows))
    lower_the_limit()
    document = read_file(file, "text", where="share > 0.598 AND sheet = 'S'")
    assert ([item.row for item in document.items], document.sheets) == ([599, 600], [("S", 2)])


@pytest.mark.parametrize("name", ["before.csv", "before.json"])
async def test_a_condition_comes_before_the_limit(caller, lower_the_limit, name):
    path = write_csv(caller.root / name, TABLE)
    if name.endswith(".json"):
        caller.write(name, json.dumps(TABLE, indent=1))
    arguments = {"paths": [name], "field": "text", "where": "id > 500 AND topic = 'boats'", "columns": ["day"]}
    jobs = {"semantic_search": {"query": "zebra"}, "classify_texts": {"labels": LABELS, "brief": True}}
    whole = [await caller.call(tool, **arguments, **more) for tool, more in jobs.items()]
    lower_the_limit(path)
    assert [await caller.call(tool, **arguments, **more) for tool, more in jobs.items()] == whole
    assert "nearest rows" in (await caller.search("zebra", context=1, **arguments))["note"]
    assert "No row meets" in await caller.error("cluster_texts", **arguments | {"where": "id < 0"})


def spelt_in_doubt():
    """Its first rows leave open how its numbers and dates are meant, and few rows tell."""
    rows = []
    for number, row in enumerate(ITEMS):
        amount = "1.250" if number % 100 == 3 else "12"
        rows.append({"text": row["text"], "amount": amount, "us": "01/02/2026", "dotted": "01.02.2026"})
    rows[410] |= {"amount": "12,50", "us": "01/13/2026", "dotted": "02.13.2026"}
    return rows


@pytest.mark.parametrize(
    ("where", "count"),
    [("amount > 1000", 6), ("us > '2026-01-05'", 1), ("dotted > '2026-01-05'", 1)],
)
async def test_a_late_row_tells_how_the_first_are_meant(semantics, tmp_path, lower_the_limit, where, count):
    path = write_csv(tmp_path / "t.csv", spelt_in_doubt())
    arguments = {"paths": [path], "field": "text", "labels": LABELS, "brief": True}
    assert sum((await semantics.classify(**arguments, where=where))["counts"].values()) == count
    lower_the_limit(path)
    assert sum((await semantics.classify(**arguments, where=where))["counts"].values()) == count


async def test_a_late_row_tells_that_for_by_too(semantics, tmp_path, lower_the_limit):
    path = write_csv(tmp_path / "t.csv", spelt_in_doubt())
    lower_the_limit()
    answer = await semantics.classify(paths=[path], field="text", labels=LABELS, by="month(us)")
    assert list(answer["counts_by"]) == ["2026-01"]


async def test_a_large_table_that_is_read_in_the_way_of_another_says_so(semantics, tmp_path, lower_the_limit):
    rows = spelt_in_doubt()
    paths = [write_csv(tmp_path / "a.csv", rows[:300]), write_csv(tmp_path / "b.csv", rows[300:])]
    lower_the_limit()
    answer = await semantics.classify(paths=paths, field="text", labels=LABELS, where="amount > 1000")
    assert "a.csv was read as 1250, in the way of the other files" in answer["note"]


async def test_a_field_comes_before_the_limits_on_rows_and_on_bytes(caller, lower_the_limit, monkeypatch):
    write_csv(caller.root / "sparse.csv", [row | {"remark": "late" * (int(row["id"]) % 100 == 0)} for row in TABLE])
    lower_the_limit()
    answer = await caller.call("classify_texts", paths=["sparse.csv"], field="remark", labels=["a"], brief=True)
    assert (answer["total"], len(table_of(answer))) == (6, ROWS)
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    answer = await caller.search("late", paths=["sparse.csv"], field="remark")
    assert (answer["total"], answer["result"][0]["row"]) == (6, 100)
    assert "skipped 594 rows with nothing in remark" in answer["note"]


async def test_a_call_with_a_deadline_is_given_the_command_for_the_whole_job(caller, lower_the_limit):
    path = write_csv(caller.root / "it's large.csv", TABLE)
    lower_the_limit()
    arguments = {"labels": ["a b", "-c"], "known": {"0": "a b"}, "where": "topic != 'x'", "adapt": False}
    message = await caller.error("classify_texts", paths=["it's large.csv"], field="text", brief=True, **arguments)
    assert "more than 200 rows" in message
    words = shlex.split(message.splitlines()[-1])
    assert words[:3] == ["local-semantics", "classify", path]
    # In a process of its own, the limit is the usual one.
    done = rig.command(caller.folder, *words[1:], "--format", "json", workers=1)
    assert (done.stderr, set(json.loads(done.stdout)["counts"])) == ("", {"a b", "-c"})


@pytest.mark.parametrize("form", ["csv", "jsonl", "json", "text"])
async def test_the_command_line_prints_every_row_from_disk(semantics, path, lower_the_limit, capfd, form):
    sent = {"paths": [path], "field": "text", "labels": LABELS, "adapt": False, "columns": ["day"]}
    whole = await printed(semantics, capfd, "classify", form, sent)
    lower_the_limit(path)
    streamed = await printed(semantics, capfd, "classify", form, sent)
    if form == "json":
        assert json.loads(streamed)["result"] == json.loads(whole)["result"]
    elif form == "text":
        assert whole.splitlines()[-3:] == streamed.splitlines()[-4:-1]
    else:
        assert streamed == whole


async def test_several_files_of_any_format_are_one_table_in_their_order(semantics, tmp_path, lower_the_limit):
    first = write_csv(tmp_path / "a.csv", TABLE[:300])
    second = tmp_path / "b.jsonl"
    rows = [*TABLE[300:-1], TABLE[-1] | {"label": "late"}]
    second.write_text("".join(json.dumps(row) + "\n" for row in rows) + "{broken\n")
    lower_the_limit()
    answer = await semantics.classify(paths=[first, str(second)], field="text", labels=LABELS, by="label")
    table = table_of(answer)
    assert [row["id"] for row in table] == [row["id"] for row in TABLE] + [""]
    assert [row["predicted_label"] for row in table[:-1]] == [row["topic"] if row["text"] else "" for row in TABLE]
    assert [os.path.basename(table[number]["path"]) for number in (299, 300)] == ["a.csv", "b.jsonl"]
    assert answer["counts_by"]["late"] == {TABLE[-1]["topic"]: 1}
    assert "predicted_label for label" in answer["note"]
    assert "skipped 1 broken row, at line 301" in answer["note"]


async def test_cluster_fits_a_sample_and_assigns_the_rest(semantics, path, lower_the_limit):
    lower_the_limit()
    answer = await semantics.cluster(paths=[path], field="text", groups=3, by="topic", columns=["id"])
    table = [row for row in table_of(answer) if row["group"]]
    assert (answer["total"], len(table), "random sample of 100" in answer["note"]) == (len(ITEMS), len(ITEMS), True)
    sizes = Counter(row["topic"] for row in ITEMS)
    assert [group["size"] for group in answer["result"]] == sorted(sizes.values(), reverse=True)
    for group in answer["result"]:
        [(topic, count)] = group["counts_by"].items()
        assert group["size"] == count == sizes[topic]
        assert {row["topic"] for row in table if row["group"] == str(group["group"])} == {topic}
        for example in group["examples"]:
            assert ITEMS[example["index"]]["id"] == example["columns"]["id"]
    with pytest.raises(InputError, match="at most 100"):
        await semantics.cluster(paths=[path], field="text", groups=101)


@pytest.mark.parametrize("where", ["", "id > 2"])
async def test_duplicates_are_those_of_an_exact_search(semantics, path, lower_the_limit, capfd, where):
    arguments = {"paths": [path], "field": "text", "duplicates_above": 0.85, "where": where}
    groups = (await semantics.compare(**arguments))["duplicates"]
    whole = await semantics.compare(**arguments, brief=True)
    lower_the_limit(path)
    others = checkpoints_of(semantics)
    streamed = await semantics.compare(**arguments, brief=True)
    assert table_of(streamed) == table_of(whole)
    for name in ("would_go", "groups", "differing", "total"):
        assert streamed[name] == whole[name] > 0
    assert [pair["b"]["index"] for pair in streamed["weakest"]] == [pair["b"]["index"] for pair in whole["weakest"]]
    assert "approximate" in streamed["note"]
    assert checkpoints_of(semantics) == others
    assert list(map(json.loads, (await printed(semantics, capfd, "compare", "jsonl", arguments)).split())) == groups


@pytest.mark.parametrize(("first_rows", "second_rows"), [(ROWS, ROWS), (ROWS, 100), (100, ROWS)])
async def test_matching_whichever_list_is_large(semantics, tmp_path, lower_the_limit, capfd, first_rows, second_rows):
    first = write_csv(tmp_path / "a.csv", TABLE[:first_rows])
    second = write_csv(tmp_path / "b.csv", [{"key": row["id"], "name": row["text"]} for row in TABLE[:second_rows]])
    arguments = {"paths": [first], "field": "text", "against": [second], "against_columns": ["key"], "min_score": 0.99}
    whole = await semantics.compare(**arguments, brief=True)
    lower_the_limit(first, second)
    streamed = await semantics.compare(**arguments, brief=True)
    # Of many that are equally far, each way may name another as the closest.
    tables = [[row | {"closest_text": ""} for row in table_of(answer)] for answer in (streamed, whole)]
    assert tables[0] == tables[1]
    for name in ("matched", "unmatched", "total", "score_spread"):
        assert streamed[name] == whole[name]
    assert streamed["examples"][0]["b"]["columns"] == {"key": "1"}
    assert f"{whole['matched']} matched" in await printed(semantics, capfd, "compare", "text", arguments)
    with pytest.raises(InputError, match="needs lists that fit"):
        await semantics.compare(**arguments, one_to_one=True)


async def test_what_a_streamed_job_refuses(semantics, path, lower_the_limit, monkeypatch):
    lower_the_limit()
    for more, cause in (({"by": "id"}, "over 200 values"), ({"known": {"599": "fruit"}}, "from 0 to 598")):
        with pytest.raises(InputError, match=cause):
            await semantics.classify(paths=[path], field="text", labels=LABELS, **more)
    with pytest.raises(InputError, match="csv has no field"):
        await semantics.classify(paths=[path], field="absent", labels=LABELS)
    with pytest.raises(InputError, match="give `duplicates_above`"):
        await semantics.compare(paths=[path], field="text")


def checkpoints_of(semantics):
    return {path for path in (semantics.settings.cache_dir / FOLDER).glob("*/*") if path.name != "lock"}


async def test_a_job_that_the_disk_stopped_goes_on_with_the_same_result(semantics, path, lower_the_limit, monkeypatch):
    lower_the_limit()
    arguments = {"paths": [path], "field": "text", "labels": LABELS[::-1]}
    add = checkpoints.Checkpoints.add
    added = []

    def add_until_full(self, array):
        added.append(len(array))
        if len(added) == 6:
            raise OSError(errno.ENOSPC, "No space left on device")
        add(self, array)

    monkeypatch.setattr(checkpoints.Checkpoints, "add", add_until_full)
    others = checkpoints_of(semantics)
    with pytest.raises(SemanticsError, match="The disk is full"):
        await semantics.classify(**arguments)
    [stored] = checkpoints_of(semantics) - others
    # The last chunk that was written is damaged, as by a loss of power.
    stored.write_bytes(stored.read_bytes()[:-9] + bytes([1] * 9))

    resumed = await semantics.classify(**arguments)
    assert sum(added[6:]) == len(ITEMS) - sum(added[:4])
    resumed_table = table_of(resumed)
    stored.unlink()
    assert await semantics.classify(**arguments) == resumed
    assert table_of(resumed) == resumed_table


KILLED = """
import os, sys
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.main import main
from mcp_local_semantics.server.items import large_tables
from mcp_local_semantics.server.pipeline import checkpoints
from mcp_local_semantics.server.tools.classify import steps

limits.ITEMS, large_tables.CHUNK_ROWS, steps.SAMPLE_ITEMS = 200, 50, 100
add, chunks_left = checkpoints.Checkpoints.add, int(sys.argv.pop())

def add_or_die(self, array):
    global chunks_left
    chunks_left -= 1
    if chunks_left < 0:
        os._exit(9)
    add(self, array)

checkpoints.Checkpoints.add = add_or_die
main()
"""


async def test_a_command_that_was_killed_printed_nothing_and_goes_on(semantics, path, lower_the_limit, folder):
    def run(chunks):
        words = ["classify", path, "--field", "text", *(f"--label={label}" for label in LABELS), "--format", "csv"]
        env = rig.environment(folder, workers=1, disk_mb=0)
        line = [sys.executable, "-c", KILLED, *words, str(chunks)]
        return subprocess.run(line, env=env, capture_output=True, encoding="utf-8", timeout=rig.PATIENCE, check=False)

    killed = run(chunks=5)
    assert (killed.returncode, killed.stdout, list(folder.rglob("*.csv"))) == (9, "", [])
    resumed = run(chunks=7)
    lower_the_limit()
    calm = await semantics.classify(paths=[path], field="text", labels=LABELS)
    assert list(csv.DictReader(io.StringIO(resumed.stdout))) == table_of(calm)


async def test_a_job_leaves_the_cache_of_vectors_to_others(semantics, tmp_path, lower_the_limit):
    path = write_csv(tmp_path / "t.csv", [row | {"text": f"new {row['id']}"} for row in TABLE])
    await semantics.embed(["start the engine"])
    before = (await semantics.status())["cache"]["entries"]
    lower_the_limit()
    await semantics.cluster(paths=[path], field="text", groups=2)
    assert (await semantics.status())["cache"]["entries"] == before


@pytest.mark.parametrize(("tool", "more"), [("classify", {"labels": LABELS}), ("cluster", {"groups": 2})])
async def test_the_rows_of_the_sample_are_encoded_only_once(semantics, tmp_path, lower_the_limit, tool, more):
    words = [f"{tool} {''.join(chr(97 + int(digit)) for digit in row['id'])}" for row in TABLE]
    path = write_csv(tmp_path / "t.csv", [{"text": text} for text in words])
    await semantics.embed(LABELS)
    before = (await semantics.status())["encoded"]
    lower_the_limit()
    await getattr(semantics, tool)(paths=[path], **more)
    # Besides the rows, cluster reads a few phrases for its names.
    assert ROWS <= (await semantics.status())["encoded"] - before < ROWS + 10
