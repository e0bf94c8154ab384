"""Whole jobs on tables that are easily misread."""

import json

import pytest

from rig import table_of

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
