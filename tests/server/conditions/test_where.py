"""Whole jobs on tables and logs: where, columns, by, table, against, misfits and templates."""

import pytest

from mcp_local_semantics.server.conditions import expression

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
    monkeypatch.setattr(expression, "_SECONDS", -1)
    assert "it took over" in await caller.error("cluster_texts", paths=[path], where="length(body)")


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
