import os
from contextlib import suppress

import psutil
import pytest
from hypothesis import settings

import rig

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Without bytecode, each of the many processes here would compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

TICKETS = """id,opened,amount,group,"a ""b""; c",body
007,03.11.2026,9,card,x,apple pie
7,25.10.2026,10,card,,=apple tart
8,30.11.2026,"1,200.5",loan,x,drill bit
9,01.12.2026,,it's,x,zebra crossing
"""


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
async def one_loop(anyio_backend):
    """`caller` would hold a loop open from its first use on. This way every test meets one, in any order."""
    yield


@pytest.fixture(scope="session")
async def caller(tmp_path_factory):
    """One in-memory server with real worker processes, for the tests that leave it unharmed."""
    async with rig.in_memory(tmp_path_factory.mktemp("server"), workers=1) as caller:
        yield caller


@pytest.fixture
def folder(tmp_path_factory):
    """Its name is short, so that an engine's socket fits in it. Whatever a failed test leaves running is ended."""
    folder = tmp_path_factory.mktemp("t")
    yield folder
    for process in rig.processes_of(folder):
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Modules with costly fixtures stay on one core each. Being the largest groups, they also start first."""
    for item in items:
        if item.path.stem in (
            "test_fidelity",
            "test_download",
            "test_http",
            "test_documents",
            "test_meaning",
            "test_choice",
            "test_kernels",
        ):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture
def tickets(caller):
    return {"paths": [caller.write("tickets.csv", TICKETS)], "field": "body"}
