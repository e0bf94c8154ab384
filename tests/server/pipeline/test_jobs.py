"""A job knows its input by its content, and its folder is bounded."""

import csv
import io
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
from large_table import ITEMS, LABELS, TABLE, write_csv

import rig
from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server.items import spool
from mcp_local_semantics.server.pipeline import checkpoints
from mcp_local_semantics.server.pipeline.job_folders import JobFolders
from rig import table_of

LOWERED = """
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.cli.main import main
limits.ITEMS = 200
main()
"""


def saved_again(path, rows):
    """Other rows under the same name, size and time."""
    before = os.stat(path)
    write_csv(Path(path), rows)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert os.stat(path).st_size == before.st_size


@pytest.mark.parametrize(("tool", "more"), [("classify", {"labels": LABELS}), ("cluster", {"groups": 3})])
async def test_a_table_that_is_replaced_by_its_like_takes_no_old_checkpoints(
    semantics, path, lower_the_limit, tool, more
):
    lower_the_limit()
    ask = getattr(semantics, tool)
    await ask(paths=[path], field="text", **more)
    stored = (await semantics.status())["stored"]["job_bytes"]
    saved_again(path, TABLE[::-1])
    table = table_of(await ask(paths=[path], field="text", **more))
    assert len({(row["topic"], row.get("label") or row["group"]) for row in table if row["text"]}) == len(LABELS)
    assert (await semantics.status())["stored"]["job_bytes"] == stored > 0


async def test_a_second_list_that_is_replaced_by_its_like(semantics, path, tmp_path, lower_the_limit):
    second = write_csv(tmp_path / "second.csv", TABLE[:300])
    lower_the_limit()
    for _ in range(2):
        table = table_of(await semantics.compare(paths=[path], field="text", against=[second]))
        assert all(row["match_text"] == row["text"] for row in table[:300])
        saved_again(second, TABLE[299::-1])


def test_piped_examples_of_the_same_length_are_other_examples(folder, path):
    def labels_by(examples):
        words = ["classify", path, "--field=text", "--examples-path=-", "--label-field=label", "--format=csv"]
        line = [sys.executable, "-c", LOWERED, *words]
        printed = subprocess.check_output(line, input=examples, env=rig.environment(folder, workers=1), text=True)
        return Counter(row["label"] for row in csv.DictReader(io.StringIO(printed)) if row["topic"] == "fruit")

    assert labels_by("text,label\nfruit pear,x\nboats keel,y\n").most_common(1)[0][0] == "x"
    assert labels_by("text,label\nboats keel,x\nfruit pear,y\n").most_common(1)[0][0] == "y"


async def test_clear_during_a_job_costs_it_no_row(semantics, path, lower_the_limit, monkeypatch):
    lower_the_limit()
    add = checkpoints.Checkpoints.add
    said = []

    def add_and_clear(self, entries):
        add(self, entries)
        if self.chunk_count == 3:
            home = semantics.settings.cache_dir.parent
            said.append(rig.command(home, "clear").stdout)
            again = [
                sys.executable,
                "-c",
                LOWERED,
                "classify",
                path,
                "--field=text",
                *(f"--label={name}" for name in LABELS),
            ]
            said.append(subprocess.run(again, env=rig.environment(home), capture_output=True, text=True).stderr)

    monkeypatch.setattr(checkpoints.Checkpoints, "add", add_and_clear)
    table = table_of(await semantics.classify(paths=[path], field="text", labels=LABELS))
    assert [row["label"] for row in table if row["text"]] == [row["topic"] for row in ITEMS]
    assert "A job is running" in said[0]
    assert "already running" in said[1]


async def test_a_file_that_changes_while_it_is_read_is_refused(semantics, path, lower_the_limit, monkeypatch):
    lower_the_limit()
    with monkeypatch.context() as patch:
        patch.setattr(spool, "is_unchanged", lambda file: False)
        with pytest.raises(InputError, match="changed while the job read it"):
            await semantics.classify(paths=[path], field="text", labels=LABELS)


def stopped_job(jobs, name, size, days):
    with jobs.checkpoint_file(name, "content", is_bulky=False) as path:
        path.write_bytes(bytes(size))
        os.utime(path, (0, time.time() - days * 86_400))
    return path


def test_the_checkpoints_of_stopped_jobs_are_bounded_in_age_and_in_size(tmp_path):
    roomy = JobFolders(tmp_path, 1 << 20)
    paths = {name: stopped_job(roomy, name, 400, days) for name, days in (("old", 3), ("young", 2), ("new", 1))}
    assert not stopped_job(roomy, "forgotten", 400, 8).exists()
    tight = JobFolders(tmp_path, 1000)
    with tight.checkpoint_file("running", "content", is_bulky=False) as running:
        running.write_bytes(bytes(5000))
        assert [name for name, path in paths.items() if path.exists()] == ["young", "new"]
        assert (tight.stored_bytes(), tight.clear(), tight.stored_bytes()) == (5800, 1, 5000)
