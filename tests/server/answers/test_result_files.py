"""A file that an answer named stays for its time, and our own CSV reads back as it was."""

import csv
import io
import json
import os
import time
from pathlib import Path

import pytest

from mcp_local_semantics.server.answers import result_files
from mcp_local_semantics.server.answers.fitting import Answers
from mcp_local_semantics.server.answers.report import NotReady
from mcp_local_semantics.server.answers.result_files import ResultFiles
from mcp_local_semantics.server.answers.view import View
from mcp_local_semantics.server.items.corpus import Corpus
from mcp_local_semantics.server.items.source import CorpusSource
from mcp_local_semantics.workers import atomic_files
from rig import command, in_memory, numbered


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def test_no_number_of_later_files_pushes_one_out(tmp_path):
    first = ResultFiles(tmp_path, 1 << 30).store(["first"], ".csv")
    for number in range(600):
        ResultFiles(tmp_path, 1 << 30).store([str(number)], ".csv")
    assert first.read_text() == "first"


async def test_when_they_are_full_the_new_call_says_so_and_the_old_files_stay(folder):
    async with in_memory(folder, workers=1, results_mb=0.05) as caller:
        arguments = {"texts": numbered(900), "labels": ["word1", "word2"]}
        first = await caller.call("classify_texts", **arguments)
        second = await caller.call("cluster_texts", texts=numbered(4), brief=True)
        assert "table" not in second
        assert "No table could be written (the last day's result files fill" in second["note"]
        assert Path(first["full_result"]).stat().st_size > 0.05 * 2**20
        assert (await caller.call("classify_texts", **arguments))["full_result"] == first["full_result"]
        assert (await caller.status())["stored"]["result_bytes"] == Path(first["full_result"]).stat().st_size


def test_a_file_goes_after_a_day_and_an_unfinished_one_only_once_it_is_abandoned(tmp_path):
    files = ResultFiles(tmp_path, 1 << 20)
    old = aged(files.store(["old"], ".csv"), 25 * 3600)
    young = aged(files.store(["young"], ".csv"), 23 * 3600)
    being_written, abandoned = (old.with_name(name + atomic_files.ENDING) for name in "ab")
    being_written.touch()
    abandoned.touch()
    aged(abandoned, 600)
    new = ResultFiles(tmp_path, 1 << 20).store(["new"], ".csv")
    assert set(old.parent.iterdir()) == {young, being_written, new}
    files.clear()
    assert set(old.parent.iterdir()) == {being_written}


def test_each_answer_that_names_a_file_begins_its_time_again_or_writes_it_again(tmp_path):
    source = CorpusSource(Corpus.inline(["one"]))
    report = NotReady(View(source, source.whole))
    report.html = "<p>one"
    answers = Answers(report, [], ResultFiles(tmp_path, 1 << 20))
    path = aged(Path(answers.whole(0)["html"]), 20 * 3600)
    assert result_files.handed_out(tmp_path, str(path)) == os.path.realpath(path)
    answers.whole(0)
    assert time.time() - path.stat().st_mtime < 3600
    path.unlink()
    assert answers.fitted(0, 8000, is_chosen=False)["html"] == str(path)
    assert path.read_text() == "<p>one"


RISKY = ["=SUM(A1:A2) apple", "'=already quoted", "@ann pear", "+49 30 plum", "- a point", "'tis fine", "'-5", "-5"]


@pytest.mark.parametrize(
    "job",
    [
        ["classify", "--label", "=apple", "--label", "pear"],
        ["classify", "--sample", "8"],
        ["cluster", "--groups", "2"],
        ["compare", "--brief", "--duplicates-above", "0.9"],
        ["compare", "--against", "t.csv"],
        ["search", "-k", "8", "--queries", "apple"],
    ],
    ids=" ".join,
)
def test_our_own_csv_reads_back_as_it_was_wherever_it_is_saved(folder, job):
    (folder / "root").mkdir()
    (folder / "root" / "t.csv").write_text("\n".join(["text", *RISKY]), encoding="utf-8")
    written = command(folder, *job, "--field=text", "--format=csv", "--", "t.csv")
    cells = [row["text"] for row in csv.DictReader(io.StringIO(written.stdout))]
    assert {"'=SUM(A1:A2) apple", "''=already quoted"} <= set(cells)
    (folder / "root" / "saved.csv").write_text(written.stdout, encoding="utf-8")
    again = json.loads(command(folder, "cluster", "saved.csv", "--field=text", "--groups=1", "--format=json").stdout)
    assert sorted(again["result"][0]["texts"]) == sorted(RISKY)
    rewritten = command(folder, "cluster", "saved.csv", "--field=text", "--groups=1", "--format=csv").stdout
    assert [row["text"] for row in csv.DictReader(io.StringIO(rewritten))] == cells
