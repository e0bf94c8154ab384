"""Whole jobs on tables and logs: where, columns, by, table, against, misfits and templates."""

import csv
import json
import random

import pytest

from mcp_local_semantics.server.sources import condition, templates
from mcp_local_semantics.server.tools import cluster
from rig import numbered

TICKETS = """id,opened,amount,group,"a ""b""; c",body
007,03.11.2026,9,card,x,apple pie
7,25.10.2026,10,card,,=apple tart
8,30.11.2026,"1,200.5",loan,x,drill bit
9,01.12.2026,,it's,x,zebra crossing
"""


@pytest.fixture
def tickets(caller):
    return {"paths": [caller.write("tickets.csv", TICKETS)], "field": "body"}


def table_of(answer):
    with open(answer["table"], encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def size(*answers):
    return sum(len(json.dumps(answer, separators=(",", ":"), ensure_ascii=False).encode()) for answer in answers)


CONDITIONS = {
    "id = '007'": [1],
    "id = 007": [1],
    "id NOT IN (007, 8, '9')": [2],
    "amount = 09": [1],
    "amount > 9.5": [2, 3],
    "amount IS NULL": [4],
    "group = 'card' AND opened >= '2026-11-01'": [1],
    "GROUP in ('it''s', 'loan')": [3, 4],
    "month(opened) = '2026-11'": [1, 3],
    '"a ""b""; c" = \'\'': [2],
    "text LIKE '%apple%' AND path = 'tickets.csv'": [1, 2],
}


@pytest.mark.parametrize("where", CONDITIONS)
async def test_where_chooses_rows_and_they_keep_their_places(caller, tickets, where):
    answer = await caller.call("classify_texts", labels=["apple"], where=where, columns=["id"], **tickets)
    ids = ["007", "7", "8", "9"]
    assert [(own["row"], own["line"], own["columns"]) for own in answer["result"]] == [
        (row, row + 1, {"id": ids[row - 1]}) for row in CONDITIONS[where]
    ]
    assert answer["total"] == len(CONDITIONS[where])


@pytest.mark.parametrize(
    ("where", "rows", "is_noted"),
    [
        ("id IN (7, 8)", [2, 3], True),
        ("id != 7", [1, 3, 4], True),
        ("id IN (7, '007')", [1, 2], False),
        ("id = 8", [3], False),
    ],
)
async def test_an_id_that_only_its_zeros_keep_from_matching_is_named(caller, tickets, where, rows, is_noted):
    answer = await caller.call("classify_texts", labels=["apple"], where=where, **tickets)
    assert ([own["row"] for own in answer["result"]], "to match 007" in answer.get("note", "")) == (rows, is_noted)


REFUSED = {
    "c0 = 1 AND id = 8": "no such column: c0.",
    "product = 'card'": "no such column: product",
    "group = 'Card'": "No row meets",
    "1); DROP TABLE items; --": "cannot be used",
    "(WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n)": "may not hold a query",
    "id IN (SELECT name FROM sqlite_master)": "cannot be used",
    "load_extension('x')": "cannot be used",
    "length(zeroblob(1e9) || 'x')": "too big",
}


@pytest.mark.parametrize("where", REFUSED)
async def test_a_condition_that_cannot_be_used_shows_the_columns(caller, tickets, where):
    message = await caller.error("cluster_texts", where=where, **tickets)
    assert (REFUSED[where] in message, "group ('card', 'loan'" in message) == (True, True)


async def test_a_slow_condition_and_unclear_dates_are_refused(caller, monkeypatch):
    path = caller.write("dates.csv", "day,body\n" + "03/04/2026,some words\n05/04/2026,more words\n" * 200)
    assert "day/month or month/day" in await caller.error("cluster_texts", paths=[path], where="day > '2026-04-01'")
    monkeypatch.setattr(condition, "_SECONDS", 0)
    assert "it took over" in await caller.error("cluster_texts", paths=[path], where="length(body)")


async def test_a_table_keeps_every_row_is_safe_and_is_the_only_thing_read_back(caller, tickets):
    answer = await caller.call(
        "classify_texts", labels=["apple", "drill"], min_score=0.3, by="month(opened)", brief=True, **tickets
    )
    assert (answer["counts"], answer["unmatched"], "result" in answer) == ({"apple": 2, "drill": 1}, 1, False)
    assert answer["counts_by"] == {
        "2026-10": {"apple": 1},
        "2026-11": {"apple": 1, "drill": 1},
        "2026-12": {"(none)": 1},
    }
    assert answer["misfits"][0]["text"] == "zebra crossing"
    assert [(row["id"], row["body"], row["label"]) for row in table_of(answer)] == [
        ("007", "apple pie", "apple"),
        ("7", "'=apple tart", "apple"),
        ("8", "drill bit", "drill"),
        ("9", "zebra crossing", ""),
    ]
    again = await caller.search("tart", paths=[answer["table"]], field="body", where="label = 'apple'")
    assert [hit["text"] for hit in again["result"]] == ["=apple tart", "apple pie"]
    planted = caller.folder / "cache" / "results-v1" / f"{'0' * 16}.csv"
    planted.write_text("body\nprivate")
    for path in (planted, planted.parent, caller.folder / "cache" / "computer"):
        assert "outside the folders" in await caller.error("semantic_search", query="q", paths=[str(path)])


async def test_a_next_page_does_not_compute_the_job_again(caller, monkeypatch):
    arguments = {"paths": [caller.write("paged.txt", "\n".join(numbered(80)))], "groups": 40, "max_chars": 1500}
    first = await caller.call("cluster_texts", **arguments)
    monkeypatch.setattr(cluster, "_group", None)
    assert (await caller.call("cluster_texts", offset=first["next_offset"], **arguments))["result"][0][
        "group"
    ] == first["next_offset"]


async def test_duplicates_do_not_chain_and_show_what_would_go(caller):
    words = [f"w{n}" for n in range(24)]
    texts = [" ".join(words[start : start + 20]) for start in (0, 2, 4)] + ["other words"] * 2
    path = caller.write("chain.csv", "id,body\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)))
    answer = await caller.call("compare_texts", paths=[path], duplicates_above=0.88)
    assert sorted(answer["duplicates"]) == [[0, 1], [3, 4]]
    assert [row["duplicate_of"] for row in table_of(answer)] == ["", "1", "", "", "4"]
    strictest = (await caller.call("compare_texts", paths=[path], brief=True))["cut_offs"][0]
    assert (strictest["would_go"], strictest["weakest"]["b"]["text"]) == (1, "other words")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1.5 million", "1.5 billion"),
        ("it is 👍", "it is 👎"),
        ("it is +5", "it is -5"),
        ("order A-1001", "order B-1001"),
    ],
)
async def test_differs_sees_magnitudes_and_signs(caller, a, b):
    assert (await caller.call("compare_texts", texts=[a, b]))["pairs"][0]["differs"]


async def test_two_lists_with_different_columns(caller, tickets):
    faq = caller.write("faq.jsonl", '{"q": "drill bit", "a": "some words"}\n{"q": "apple pie", "a": "more words"}\n')
    answer = await caller.call("compare_texts", against=[faq], against_field="q", min_score=0.4, **tickets)
    assert [(pair["a"], pair["b"], pair["score"]) for pair in answer["result"]] == [
        (0, 1, 1),
        (1, 1, 0.5),
        (2, 0, 1),
        (3, None, 0),
    ]
    assert (answer["matched"], answer["unmatched"]) == (3, 1)
    assert [row["match_text"] for row in table_of(answer)] == ["apple pie", "apple pie", "drill bit", ""]


def log(lines):
    draw = random.Random(0)
    usual = ['INFO "GET /items/{} HTTP/1.1" 200 {}', "INFO job {} done in {} ms", "DEBUG cache hit for key a{}f{}"]
    rare = {
        7: 'INFO "GET /items/{} HTTP/1.1" 503 {}',
        500: "ERROR job {} done in {} ms",
        900: "ERROR job {} done in {} ms",
    }
    return [
        f"Nov {n % 30} 10:{n % 60}:00 " + rare.get(n, usual[n % 3]).format(draw.randrange(9999), n)
        for n in range(1, lines + 1)
    ]


async def test_templates_count_lines_and_keep_rare_errors_apart(caller):
    lines = log(20_000)
    path = caller.write("app.log", "\n".join(lines))
    answer = await caller.call("cluster_texts", paths=[path], split="templates", brief=True)
    assert (answer["total"], sum(group["size"] for group in answer["result"]), size(answer) <= 3000) == (
        5,
        20_000,
        True,
    )
    assert [(own["line"], own["count"]) for own in answer["problems"]] == [(500, 2), (7, 1)]
    hit = (await caller.search("ERROR", paths=[path], split="templates"))["result"][0]
    assert (hit["text"], hit["line"], hit["last_line"], hit["count"]) == (lines[499], 500, 900, 2)
    records = caller.write(
        "app.jsonl", "".join(json.dumps({"at": n, "msg": own}) + "\n" for n, own in enumerate(lines[:999]))
    )
    assert (await caller.call("cluster_texts", paths=[records], field="msg", split="templates"))["total"] == 5
    short = caller.write("short.log", "\n".join(lines[:300]))
    assert "templates" in (await caller.call("cluster_texts", paths=[short], groups=2))["note"]


TRACE = '"Traceback:\n\tat a\tb\tc;\n\tat d;\te\tf; SELECT 1; SELECT 2;"'
MISREAD = {
    "traces.csv": ("id,title,body\n" + f"1,crash,{TRACE}\n" * 10, 10),
    "nested.json": (json.dumps({"meta": {"n": 2}, "data": {"items": [{"body": "a"}, {"body": "b"}]}}, indent=2), 2),
    "columns.json": (json.dumps({"id": {"0": 1, "1": 2}, "body": {"0": "a", "1": "b"}}), 2),
    "split.json": (json.dumps({"columns": ["id", "body"], "index": [0, 1], "data": [[1, "a"], [2, "b"]]}), 2),
    "pretty.jsonl": ("\n".join(json.dumps({"id": n, "body": "a"}, indent=2) for n in range(3)), 3),
}


@pytest.mark.parametrize("name", MISREAD)
async def test_tables_that_are_easily_misread(caller, name):
    answer = await caller.call(
        "classify_texts", paths=[caller.write(name, MISREAD[name][0])], field="body", labels=["a"]
    )
    assert [own["row"] for own in answer["result"]] == list(range(1, MISREAD[name][1] + 1))


async def test_no_cell_is_lost_and_a_search_reads_the_whole_row(caller):
    path = caller.write("late/t.csv", "code,title,body,\n" + "E1,two words,some words,\n" * 70 + "E5230,a b,c d,late\n")
    answer = await caller.call("classify_texts", paths=[path], field="body", labels=["a"], brief=True)
    assert "late" in table_of(answer)[-1].values()
    assert (await caller.search("E5230", paths=["late"], match="keywords"))["result"][0]["line"] == 72
    answer = await caller.call(
        "classify_texts", paths=[caller.write("bare.csv", "Invoice is wrong\nParcel is late\n")], labels=["a"]
    )
    assert answer["total"] == 2 or "header" in answer["note"]


KINDS = """hour,refund,day,compact,at,done,body
09,N/A,Tue Nov 3 2026,20261103,2026-11-01T08:00,true,first words
10,N/A,Fri Jan 1 2027,20270101,2026-11-01T13:00,FALSE,second words
23,20,Mon Jan 4 2027,20270104,2026-11-02T01:00,false,third words
00,($9.50),Mon Jan 4 2027,20270104,2026-11-02T01:00,,fourth words
05,150,Mon Jan 4 2027,20270104,2026-11-02T01:00,,fifth words
"""
BY_KIND = {
    "hour > 9": [2, 3],
    "hour = '09'": [1],
    "refund > 100": [5],
    "day < '2027-01-01'": [1],
    "year(compact) < 2027": [1],
    "year(day) = '2026'": [1],
    "at < '2026-11-01 12:00'": [1],
    "at < '2026-11-01T14:00'": [1, 2],
    "NOT done": [2, 3],
    "done = 'true'": [1],
    "date(at) <= '2026-11-01'": [1, 2],
    "at = '2026-11-01'": "a bare date means its midnight",
    "at >= 2026-11-01": "Put a date in single quotes",
    "refund < 0": [4],
    "refund > '$100'": [5],
    "body > 5": "cannot be compared as numbers",
    "month(body) = '2026-11'": "cannot be compared as dates",
    "month(day) >= 11": "such as '2026-11'",
}


@pytest.mark.parametrize("where", BY_KIND)
async def test_a_column_compares_as_it_is_used_or_is_refused(caller, where):
    arguments = {"paths": [caller.write("kinds.csv", KINDS)], "field": "body", "labels": ["a"], "where": where}
    result = await caller.result("classify_texts", **arguments)
    if isinstance(BY_KIND[where], str):
        assert BY_KIND[where] in result.content[0].text
    else:
        assert [own["row"] for own in result.structured_content["result"]] == BY_KIND[where]


@pytest.mark.parametrize(
    ("form", "usual", "rare"),
    [
        ("\x1b[31m{}\x1b[0m job done", "INFO", "ERROR"),
        ("{}1102 10:00:00.1 main.go:7] job done", "I", "E"),
        ('{{"level":{},"msg":"job done"}}', 30, 50),
        ("[GIN] 2026/11/02 | {} | 3ms | job done", 200, 500),
        ("2026-11-30 09:00:01 10.0.0.1 GET /a.aspx - 443 - 10.0.0.2 Mozilla/5.0 - {} 0 0 12", 200, 500),
        ('haproxy[14]: 10.0.1.2:333 in static/srv1 10/0/30/69/109 {} 2750 - - ---- 1/1/1/1/0 0/0 "GET /"', 200, 503),
        ('https 10.0.0.1:80 0.000 0.001 0.000 {0} {0} 34 366 "GET https://example.org/ HTTP/1.1"', 200, 502),
        ("1796083200.123 45 10.0.0.1 TCP_MISS/{} 512 GET http://example.org/", 200, 503),
        ("Completed {} in 12ms", 200, 500),
        ('{{"response_code":{},"path":"/orders"}}', 200, 503),
        ("method=GET path=/orders took=512 code={}", 200, 503),
        ('"GET http://example.org/ HTTP/1.1" from 10.0.0.1:5123 - {} 512B in 1.2ms', 200, 500),
        ("INFO {} GET /api/orders 512 ms", 200, 500),
        ("<{}>1 2026-11-02T10:00:00Z host app - job done", 14, 10),
        ('{{"PRIORITY":"{}","MESSAGE":"job done"}}', 6, 3),
        ('{{"s":"{}","msg":"job done"}}', "I", "F"),
        ("{}[0012] job done", "INFO", "FATA"),
        ("2026-11-02T10:00:00Z\t{}\tjob done", "info", "fatal"),
        ("[core:{}] job done", "info", "crit"),
        ("10:00:00|{}|job done", "Info", "Fatal"),
        ("[10:00:00 {}] job done", "INF", "WRN"),
        ("03-17 16:13:38.811  1702  2395 {} Sync: job done", "D", "E"),
        ("{}/Sync( 12): job done", "I", "E"),
        ("INFO backup finished with {} errors", 0, 3),
        ("backup finished, failed={}", 0, 3),
        ("{}", "job done", "KeyError: 'sku'"),
        ("{}", "job done", "Segmentation fault (core dumped)"),
    ],
)
async def test_a_level_in_any_dress_is_no_variable(caller, form, usual, rare):
    path = caller.write(f"dress/{usual}.log", "\n".join(map(form.format, [usual] * 9 + [rare])))
    answer = await caller.call("cluster_texts", paths=[path], split="templates", brief=True)
    assert [(own["line"], own["count"]) for own in answer["problems"]] == [(10, 1)]


async def test_templates_over_several_files_and_parts_that_lack_a_key(caller, monkeypatch):
    monkeypatch.setattr(templates, "_ROWS_AT_ONCE", 2)
    rows = [{"msg": "job done"}] * 2 + [{"msg": "job done", "code": 7, "res": {"statusCode": 500}}]
    for name, own in (("a", rows), ("b", rows[:1] + rows)):
        caller.write(f"parts/{name}.jsonl", "".join(json.dumps(row) + "\n" for row in own))
    arguments = {"query": "job", "paths": ["parts"], "field": "msg", "split": "templates"}
    [hit] = (await caller.call("semantic_search", where="code IS NOT NULL", **arguments))["result"]
    assert (hit["count"], hit["line"], hit["last_path"], hit["last_line"]) == (2, 3, "parts/b.jsonl", 4)
    assert "no such column: absent" in await caller.error("semantic_search", where="absent = 1", **arguments)


async def test_the_causes_of_an_error_stay_apart_and_the_table_marks_each(caller):
    causes = "ECONNREFUSED ENOSPC EACCES ETIMEDOUT EPIPE ENOMEM EBUSY".split()
    lines = [f"ERROR the worker stopped because of {cause}" for cause in causes]
    lines += [f"the job ended in the state {state}" for state in "a1 ok done skipped idle queued held crashed".split()]
    answer = await caller.call(
        "cluster_texts", paths=[caller.write("causes.log", "\n".join(lines))], split="templates", brief=True
    )
    marked = [(row["text"].split()[-1], row["problem"]) for row in table_of(answer) if row["problem"]]
    assert marked == [*((cause, "error") for cause in causes), ("crashed", "warning")]


async def test_a_log_of_records_keeps_a_crash_and_says_when_no_line_meets_the_condition(caller):
    lines = ['{"@l":"Information","msg":"job done"}'] * 3 + ['{"@l":"Error","msg":"job done"}', "panic: no memory"]
    path = caller.write("crash.jsonl", "\n".join([*lines, '{"@l":"Error","err":"disk full"}']))
    arguments = {"paths": [path], "field": "msg", "split": "templates", "brief": True}
    assert [own["line"] for own in (await caller.call("cluster_texts", **arguments))["problems"]] == [4, 5, 6]
    message = await caller.error("cluster_texts", where="msg = 'absent'", **arguments)
    assert ("No row meets" in message, "msg ('job done')" in message) == (True, True)


async def test_templates_apply_to_a_second_log_and_not_to_a_guide(caller):
    paths = [caller.write("two/a.log", "job 1 done\njob 2 done\n")]
    for name, wanted in (("b.log", "job <*> done"), ("b.md", None)):
        against = [caller.write(f"two/{name}", "job 3 done\njob 4 done\n")]
        answer = await caller.call("compare_texts", paths=paths, against=against, split="templates")
        assert [own.get("template") for own in answer["against_items"]] == [wanted]


async def test_the_advice_to_delete_warns_of_rows_that_differ(caller):
    for second, warns in (("Great service 👎", True), ("Great service 👍", False)):
        path = caller.write(f"advice-{warns}.txt", f"Great service 👍\n{second}\n")
        answer = await caller.call("compare_texts", paths=[path], duplicates_above=1, brief=True)
        assert (answer["would_go"], "are no true copies" in answer["note"]) == (1, warns)


async def test_a_table_says_what_it_renamed_and_keeps_columns_beside_a_plain_file(caller, tickets):
    assert "predicted_group for group" in (await caller.call("cluster_texts", brief=True, **tickets))["note"]
    paths = ["tickets.csv", caller.write("readme.md", "About apples")]
    answer = await caller.call("classify_texts", paths=paths, field="body", labels=["a"], brief=True)
    assert [row["id"] for row in table_of(answer)] == ["007", "7", "8", "9", ""]
    answer = await caller.call("compare_texts", where="id != '007'", duplicates_above=-1, **tickets)
    assert [(row["row"], row["duplicate_of"]) for row in table_of(answer)] == [("2", ""), ("3", "2"), ("4", "2")]


async def test_adapting_does_not_raise_the_scores_of_texts_that_suit_no_label(caller):
    texts = [f"{own} shop item{n}" for own in ("apple", "drill") for n in range(30)]
    texts += [f"zebra shop item{n}" for n in range(8)]
    answer = await caller.call(
        "classify_texts", texts=texts, labels=["apple", "drill"], min_score=0.1, max_chars=80_000
    )
    assert ("adapted" in answer["note"], answer["unmatched"], answer["counts"]) == (True, 8, {"apple": 30, "drill": 30})
    assert sorted(answer["misfits"][:8]) == list(range(60, 68))
