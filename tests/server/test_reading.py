"""What is stored and remembered of a file that could not be read, and which version of a reader a file gets."""

import errno

import pytest

from mcp_local_semantics.server.corpora import reading
from mcp_local_semantics.server.readers import read_content, webpage
from mcp_local_semantics.server.readers.content import NotNowError, ReadOptions, Source, UnreadableError


def locked(path, limit):
    raise PermissionError(errno.EACCES, "Permission denied")


def not_fetched(path, limit):
    raise OSError(errno.EDEADLK, "Resource deadlock avoided")


def hollow(path, limit):
    return b""


@pytest.mark.parametrize("failure", [locked, not_fetched, hollow])
async def test_a_passing_failure_is_forgotten_though_the_file_is_unchanged(caller, monkeypatch, failure):
    path = caller.write(f"passing/{failure.__name__}.txt", "the budget for spring")
    with monkeypatch.context() as patch:
        patch.setattr(reading, "read_bytes", failure)
        assert "could not be read" in await caller.error("semantic_search", query="budget", paths=[path])
    answer = await caller.search("budget", paths=[path])
    assert answer["result"][0]["text"] == "the budget for spring"


@pytest.mark.parametrize(
    ("error", "is_passing"),
    [
        (OSError(errno.EMFILE, "Too many open files"), True),
        (MemoryError(), True),
        (ImportError("no lxml"), True),
        (OSError("Invalid data stream"), False),
        (KeyError("body"), False),
    ],
)
def test_a_file_is_not_called_damaged_for_a_fault_of_the_machine(monkeypatch, error, is_passing):
    def fail(source):
        raise error

    monkeypatch.setattr(webpage, "read", fail)
    with pytest.raises(UnreadableError) as raised:
        read_content(Source(b"<p>text", ".html", True, ReadOptions()))
    assert isinstance(raised.value, NotNowError) == is_passing
