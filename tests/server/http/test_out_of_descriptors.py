"""A real server that can open no file for a while: it lives on, says why a call fails, and keeps no trace of it."""

import os
import signal
import sys
import time
from contextlib import contextmanager

import docx
import pytest

from rig import RawServer, numbered, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it changes the limits of another process"),
]

# Long enough for the work that the server does once a second.
SHORTAGE_SECONDS = 2.5


@contextmanager
def without_descriptors(pid):
    import resource

    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, limits[1]))
    yield
    resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)


def write_files(root):
    write(root, "notes/kept.txt", "notes/ignored.txt", text="the parcel is late")
    write(root, "notes/.gitignore", text="ignored.txt")
    document = docx.Document()
    document.add_paragraph("a parcel was lost")
    document.save(root / "letter.docx")


def search_texts(server, query):
    return server.call("semantic_search", query=query, documents=["a late parcel", f"more on {query}"])


def search_files(server, *paths):
    return server.call("semantic_search", query="parcel", paths=list(paths))


def write_page(server):
    return server.call("cluster_texts", texts=numbered(30), html=True)


def assert_all_works(server):
    assert not search_texts(server, "afterwards")["isError"]
    answer = search_files(server, "notes", "letter.docx")["structuredContent"]
    assert {hit["path"] for hit in answer["result"]} == {"notes/kept.txt", "letter.docx"}
    assert "could not" not in answer.get("note", "")


def assert_names_the_cause(result):
    message = result["content"][0]["text"]
    assert result["isError"]
    assert "open files" in message
    assert "Internal error" not in message


def test_running_workers_go_on_and_files_are_read_afterwards(folder):
    with RawServer(folder) as server:
        write_files(folder / "root")
        search_texts(server, "before")
        with without_descriptors(server.process.pid):
            time.sleep(SHORTAGE_SECONDS)
            assert not search_texts(server, "meanwhile")["isError"]
            for path in ("notes", "notes/kept.txt", "letter.docx"):
                assert_names_the_cause(search_files(server, path))
            assert_names_the_cause(write_page(server))
        assert_all_works(server)
        assert not write_page(server)["isError"]


def test_a_first_call_fails_and_the_next_one_works(folder):
    with RawServer(folder, workers=1) as server:
        write_files(folder / "root")
        with without_descriptors(server.process.pid):
            result = search_texts(server, "meanwhile")
        assert_names_the_cause(result)
        assert "ulimit" in result["content"][0]["text"]
        assert_all_works(server)


def test_a_lost_worker_is_replaced_afterwards(folder):
    with RawServer(folder, workers=1) as server:
        write_files(folder / "root")
        search_texts(server, "before")
        [worker] = server.status()["workers"]
        with without_descriptors(server.process.pid):
            os.kill(worker["pid"], signal.SIGKILL)
            time.sleep(SHORTAGE_SECONDS)
            assert_names_the_cause(search_texts(server, "meanwhile"))
        assert_all_works(server)
