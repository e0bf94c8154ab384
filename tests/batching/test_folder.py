"""Which folder of the cache a computer uses."""

import os
import socket
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

from mcp_local_semantics.batching.cache import folder as cache_folder
from mcp_local_semantics.batching.cache.database import Database

FILES = ("vectors-v1.sqlite", "index-v1.sqlite")


@pytest.fixture
def folder_of(tmp_path, monkeypatch):
    """Gives the folder of a computer by its host name. On a Mac, `disk` says where the cache is."""

    def folder_of(name, disk=None):
        mounted = [SimpleNamespace(mountpoint=str(tmp_path))] if disk == "local" else []
        monkeypatch.setattr(socket, "gethostname", lambda: name)
        monkeypatch.setattr(cache_folder, "_name_follows_network", lambda: disk is not None)
        monkeypatch.setattr(psutil, "disk_partitions", lambda: mounted)
        return cache_folder.computer_folder(tmp_path)

    return folder_of


def store(folder, key):
    for name in FILES:
        with closing(Database(folder / name, 1)) as database:
            database.write({key: key + name.encode(), b"everywhere": b"same"}, [], 1 << 20)


def stored(path, keys):
    with closing(Database(path, 1)) as database:
        return database.read(keys)


@pytest.mark.parametrize("disk", [None, "network"])
def test_two_computers_with_one_home_folder_share_no_socket_and_no_database(tmp_path, folder_of, disk):
    first, second, third = (folder_of(name, disk) for name in ("first", "second", "third"))
    assert first == tmp_path
    assert len({first, second, third}) == 3
    assert folder_of("First.home", disk) == first
    assert folder_of("second", disk) == second


def test_a_mac_keeps_its_folder_on_any_network_and_has_what_it_stored_under_each_earlier_name(tmp_path, folder_of):
    names = ("macbook", "dhcp-10-1-2-3", "mac")
    for name in names:
        store(folder_of(name), name.encode())
    (folder_of("damaged") / FILES[0]).write_bytes(b"no database" * 100)
    assert {folder_of(name, "local") for name in (*names, "new")} == {tmp_path}
    keys = [name.encode() for name in names]
    for file in FILES:
        assert stored(tmp_path / file, keys) == {key: key + file.encode() for key in keys}


def test_earlier_names_are_adopted_once(tmp_path, folder_of):
    folder_of("home")
    store(folder_of("office"), b"key")
    folder_of("home", "local")
    (tmp_path / FILES[0]).unlink()
    folder_of("home", "local")
    assert stored(tmp_path / FILES[0], [b"key"]) == {}


def test_the_folder_of_a_computer_that_has_not_come_for_a_month_is_removed(folder_of):
    folder_of("first")
    gone = folder_of("gone")
    recent = folder_of("recent")
    os.utime(gone, (0, 0))
    folder_of("another")
    assert recent.exists()
    assert not gone.exists()
