"""Whole jobs on tables and logs: where, columns, by, table, against, misfits and templates."""

import csv
import random

import pytest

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
