"""compare_texts on one list: pairs, duplicates, and copied code."""

import itertools
import random

import numpy as np
import pytest

from mcp_local_semantics.server.items.boilerplate import Boilerplate, Excerpt, find_boilerplate
from mcp_local_semantics.server.maths import pairs
from mcp_local_semantics.server.maths.vectors import rounded, unit
from rig import table_of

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


async def test_duplicates_do_not_chain_and_show_what_would_go(caller):
    words = [f"w{n}" for n in range(24)]
    texts = [" ".join(words[start : start + 20]) for start in (0, 2, 4)] + ["other words"] * 2
    path = caller.write("chain.csv", "id,body\n" + "".join(f"{n},{text}\n" for n, text in enumerate(texts)))
    answer = await caller.call("compare_texts", paths=[path], duplicates_above=0.88)
    assert sorted(answer["duplicates"]) == [[0, 1], [3, 4]]
    assert [row["duplicate_of"] for row in table_of(answer)] == ["", "2", "", "", "5"]
    strictest = (await caller.call("compare_texts", paths=[path], brief=True))["cut_offs"][0]
    assert (strictest["would_go"], strictest["weakest"]["b"]["text"]) == (1, "other words")


async def test_the_advice_to_delete_warns_of_rows_that_differ(caller):
    for second, warns in (("Great service 👎", True), ("Great service 👍", False)):
        path = caller.write(f"advice-{warns}.txt", f"Great service 👍\n{second}\n")
        answer = await caller.call("compare_texts", paths=[path], duplicates_above=1, brief=True)
        assert (answer["would_go"], "are no true copies" in answer["note"]) == (1, warns)


@pytest.mark.parametrize("k", [1, 10_000])
def test_blocks_leave_out_the_pairs_within_a_file(monkeypatch, k):
    monkeypatch.setattr(pairs, "_BLOCK_SCORES", 1)
    monkeypatch.setattr(pairs, "_MIN_BLOCK_ROWS", 7)
    vectors = unit(np.random.default_rng(1).choice([-1, 1], (60, 8)).astype(np.float32))
    files = np.repeat([0, 1, 4], [25, 5, 30])
    scores = rounded(vectors @ vectors.T)
    across = [(a, b, scores[a, b]) for a, b in itertools.combinations(range(60), 2) if files[a] != files[b]]
    comparison = pairs.compare(vectors, k, 0.7, lambda: None, files)
    assert comparison.closest == sorted(across, key=lambda pair: -pair[2])[:k]
    assert comparison.furthest == min(across, key=lambda pair: pair[2])
    assert set(comparison.asked.pairs()) <= set(across)
    assert comparison.asked.count > 10


LICENCE = "".join(f"# Copyright Acme. Term {n} of the licence lets you use this file as it stands.\n" for n in range(8))
PASTED = "def checksum(digits):\n" + "    total = sum(int(digit) * 3 for digit in digits)\n" * 3 + "    return total\n"


def function(name):
    return f"def {name}(x):\n" + "".join(f"    {name}{n} = {name}_step{n}({name}_input{n})\n" for n in range(6))


async def test_copied_code_leads_and_the_headers_are_set_aside(caller):
    for name in ("apple", "birch", "cedar", "dahlia"):
        pasted = PASTED if name != "dahlia" else ""
        caller.write(f"copied/{name}.py", f"{LICENCE}\n\n{function(name)}\n\n{pasted}")
    answer = await caller.call("compare_texts", paths=["copied"], split="passages", duplicates_above=0.9)
    texts = {item["index"]: item["text"] for item in answer["items"]}
    [group] = answer["duplicates"]
    assert [texts[index] for index in group] == [PASTED.strip() for _ in range(3)]
    assert answer["pairs"][0]["a"] == group[0]
    assert "licence headers (4, as at copied/apple.py:1)" in answer["note"]
    assert len(table_of(answer)) == answer["total"]


async def test_across_files_compares_passages_of_different_files(caller):
    caller.write("across/a.py", f"{function('twice')}\n\n{function('twice')}\n\n{PASTED}")
    caller.write("across/b.py", f"{function('other')}\n\n{PASTED}")
    within = await caller.call("compare_texts", paths=["across"], split="passages", duplicates_above=0.99)
    across = await caller.call("compare_texts", paths=["across"], across_files=True, duplicates_above=0.99)
    assert within["duplicates"] == [[0, 1], [2, 4]]
    assert across["duplicates"] == [[2, 4]]
    assert "at least two files" in await caller.error("compare_texts", paths=["across/a.py"], across_files=True)
    assert "needs files" in await caller.error("compare_texts", texts=["a", "b"], across_files=True)


async def test_a_line_that_every_list_has_is_a_duplicate(caller):
    for n in range(3):
        caller.write(f"thanks/{n}.txt", f"thank you\nfirst{n}\nsecond{n}\n")
    answer = await caller.call("compare_texts", paths=["thanks"], split="lines", duplicates_above=1)
    assert answer["duplicates"] == [[0, 3, 6]]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("/*\n * Copyright 2020 Acme\n * All rights reserved.\n */\npackage org.acme;", Boilerplate.LICENCE),
        ("// SPDX-License-Identifier: MIT", Boilerplate.LICENCE),
        ("import os\nfrom typing import (\n    Any,\n    Self,\n)", Boilerplate.IMPORTS),
        ('package main\n\nimport (\n\t"fmt"\n\t"net/http"\n)', Boilerplate.IMPORTS),
        ("import {\n  first,\n  second,\n} from './both';\nconst fs = require('fs');", Boilerplate.IMPORTS),
        ("use std::{\n    fmt,\n    sync::{Arc, Mutex},\n};", Boilerplate.IMPORTS),
        ('#include <stdio.h>\n#include "uv.h"', Boilerplate.IMPORTS),
        ("  return 0;\n}", Boilerplate.SCRAPS),
        ("def add(a, b):\n    return a + b", None),
        ("# Retries twice, because the first call wakes the disk.", None),
        (f"import os\n\n{PASTED}", None),
        (f"# Checks the licence key.\n{PASTED}", None),
    ],
)
def test_headers_are_known_by_their_form(code, kind):
    assert find_boilerplate({0: Excerpt(code, 0, is_code=True, is_in_a_definition=False)}).get(0) == kind


@pytest.mark.parametrize(
    ("holders", "files", "texts_of_its_own", "is_set_aside"),
    [(3, 5, 2, True), (3, 6, 2, False), (2, 3, 2, False), (4, 4, 0, False)],
)
def test_a_banner_must_be_in_most_files_and_leave_something_to_compare(holders, files, texts_of_its_own, is_set_aside):
    texts = [(f"Internal, issue {file}", file) for file in range(holders)]
    texts += [("abcdef"[file] + "xy"[n], file) for file in range(files) for n in range(texts_of_its_own)]
    excerpts = [Excerpt(text, file, is_code=False, is_in_a_definition=False) for text, file in texts]
    expected = list(range(holders)) if is_set_aside else []
    assert list(find_boilerplate(dict(enumerate(excerpts)))) == expected
