"""classify_texts: names, examples, known items, samples and tags."""

import csv
import random

import pytest

from mcp_local_semantics.server.tools.classify import checking
from mcp_local_semantics.server.tools.classify.labels import label_text

TOPICS = {"fruit": "apple pear plum fig", "tools": "saw drill file vice", "birds": "wren crow owl tern"}
WHOLE = 80_000


def topical(per_topic, topics=TOPICS):
    draw = random.Random(0)
    texts = []
    for topic in topics:
        for n in range(per_topic):
            texts.append(f"{topic} {' '.join(draw.sample(TOPICS[topic].split(), 3))} n{n}{topic}")
    return texts


ITEMS = topical(40)
TEAMS = ["A"] * 40 + ["B"] * 40 + ["C"] * 40
"""Their names say nothing of the items."""


@pytest.fixture
def classify(caller):
    async def call(texts=ITEMS, **arguments):
        return await caller.call("classify_texts", texts=texts, **{"max_chars": WHOLE} | arguments)

    return call


@pytest.fixture
async def drawn(classify):
    answer = await classify(sample=30)
    return [item["index"] for item in answer["sample"]]


def labels_in(answer):
    return [row["label"] for row in answer["result"]]


async def test_classify(classify):
    answer = await classify(["lost card", "top up", "zebra"], labels=["top_up", "lostCard"])
    first = {"index": 0, "text": "lost card", "label": "lostCard", "score": 1, "runner_up": "top_up", "margin": 1}
    assert answer["result"][0] == first
    assert answer["counts"] == {"top_up": 2, "lostCard": 1}
    assert answer["uncertain"] == [2]
    assert label_text("a well-known issue_id") == "a well-known issue_id"


async def test_names_alone_and_a_few_examples_say_that_they_are_unchecked(classify):
    for arguments in ({"labels": list(TOPICS)}, {"known": {0: "A", 50: "B"}}, {"examples": {"A": ITEMS[:19]}}):
        answer = await classify(**arguments)
        assert "accuracy" not in answer
        assert "Unchecked" in answer["note"]
        assert "`sample`" in answer["note"]


async def test_examples_inline_or_from_a_table_and_labels_without_any(caller):
    arguments = {"texts": ["apple fig", "saw vice", "birds"], "labels": ["A", "B", "birds"]}
    inline = await caller.call("classify_texts", **arguments, examples={"A": ["apple pear"], "B": ["saw drill"]})
    assert labels_in(inline) == ["A", "B", "birds"]
    table = caller.write("taught.csv", "Kind;Said\na;apple pear\nB;saw drill\nother kind;wren crow\n")
    from_table = await caller.call("classify_texts", **arguments, examples_path=table, label_field="kind")
    assert from_table["result"] == inline["result"]
    assert "Skipped 1 example whose label is not in `labels`: other kind" in from_table["note"]
    alone = await caller.call("classify_texts", texts=["wren"], examples_path=table, label_field="kind")
    assert alone["counts"] == {"other kind": 1, "a": 0, "B": 0}
    message = await caller.error("classify_texts", texts=["x"], examples_path=table, label_field="tag")
    assert "Set `label_field` to one of: Kind, Said" in message


async def test_adapting_is_said_can_be_refused_and_spares_a_lopsided_mix(classify):
    texts = ["apple pear", "saw drill", "wren crow", *topical(30)]
    adapted = await classify(texts, labels=list(TOPICS))
    assert labels_in(adapted)[:3] == list(TOPICS)
    assert "adapted" in adapted["note"]
    plain = await classify(texts, labels=list(TOPICS), adapt=False)
    assert "adapted" not in plain["note"]
    assert plain["result"][1]["score"] == 0
    for unsuited in ([*topical(90, ["fruit"]), *topical(5)], topical(16)):
        assert "adapted" not in (await classify(unsuited, labels=list(TOPICS)))["note"]


async def test_a_sample_is_fixed_spread_out_and_never_known(classify, drawn):
    assert {TEAMS[index] for index in drawn} == {"A", "B", "C"}
    answer = await classify(sample=20, known={index: TEAMS[index] for index in drawn[:10]})
    assert [(item["index"], item["text"]) for item in answer["sample"]] == [
        (index, ITEMS[index]) for index in drawn[10:]
    ]
    assert len(answer["result"]) == len(ITEMS)
    everything = await classify(ITEMS[:3], sample=5)
    assert sorted(item["index"] for item in everything["sample"]) == [0, 1, 2]
    assert "not known, which are 3." in everything["note"]


@pytest.mark.parametrize("brief", [False, True])
async def test_a_sample_is_paged_and_not_cut(caller, brief):
    texts = [text + " padding" * 30 for text in ITEMS]
    arguments = {"texts": texts, "labels": list(TOPICS), "sample": 40, "brief": brief}
    first = await caller.call("classify_texts", **arguments)
    second = await caller.call("classify_texts", **arguments, offset=first["next_offset"])
    sample = first["sample"] + second["sample"]
    assert len({item["index"] for item in sample}) == 40
    assert all(item["text"] == texts[item["index"]] for item in sample)
    assert sum(first["counts"].values()) == len(texts)


async def test_a_labelled_sample_teaches_the_rest_and_is_checked(classify, drawn):
    answer = await classify(known={str(index): TEAMS[index] for index in drawn})
    assert labels_in(answer) == TEAMS
    assert answer["accuracy"] == {"estimate": 1, "low": 0.85, "high": 1, "checked": 30}
    assert answer["confused"] == []
    assert all(20 < low < 40 < high < 60 for low, high in answer["count_ranges"].values())
    assert not set(drawn) & {*answer["uncertain"], *answer["misfits"]}
    assert "note" not in answer
    assert await classify(known={str(index): TEAMS[index] for index in reversed(drawn)}) == answer


async def test_labels_that_the_texts_do_not_tell_are_kept_and_found_to_be_guesses(classify, drawn):
    draw = random.Random(1)
    known = {index: draw.choice(["heads", "tails"]) for index in drawn}
    answer = await classify(known=known)
    assert {index: answer["result"][index]["label"] for index in known} == known
    assert answer["accuracy"]["low"] < 0.5 < answer["accuracy"]["high"] < 0.9
    [confused] = answer["confused"]
    assert sorted(confused["labels"]) == ["heads", "tails"]
    assert confused["count"] == round(30 * (1 - answer["accuracy"]["estimate"]))
    assert "no better than always choosing" in answer["note"]


async def test_rows_that_the_caller_chose_are_said_to_be_no_sample(classify, drawn):
    chosen = {index: TEAMS[index] for index in range(0, 120, 4) if index not in drawn}
    assert "did not come from `sample`" in (await classify(known=chosen))["note"]
    # Beside a sample they teach, and are not checked. A few of the sample may be passed over.
    sample = {index: TEAMS[index] for index in drawn[2:]}
    answer = await classify(known=sample | dict(list(chosen.items())[:3]))
    assert answer["accuracy"]["checked"] == 28
    assert "note" not in answer


async def test_examples_are_checked_without_their_copies_giving_them_away(classify):
    heads = [f"coin{n}" for n in range(15)]
    tails = [f"coin{n}" for n in range(15, 30)]
    answer = await classify(examples={"heads": heads * 4, "tails": tails * 4})
    assert answer["accuracy"]["estimate"] < 0.7
    assert "only if the examples are a random sample" in answer["note"]
    assert "count_ranges" not in answer


async def test_the_commoner_label_of_a_sample_wins_a_close_case(classify):
    texts = ["apple"] * 30 + ["drill"] * 3 + ["zebra"]
    known = dict.fromkeys(range(30), "B") | dict.fromkeys(range(30, 33), "A")
    assert labels_in(await classify(texts, labels=["A", "B"], known=known))[-1] == "B"


async def test_a_known_item_may_have_no_label_or_a_low_score(classify):
    texts = ["apple", "apple", "apple", "apple pie"]
    answer = await classify(texts, labels=["apple", "drill"], known={0: "", 1: "DRILL"}, min_score=0.9)
    assert labels_in(answer)[:2] == [None, "drill"]
    assert answer["result"][1]["runner_up"] == "apple"
    assert answer["result"][1]["score"] < 0.9
    assert (await classify(texts, labels=["apple"], known={0: None}))["unmatched"] == 1


async def test_corrections_keep_their_labels_but_a_table_that_teaches_itself_is_audited(caller):
    texts = ["=apple pie", *(f"apple pie n{n}" for n in range(9)), *(f"drill bit n{n}" for n in range(9))]
    teams = ["tools"] + ["food"] * 9 + ["tools"] * 9
    rows = [f"{text},{team}" for text, team in zip(texts, teams, strict=True)]
    job = {"paths": [caller.write("audited.csv", "\n".join(["body,team", *rows]))], "field": "body"}
    audit = await caller.call("classify_texts", **job, examples_path="audited.csv", label_field="team")
    assert labels_in(audit)[0] == "food"
    # As a spreadsheet is meant to get it: with a byte order mark, and what looks like a formula guarded.
    saved = "\n".join(["\ufefftext,label", "'" + rows[0], *rows[1:]]).replace("food", "'+food")
    copy = caller.write("corrections.csv", saved)
    corrected = await caller.call("classify_texts", **job, examples_path=copy, label_field="label")
    assert labels_in(corrected) == [team.replace("food", "+food") for team in teams]
    assert "kept for the 19 items" in corrected["note"]


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ({"120": "A"}, "numbered from 0 to 119"),
        ({"-1": "A"}, "no id or index"),
        ({"apple pie": "A"}, "no id or index"),
        ({"1": "Z"}, "not in `labels`"),
        ({"1": "A;B"}, "`multi_label`"),
        ({"1": {"label": "A"}}, "in place of a label"),
        (["A"], "to your verdict"),
    ],
)
async def test_a_wrong_known_names_its_cause(caller, known, cause):
    assert cause in await caller.error("classify_texts", texts=ITEMS, labels=["A", "B"], known=known)


async def test_examples_that_contradict_each_other_bind_nothing(classify):
    answer = await classify(["drill"], examples={"food": ["apple", "drill"], "tools": ["drill"]})
    assert labels_in(answer) == ["tools"]
    assert "kept" not in answer["note"]


async def test_there_is_no_check_with_one_example_for_each_label_or_with_too_many(classify, monkeypatch):
    one_each = {f"label{n}": [f"{text} too"] for n, text in enumerate(ITEMS[:30])}
    assert "too few rows" in (await classify(examples=one_each))["note"]
    monkeypatch.setattr(checking, "_MOST_WORK", 59)
    assert "would take too long" in (await classify(examples={"A": ITEMS[:15], "B": ITEMS[-15:]}))["note"]


async def test_a_brief_answer_has_all_counts_but_only_the_largest_ranges(classify, drawn):
    labels = ["A", "B", "C", *(f"unused{n}" for n in range(27))]
    answer = await classify(labels=labels, known={index: TEAMS[index] for index in drawn}, brief=True)
    assert len(answer["counts"]) == 30
    assert list(answer["count_ranges"]) == list(answer["counts"])[:20]
    assert "count_ranges has only the 20 largest" in answer["note"]
    assert len(answer["misfits"]) == 2


async def test_a_sample_of_templates_gives_no_range_of_lines(caller):
    lines = [" ".join([letter * 3] * (2 + n)) for n, letter in enumerate("abcdefghijklmnopqrstuvwxyz")]
    job = {"paths": [caller.write("kinds.log", "\n".join(lines * 2))], "split": "templates", "brief": True}
    answer = await caller.call("classify_texts", **job, known={n: "AB"[n % 2] for n in range(22)})
    assert sum(answer["counts"].values()) == 52
    assert "accuracy" in answer
    assert "count_ranges" not in answer


def tagged(count):
    """Texts with none, one or several of three tags."""
    draw = random.Random(0)
    texts = []
    tags = []
    for n in range(count):
        topics = [topic for topic in TOPICS if draw.random() < 0.4]
        texts.append(" ".join([f"about n{n}", *(draw.choice(TOPICS[topic].split()[:2]) for topic in topics)]))
        tags.append(topics)
    return texts, tags


async def test_tags_are_learnt_counted_checked_and_written(caller):
    texts, tags = tagged(100)
    lines = [f"{n % 2},{text}" for n, text in enumerate(texts)]
    job = {"paths": [caller.write("tagged.csv", "\n".join(["half,body", *lines]))], "field": "body", "by": "half"}
    job |= {"labels": list(TOPICS), "multi_label": True, "known": {n: "; ".join(tags[n]) for n in range(60)}}
    answer = await caller.call("classify_texts", **job, max_chars=WHOLE)
    assert [row["labels"] for row in answer["result"]] == tags
    assert all(row["label"] in (row["labels"] or [None]) for row in answer["result"])
    assert answer["counts"] == {topic: sum(topic in row for row in tags) for topic in TOPICS}
    assert answer["unmatched"] == tags.count([])
    assert answer["counts_by"]["0"]["fruit"] == sum("fruit" in row for row in tags[::2])
    assert answer["accuracy"]["precision"] == answer["accuracy"]["recall"] == 1

    table = (await caller.call("classify_texts", **job, brief=True))["table"]
    with open(table, encoding="utf-8", newline="") as file:
        assert [row["labels"] for row in csv.DictReader(file)] == ["; ".join(row) for row in tags]
    again = {"examples_path": table, "label_field": "labels", "examples_field": "body", "multi_label": True}
    taught = await caller.call("classify_texts", texts=["about drill wren", "about nothing"], **again)
    assert [sorted(row["labels"]) for row in taught["result"]] == [["birds", "tools"], []]
    assert "no tag applies" in taught["note"]


async def test_tags_come_in_the_spellings_that_people_use(caller, classify):
    lines = ['{"text": "apple saw", "tags": ["a", "b"]}', '{"text": "wren", "tags": "[\\"c\\"]"}']
    table = caller.write("tags.jsonl", "\n".join([*lines, '{"text": "fig", "tags": "d, e"}']))
    answer = await classify(["apple saw", "wren"], examples_path=table, label_field="tags", multi_label=True)
    assert [row["labels"] for row in answer["result"]] == [["a", "b"], ["c"]]
    assert "'d, e' was taken as one tag" in answer["note"]
    answer = await classify(["apple saw", "x"], known='{"0": ["a", "b"]}', multi_label=True)
    assert answer["result"][0]["labels"] == ["a", "b"]
    answer = await classify(["saw apple", "x"], examples={"a": ["apple saw"], "b": ["apple saw"]}, multi_label=True)
    assert answer["result"][0]["labels"] == ["a", "b"]


async def test_tags_from_names_say_their_cut_off(classify):
    job = {"texts": ["apple drill", "apple", "zebra"], "labels": ["apple", "drill"], "multi_label": True}
    answer = await classify(**job)
    assert [row["labels"] for row in answer["result"]] == [["apple", "drill"], ["apple"], []]
    assert "cosine of 0.3" in answer["note"]
    strict = await classify(**job, min_score=0.9)
    assert [row["labels"] for row in strict["result"]] == [[], ["apple"], []]
