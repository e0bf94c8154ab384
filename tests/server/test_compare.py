"""Compare, cluster and classify."""

import itertools
import random

import numpy as np
import pytest

from mcp_local_semantics.server.semantics import pairs
from mcp_local_semantics.server.semantics.differences import Differ
from mcp_local_semantics.server.semantics.vectors import rounded, unit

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
    comparison = pairs.compare(vectors, k, 0.6, lambda: None)
    assert comparison.closest == sorted(every, key=lambda pair: -pair[2])[:k]
    assert comparison.furthest == min(every, key=lambda pair: pair[2])
    left, expected = list(range(60)), set()
    while left:
        group = tuple(other for other in left if scores[left[0], other] >= 6000)
        left = [other for other in left if other not in group]
        expected |= {group} if len(group) > 1 else set()
    assert {tuple(group) for group in comparison.asked.groups()} == expected != set()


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
    assert Differ()(a, b) == expected
