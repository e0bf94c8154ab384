"""Compare, cluster and classify."""

import random

import numpy as np
import pytest

from mcp_local_semantics.server.semantics.labels import label_text
from rig import full_result

TOPICS = {"fruit": "apple pear plum fig", "tools": "saw drill file vice", "birds": "wren crow owl tern"}


def topical(per_topic, topics=TOPICS):
    draw = random.Random(0)
    return [
        f"{topic} {' '.join(draw.sample(TOPICS[topic].split(), 3))} n{n}{topic}"
        for topic in topics
        for n in range(per_topic)
    ]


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
