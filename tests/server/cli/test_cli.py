"""The four jobs on the command line: formats, streams, errors and signals."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import anyio
import pytest

from mcp_local_semantics.server.cli import jobs
from mcp_local_semantics.server.cli.parser import build_parser
from rig import COMMAND, PATIENCE, command, environment, eventually, in_memory, numbered, processes_of, sabotaged

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")

TABLE = "Export\nid;body;label\n1;=apple pie \x1b[31m\x9b;old\n-2;;old\n3;@drill bit;old\n4;apple tart;old\n"
JOBS = {
    "semantic_search": (["search", "apple", "t.csv", "-k", "2"], {"query": "apple", "k": 2}),
    "compare_texts": (["compare", "t.csv", "--duplicates-above", "0.3"], {"duplicates_above": 0.3}),
    "cluster_texts": (["cluster", "--groups", "2", "t.csv"], {"groups": 2}),
    "classify_texts": (["classify", "--label", "apple", "--label", "drill", "t.csv"], {"labels": ["apple", "drill"]}),
}


@pytest.fixture(autouse=True)
def table(folder):
    (folder / "root").mkdir()
    (folder / "root" / "t.csv").write_text(TABLE, encoding="utf-8")


@pytest.fixture
def in_process(folder, monkeypatch, capsys):
    for name, value in environment(folder, workers=1).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder / "root")
    # Only the main thread can take signals, and its loop belongs to the other tests.
    monkeypatch.setattr(jobs, "until_signalled", lambda work: work())

    def run(*line):
        with ThreadPoolExecutor() as threads:
            assert threads.submit(jobs.run, build_parser(list(line)).parse_args(line)).result() == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize("tool", JOBS)
def test_every_format_gives_the_tools_answer_and_keeps_text_harmless(folder, tool, in_process):
    line, arguments = JOBS[tool]
    printed = {
        form: in_process(*line, "--field", "body", "--format", form).out for form in ("text", "json", "jsonl", "csv")
    }

    async def ask():
        async with in_memory(folder) as caller:
            return await caller.call(tool, paths=["t.csv"], field="body", **arguments)

    with ThreadPoolExecutor() as threads:
        answer = threads.submit(anyio.run, ask).result()
    assert json.loads(printed["json"]) == answer
    assert list(map(json.loads, printed["jsonl"].splitlines())) == answer.get("duplicates", answer.get("result"))
    assert "t.csv:3" in printed["text"]
    assert not any(control in output for output in printed.values() for control in "\x1b\x9b")
    cells = [cell for row in csv.reader(io.StringIO(printed["csv"])) for cell in row]
    assert any(cell.startswith("'=apple") for cell in cells)
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_classify_writes_the_whole_table_back(in_process):
    outcome = in_process(*JOBS["classify_texts"][0], "--field", "body", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert list(rows[0]) == ["id", "body", "label", "predicted_label", "score", "runner_up", "margin"]
    expected = [("1", "old", "apple"), ("-2", "old", ""), ("3", "old", "drill"), ("4", "old", "apple")]
    assert [(row["id"], row["label"], row["predicted_label"]) for row in rows] == expected
    assert "skipped 1 row" in outcome.err


def test_a_sample_becomes_a_table_of_examples_and_the_accuracy_is_printed(folder, in_process):
    texts = [f"{word} n{n}" for word in ("apple", "drill") for n in range(20)]
    (folder / "root" / "many.txt").write_text("\n".join(texts))
    lines = in_process("classify", "many.txt", "--sample", "24", "--format", "csv").out.splitlines()
    assert lines[0] == "index,text,label,id"
    filled = [line.replace(",,", ",food," if "apple" in line else ",tools,") for line in lines[1:]]
    (folder / "root" / "filled.csv").write_text("\n".join([lines[0], *filled]))
    printed = in_process("classify", "many.txt", "--examples-path", "filled.csv", "--label-field", "label").out
    assert "About 100% are right (82% to 100%), by 24 that were checked" in printed
    known = json.dumps({line.split(",")[0]: line.split(",")[2] for line in filled})
    assert "     20  food  (truly " in in_process("classify", "many.txt", "--known", known, "--multi-label").out


def test_themes_are_printed_above_the_groups(folder, in_process):
    texts = [f"topic{letter} subject{letter} n{n}{letter}" for letter in "abcdefghijklmno" for n in range(6)]
    (folder / "root" / "many.txt").write_text("\n".join(texts))
    printed = in_process("cluster", "many.txt", "--brief").out
    assert printed.startswith("Theme 0, ")
    assert "Group 14, 6 texts: " in printed


def test_a_long_stack_trace_is_shown_with_its_cause(folder, in_process):
    trace = ["ERROR " + "the request could not be served " * 8, "Traceback (most recent call last):"]
    trace += ['  File "app.py", line 3, in serve', "    find()", "KeyError: customer"]
    (folder / "root" / "app.log").write_text(
        "\n".join(["2026-10-01 10:00:00 INFO up", "2026-10-01 10:00:01 " + "\n".join(trace)])
    )
    line = ["cluster", "app.log", "--split", "templates", "--brief"]
    [problem] = json.loads(in_process(*line, "--format", "json").out)["problems"]
    assert problem["text"].endswith("… ↵ KeyError: customer")
    assert "KeyError: customer" in in_process(*line).out


def test_standard_input_and_files_outside_any_root_are_read_in_full(folder):
    outside = folder / "outside.txt"
    outside.write_text("\n".join(numbered(2000)))
    labels = ["--label", "a", "--label", "b", "--format", "jsonl"]
    assert len(command(folder, "classify", str(outside), *labels).stdout.splitlines()) == 2000
    assert len(command(folder, "classify", "-", *labels, stdin="one\ntwo\n").stdout.splitlines()) == 2
    assert command(folder, "search", "drill", "-", "--field", "body", stdin=TABLE).stdout.startswith("stdin:5 ")


def test_examples_come_from_standard_input_and_a_missing_file_is_blamed_on_its_option(folder):
    line = ["classify", "t.csv", "--field", "body", "--label-field", "team", "--examples-path"]
    printed = command(folder, *line, "-", "--format", "json", stdin="body,team\napple,food\ndrill,tools\n").stdout
    assert json.loads(printed)["counts"] == {"food": 2, "tools": 1}
    assert "--examples-path gave no text" in command(folder, *line, "absent.csv").stderr


@pytest.mark.parametrize(
    "line", ["", "search q absent.txt", "search q t.csv -k 0", "cluster t.csv --nonsense", "classify t.csv"]
)
def test_an_error_is_one_line_and_a_non_zero_exit(folder, line):
    outcome = command(folder, *line.split())
    assert outcome.returncode == 2
    assert outcome.stdout == ""
    assert outcome.stderr.count("\n") == 1


@pytest.mark.parametrize("line", ["--help", "classify --help"])
def test_help_has_examples(folder, line):
    assert "local-semantics classify --label" in command(folder, *line.split()).stdout


@posix
def test_a_closed_pipe_is_quiet(folder):
    (folder / "many.txt").write_text("\n".join(numbered(5000)))
    line = [COMMAND, "cluster", "--groups", "2", folder / "many.txt"]
    pipe = subprocess.PIPE
    with subprocess.Popen(line, stdout=pipe, stderr=pipe, env=environment(folder)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
@pytest.mark.parametrize("share", [0, 1])
async def test_a_terminal_shows_progress_and_ctrl_c_is_clean(folder, share):
    import pty
    import termios

    (folder / "held.txt").write_text("!hold\nother")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    os.set_blocking(screen, False)
    shown = bytearray()

    def has_bar():
        with suppress(BlockingIOError):
            shown.extend(os.read(screen, 65536))
        return b"embedding" in shown

    line = [COMMAND, "compare", folder / "held.txt"]
    env = environment(folder, share=share, idle_seconds=0, **sabotaged(folder))
    with subprocess.Popen(line, stderr=terminal, env=env, start_new_session=True) as process:
        await eventually(lambda: has_bar() and (folder / "holding").exists())
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
    has_bar()
    os.close(screen)
    os.close(terminal)
    assert b"Traceback" not in shown
    await eventually(lambda: not processes_of(folder))


def in_a_shell(folder, script, share, **settings):
    (folder / "root" / "long.txt").write_text("\n".join(numbered(3000)))
    # Under `ulimit -f`, Python would save bytecode cut short, and every later import of it would fail.
    env = environment(folder, share=share, disk_mb=0, PYTHONDONTWRITEBYTECODE=1, **settings)
    line = ["sh", "-c", script, COMMAND]
    return subprocess.run(line, env=env, cwd=folder / "root", capture_output=True, text=True, timeout=PATIENCE)


@posix
@pytest.mark.parametrize("share", [0, 1])
def test_output_that_is_cut_short_is_an_error(folder, share):
    script = 'ulimit -f 20; "$0" classify long.txt --label a --label b --format json > out.json'
    outcome = in_a_shell(folder, script, share, PYTHONUNBUFFERED=1)
    assert (outcome.returncode, "too large" in outcome.stderr) == (1, True)


@posix
@pytest.mark.parametrize("share", [0, 1])
def test_a_table_that_cannot_be_written_is_named_in_the_note(folder, share):
    outcome = in_a_shell(folder, 'ulimit -f 20; "$0" classify long.txt --label a --label b --brief', share)
    assert "No table could be written" in outcome.stderr


@posix
@pytest.mark.parametrize("share", [0, 1])
def test_a_closed_stream_costs_the_other_nothing(folder, share):
    job = '"$0" classify t.csv --field body --label a --label b --format csv'
    usual = in_a_shell(folder, job, share)
    without_notes = in_a_shell(folder, f"{job} 2>&-", share)
    without_output = in_a_shell(folder, f"{job} >&-", share)
    assert (without_notes.returncode, without_notes.stdout) == (0, usual.stdout)
    assert (without_output.returncode, without_output.stderr) == (0, usual.stderr)
