"""The right model for each call, and an answer that says when it is poor."""

import math
import threading

import pytest

from mcp_local_semantics.errors import ModelError
from mcp_local_semantics.server.embedding import models
from mcp_local_semantics.workers.models.catalogue import ENGLISH
from rig import in_memory

pytestmark = pytest.mark.model

ENGLISH_TEXTS = ["The parcel never arrived at my door", "I was charged twice for one order"]
GERMAN = ["Das Paket ist bei mir nie angekommen", "Meine Bestellung wurde doppelt abgebucht"]
HANDBOOK = """# Handbook

## Holidays

Every employee has twenty-eight days of paid leave a year. Unused days lapse at the end of March.

## Travel

Journeys of under four hours are made by train. Hotels are booked through the front office.

## Equipment

A laptop is replaced after three years. The old one is wiped and given to a school.
"""
CODE = (
    "def berechne(preis):\n    # Hier wird die Steuer auf den Preis aufgeschlagen und gerundet\n    return preis * 2\n"
)


@pytest.fixture(scope="module")
async def real(tmp_path_factory):
    async with in_memory(tmp_path_factory.mktemp("choice"), encoder="auto", workers=1) as caller:
        caller.write("handbook.md", HANDBOOK)
        yield caller


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        (ENGLISH_TEXTS, None),
        (GERMAN, "multilingual"),
        (["Me cobraron dos veces el mismo pedido", "El paquete nunca llegó a mi casa"], "multilingual"),
        (["Paket saya belum sampai juga", "Saya ditagih dua kali untuk pesanan ini"], "multilingual"),
        (["包裹一直没有送到", "同一个订单扣了两次款"], "multilingual"),
        (["Ich habe gestern The Witcher gekauft und es stürzt ständig ab"] * 2, "multilingual"),
        ([ENGLISH_TEXTS[0], GERMAN[0], GERMAN[1]] * 50, "multilingual"),
        (["Jürgen Müller", "María José García", "Łukasz Kowalski called", "Société Générale SA"], None),
        (["Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor"] * 2, None),
        (["wsgi middleware setup", "kubectl rollout undo", "parse_http_date"], None),
        ([f"parcel number {n} never arrived" for n in range(40)] + GERMAN[:1], None),
    ],
)
async def test_the_texts_choose_the_model(real, texts, model):
    assert (await real.call("compare_texts", texts=texts, brief=True)).get("model") == model


async def test_the_argument_overrules_the_texts(real):
    assert "model" not in await real.call("compare_texts", texts=GERMAN, model="english")
    assert (await real.call("compare_texts", texts=ENGLISH_TEXTS, model="multilingual"))["model"] == "multilingual"


async def test_a_question_may_be_in_another_language_than_the_documents(real):
    answer = await real.search("Wie viele Urlaubstage habe ich im Jahr?", paths=["handbook.md"])
    assert (answer["model"], answer["result"][0]["section"]) == ("multilingual", "Handbook > Holidays")
    assert ("quality" in answer, "relevance" in answer["result"][0]) == (False, False)
    answer = await real.search("billed two times", GERMAN)
    assert (answer["model"], answer["result"][0]["index"]) == ("multilingual", 1)
    answer = await real.call("classify_texts", texts=GERMAN, labels=["delivery of a parcel", "payment"])
    assert answer["model"] == "multilingual"


async def test_code_with_foreign_comments_stays_english_and_is_not_reranked(real):
    answer = await real.search("where is the tax added to a price", paths=[real.write("tax.py", CODE)])
    assert answer.keys() & {"model", "quality"} == set()
    assert "relevance" not in answer["result"][0]
    answer = await real.search("where is the tax added to a price", paths=["tax.py"], rerank=True)
    assert ("relevance" in answer["result"][0], "quality" in answer) == (True, False)


async def test_quality_tells_an_answer_from_a_subject_that_is_not_there(real):
    answer = await real.search("How many days of paid leave do employees get?", paths=["handbook.md"])
    assert (answer["quality"], answer["result"][0]["line"], "note" in answer) == ("good", 1, False)
    assert [hit["relevance"] > 0.9 for hit in answer["result"]] == [True, False, False]
    answer = await real.search("Which volcano erupted in Iceland?", paths=["handbook.md"])
    assert (answer["quality"], len(answer["result"])) == ("poor", 3)
    assert "see no answer" in answer["note"]
    answer = await real.search("Which volcano erupted in Iceland?", paths=["handbook.md"], rerank=False)
    assert ("quality" in answer, "relevance" in answer["result"][0]) == (False, False)


async def test_an_answer_in_other_words_is_not_called_poor(real):
    answer = await real.search("is there time off for vacations", paths=["handbook.md"])
    first = answer["result"][0]
    assert (first["section"], first["relevance"] < 0.018, answer["quality"]) == ("Handbook > Holidays", True, "fair")


async def test_the_reranker_finds_an_answer_at_the_end_of_a_long_text(real):
    filler = " ".join(f"The harbour had {n} boats in that season." for n in range(90))
    documents = [filler, f"{filler}\n\nA laptop is replaced after three years."]
    hits = (await real.search("When is a laptop replaced?", documents, rerank=True))["result"]
    assert [(hit["index"], hit["relevance"] > 0.5) for hit in hits] == [(1, True), (0, False)]


async def test_english_hits_among_other_documents_are_still_graded(real):
    real.write("mixed/de.md", "\n\n".join(GERMAN))
    real.write("mixed/en.md", "\n\n".join(f"A laptop of model {n} is replaced after {n} years." for n in range(2, 14)))
    answer = await real.search("When is a laptop replaced?", paths=["mixed"])
    assert (answer["model"], answer["quality"]) == ("multilingual", "good")


@pytest.mark.parametrize(("repeats", "share"), [(1, 0.4), (30, 0.2)])
async def test_the_reranker_counts_for_less_on_long_texts(real, repeats, share):
    hit = (
        await real.search("Is a laptop replaced?", ["A laptop is cleaned every other week. " * repeats], rerank=True)
    )["result"][0]
    gain = (math.log(hit["relevance"] / (1 - hit["relevance"])) + 12) / 24
    assert hit["score"] == pytest.approx((1 - share) * hit["similarity"] + share * gain, abs=0.005)


async def test_with_several_queries_each_hit_has_its_quality(real):
    queries = ["When is a laptop replaced?", "Which volcano erupted in Iceland?"]
    answer = await real.call("semantic_search", queries=queries, paths=["handbook.md"], k=2)
    assert (answer["result"][0]["query"], answer["result"][0]["quality"]) == (0, "good")
    assert {hit["quality"] for hit in answer["result"][1:]} == {"poor"}
    assert "no answer to query 1" in answer["note"]


async def test_a_named_model_does_all_the_embedding(folder):
    async with in_memory(folder, encoder="auto", workers=1, model=ENGLISH.name) as caller:
        answer = await caller.search(GERMAN[0], paths=[caller.write("handbook.md", HANDBOOK)], model="multilingual")
        assert ("model" in answer, "`model` was not used" in answer["note"]) == (False, True)
        assert "quality" not in await caller.search("When is a laptop replaced?", paths=["handbook.md"])
        assert [model["model"] for model in (await caller.status())["models"]] == [ENGLISH.name]


@pytest.mark.parametrize("is_offline", [True, False])
async def test_a_call_answers_without_a_further_model_and_says_how_to_get_it(folder, monkeypatch, is_offline):
    describe, fetched, release = models.describe, [], threading.Event()

    def only_english(wanted, *, fetch):
        if wanted.name == ENGLISH.name or release.is_set():
            return describe(wanted, fetch=True)
        if not fetch:
            return None
        fetched.append(wanted.name)
        if is_offline:
            raise ModelError("offline")
        release.wait()
        return describe(wanted, fetch=True)

    monkeypatch.setattr(models, "describe", only_english)
    monkeypatch.setattr(models, "FURTHER_MODEL_SECONDS", 1000 if is_offline else 0)
    monkeypatch.setattr(models, "_RETRY_SECONDS", 1000)
    question = {"query": "When is a laptop replaced?", "paths": ["handbook.md"]}
    try:
        async with in_memory(folder, encoder="auto", workers=1) as caller:
            caller.write("handbook.md", HANDBOOK)
            for _ in range(2):
                answer = await caller.call("semantic_search", **question)
                assert (answer["result"][0]["section"], "quality" in answer) == ("Handbook > Equipment", False)
                assert answer["note"].count("download` online" if is_offline else "still downloading") == 2
            answer = await caller.call("compare_texts", texts=GERMAN)
            assert ("model" in answer, "not English" in answer["note"]) == (False, True)
            assert len(fetched) == len(set(fetched))
            release.set()
            assert (await caller.call("semantic_search", **question))["quality"] == "good"
    finally:
        release.set()
