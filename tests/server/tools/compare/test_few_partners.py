"""Most rows have no partner, and a code is spelled with a space or without."""

import random

from page_material import write_table

from rig import table_of


async def test_a_code_agrees_with_itself_in_two_words(caller):
    ours = ["Bosch GSB 13 drill", "Canon EOS 90D camera", "Bosch GSB 18 drill"]
    theirs = write_table(caller, "codes.csv", [{"name": "Canon EOS90D camera"}, {"name": "Bosch GSB13 drill"}])
    answer = await caller.call("compare_texts", texts=ours, against=[theirs], min_confidence=0.5)
    assert [pair["b"] for pair in answer["result"]] == [1, 0, None]


async def test_where_few_rows_have_a_partner_the_others_get_none(caller):
    draw = random.Random(0)
    words = ["".join(draw.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(300)]
    people = [{name: draw.choice(words) for name in ("first", "last", "street", "town")} for _ in range(1500)]
    moved = [person | {"street": draw.choice(words)} for person in people[:50]]
    lists = {"paths": moved + people[1000:], "against": people[:1000]}
    paths = {name: [write_table(caller, f"{name}.csv", rows)] for name, rows in lists.items()}
    answer = await caller.call("compare_texts", brief=True, **paths)
    matched = [number for number, row in enumerate(table_of(answer)) if row["match_text"]]
    false_count = sum(number >= 50 for number in matched)
    assert len(matched) - false_count >= 40
    assert false_count <= 3
