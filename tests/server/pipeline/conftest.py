import pytest
from large_table import LIMIT, TABLE, write_csv

import rig
from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.items import large_tables
from mcp_local_semantics.server.tools.classify import steps as classify
from mcp_local_semantics.server.tools.cluster import steps as cluster


@pytest.fixture(scope="module")
async def semantics(tmp_path_factory):
    home = tmp_path_factory.mktemp("large")
    async with AsyncSemantics(**rig.keywords(home, workers=1)) as semantics:
        yield semantics


@pytest.fixture
def path(tmp_path):
    return write_csv(tmp_path / "t.csv", TABLE)


@pytest.fixture
def lower_the_limit(monkeypatch):
    def lower(*paths):
        monkeypatch.setattr(limits, "ITEMS", LIMIT)
        monkeypatch.setattr(limits, "CONTEXT_ITEMS", 2)
        monkeypatch.setattr(large_tables, "CHUNK_ROWS", 50)
        for module in (classify, cluster):
            monkeypatch.setattr(module, "SAMPLE_ITEMS", 100)
        # Or the corpus that was read under the usual limit would be used again.
        for path in paths:
            with open(path, "a") as file:
                file.write("\n")

    return lower
