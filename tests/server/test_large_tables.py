"""Tables past the limit of a call, which is lowered here. A job that is streamed is held against one that is not."""

import csv
import errno
import io
import json
import os
import random
import shlex
import subprocess
import sys
import time
from collections import Counter

import pytest
from table_files import on_disk, read_file, workbook

import rig
from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.errors import InputError, SemanticsError
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.printing.formats import print_answer
from mcp_local_semantics.server.corpora import large_tables
from mcp_local_semantics.server.streaming import checkpoints, classify, cluster, job, tallies
from mcp_local_semantics.server.streaming.folder import FOLDER, TABLE_NAME, job_folder
from rig import table_of

TOPICS = {
    "fruit": "apple pear plum cherry grape melon fruit",
    "tools": "drill hammer saw chisel wrench pliers tools",
    "boats": "sail anchor mast harbour rudder keel boats",
}
LABELS = list(TOPICS)
ROWS = 600
EMPTY_ROW = 7
LIMIT = 200


def make_rows():
    draw = random.Random(0)
    rows = []
    for number in range(1, ROWS + 1):
        topic = draw.choice(LABELS)
        text = " ".join([topic, *draw.sample(TOPICS[topic].split(), 3), f"w{draw.randrange(5000)}"])
        rows.append({"id": str(number), "topic": topic, "day": f"2026-{number % 3 + 1:02}-05", "text": text})
    rows[EMPTY_ROW - 1]["text"] = ""
    rows[20] |= {"topic": "fruit", "text": "=fruit apple pear\nin two lines"}
    rows[555] |= {"topic": "boats", "text": "boats sail keel zebra"}
    return rows


TABLE = make_rows()
ITEMS = [row for row in TABLE if row["text"]]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


async def printed(semantics, capfd, command, form, sent):
    """What the command line prints, once the call has ended."""
    async with semantics.call() as call:
        answers, _ = await semantics.answers(call, f"{command}_texts", sent)
    print_answer(command, form, answers, answers.whole(0))
    return capfd.readouterr().out


@pytest.fixture(scope="module")
async def semantics(tmp_path_factory):
    home = tmp_path_factory.mktemp("large")
    async with AsyncSemantics(**rig.keywords(home, workers=1)) as semantics:
        yield semantics


@pytest.fixture
def path(tmp_path):
    return write_csv(tmp_path / "t.csv", TABLE)


@pytest.fixture
def lower_the_limit(monkeypatch):
    def lower(*paths):
        monkeypatch.setattr(limits, "ITEMS", LIMIT)
        monkeypatch.setattr(limits, "CONTEXT_ITEMS", 2)
        monkeypatch.setattr(large_tables, "CHUNK_ROWS", 50)
        for module in (classify, cluster):
            monkeypatch.setattr(module, "SAMPLE_ITEMS", 100)
        # Or the corpus that was read under the usual limit would be used again.
        for path in paths:
            with open(path, "a") as file:
                file.write("\n")

    return lower


async def test_a_place_in_a_large_table_is_opened_with_its_neighbours(caller, lower_the_limit):
    path = write_csv(caller.root / "places.csv", TABLE)
    arguments = {"at": "places.csv:400", "context": 2, "paths": ["places.csv"], "field": "text"}
    [whole] = (await caller.call("semantic_search", **arguments))["result"]
    lower_the_limit(path)
    answer = await caller.call("semantic_search", **arguments)
    assert answer["result"] == [whole | {"index": 3}]
    assert "count only the rows around" in answer["note"]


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


async def test_a_folders_table_with_a_private_key_is_not_read(caller, lower_the_limit):
    key = "-----BEGIN " + "PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2
    (caller.root / "keys").mkdir()
    write_csv(caller.root / "keys" / "t.csv", [*TABLE, TABLE[0] | {"text": key}])
    lower_the_limit()
    assert "holds a private key" in await caller.error("semantic_search", query="a", paths=["keys"], where="id = 1")


DRAWN = "drawn"


@pytest.mark.parametrize(
    "more",
    [
        {"by": "month(day)", "columns": ["topic"], "min_score": 0.35},
        {"examples": {"boats": [ITEMS[0]["text"]]}, "known": {"590": "fruit"}, "where": "id > 0"},
        {"multi_label": True, "by": "topic"},
        {"known": DRAWN},
    ],
    ids=["by", "given", "tags", "checked"],
)
async def test_classify_gives_what_it_would_if_all_fitted(semantics, path, lower_the_limit, more):
    arguments = {"paths": [path], "field": "text", "labels": LABELS, "adapt": False, "brief": True} | more
    sample = (await semantics.classify(paths=[path], field="text", sample=30))["sample"]
    if more.get("known") == DRAWN:
        arguments["known"] = {item["index"]: ITEMS[item["index"]]["topic"] for item in sample}
    whole = await semantics.classify(**arguments)
    lower_the_limit(path)
    assert (await semantics.classify(paths=[path], field="text", sample=30))["sample"] == sample
    streamed = await semantics.classify(**arguments)
    assert table_of(streamed) == table_of(whole)
    assert "random sample of 1" in streamed["note"]
    for name in whole.keys() - {"note", "table", "misfits", "uncertain"}:
        assert streamed[name] == whole[name], name
    for name in ("misfits", "uncertain"):
        for item, expected in zip(streamed[name], whole[name], strict=False):
            assert item == expected | {"row": int(ITEMS[item["index"]]["id"])}
        assert len(streamed[name]) >= len(whole[name]) > 0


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
    assert "skipped 1 broken row, first at line 301" in answer["note"]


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
            assert ITEMS[example["index"]]["id"] == example["columns"]["id"] == str(example["row"])
    with pytest.raises(InputError, match="at most 100"):
        await semantics.cluster(paths=[path], field="text", groups=101)


@pytest.mark.parametrize(
    "more",
    [
        {"query": "zebra near the harbour"},
        {"query": "zebra near the harbour", "match": "keywords"},
        {"query": "plum melon", "match": "meaning", "k": 45, "field": "text"},
        {"like": None, "field": "text"},
        {"queries": ["zebra", "drill saw"], "where": "id > 100", "columns": ["day"]},
    ],
)
async def test_search_gives_what_it_would_if_all_fitted(semantics, path, lower_the_limit, more):
    if "like" in more:
        more = more | {"like": f"{path}:400"}
    whole = await semantics.search(paths=[path], **more)
    lower_the_limit(path)
    streamed = await semantics.search(paths=[path], **more)
    assert (streamed["result"], streamed["total"]) == (whole["result"], whole["total"])


@pytest.mark.parametrize("where", ["", "id > 2"])
async def test_duplicates_are_those_of_an_exact_search(semantics, path, lower_the_limit, capfd, where):
    arguments = {"paths": [path], "field": "text", "duplicates_above": 0.85, "where": where}
    groups = (await semantics.compare(**arguments))["duplicates"]
    whole = await semantics.compare(**arguments, brief=True)
    lower_the_limit(path)
    others = jobs_of(semantics)
    streamed = await semantics.compare(**arguments, brief=True)
    assert table_of(streamed) == table_of(whole)
    for name in ("would_go", "groups", "differing", "total"):
        assert streamed[name] == whole[name] > 0
    assert [pair["b"]["index"] for pair in streamed["weakest"]] == [pair["b"]["index"] for pair in whole["weakest"]]
    assert "approximate" in streamed["note"]
    [home] = jobs_of(semantics) - others
    assert {file.name for file in home.iterdir()} - {"lock"} == {"table.csv"}
    assert list(map(json.loads, (await printed(semantics, capfd, "compare", "jsonl", arguments)).split())) == groups


@pytest.mark.parametrize(("first_rows", "second_rows"), [(ROWS, ROWS), (ROWS, 100), (100, ROWS)])
async def test_matching_whichever_list_is_large(semantics, tmp_path, lower_the_limit, capfd, first_rows, second_rows):
    first = write_csv(tmp_path / "a.csv", TABLE[:first_rows])
    second = write_csv(tmp_path / "b.csv", [{"key": row["id"], "name": row["text"]} for row in TABLE[:second_rows]])
    arguments = {"paths": [first], "field": "text", "against": [second], "against_columns": ["key"], "min_score": 0.99}
    whole = await semantics.compare(**arguments, brief=True)
    lower_the_limit(first, second)
    streamed = await semantics.compare(**arguments, brief=True)
    assert table_of(streamed) == table_of(whole)
    for name in ("matched", "unmatched", "total", "score_spread"):
        assert streamed[name] == whole[name]
    assert streamed["examples"][0]["b"]["columns"] == {"key": "1"}
    assert f"{whole['matched']} matched" in await printed(semantics, capfd, "compare", "text", arguments)
    with pytest.raises(InputError, match="need lists that fit"):
        await semantics.compare(**arguments, one_to_one=True)


async def test_what_a_streamed_job_refuses(semantics, path, lower_the_limit, monkeypatch):
    lower_the_limit()
    monkeypatch.setattr(tallies, "MOST_VALUES", 100)
    for more, cause in (({"by": "id"}, "over 100 values"), ({"known": {"599": "fruit"}}, "from 0 to 598")):
        with pytest.raises(InputError, match=cause):
            await semantics.classify(paths=[path], field="text", labels=LABELS, **more)
    with pytest.raises(InputError, match="csv has no field"):
        await semantics.classify(paths=[path], field="absent", labels=LABELS)
    with pytest.raises(InputError, match="give `duplicates_above`"):
        await semantics.compare(paths=[path], field="text")


def jobs_of(semantics):
    return set((semantics.settings.cache_dir / FOLDER).glob("*"))


async def test_a_job_that_the_disk_stopped_goes_on_with_the_same_result(semantics, path, lower_the_limit, monkeypatch):
    lower_the_limit()
    arguments = {"paths": [path], "field": "text", "labels": LABELS}
    add = checkpoints.Checkpoints.add
    added = []

    def add_until_full(self, array):
        added.append(len(array))
        if len(added) == 6:
            raise OSError(errno.ENOSPC, "No space left on device")
        add(self, array)

    monkeypatch.setattr(checkpoints.Checkpoints, "add", add_until_full)
    others = jobs_of(semantics)
    with pytest.raises(SemanticsError, match="The disk is full"):
        await semantics.classify(**arguments)
    [home] = jobs_of(semantics) - others
    assert {file.name for file in home.iterdir()} - {"lock"} == {"labels"}
    # The last chunk that was written is damaged, as by a loss of power.
    (home / "labels").write_bytes((home / "labels").read_bytes()[:-9] + bytes([1] * 9))

    resumed = await semantics.classify(**arguments)
    assert sum(added[6:]) == len(ITEMS) - sum(added[:4])
    resumed_table = table_of(resumed)
    (home / "labels").unlink()
    assert await semantics.classify(**arguments) == resumed
    assert table_of(resumed) == resumed_table


KILLED = """
import os, sys
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.main import main
from mcp_local_semantics.server.corpora import large_tables
from mcp_local_semantics.server.streaming import checkpoints, classify

limits.ITEMS, large_tables.CHUNK_ROWS, classify.SAMPLE_ITEMS = 200, 50, 100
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
    assert (killed.returncode, killed.stdout, list(folder.rglob("table.csv"))) == (9, "", [])
    resumed = run(chunks=7)
    lower_the_limit()
    calm = await semantics.classify(paths=[path], field="text", labels=LABELS)
    assert list(csv.DictReader(io.StringIO(resumed.stdout))) == table_of(calm)


async def test_a_file_that_changes_is_refused_and_then_read_anew(semantics, tmp_path, lower_the_limit, monkeypatch):
    path = write_csv(tmp_path / "t.csv", TABLE)
    lower_the_limit()
    run = job.Job.run

    async def edit_and_run(*arguments):
        write_csv(tmp_path / "t.csv", [row | {"text": "drill tools"} for row in TABLE])
        await run(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(job.Job, "run", edit_and_run)
        with pytest.raises(InputError, match="changed while the job read it"):
            await semantics.classify(paths=[path], field="text", labels=LABELS)
    assert (await semantics.classify(paths=[path], field="text", labels=LABELS))["counts"]["tools"] == ROWS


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
    assert (await semantics.status())["encoded"] - before == ROWS


def test_a_job_runs_once_at_a_time_and_old_ones_are_removed(tmp_path):
    homes = {}
    for name, days, is_finished in (("done", 2, True), ("stopped", 2, False), ("forgotten", 8, False)):
        with job_folder(tmp_path / "young", name) as home:
            if is_finished:
                (home / TABLE_NAME).touch()
            homes[name] = (home, days)
    for home, days in homes.values():
        for file in (home, *home.iterdir()):
            os.utime(file, (0, time.time() - days * 86_400))
    with job_folder(tmp_path / "young", "new"), pytest.raises(InputError, match="already running"):
        job_folder(tmp_path / "young", "new").__enter__()
    assert [name for name, (home, _) in homes.items() if home.exists()] == ["stopped"]
