"""The model is loaded while a slow reading goes on, and that changes no answer."""

import pytest

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server.tools.search import steps
from mcp_local_semantics.workers.models.catalogue import RETRIEVAL
from rig import PROJECT, eventually, keywords

pytestmark = pytest.mark.model


async def test_the_model_is_at_work_before_the_files_are_read(folder, monkeypatch):
    async def ask(semantics):
        return await semantics.search("how are failed uploads retried", paths=[PROJECT / "docs" / "examples" / "notes"])

    async def has_begun():
        return any(use["model"] == RETRIEVAL.name and use["encoded"] for use in (await slow.status())["models"])

    async def open_slowly(*arguments, **options):
        await eventually(has_begun)
        return await open_source(*arguments, **options)

    settings = keywords(folder, encoder="auto", workers=1, disk_mb=0)
    async with AsyncSemantics(**settings) as quick:
        expected = await ask(quick)
    open_source = steps.open_source
    monkeypatch.setattr(steps, "open_source", open_slowly)
    async with AsyncSemantics(**settings) as slow:
        assert await ask(slow) == expected
