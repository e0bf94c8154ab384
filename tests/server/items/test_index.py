"""The index on disk, and the two stages of a large search."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import asynccontextmanager, closing

import pytest

from mcp_local_semantics.server.items import index
from mcp_local_semantics.server.items.index import store
from mcp_local_semantics.server.items.index.store import FILE_NAME
from mcp_local_semantics.server.tools.search import shortlist
from rig import COMMAND, command, environment, in_memory, numbered


@pytest.fixture
def server(folder, monkeypatch):
    """Gives new servers on one cache folder. `read` has the names of the files that one of them read."""
    original = index.read_document

    @asynccontextmanager
    async def server(**settings):
        async with in_memory(folder, **settings) as caller:
            caller.read = []
            monkeypatch.setattr(
                index, "read_document", lambda file, *rest: caller.read.append(file.shown) or original(file, *rest)
            )
            yield caller

    environment(folder)
    (folder / "root" / "notes").mkdir()
    for name in "abc":
        (folder / "root" / "notes" / f"{name}.md").write_text(f"# About {name}\n\nthe word of {name}\n")
    return server


async def texts(caller, path="notes"):
    answer = await caller.search("word", paths=[path], match="keywords")
    return {hit["path"]: hit["text"].rpartition("\n")[2] for hit in answer["result"]}


async def test_a_file_is_read_once_for_every_server_and_spelling_and_again_when_it_changes(folder, server):
    async with server() as first:
        before = await texts(first)
        assert len(first.read) == 3
    async with server(roots=folder / "root" / "notes") as second:
        for spelling in (".", "*.md", str(folder / "root" / "notes")):
            assert await texts(second, spelling) == {name.removeprefix("notes/"): text for name, text in before.items()}
        assert second.read == []
    changed = folder / "root" / "notes" / "a.md"
    stamp = changed.stat()
    changed.write_text("# About a\n\nnew word of a\n")
    # Windows has no time of change beside this one.
    if sys.platform != "win32":
        os.utime(changed, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    (folder / "root" / "notes" / "b.md").unlink()
    async with server() as third:
        assert await texts(third) == {"notes/a.md": "new word of a", "notes/c.md": "the word of c"}
        assert third.read == ["notes/a.md"]
    assert sys.platform == "win32" or (folder / "cache" / FILE_NAME).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("damage", [lambda data: b"nonsense", lambda data: data.replace(b"word of", b"ward of")])
async def test_damage_costs_time_only_and_heals(folder, server, damage):
    async with server() as caller:
        before = await texts(caller)
    index = folder / "cache" / FILE_NAME
    index.write_bytes(damage(index.read_bytes()))
    for expected in (3, 0):
        async with server() as caller:
            assert (await texts(caller), len(caller.read)) == (before, expected)


async def test_it_is_bounded_and_can_be_turned_off(folder, server):
    async with server(disk_mb=0) as caller:
        await texts(caller)
    assert not list(folder.rglob("*.sqlite*"))
    async with server(disk_mb=1) as caller:
        for n in range(12):
            await texts(caller, caller.write(f"big{n}.txt", "\n\n".join(numbered(2000, f"tag{n}"))))
    assert 0 < sum(path.stat().st_size for path in folder.rglob(FILE_NAME + "*")) <= 1 << 19


@pytest.mark.slow
def test_several_writers_and_a_kill_leave_it_sound_and_clear_empties_it(folder):
    env, line = environment(folder), ["search", "number77 tag5", ".", "--match", "keywords", "--format", "json"]
    for n in range(40):
        (folder / "root" / f"{n}.txt").write_text("\n\n".join(numbered(2000, f"tag{n}")))
    writers = [
        subprocess.Popen([COMMAND, *line], env=env, cwd=folder / "root", stdout=subprocess.PIPE) for _ in range(3)
    ]
    while not list(folder.rglob(FILE_NAME + "-wal")) and writers[0].poll() is None:
        time.sleep(0.005)
    writers[0].kill()
    printed = {writer.communicate()[0].decode() for writer in writers} - {""}
    assert printed == {command(folder, *line).stdout}
    command(folder, "clear")
    assert not any(b"number77" in path.read_bytes() for path in folder.rglob(FILE_NAME + "*"))


async def test_a_large_search_reads_a_shortlist_and_repeats_whatever_is_cached(folder, monkeypatch):
    monkeypatch.setattr(shortlist, "WHOLE_CHARS", 10_000)
    monkeypatch.setattr(shortlist, "_ROUND_CHARS", 3000)
    async with in_memory(folder, workers=1) as caller:
        arguments = {"paths": [caller.write("big.txt", "\n".join(numbered(1000)))], "split": "lines"}
        cold = await caller.search("number777", **arguments)
        assert (cold["complete"], cold["result"][0]["line"]) == (True, 778)
        status = await caller.status()
        assert (status["encoded"], status["queued"]) == (cold["read_by_model"] + 1, 0)
        assert cold["read_by_model"] < 200
        assert "read_by_model" not in await caller.search("number777", match="hybrid", **arguments)
        assert await caller.search("number777", **arguments) == cold


async def test_a_second_checkout_is_not_read_again_and_shows_only_its_files(folder, server):
    async with server() as first:
        await texts(first)
    shutil.copytree(folder / "root" / "notes", folder / "root" / "twin")
    (folder / "root" / "twin" / "a.md").write_text("# About a\n\nanother word of a\n")
    (folder / "root" / "twin" / "b.md").unlink()
    async with server() as second:
        assert await texts(second, "twin") == {"twin/a.md": "another word of a", "twin/c.md": "the word of c"}
        assert (await texts(second))["notes/a.md"] == "the word of a"
        assert second.read == ["twin/a.md"]


async def test_an_edit_during_a_reading_is_not_stored_under_the_old_bytes(folder, server, monkeypatch):
    shutil.copytree(folder / "root" / "notes", folder / "root" / "twin")
    async with server() as first:
        read = index.read_document

        def edit_and_read(file, *rest):
            (folder / "root" / file.shown).write_text("a sudden word")
            return read(file, *rest)

        monkeypatch.setattr(index, "read_document", edit_and_read)
        await texts(first)
    async with server() as second:
        assert (await texts(second, "twin"))["twin/a.md"] == "the word of a"


async def test_a_file_is_read_again_when_its_reader_has_changed(server, monkeypatch):
    async with server() as first:
        await texts(first)
    monkeypatch.setattr(store, "reader_version", lambda file, options: 99)
    async with server() as second:
        await texts(second)
        assert len(second.read) == 3


@pytest.mark.parametrize(
    "more",
    [{}, {"split": "lines"}, {"split": "templates", "where": "text LIKE '%a%'"}, {"field": "text"}],
    ids=str,
)
async def test_text_that_is_deleted_from_a_file_leaves_the_index_however_it_was_read(folder, more):
    def rows_with(word):
        with closing(sqlite3.connect(folder / "cache" / store.FILE_NAME)) as database:
            return sum(word in value for [value] in database.execute("SELECT vector FROM vectors"))

    async with in_memory(folder, workers=1) as caller:
        paths = [caller.write("a.log", "text\nalpha zebrafish\nalpha other\n")]
        await caller.search("alpha", paths=paths, **more)
        assert rows_with(b"zebrafish")
        caller.write("a.log", "text\nalpha other\n")
        await caller.call("cluster_texts", paths=paths, split="files")
        assert (rows_with(b"zebrafish"), rows_with(b"alpha other")) == (0, 1)
