import random
import sqlite3
import subprocess
import sys
import zlib
from contextlib import asynccontextmanager, closing
from hashlib import blake2b

import anyio
import pytest

from mcp_local_semantics.batching.cache import database, disk
from mcp_local_semantics.batching.cache.disk import FILE_NAME
from rig import eventually, numbered


def vector(text):
    return random.Random(text).randbytes(1536)


@asynccontextmanager
async def opened(folder, max_bytes=1 << 30):
    cache = disk.DiskCache(folder, max_bytes)
    async with anyio.create_task_group() as group:
        group.start_soon(cache.run)
        await anyio.lowlevel.checkpoint()
        yield cache
        group.cancel_scope.cancel()


def keys(texts, fingerprint="model"):
    return [(fingerprint, text) for text in texts]


def vectors_of(texts):
    return {key: vector(key[1]) for key in keys(texts)}


async def store(folder, texts, **options):
    async with opened(folder, **options) as cache:
        cache.put(vectors_of(texts))


async def stored(folder, texts, fingerprint="model"):
    """Those of the texts whose vectors are stored. It fails on a wrong vector."""
    async with opened(folder) as cache:
        vectors = await cache.get(keys(texts, fingerprint))
    assert vectors == {key: vector(key[1]) for key in vectors}
    return {text for _, text in vectors}


async def test_vectors_come_back_for_their_own_fingerprint_and_no_text_is_kept(tmp_path):
    await store(tmp_path, ["a secret sentence"])
    assert await stored(tmp_path, ["a secret sentence", "another"]) == {"a secret sentence"}
    assert await stored(tmp_path, ["a secret sentence"], fingerprint="other") == set()
    assert b"secret" not in (tmp_path / FILE_NAME).read_bytes()
    assert sys.platform == "win32" or (tmp_path / FILE_NAME).stat().st_mode & 0o777 == 0o600


async def test_format_1_opens(tmp_path):
    key = blake2b(b"text", digest_size=16, key=b"model").digest()
    data = vector("text")
    with closing(sqlite3.connect(tmp_path / "vectors-v1.sqlite")) as db, db:
        db.execute("CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, used INTEGER NOT NULL)")
        db.execute("CREATE TABLE vectors (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, vector BLOB NOT NULL)")
        db.execute("PRAGMA user_version = 1")
        db.execute("INSERT INTO entries VALUES (1, ?, 0)", (key,))
        db.execute("INSERT INTO vectors VALUES (1, ?, ?)", (zlib.crc32(key + data), data))
    assert await stored(tmp_path, ["text"]) == {"text"}


async def test_the_least_recently_used_go_first_and_the_bound_holds(tmp_path):
    used = numbered(100, "used")
    unused = numbered(300, "unused")
    new = numbered(300, "new")
    await store(tmp_path, used + unused, max_bytes=1 << 20)
    async with opened(tmp_path, max_bytes=1 << 20) as cache:
        cache.mark_used(keys(used))
        cache.put(vectors_of(new))
    kept = await stored(tmp_path, used + unused + new)
    assert kept >= {*used, *new}
    assert len(kept) < 650
    assert database.stored_bytes(tmp_path / FILE_NAME) <= 1 << 20


DAMAGE = {
    "overwritten": lambda data: b"not a database" * 100,
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "bits flipped": lambda data: bytes(byte ^ (n % 997 == 0 and n > 100) for n, byte in enumerate(data)),
    "pages zeroed": lambda data: data[:20_000] + bytes(100_000) + data[120_000:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
async def test_damage_gives_misses_never_wrong_vectors_and_heals(tmp_path, damage):
    texts = numbered(100)
    path = tmp_path / FILE_NAME
    await store(tmp_path, texts)
    path.write_bytes(damage(path.read_bytes()))
    assert await stored(tmp_path, texts) != set(texts)
    await store(tmp_path, texts)
    assert await stored(tmp_path, texts) == set(texts)


async def test_a_locked_file_holds_up_no_reader_and_clear_empties_it(tmp_path):
    await store(tmp_path, ["a"])
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert await stored(tmp_path, ["a"]) == {"a"}
    database.clear(tmp_path / FILE_NAME)
    assert await stored(tmp_path, ["a"]) == set()


async def test_vectors_of_two_models_wait_side_by_side_to_be_written(tmp_path):
    both = {("first", "text"): b"1234", ("second", "text"): b"5678"}
    async with opened(tmp_path) as cache:
        cache.put(both)
        assert await cache.get(list(both)) == both
    async with opened(tmp_path) as cache:
        assert await cache.get(list(both)) == both


async def test_a_file_of_a_later_format_is_not_read(tmp_path):
    await store(tmp_path, ["a"])
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 2")
    assert await stored(tmp_path, ["a"]) == set()


async def test_calls_that_share_a_read_each_get_their_own_vectors(tmp_path):
    await store(tmp_path, numbered(100))

    async def read(texts):
        assert await cache.get(keys(texts)) == vectors_of(texts)

    async with opened(tmp_path) as cache, anyio.create_task_group() as group:
        for start in range(10):
            group.start_soon(read, numbered(100)[start::10])


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced")
async def test_a_file_that_another_process_has_replaced_is_opened_anew(tmp_path):
    other = tmp_path / "other"
    await store(tmp_path, ["old"])
    await store(other, ["new"])
    async with opened(tmp_path) as cache:
        assert await cache.get(keys(["old"]))
        (other / FILE_NAME).replace(tmp_path / FILE_NAME)
        assert await cache.get(keys(["old", "new"])) == vectors_of(["new"])


async def test_the_backlog_is_bounded_and_a_fault_shows_in_the_status(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_MAX_BACKLOG", 2)
    (tmp_path / FILE_NAME).write_bytes(b"not a database" * 100)
    cache = disk.DiskCache(tmp_path, 1 << 20)
    for text in "abc":
        cache.put(vectors_of([text]))
    assert await cache.get(keys("abc")) == vectors_of("ab")
    assert "not a database" in cache.describe()["problem"]


WRITER = """
import itertools, pathlib, random, sys
from mcp_local_semantics.batching.cache.disk import DiskCache
cache = DiskCache(pathlib.Path(sys.argv[1]), 1 << 30)
for start in itertools.count(0, 50):
    keys = [("model", f"{sys.argv[2]}{n}") for n in range(start, start + 50)]
    while not cache._read(keys):
        cache._write({key: random.Random(key[1]).randbytes(1536) for key in keys}, set())
"""


@pytest.mark.slow
async def test_several_writers_killed_at_once_leave_a_sound_file(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, tag]) for tag in "abc"]

    async def all_have_written():
        return len(await stored(tmp_path, ["a200", "b200", "c200"])) == 3

    try:
        await eventually(all_have_written)
    finally:
        for writer in writers:
            writer.kill()
            writer.wait()
    kept = await stored(tmp_path, [f"{tag}{n}" for tag in "abc" for n in range(5000)])
    assert kept >= {f"{tag}{n}" for tag in "abc" for n in range(250)}
