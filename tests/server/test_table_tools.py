"""Compare, cluster and classify."""

import itertools
import random

import numpy as np
import pytest

from mcp_local_semantics.server.semantics import pairs
from mcp_local_semantics.server.semantics.differences import differences, facts_of
from mcp_local_semantics.server.semantics.labels import label_text
from mcp_local_semantics.server.semantics.vectors import rounded, unit
from rig import full_result

TOPICS = {"fruit": "apple pear plum fig", "tools": "saw drill file vice", "birds": "wren crow owl tern"}


def topical(per_topic, topics=TOPICS):
    draw = random.Random(0)
    return [
        f"{topic} {' '.join(draw.sample(TOPICS[topic].split(), 3))} n{n}{topic}"
        for topic in topics
        for n in range(per_topic)
    ]


async def test_compare(caller):
    answer = await caller.call(
        "compare_texts", texts=["due on 3 March", "zebra", "due on 4 March", "due on Friday"], k=2
    )
    assert np.array_equal(answer["matrix"], np.transpose(answer["matrix"]))
    assert np.diagonal(answer["matrix"]).tolist() == [1] * 4
    assert answer["most_similar"] == {"a": 0, "b": 2, "score": 0.75}
    assert answer["least_similar"] == {"a": 0, "b": 1, "score": 0}
    assert answer["pairs"][0] == answer["most_similar"] | {"differs": ["number: 3 vs 4"]}
    assert (len(answer["pairs"]), answer["odd_one_out"], "duplicates" in answer) == (2, 1, False)


async def test_duplicates_at_the_callers_cut_off(caller):
    texts = ["pay 3 euros now", "zebra", "pay 3 euros now", "pay 4 euros now", "zebra"]
    assert (await caller.call("compare_texts", texts=texts, duplicates_above=1))["duplicates"] == [[0, 2], [1, 4]]
    answer = await caller.call("compare_texts", texts=texts, duplicates_above=0.75)
    assert answer["duplicates"] == [[0, 2, 3], [1, 4]]
    assert answer["duplicate_details"] == [{"size": 3, "differs": ["number: 3 vs 4"]}, {"size": 2, "differs": []}]


async def test_the_matrix_goes_when_it_does_not_fit(caller):
    answer = await caller.call("compare_texts", texts=topical(20))
    assert ("matrix" in answer, len(answer["pairs"])) == (False, 10)
    assert "`matrix` is left out" in answer["note"]


@pytest.mark.parametrize("k", [1, 25, 10_000])
def test_blocks_give_what_the_whole_matrix_would(monkeypatch, k):
    monkeypatch.setattr(pairs, "_BLOCK_SCORES", 1)
    monkeypatch.setattr(pairs, "_MIN_BLOCK_ROWS", 7)
    vectors = unit(np.random.default_rng(0).choice([-1, 1], (60, 16)).astype(np.float32))
    scores = rounded(vectors @ vectors.T)
    every = [(a, b, scores[a, b]) for a, b in itertools.combinations(range(60), 2)]
    found = pairs.compare(vectors, k, 0.6, lambda: None)
    assert found.closest == sorted(every, key=lambda pair: -pair[2])[:k]
    assert found.furthest == min(every, key=lambda pair: pair[2])
    left, expected = list(range(60)), set()
    while left:
        group = tuple(other for other in left if scores[left[0], other] >= 6000)
        left = [other for other in left if other not in group]
        expected |= {group} if len(group) > 1 else set()
    assert {tuple(group) for group in found.asked.groups()} == expected != set()


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("due on 3 March", "due on 4 March", ["number: 3 vs 4"]),
        ("due on 3 March", "due on 3 May", ["date: March vs May"]),
        ("ships on Monday", "ships tomorrow", ["date: Monday vs tomorrow"]),
        ("it is allowed", "it is not allowed", ["negation: (none) vs not"]),
        ("the card is valid", "the card is invalid", ["negation: (none) vs invalid"]),
        ("sync is enabled", "sync is disabled", ["negation: (none) vs disabled"]),
        ("I can log in", "I can’t log in", ["negation: (none) vs can't"]),
        ("one seat", "two seats", ["number: 1 vs 2"]),
        ("it is -5 outside", "it is 5 outside", ["number: -5 vs 5"]),
        ("version 1.10", "version 1.1", ["number: 1.10 vs 1.1"]),
        ("from 3 to 5", "from 5 to 3", ["number order: 3, 5 vs 5, 3"]),
        (
            "order 12345678901234567890",
            "order 12345678901234567891",
            ["number: 12345678901234567890 vs 12345678901234567891"],
        ),
        ("due 3 March to 4 April", "due 4 March to 3 April", ["number order: 3, 4 vs 4, 3"]),
        ("2 men, 2 kids, 3 bags", "2 men, 3 kids, 3 bags", ["number order: 2, 2, 3 vs 2, 3, 3"]),
        ("dose .5 mg", "dose 5 mg", ["number: 0.5 vs 5"]),
        ("at 3pm", "at 3 a.m.", ["date: pm vs am"]),
        ("a $5k deal", "a $5m deal", ["number: 5000 vs 5000000"]),
        ("approved, not charged", "not approved, charged", ["negation: not charged vs not approved"]),
        ("3 apples and 5 pears", "5 pears and 3 apples", []),
        ("a 1.5 million deal", "a 1.5 billion deal", ["number: 1500000 vs 1500000000"]),
        ("a 1.50 million deal", "a 1,5 bn deal", ["number: 1500000 vs 1500000000"]),
        ("up to 5 MB", "up to 5 GB", ["unit: mb vs gb"]),
        ("Delivery was 👍", "Delivery was 👎", ["sign: 👍 vs 👎"]),
        ("Rated ⭐", "Rated ⭐⭐⭐", ["sign: (none) vs ⭐, ⭐"]),
        ("可以退款", "不可以退款", ["negation: (none) vs 不"]),
        ("How do I reset my password?", "What is the way to change my password?", []),
        ("it isn't allowed", "it is never allowed", []),
        ("the card is not valid", "the card is invalid", []),
        ("I cannot log in", "I am unable to log in", []),
        ("twenty-five users paid $1,000.00", "25 users paid one thousand dollars", []),
        ("one hundred and five seats", "105 seats", []),
        ("it costs $2.50", "it costs 2.5 dollars", []),
        ("due 2026-03-03", "due on March 3rd, 2026", []),
        ("May I have a new one?", "Can I get a replacement?", []),
        ("he sat in the sun", "he was sitting in sunshine", []),
    ],
)
def test_differs(a, b, expected):
    assert differences(facts_of(a), facts_of(b)) == expected


@pytest.mark.parametrize("per_topic", [8, 400])
async def test_cluster_finds_the_topics_and_their_number(caller, per_topic):
    answer = await caller.call("cluster_texts", texts=topical(per_topic))
    assert "Chose 3 groups" in answer["note"]
    groups = full_result(answer) if "full_result" in answer else answer["result"]
    assert [group["indices"] for group in groups] == np.arange(3 * per_topic).reshape(3, -1).tolist()
    assert all(topic in group["keywords"][:2] for topic, group in zip(TOPICS, groups, strict=True))
    assert all(set(group["examples"]) < set(group["indices"]) for group in groups)
    assert await caller.call("cluster_texts", texts=topical(per_topic)) == answer


@pytest.mark.parametrize("texts", [["same"] * 6, ["a", "a", "a", "a", "b", ""], topical(2)])
@pytest.mark.parametrize("count", [1, 4, 6])
async def test_no_group_is_empty(caller, texts, count):
    groups = (await caller.call("cluster_texts", texts=texts, groups=count))["result"]
    sizes = [group["size"] for group in groups]
    assert (len(sizes), min(sizes) > 0, sizes) == (count, True, sorted(sizes, reverse=True))
    assert sorted(index for group in groups for index in group["indices"]) == list(range(6))


@pytest.mark.parametrize("texts", [["a"], ["a", "b"], ["same"] * 1200])
async def test_too_little_to_tell_apart_is_one_group(caller, texts):
    assert [group["size"] for group in (await caller.call("cluster_texts", texts=texts))["result"]] == [len(texts)]


async def test_the_outlier_is_the_text_that_fits_worst(caller):
    assert (await caller.call("cluster_texts", texts=[*topical(9), "fruit tax law court"], groups=3))["outliers"][
        0
    ] == 27


async def test_classify(caller):
    answer = await caller.call("classify_texts", texts=["lost card", "top up", "zebra"], labels=["top_up", "lostCard"])
    first = {"index": 0, "text": "lost card", "label": "lostCard", "score": 1, "runner_up": "top_up", "margin": 1}
    assert answer["result"][0] == first
    assert (answer["counts"], answer["uncertain"]) == ({"top_up": 2, "lostCard": 1}, [2])
    assert label_text("a well-known issue_id") == "a well-known issue_id"


async def test_examples_inline_or_from_a_table_and_labels_without_any(caller):
    arguments = {"texts": ["apple fig", "saw vice", "birds"], "labels": ["A", "B", "birds"]}
    inline = await caller.call("classify_texts", **arguments, examples={"A": ["apple pear"], "B": ["saw drill"]})
    assert [row["label"] for row in inline["result"]] == ["A", "B", "birds"]
    table = caller.write("taught.csv", "Kind;Said\na;apple pear\nB;saw drill\nother kind;wren crow\n")
    from_table = await caller.call("classify_texts", **arguments, examples_path=table, label_field="kind")
    assert from_table["result"] == inline["result"]
    assert "Skipped 1 example whose label is not in `labels`: other kind" in from_table["note"]
    alone = await caller.call("classify_texts", texts=["wren"], examples_path=table, label_field="kind")
    assert alone["counts"] == {"other kind": 1, "a": 0, "B": 0}
    message = await caller.error("classify_texts", texts=["x"], examples_path=table, label_field="tag")
    assert "Set `label_field` to one of: Kind, Said" in message


async def test_adapting_is_said_can_be_refused_and_spares_a_lopsided_mix(caller):
    texts, labels = ["apple pear", "saw drill", "wren crow", *topical(30)], list(TOPICS)
    adapted = await caller.call("classify_texts", texts=texts, labels=labels, max_chars=80_000)
    assert [row["label"] for row in adapted["result"][:3]] == labels
    assert "adapted" in adapted["note"]
    plain = await caller.call("classify_texts", texts=texts, labels=labels, adapt=False, max_chars=80_000)
    assert ("note" in plain, plain["result"][1]["score"]) == (False, 0)
    lopsided = [*topical(90, ["fruit"]), *topical(5)]
    assert "note" not in await caller.call("classify_texts", texts=lopsided, labels=labels, max_chars=80_000)
