import numpy as np
import pytest

from mcp_local_semantics.workers.backends.hashed import Encoder as HashEncoder
from rig import numbered

FILLER = " ".join(f"Sentence {n} is about nothing much at all." for n in range(80))


def indices(answer):
    return [hit["index"] for hit in answer["result"]]


async def test_exact_top_k_with_no_floor_and_ties_to_the_lower_index(caller):
    documents = numbered(50)
    vectors = HashEncoder().encode(["word3 item5", *documents])
    scores = np.round((vectors[1:] @ vectors[0]).astype(float), 4)
    answer = await caller.search("word3 item5", documents, k=99)
    assert indices(answer) == sorted(range(50), key=lambda n: (-scores[n], n))
    assert [hit["score"] for hit in answer["result"]] == pytest.approx(sorted(scores, reverse=True))
    assert set(answer) == {"result", "total", "complete"}
    assert indices(await caller.search("word3 item5", documents, k=7)) == indices(answer)[:7]


async def test_blank_and_repeated_texts_keep_their_places(caller):
    answer = await caller.search("cat", ["", "cat", " ", "cat"])
    assert indices(answer) == [1, 3, 0, 2]
    assert "2 blank texts, at index 0, 2" in answer["note"]


async def test_diversity(caller):
    documents = ["green pear", "red apple", "red apple", "pie crust"]
    assert indices(await caller.search("red apple pie", documents, k=2)) == [1, 2]
    assert indices(await caller.search("red apple pie", documents, k=2, diversity=0.5)) == [1, 3]
    one, other = [indices(await caller.search(query, documents, k=3, diversity=1)) for query in ("crust", "pear")]
    assert one == other


@pytest.mark.parametrize("match", ["meaning", "hybrid", "keywords"])
async def test_a_long_text_is_found_by_its_best_window(caller, match):
    answer = await caller.search("zebra crossing", ["short", f"{FILLER} The zebra crossing. {FILLER}"], match=match)
    assert indices(answer) == [1, 0]
    assert "The zebra crossing." in answer["result"][0]["text"]
    assert len(answer["result"][0]["text"]) < 1000
    assert answer["result"][0]["cut"]


async def test_the_end_of_a_long_query_counts(caller):
    answer = await caller.search(FILLER + " zebra" * 100, ["giraffe", "zebra"])
    assert indices(answer)[0] == 1
    assert "mean of its parts" in answer["note"]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("E4471", "failed with code=E4471."),
        ("parse http date", "call parseHttpDate(x)"),
        ("parse_http_date", "call ParseHTTPDate(x)"),
        ("connections", "it is connecting"),
        ("ошибка", "Много ошибками"),
        ("退款", "请给我退款谢谢"),
        ("カード", "私のカードが届きません"),
        ("cafe", "Le CAFÉ"),
    ],
)
async def test_keywords(caller, query, text):
    answer = await caller.search(query, ["other words", "别的句子", text], match="keywords", k=2)
    assert indices(answer) == [2, 0]
    assert answer["result"][0]["score"] > 0 == answer["result"][1]["score"]
    assert "1 hit matched no word" in answer["note"]


async def test_hybrid_is_the_weighted_sum_and_a_stray_word_stays_weak(caller):
    documents, query = ["apple tart", "pear tart", "plum jam"], "apple pie crust"
    top = {m: (await caller.search(query, documents, match=m))["result"][0] for m in ("meaning", "keywords", "hybrid")}
    idf_found, idf_absent = np.log1p(2.5 / 1.5), np.log1p(3.5 / 0.5)
    assert top["keywords"]["score"] == pytest.approx(idf_found / 2.2 / (idf_found + 2 * idf_absent), abs=1e-4)
    assert top["hybrid"]["similarity"] == top["meaning"]["score"]
    assert top["hybrid"]["score"] == pytest.approx(
        0.6 * top["meaning"]["score"] + 0.4 * top["keywords"]["score"], abs=2e-4
    )


async def test_texts_without_any_word_can_be_searched(caller):
    assert indices(await caller.search("word", ["!!!", "???"], match="keywords")) == [0, 1]


async def test_a_cached_call_needs_no_batch(caller):
    first, before = await caller.search("cached", numbered(30, "warm")), await caller.status()
    assert await caller.search("cached", numbered(30, "warm")) == first
    after = await caller.status()
    assert (after["batches"], after["cache"]["hits"]) == (before["batches"], before["cache"]["hits"] + 31)
