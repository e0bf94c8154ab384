"""Whole jobs on logs: their templates, levels and conditions."""

import json
import random

import pytest

from mcp_local_semantics.server.items import log_events
from mcp_local_semantics.server.readers.logs.levels import severity
from rig import table_of


def size(*answers):
    return sum(len(json.dumps(answer, separators=(",", ":"), ensure_ascii=False).encode()) for answer in answers)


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
    monkeypatch.setattr(log_events, "_ROWS_AT_ONCE", 2)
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


def test_a_failure_that_is_false_is_no_problem():
    assert [severity(f"INFO health check failed={value}").name for value in ("false", "true")] == ["NONE", "WARNING"]
