"""cluster_texts: groups, themes, keywords, and what must not make a group."""

import csv
import itertools
import random

import numpy as np
import pytest

from mcp_local_semantics.server.maths.vectors import unit
from mcp_local_semantics.server.text.keywords import count_words, distinctive_words
from mcp_local_semantics.server.tools.cluster import groups, levels
from mcp_local_semantics.server.tools.cluster.handles import without_handles
from mcp_local_semantics.server.tools.cluster.kmeans import nearest
from rig import full_result, table_of

TOPICS = {"fruit": "apple pear plum fig", "tools": "saw drill file vice", "birds": "wren crow owl tern"}


def go_on():
    """A check_cancelled that never stops the work."""


def topical(per_topic):
    draw = random.Random(0)
    texts = []
    for topic, words in TOPICS.items():
        for n in range(per_topic):
            texts.append(f"{topic} {' '.join(draw.sample(words.split(), 3))} n{n}{topic}")
    return texts


def nested_texts():
    """Three subjects of 6, 5 and 4 topics, with 8 texts on each topic."""
    texts = []
    for subject, topics in (("fruit", 6), ("tools", 5), ("birds", 4)):
        for topic in "abcdef"[:topics]:
            words = " ".join(f"{subject}{topic}{letter}" for letter in "xyz")
            texts += [f"{subject} {subject} {words} n{n}{subject}{topic}" for n in range(8)]
    return texts


@pytest.mark.parametrize("per_topic", [8, 400])
async def test_cluster_finds_the_topics_and_their_number(caller, per_topic):
    answer = await caller.call("cluster_texts", texts=topical(per_topic))
    assert "Chose 3 groups" in answer["note"]
    assert "themes" not in answer
    result = full_result(answer) if "full_result" in answer else answer["result"]
    assert [group["indices"] for group in result] == np.arange(3 * per_topic).reshape(3, -1).tolist()
    for topic, group in zip(TOPICS, result, strict=True):
        assert topic in group["keywords"][:2]
        assert set(group["examples"]) < set(group["indices"])
    assert await caller.call("cluster_texts", texts=topical(per_topic)) == answer


@pytest.mark.parametrize("texts", [["same"] * 6, ["a", "a", "a", "a", "b", ""], topical(2)])
@pytest.mark.parametrize("count", [1, 4, 6])
async def test_no_group_is_empty(caller, texts, count):
    answer = await caller.call("cluster_texts", texts=texts, groups=count)
    sizes = [group["size"] for group in answer["result"]]
    assert len(sizes) == count
    assert min(sizes) > 0
    assert sizes == sorted(sizes, reverse=True)
    assert sorted(index for group in answer["result"] for index in group["indices"]) == list(range(6))
    assert ("copies were split" in answer.get("note", "")) == (count > len(set(texts)))


@pytest.mark.parametrize("texts", [["a"], ["a", "b"], ["same"] * 1200])
async def test_too_little_to_tell_apart_is_one_group(caller, texts):
    answer = await caller.call("cluster_texts", texts=texts)
    assert [group["size"] for group in answer["result"]] == [len(texts)]


async def test_the_outlier_is_the_text_that_fits_worst(caller):
    answer = await caller.call("cluster_texts", texts=[*topical(9), "fruit tax law court"], groups=3)
    assert answer["outliers"][0] == 27
    alone = await caller.call("cluster_texts", texts=["apple", "drill"], groups=2)
    assert alone["outliers"] == []


async def test_many_groups_stand_under_themes_that_the_table_has_too(caller):
    path = caller.write("nested.csv", "\n".join(["body", *nested_texts()]))
    answer = await caller.call("cluster_texts", paths=[path], brief=True)
    themes = answer["themes"]
    assert "Chose 15 groups" in answer["note"]
    assert [theme["theme"] for theme in themes] == list(range(len(themes)))
    assert sorted(group for theme in themes for group in theme["groups"]) == list(range(15))
    assert [theme["size"] for theme in themes] == sorted((8 * len(theme["groups"]) for theme in themes), reverse=True)

    with open(answer["table"], encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["body", "group", "keywords", "theme", "theme_name", "group_name"]
    for row in rows:
        theme = themes[int(row["theme"])]
        assert int(row["group"]) in theme["groups"]
        assert any(row["body"].startswith(word[:5]) for word in theme["keywords"])
    assert "themes" not in await caller.call("cluster_texts", paths=[path], brief=True, groups=15)
    assert "themes" not in await caller.call("cluster_texts", paths=[path], brief=True, offset=3)
    assert "`themes`" in (await caller.call("cluster_texts", paths=[path], max_chars=900))["note"]


@pytest.mark.parametrize(
    ("widths", "expected"),
    [
        ({3: 0.148, 4: 0.146, 5: 0.142}, levels.Levels(4)),
        ({2: 0.1, 3: 0.09}, levels.Levels(12, is_chosen_by_size=True)),
        ({3: 0.148, 4: 0.13, 5: 0.13}, levels.Levels(3)),
        ({3: 0.148, 4: 0.146, 5: 0.142, 6: 0.14, 10: 0.149, 11: 0.149}, levels.Levels(4)),
        ({3: 0.4, 12: 0.399}, levels.Levels(3)),
        ({8: 0.148, 11: 0.146}, levels.Levels(11)),
        ({3: 0.098, 4: 0.096, 5: 0.092, 50: 0.1}, levels.Levels(50, 4, are_themes_clear=True)),
        ({4: 0.1, 8: 0.095, 9: 0.095, 10: 0.095, 50: 0.2}, levels.Levels(50, 10, are_themes_clear=False)),
        ({8: 0.19, 50: 0.2}, levels.Levels(50, 10, are_themes_clear=False)),
    ],
)
def test_the_top_level_is_the_same_on_both_sides_of_the_cliff(monkeypatch, widths, expected):
    monkeypatch.setattr(levels._Silhouettes, "_measure", lambda self, k: widths.get(k, 0.05))
    vectors = unit(np.random.default_rng(0).normal(size=(700, 8)).astype(np.float32))
    assert levels.choose_levels(vectors, 700, go_on) == expected


def test_groups_that_are_fitted_on_a_sample_apply_to_the_rest_and_keep_within_themes():
    random = np.random.default_rng(0)
    subjects = np.arange(900) % 3
    vectors = unit((1.5 * np.eye(24)[subjects] + random.normal(0, 0.45, (900, 24))).astype(np.float32))
    space = groups.fit_space(vectors[:450], 3)
    centres = groups.fit_centres(space.points(vectors[:450], go_on), 3, go_on)
    assigned = nearest(space.points(vectors[450:], go_on), centres)
    group_of_subject = nearest(space.points(np.eye(24, dtype=np.float32)[:3], go_on), centres)
    assert sorted(group_of_subject) == [0, 1, 2]
    assert np.mean(assigned == group_of_subject[subjects[450:]]) > 0.9

    themes = groups.fit_themes(vectors, 3, go_on)
    within = groups.find_groups(vectors, 20, go_on, themes)
    assert len(set(zip(within, themes.of(vectors), strict=True))) == 20


def test_many_texts_are_moved_toward_their_neighbours():
    random = np.random.default_rng(0)
    vectors = unit((np.eye(24)[np.arange(450) % 3] + random.normal(0, 0.3, (450, 24))).astype(np.float32))
    space = groups.fit_space(vectors, 3)
    moved = space.points(vectors, go_on)[::3]
    unmoved = space.smoothing.axes.project(vectors)[::3]
    assert np.linalg.norm(moved.mean(axis=0)) > np.linalg.norm(unmoved.mean(axis=0)) + 0.05


async def test_handles_and_links_make_neither_groups_nor_keywords(caller):
    texts = []
    for n, text in enumerate(["refund", "login"] * 6):
        shop = ("alpha", "beta", "gamma")[n % 3]
        texts.append(f"@{shop}Care {text} https://{shop}.example.org/{shop} {shop}@{shop}.example.org")
    answer = await caller.call("cluster_texts", texts=texts, groups=2)
    assert [group["keywords"] for group in answer["result"]] == [["refund"], ["login"]]
    assert answer["result"][0]["texts"] == texts[::2]
    assert "in 12 texts were not used" in answer["note"]


async def test_a_decorator_is_no_handle(caller):
    caller.write("decorated/a.py", "@fixture\ndef run(): pass\n")
    caller.write("decorated/b.py", "@route\ndef run(): pass\n")
    answer = await caller.call("cluster_texts", paths=["decorated"], groups=2)
    assert [group["keywords"][0] for group in answer["result"]] == ["fixture", "route"]


@pytest.mark.parametrize(
    "noise",
    [
        "@Shop_Help",
        "@first.last",
        "<@U12AB>",
        "u/someone",
        "jo.smith+x@mail.example.org",
        "https://example.org/a?b=1#c",
        "www.example.org",
        "t.co/Ab1",
        "#4711",
        "SUP-1042",
        "ORD-2026-000123",
        "INC0012345",
        "4915112345",
        "10.0.0.12",
        "123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_what_is_taken_out(noise):
    assert without_handles([f"late {noise} again"]) == ["late again"]
    assert without_handles([f"{noise} 退款"]) == ["退款"]


def test_what_stays():
    texts = ["COVID-19 and SHA-256", "error 404 in 2026", "#refund in C# and/or ASP.NET", "3 @ 5 euros"]
    assert without_handles(texts) == texts
    links = ["https://example.org/shoes", "https://example.org/hats", "see this"]
    assert without_handles(links) == links


def test_short_numbers_are_tickets_only_in_a_series():
    assert without_handles([f"HELP-{n} UTF-8" for n in range(4)]) == ["UTF-8"] * 4


def test_keywords_set_a_group_apart_in_its_commonest_spelling():
    texts = [["the cards of shop 12", "cards shop", "card x"], ["shop loan", "shop loan fee", "shop"]]
    assert distinctive_words(count_words(texts, go_on), 2) == [["cards"], ["loan", "shop"]]


async def test_a_group_is_named_by_a_phrase_of_its_rows_unless_the_caller_names_it(caller):
    subjects = ["lost luggage", "late flight"]
    texts = [f"My {subjects[number % 2]} n{number}x" for number in range(41)]
    answer = await caller.call("cluster_texts", texts=texts, groups=2, brief=True)
    assert [group["name"] for group in answer["result"]] == ["Lost luggage", "Late flight"]
    renamed = await caller.call("cluster_texts", texts=texts, groups=2, brief=True, names={"1": "Delays"})
    assert [row["group_name"] for row in table_of(renamed)[:2]] == ["Lost luggage", "Delays"]
    assert "first 2" in await caller.error("cluster_texts", texts=texts, groups=2, names={"2": "None"})


async def test_a_form_that_most_rows_share_makes_no_group_and_no_keyword(caller):
    form = "Thank you for contacting support.\nDescribe the problem here:\n"
    texts = [form * (number % 4 > 0) + f"{['apple pear', 'drill saw'][number % 2]} n{number}x" for number in range(40)]
    answer = await caller.call("cluster_texts", texts=texts, groups=2)
    assert sorted(group["indices"] for group in answer["result"]) == [list(range(0, 40, 2)), list(range(1, 40, 2))]
    assert not {"support", "problem"} & {word for group in answer["result"] for word in group["keywords"]}


def log_of(count, actions):
    names = ["".join(letters) for letters in itertools.product("bcdfghjk", "aeiou", "lmnprstv")]
    draw = random.Random(count)
    lines = (f"INFO user {draw.choice(names)} {draw.choice(actions)} the report" for _ in range(count))
    return "\n".join(f"2026-11-30 {number * 24 // count:02}:00:00 {line}" for number, line in enumerate(lines))


async def test_templates_do_not_grow_with_a_log_and_can_be_split_by_time(caller):
    actions = "opened closed saved printed shared renamed".split()
    for count in (600, 12_000):
        arguments = {"paths": [caller.write(f"{count}.log", log_of(count, actions))], "split": "templates"}
        answer = await caller.call("cluster_texts", brief=True, by="hour(time) < 12", **arguments)
        assert answer["total"] == len(actions)
        assert list(answer["totals_by"].values()) == [count // 2] * 2


async def test_what_is_new_in_a_log(caller):
    old = caller.write("old.log", log_of(600, ["opened", "closed"]))
    new = caller.write("new.log", log_of(600, ["opened", "closed"]) + "\n2026-11-30 23:00:00 ERROR disk 3 is full" * 5)
    answer = await caller.call("compare_texts", paths=[new], against=[old], changes=True, split="templates")
    assert [(entry["change"], entry["count"], entry["count_before"]) for entry in answer["result"]] == [("added", 5, 0)]


async def test_a_passed_test_is_no_problem(caller):
    lines = ["tests/test_a.py::test_error_is_raised PASSED", "FAILED tests/test_b.py::test_sum - ValueError: bad"]
    answer = await caller.call("cluster_texts", paths=[caller.write("run.log", "\n".join(lines))], split="templates")
    assert [problem["line"] for problem in answer["problems"]] == [2]
