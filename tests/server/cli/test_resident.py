"""The resident prints what the command itself would, or leaves the work to it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from tiny_models import tiny_model

from mcp_local_semantics.server import limits
from rig import COMMAND, PATIENCE, command, environment, eventually, processes_of, sabotaged

HAS_RESIDENT = sys.platform == "linux" and "NoNewPrivs:\t0" in Path("/proc/self/status").read_text()
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not HAS_RESIDENT, reason="there is no resident here")]

SEARCH = ("search", "zebra", "notes.md")


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "root" / "inner").mkdir(parents=True)
    (folder / "root" / "notes.md").write_text("# Herds\n\nA zebra \x1b[31m crosses the café.\n", encoding="utf-8")
    (folder / "root" / "inner" / "notes.md").write_text("# Inner\n\nAnother zebra.\n")
    (folder / "root" / "t.csv").write_text("id;body\n1;=apple pie\n2;\n3;drill bit\n4;apple tart\n")


def residents(folder):
    found = []
    for process in processes_of(folder):
        with suppress(psutil.Error):
            found += [process] if process.cmdline()[-1].endswith(".resident") else []
    return found


def run(folder, *arguments, before=(), cwd="root", stdin=None, **settings):
    """The exit code, what was printed, and whether the command's own process did the work."""
    line = [*before, sys.executable, "-X", "importtime", COMMAND, *arguments]
    env = environment(folder, **{"share": 1} | settings)
    done = subprocess.run(line, env=env, cwd=folder / cwd, input=stdin, capture_output=True, timeout=PATIENCE)
    notes = [line for line in done.stderr.splitlines() if not line.startswith(b"import time:")]
    return (done.returncode, done.stdout, notes), b" numpy\n" in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        SEARCH,
        (*SEARCH, "--format", "json"),
        ("search", "--at", "notes.md"),
        ("search", "zebra", "absent.md"),
        ("search", "zebra", ".", "-k", "many"),
        ("search", "--no-such-option"),
        ("classify", "--label", "apple", "--label", "drill", "t.csv", "--format", "csv"),
        ("cluster", "t.csv", "--groups", "2"),
    ],
    ids=" ".join,
)
def test_it_prints_the_same_bytes_and_the_command_loads_nothing(folder, line):
    alone, worked = run(folder, *line, share=0)
    assert worked
    assert not residents(folder)
    assert [run(folder, *line) for _ in range(2)] == [(alone, False)] * 2
    assert len(residents(folder)) == 1


def test_each_command_has_its_own_folder_sees_edits_and_knows_of_no_earlier_one(folder):
    run(folder, *SEARCH)
    (_, inner, _), worked = run(folder, *SEARCH, cwd="root/inner")
    assert (b"Another zebra" in inner, worked) == (True, False)
    (folder / "root" / ".hidden.md").write_text("A hidden zebra.")
    run(folder, "search", "zebra", ".hidden.md")
    # A server would open this place, since it has shown it.
    assert run(folder, "search", "--at", ".hidden.md:1")[0] == run(folder, "search", "--at", ".hidden.md:1", share=0)[0]
    (folder / "root" / "notes.md").write_text("The zebra has left.")
    assert b"has left" in run(folder, *SEARCH)[0][1]


def test_what_only_the_command_can_do_it_does(folder):
    run(folder, *SEARCH)
    for path in ("-", "/dev/stdin"):
        (_, printed, _), worked = run(folder, "search", "zebra", path, stdin=b"a piped zebra")
        assert (b"a piped zebra" in printed, worked) == (True, True)
    (folder / "root" / "link.md").symlink_to("/dev/stdin")
    for path in ("link.md", "//dev/stdin", "file://localhost/dev/stdin"):
        redirected = ("sh", "-c", 'exec "$@" < inner/notes.md', "sh")
        assert b"Another zebra" in run(folder, "search", "zebra", path, before=redirected)[0][1]
    assert run(folder, "cluster", "t.csv", "--html", "page.html")[1]
    assert (folder / "root" / "page.html").exists()
    assert run(folder, "cluster", "t.csv", "--format", "xlsx")[0][1].startswith(b"PK")
    assert b"usage:" in run(folder, "search", "-h")[0][1]


def test_other_settings_are_not_served_with_the_residents(folder):
    served, _ = run(folder, *SEARCH)
    assert run(folder, *SEARCH, A_VARIABLE_OF_THE_SHELL=1) == (served, False)
    for settings in ({"disk_mb": 0}, {"TZ": "Asia/Tokyo"}, {"GIT_CONFIG_COUNT": 0}):
        assert run(folder, *SEARCH, **settings) == (served, True)
    assert run(folder, *SEARCH, before=("nice",)) == (served, True)
    (code, _, notes), _ = run(folder, *SEARCH, workers="none")
    assert (code, b"MCP_SEMANTICS_WORKERS" in notes[0]) == (2, True)


def test_a_relative_setting_starts_none(folder):
    assert run(folder, *SEARCH, roots="inner")[1]
    assert not residents(folder)


@pytest.mark.parametrize("sandbox", [("setpriv", "--no-new-privs"), ("unshare", "--user", "--map-current-user")])
def test_a_command_in_a_sandbox_gets_nothing_read_for_it(folder, sandbox):
    if not shutil.which(sandbox[0]) or subprocess.run([*sandbox, "true"], check=False).returncode:
        pytest.skip("no such sandbox here")
    # Two such sandboxes may look alike, and yet allow other files.
    served, _ = run(folder, *SEARCH, before=sandbox if "--no-new-privs" in sandbox else ())
    assert run(folder, *SEARCH, before=sandbox) == (served, True)


def test_a_model_that_has_changed_on_disk_is_opened_anew(folder):
    settings = {"encoder": "native", "model": tiny_model(folder / "model"), "workers": 1}
    assert not run(folder, *SEARCH, **settings)[1]
    (folder / "model" / "sentence_bert_config.json").write_text('{"max_seq_length": 8}')
    after, worked = run(folder, *SEARCH, **settings)
    assert (after, worked) == (run(folder, *SEARCH, share=0, **settings)[0], True)


async def test_it_gives_way_once_a_package_has_been_installed(folder):
    (folder / "packages").mkdir()
    run(folder, *SEARCH, PYTHONPATH=folder / "packages")
    (folder / "packages" / "an_extra.py").touch()
    assert run(folder, *SEARCH, PYTHONPATH=folder / "packages")[1]
    await eventually(lambda: not residents(folder))


@pytest.mark.parametrize(("path", "is_seen_at_once"), [("long.csv", True), ("l*.csv", False)])
def test_a_streamed_job_is_the_commands_own(folder, path, is_seen_at_once):
    (folder / "root" / "long.csv").write_text("body\n" + "a zebra\n" * (limits.ITEMS + 1))
    (code, printed, _), worked = run(folder, "search", "zebra", path, "--match", "keywords", "-k", "1")
    assert (code, b"a zebra" in printed, worked) == (0, True, True)
    assert bool(residents(folder)) != is_seen_at_once


@pytest.mark.parametrize("ending", ["stop", "clear", "idle", "removed"])
async def test_it_leaves(folder, ending):
    run(folder, *SEARCH, idle_seconds=0 if ending == "idle" else 300)
    if ending in ("stop", "clear"):
        [resident] = residents(folder)
        assert f"resident running, pid {resident.pid}\n" in command(folder, "status", share=1).stdout
        assert command(folder, ending, share=1).stdout.endswith("Stopped the resident.\n")
    if ending == "removed":
        shutil.rmtree(folder / "cache" / "engines")
    await eventually(lambda: not residents(folder))


async def held_command(folder):
    (folder / "held.txt").write_text("!hold\nother")
    env = environment(folder, share=1, **sabotaged(folder))
    process = subprocess.Popen([COMMAND, "compare", folder / "held.txt"], env=env, stdout=subprocess.PIPE)
    await eventually((folder / "holding").exists)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_ends_the_command_and_its_job_but_not_the_resident(folder, number):
    def is_served():
        return not run(folder, "cluster", "t.csv", **sabotaged(folder))[1]

    with await held_command(folder) as process:
        # It has one table job at a time.
        assert not is_served()
        process.send_signal(number)
        assert process.wait(PATIENCE) == 128 + number
    await eventually(is_served)


async def test_if_it_dies_the_command_does_the_work(folder):
    with await held_command(folder) as process:
        [resident] = residents(folder)
        os.kill(resident.pid, signal.SIGKILL)
        (folder / "release").touch()
        printed, _ = process.communicate(timeout=PATIENCE)
    assert (process.returncode, b"other" in printed) == (0, True)
