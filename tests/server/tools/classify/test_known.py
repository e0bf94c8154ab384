"""A known label stays on its row, counts are estimates of the truth, and `find` finds a subject."""

import csv
import random

import pytest

from rig import in_memory

WORDS = {"bags": "bag luggage suitcase lost", "late": "late delayed waiting hours", "food": "meal snack drink cold"}


def table(count, seed=0, noise=0):
    """Most rows are about bags. With `noise`, a row has so many words of any subject beside its own two."""
    draw = random.Random(seed)
    rows = []
    for number in range(count):
        team = "abc"[number % 3] if number % 50 else "rare"
        label = draw.choices(list(WORDS), [6, 3, 1] if team != "b" else [2, 7, 1])[0]
        words = draw.sample(WORDS[label].split(), 2) + draw.choices(" ".join(WORDS.values()).split(), k=noise)
        rows.append(
            {"team": team, "day": f"2026-0{number % 2 + 2}-01", "text": f"{' '.join(words)} n{number}", "true": label}
        )
    return rows


def saved(caller, name, rows):
    lines = [f"{row['team']},{row['day']},{row['text']}" for row in rows]
    return {"paths": [caller.write(name, "\n".join(["team,day,text", *lines]))], "field": "text", "max_chars": 80_000}


async def labels_by_text(caller, **arguments):
    return {item["text"]: item["label"] for item in (await caller.call("classify_texts", **arguments))["result"]}


@pytest.mark.parametrize("key", ["id", "index"])
async def test_a_known_label_stays_on_its_row_under_another_condition(caller, key):
    job = saved(caller, f"where-{key}.csv", table(30))
    sample = (await caller.call("classify_texts", **job, sample=30))["sample"]
    known = {str(item[key]): f"own{item['index']}" for item in sample}
    labels = await labels_by_text(caller, **job, known=known, where="team = 'b'")
    assert labels
    assert all(label == f"own{text.rpartition(' n')[2]}" for text, label in labels.items())


async def test_after_an_edit_an_id_still_holds_and_an_index_is_refused(caller):
    rows = table(60)
    job = saved(caller, "edited.csv", rows)
    sample = (await caller.call("classify_texts", **job, sample=20))["sample"]
    saved(
        caller,
        "edited.csv",
        [table(1, seed=9)[0] | {"text": "a new row"}, *(row | {"day": "2026-09-09"} for row in rows)],
    )
    labels = await labels_by_text(caller, **job, known={item["id"]: f"own{item['index']}" for item in sample})
    assert all(labels[item["text"]] == f"own{item['index']}" for item in sample)
    assert "have changed" in await caller.error("classify_texts", **job, known={item["index"]: "x" for item in sample})


async def test_counts_are_near_the_truth_and_agree_with_the_table_by_group_too(caller):
    rows = table(1500, noise=5)
    job = saved(caller, "counts.csv", rows) | {"by": "team", "brief": True}
    sample = (await caller.call("classify_texts", **job, sample=100))["sample"]
    assert sum(rows[item["index"]]["team"] == "rare" for item in sample) >= 5
    answer = await caller.call(
        "classify_texts", **job, known={item["id"]: rows[item["index"]]["true"] for item in sample}
    )
    with open(answer["table"], encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    for team in "abc":
        for label in ("bags", "late"):
            low, high = answer["count_ranges_by"][team][label]
            assert low <= sum(row["team"] == team and row["true"] == label for row in rows) <= high
            assert answer["counts_by"][team][label] == sum(
                row["team"] == team and row["label"] == label for row in written
            )
    assert answer["counts"]["food"] > 0.5 * sum(row["true"] == "food" for row in rows)
    assert answer["totals_by"]["rare"] == 30
    assert ("b", "late") in {(pair["value"], pair["label"]) for pair in answer["stands_out"]}


@pytest.mark.parametrize(
    ("by", "value"),
    [
        ("day(day)", "2026-03-01"),
        ("week(day)", "2026-W09"),
        ("quarter(day)", "2026-Q1"),
        ("team, month(day)", "a / 2026-02"),
    ],
)
async def test_by_counts_stretches_of_the_calendar_and_pairs_of_columns(caller, by, value):
    answer = await caller.call("classify_texts", **saved(caller, "by.csv", table(12)), labels=list(WORDS), by=by)
    assert value in answer["totals_by"]


async def test_other_takes_the_rest_and_a_reply_that_says_nothing_gets_no_label(caller):
    rows = table(90)
    replies = ["none", "idk", "?", "No comment.", "nothing really", "N/A"]
    texts = [row["text"] for row in rows] + replies
    answer = await caller.call("classify_texts", texts=texts, labels=[WORDS["food"], "Other"], max_chars=80_000)
    expected = [WORDS["food"] if row["true"] == "food" else "Other" for row in rows] + [None] * len(replies)
    assert ([item["label"] for item in answer["result"]], answer["unmatched"]) == (expected, len(replies))
    assert (await labels_by_text(caller, texts=["no", "yes"], labels=["yes", "no"]))["no"] == "no"


async def test_one_correction_moves_few_labels_and_corrections_check_nothing(caller):
    rows = table(600, noise=3)
    job = saved(caller, "corrected.csv", [row | {"text": f"dear airline team {row['text']}"} for row in rows])
    job |= {"labels": list(WORDS.values()), "brief": True}
    before = (await caller.call("classify_texts", **job))["counts"]
    texts = {name: [f"dear airline team {row['text']}" for row in rows if row["true"] == name] for name in WORDS}
    after = (await caller.call("classify_texts", **job, examples={WORDS["food"]: texts["food"][:1]}))["counts"]
    assert max(abs(after[label] - before[label]) for label in before) < 90
    answer = await caller.call("classify_texts", **job, examples={WORDS[name]: own[:10] for name, own in texts.items()})
    assert "accuracy" not in answer


async def test_find_learns_a_subject_in_rounds(caller):
    rows = table(800, noise=1)
    true = {index for index, row in enumerate(rows) if row["true"] == "food"}
    job = saved(caller, "find.csv", rows) | {"find": "meal snack"}
    first = await caller.call("classify_texts", **job)
    assert ("Unchecked" in first["note"], "accuracy" in first) == (True, False)
    known = {}
    for _ in range(3):
        sample = (await caller.call("classify_texts", **job, sample=40, known=known))["sample"]
        assert known.keys().isdisjoint(item["id"] for item in sample)
        known |= {item["id"]: "yes" if item["index"] in true else "no" for item in sample}
    answer = await caller.call("classify_texts", **job, known=known, by="team", html=True)
    wrong_at_first, wrong = (len(true ^ {item["index"] for item in one["result"]}) for one in (first, answer))
    assert wrong < min(wrong_at_first / 2, 15)
    assert answer["count"]["low"] <= len(true) <= answer["count"]["high"]
    assert answer["accuracy"]["recall"] > 0.7
    with open(answer["table"], encoding="utf-8-sig") as file:
        assert {row["text"] for row in csv.DictReader(file)} == {item["text"] for item in answer["result"]}


@pytest.mark.model
async def test_a_few_rows_in_another_language_get_the_right_labels(folder):
    english = ["The showers are dirty", "The fee is too high", "Please open earlier in the morning"]
    texts = [f"{text}, says member {n}" for n in range(20) for text in english]
    foreign = {"Bitte morgens früher öffnen": "opening hours", "Die Mitgliedschaft ist viel zu teuer": "price"}
    async with in_memory(folder, encoder="auto", workers=1) as caller:
        job = {"labels": ["price", "cleanliness", "opening hours"], "max_chars": 80_000}
        labels = await labels_by_text(caller, texts=[*texts, *foreign], **job)
    assert {text: labels[text] for text in foreign} == foreign
