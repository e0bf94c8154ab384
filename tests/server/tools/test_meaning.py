"""The real model, through real stdio and the shared engine."""

import http
from pathlib import Path

import anyio
import pytest

from mcp_local_semantics.workers.backends import describe
from mcp_local_semantics.workers.models.spec import DEFAULT_MODEL, MULTILINGUAL_MODEL, Wanted
from rig import command, numbered, over_stdio

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
async def real(tmp_path_factory, anyio_backend):
    folder = tmp_path_factory.mktemp("real")
    # A slow download would outlast a call.
    for model in (DEFAULT_MODEL, MULTILINGUAL_MODEL):
        describe(Wanted(model))
    async with over_stdio(
        folder, encoder="auto", share=1, cache_mb=0, disk_mb=0, roots=Path(http.__file__).parent
    ) as caller:
        yield caller
    command(folder, "stop", "--all")


async def test_all_four_tools_work_by_meaning(real):
    texts = ["My puppy loves long walks", "The stock market fell", "A dog chased the ball", "Shares dropped sharply"]
    assert {hit["index"] for hit in (await real.search("pets", texts, k=2))["result"]} == {0, 2}
    assert {(pair["a"], pair["b"]) for pair in (await real.call("compare_texts", texts=texts, k=2))["pairs"]} == {
        (0, 2),
        (1, 3),
    }
    assert [group["indices"] for group in (await real.call("cluster_texts", texts=texts))["result"]] == [[0, 2], [1, 3]]
    labelled = await real.call("classify_texts", texts=texts, labels=["animals", "financial_news"])
    assert [row["label"] for row in labelled["result"]] == ["animals", "financial_news"] * 2
    assert (await real.status())["encoder"] == "native"


async def test_a_question_about_source_code_gives_the_right_line(real):
    hit = (await real.search("guess the MIME type of a file from its extension", paths=["server.py"]))["result"][0]
    lines = Path(http.__file__).with_name("server.py").read_text().split("\n")
    assert hit["text"] == "\n".join(lines[hit["line"] - 1 : hit["end_line"]])
    assert "def guess_type" in hit["text"]


async def test_an_answer_is_the_same_whatever_else_is_running(real):
    texts = [text + " more" * (n % 9) for n, text in enumerate(numbered(25))]
    calm = await real.call("compare_texts", texts=texts)
    async with anyio.create_task_group() as group:
        for tag in "abcd":
            group.start_soon(real.search, "q", [*numbered(2000, tag), *texts[::3]])
        await real.until(lambda status: status["queued"] > 500)
        assert await real.call("compare_texts", texts=texts) == calm
        assert (await real.status())["queued"]
        group.cancel_scope.cancel()


async def test_a_script_that_the_model_cannot_read_is_named(real, folder):
    for texts in (["Где моя карта?", "Верните деньги"], ["我的卡还没有到", "请退款"]):
        assert "the multilingual one" in (await real.call("compare_texts", texts=texts, model="english"))["note"]
    assert "note" not in await real.call(
        "compare_texts", texts=["Größe ändern", "the word 卡 means card"], model="english"
    )
    async with over_stdio(folder, encoder="auto", model=MULTILINGUAL_MODEL, workers=1) as multilingual:
        answer = await multilingual.search("Верните деньги", ["我的卡还没有到", "请退款给我"])
    assert ("note" in answer, answer["result"][0]["index"]) == (False, 1)


async def test_a_text_of_which_the_model_reads_nothing_is_named_in_every_tool(real):
    texts = ["a fine product", "👍👍", "a poor product"]
    for tool, arguments in {
        "semantic_search": {"query": "product", "documents": texts},
        "compare_texts": {"texts": texts},
        "cluster_texts": {"texts": texts},
        "classify_texts": {"texts": texts, "labels": ["good", "bad"]},
    }.items():
        assert "can read nothing of 1 text (index 1)" in (await real.call(tool, **arguments))["note"]
