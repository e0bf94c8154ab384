"""Matching and `dedupe` decide, and the caller's verdicts hold."""

import csv
import random

import pytest

from mcp_local_semantics.server.text.values import in_one_spelling
from mcp_local_semantics.server.tools.compare.changes import alignment
from mcp_local_semantics.server.tools.compare.differences import Differ

TRADES = ["Savings Bank", "Freight Services", "Dental Practice", "Garden Centre", "Motor Repairs", "Textile Mills"]


def word(draw):
    return "".join(draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") for _ in range(3))


def people(count, draw):
    towns = [word(draw) for _ in range(12)]
    return [
        [word(draw), word(draw), f"{draw.randrange(1, 90)} {word(draw)} road", draw.choice(towns)] for _ in range(count)
    ]


def mistyped(row, draw):
    row = list(row)
    one, other = draw.sample(range(4), 2)
    row[one] = row[one][:-2] + row[one][-1]
    row[other] = draw.choice(["", "N/A", row[other].upper()])
    return row


def saved(caller, name, rows, header="id,first,last,street,town"):
    lines = [f"{name}{number},{','.join(row)}" for number, row in enumerate(rows)]
    return [caller.write(f"{name}.csv", "\n".join([header, *lines]))]


async def test_a_firm_that_is_absent_gets_no_partner_and_its_closest_is_shown(caller):
    draw = random.Random(0)
    register = [f"{word(draw).title()} {trade} Ltd" for trade in TRADES]
    mine = [name.upper().replace("LTD", "LIMITED") for name in register[:3]] + [
        f"{word(draw)} {trade} Ltd" for trade in TRADES[3:]
    ]
    job = {"texts": mine, "against": [caller.write("register.csv", "\n".join(["name", *register]))]}
    answer = await caller.call("compare_texts", **job)
    assert [(pair["b"], pair.get("closest")) for pair in answer["result"]] == [
        (0, None),
        (1, None),
        (2, None),
        (None, 3),
        (None, 4),
        (None, 5),
    ]
    assert answer["min_confidence"] == 0.5
    assert (await caller.call("compare_texts", **job, min_confidence=0))["unmatched"] == 0


async def test_people_are_matched_by_all_their_columns_and_verdicts_hold(caller):
    draw = random.Random(1)
    everybody = people(450, draw)
    job = {"paths": saved(caller, "a", everybody[:300]), "max_chars": 80_000}
    job["against"] = saved(caller, "b", [mistyped(row, draw) for row in everybody[150:]])
    answer = await caller.call("compare_texts", **job)
    assert [pair["b"] for pair in answer["result"]] == [None] * 150 + list(range(150))
    sample = (await caller.call("compare_texts", **job, sample=30))["sample"]
    truth = {" | ".join(row): number >= 150 for number, row in enumerate(everybody)}
    known = {pair["id"]: "same" if truth[pair["a"]] else "different" for pair in sample}
    accuracy = (await caller.call("compare_texts", **job, known=known))["accuracy"]
    assert accuracy["precision_range"][0] < accuracy["precision_range"][1] == accuracy["recall_range"][1] == 1
    rejected = next(key for key, verdict in known.items() if verdict == "same")
    assert (await caller.call("compare_texts", **job, known={rejected: "different"}))["matched"] == 149


async def test_dedupe_finds_each_person_once(caller):
    draw = random.Random(2)
    everybody = people(200, draw)
    paths = saved(caller, "twice", [*everybody, *(mistyped(row, draw) for row in everybody[:50])])
    answer = await caller.call("compare_texts", paths=paths, dedupe=True, max_chars=80_000)
    assert answer["duplicates"] == [[number, 200 + number] for number in range(50)]
    with open(answer["table"], encoding="utf-8-sig") as file:
        assert [row["duplicate_of"] for row in csv.DictReader(file)] == [""] * 200 + [str(row) for row in range(2, 52)]


@pytest.mark.parametrize(
    ("texts", "groups"),
    [
        ([f"Please refund order {number} to my card" for number in (5521, 5522, 5522, 5522)], [[1, 2, 3]]),
        (["Flat A, 12 Harbour Road", "Flat B, 12 Harbour Road", "flat a 12 harbour rd"], [[0, 2]]),
        (["One ticket from London to Paris", "One ticket from Paris to London"], []),
        (["Whole milk 500 ml", "Whole milk 0,5L", "Whole milk 1 L", "N/A", "N/A", "-"], [[0, 1]]),
    ],
)
async def test_what_is_the_same_thing(caller, texts, groups):
    assert (await caller.call("compare_texts", texts=texts, dedupe=True))["duplicates"] == groups


async def test_placeholders_are_no_repeats(caller):
    path = caller.write("blank.csv", "id,body\n1,N/A\n2,N/A\n3,-\n4,-\n5,a lift\n6,a lift\n")
    assert (await caller.call("compare_texts", paths=[path], duplicates_above=0.95))["duplicates"] == [[4, 5]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1.5 kg", "1,500g"),
        ("212/ 319-1660", "+1 (212) 319 1660"),
        ("020 7946 0958", "+44 20 7946 0958"),
        ("4 March 2026", "2026-03-04"),
        ("Mar 4th, 2026", "04.03.2026"),
    ],
)
def test_a_value_in_two_spellings_agrees(one, other):
    assert in_one_spelling(f"it is {one} now") == in_one_spelling(f"it is {other} now")
    assert Differ()(f"it is {one} now", f"it is {other} now") == []


def test_differs_sees_places_that_changed_and_a_flats_letter():
    assert Differ()("London to Paris", "Paris to London") == ["order: london and paris changed places"]
    assert Differ()("Flat A, Harbour Road", "Flat B, Harbour Road") == ["id: A vs B"]


async def test_rows_are_paired_by_their_key_whatever_field_says_and_whatever_a_column_is_called(caller):
    old = [caller.write("old.csv", "sku,name,price\nA1,Drill,10\nA2,Lamp,20\nA3,Hose,30\n")]
    new = [caller.write("new.csv", "sku,title,price\nA1,Drill,20\nA2,Lamp,30\nA3,Pipe,40\n")]
    answer = await caller.call("compare_texts", paths=new, against=old, changes=True, field="price")
    assert [change["differs"] for change in answer["result"]] == [["10 → 20"], ["20 → 30"], ["30 → 40"]]
    answer = await caller.call("compare_texts", paths=new, against=old, changes=True)
    assert "title: Hose → Pipe" in answer["result"][2]["differs"]


@pytest.mark.parametrize("most_pairs", [10**8, 1000])
def test_deleting_the_start_of_a_long_file_moves_nothing(monkeypatch, most_pairs):
    monkeypatch.setattr(alignment, "_MOST_PAIRS", most_pairs)
    old = [line for number in range(2000) for line in (f"int f{number}()", "{", "return 0;", "}")]
    aligned = alignment.align([*old[1600:], "}"], old, moves_in_blocks=True)
    assert (len(aligned.in_place), aligned.moved, len(aligned.only_new), len(aligned.only_old)) == (6400, {}, 1, 1600)
