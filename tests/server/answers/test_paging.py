"""The pages of one answer belong together."""

from mcp_local_semantics.server.embedding.embedder import Embedder
from mcp_local_semantics.server.tools.cluster import steps
from rig import numbered


async def test_a_next_page_does_not_compute_the_job_again(caller, monkeypatch):
    arguments = {"paths": [caller.write("paged.txt", "\n".join(numbered(80)))], "groups": 40, "max_chars": 1500}
    first = await caller.call("cluster_texts", **arguments)
    monkeypatch.setattr(steps, "_fit", None)
    assert (await caller.call("cluster_texts", offset=first["next_offset"], **arguments))["result"][0][
        "group"
    ] == first["next_offset"]


async def test_a_later_page_says_that_the_files_changed(caller):
    arguments = {"paths": [caller.write("moving.txt", "\n".join(numbered(60)))], "split": "lines", "k": 60}
    arguments["max_chars"] = 1500
    first = await caller.search("word1", **arguments)
    caller.write("moving.txt", "\n".join(numbered(61)))
    second = await caller.search("word1", offset=first["next_offset"], **arguments)
    third = await caller.search("word1", offset=second["next_offset"], **arguments)
    assert ["files changed after the first page" in page["note"] for page in (second, third)] == [True, True]
    first = await caller.search("word1", **arguments)
    assert "changed" not in (await caller.search("word1", offset=first["next_offset"], **arguments))["note"]


async def test_a_later_page_says_that_a_partial_answer_grew(caller, monkeypatch):
    arguments = {"paths": [caller.write("growing.txt", "\n".join(numbered(60)))], "labels": ["a", "b"]}
    arguments["max_chars"] = 2500
    fill = Embedder.fill

    async def fill_half(embedder, call, requests, **limits):
        *others, last = requests
        await fill(embedder, call, [*others, last._replace(rows=last.rows[:30])], **limits)

    with monkeypatch.context() as patch:
        patch.setattr(Embedder, "fill", fill_half)
        first = await caller.call("classify_texts", **arguments)
    second = await caller.call("classify_texts", offset=first["next_offset"], **arguments)
    assert (first["complete"], second["complete"]) == (False, True)
    assert "More was embedded after the first page" in second["note"]
