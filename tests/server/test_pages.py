"""Whole jobs on tables and logs: where, columns, by, table, against, misfits and templates."""

from mcp_local_semantics.server.tools import cluster
from rig import numbered


async def test_a_next_page_does_not_compute_the_job_again(caller, monkeypatch):
    arguments = {"paths": [caller.write("paged.txt", "\n".join(numbered(80)))], "groups": 40, "max_chars": 1500}
    first = await caller.call("cluster_texts", **arguments)
    monkeypatch.setattr(cluster, "_group", None)
    assert (await caller.call("cluster_texts", offset=first["next_offset"], **arguments))["result"][0][
        "group"
    ] == first["next_offset"]
