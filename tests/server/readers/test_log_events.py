"""Logs as people have them: with stack traces, colours, very long lines, and compressed."""

import bz2
import gzip
import io
import json
import lzma
import sys
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import on_disk, read, read_file

from mcp_local_semantics.server import limits
from mcp_local_semantics.server.readers import decoding
from mcp_local_semantics.server.readers.logs import events

INFO = "2026-12-01 09:10:00 INFO Saved order 501"
ERROR = "2026-12-01 09:11:00 ERROR Could not save order 502"
TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/router.py", line 30, in handle
    return finish(basket)
           ^^^^^^^^^^^^^^
  File "/srv/shop/checkout.py", line 12, in finish
    raise
"""
JAVA = """java.lang.IllegalStateException: the basket is closed
\tat com.example.Basket.add(Basket.java:41)
\tat java.base/java.lang.Thread.run(Unknown Source) ~[?:?]
Caused by: java.io.IOException: the store is read-only
\tat com.example.Disk.write(Disk.java:17)
\t... 3 more"""
GO = """goroutine 7 [running]:
main.(*Basket).Add(0x0, {0x4b2f10, 0x3})
\t/srv/shop/basket.go:41 +0x1d
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3285 +0x4b4"""
NODE = """TypeError: Cannot read properties of undefined (reading 'zip')
    at finish (/srv/shop/checkout.js:12:19)
    at async Promise.all (index 0)
    at /srv/shop/router.js:30:5 {
  code: 'E_ZIP'
}"""
DOT_NET = """System.InvalidOperationException: The basket is closed.
 ---> System.IO.IOException: The store is read-only.
   at Shop.Disk.Write(String path) in /srv/Disk.cs:line 17
   --- End of inner exception stack trace ---
   at Shop.Basket.Add(Item item)"""
CHAIN = "\n\nDuring handling of the above exception, another exception occurred:\n\n"
EVENTS = {
    "Java": (f"{ERROR}\n{JAVA}", "closed ↵ Caused by: java.io.IOException: the store is read-only"),
    "Java at a calm level": (f"2026-12-01 09:11:00 DEBUG Retrying\n{JAVA}", "IllegalStateException"),
    "Java, uncaught": (f'Exception in thread "main" {JAVA}', "IllegalStateException"),
    "Java, a long message": ("ERROR Lost it\n" + JAVA.replace("closed", "closed\nsince noon"), "IOException"),
    "Python": (f"{ERROR}\n{TRACEBACK}KeyError: 'zip'", "order <*> ↵ KeyError: 'zip'"),
    "Python, no level": (f"2026-12-01 09:11:00 Lost an order\n{TRACEBACK}socket.timeout", "socket.timeout"),
    "Python, uncaught": (f"{TRACEBACK}shop.models.DoesNotExist: no basket", "DoesNotExist: no basket"),
    "Python, chained": (
        f"{ERROR}\n{TRACEBACK}KeyError: 'zip'{CHAIN}{TRACEBACK}ValueError: no zone",
        "zip' ↵ ValueError",
    ),
    "Go": (f"panic: assignment to entry in nil map\n\n{GO}\nexit status 2", "nil map"),
    "Go, served": (f"2026/12/01 09:11:00 http: panic serving 10.0.0.1:5123: nil map\n{GO}", "nil map"),
    "Node": (f"{ERROR}\n{NODE}", "TypeError: Cannot read"),
    "Node, uncaught": (f"/srv/shop/checkout.js:12\nthrow error;\n^\n\n{NODE}\n\nNode.js v22.1.0", "TypeError: Cannot"),
    ".NET": (f"{ERROR}\n{DOT_NET}", "IOException: The store is read-only"),
    ".NET, uncaught": (f"Unhandled exception. {DOT_NET}", "InvalidOperationException"),
    ".NET's console": ("fail: Shop[1]\n      Lost it\n      " + DOT_NET.replace("\n", "\n      "), "Lost it ↵ System"),
    "a status": ("2026-12-01 09:11:00 INFO Ran the hook\nexit status 1", "hook ↵ exit status <*>"),
    "a query": ("2026-12-01 09:11:00 INFO Running\nSELECT *\nFROM orders", "Running ↵ SELECT *"),
    "late trouble": ("INFO Steps:\n  fetch done\n  build done\n  upload failed", "upload failed"),
}
WRAPPINGS = [
    "2026-12-01T09:11:00.123456789Z stderr F ",
    "Dec  1 09:11:00 host shop[812]: ",
    "2026-12-01T09:11:00.1+00:00 app[web.1]: ",
    "shop-1  | ",
]


def templates(text, name="app.log", field=None):
    return read(name, text, field, "templates").items


def around(event):
    return "\n".join([INFO, event, INFO, INFO, event, INFO]) + "\n"


@pytest.mark.parametrize(("event", "shown"), EVENTS.values(), ids=EVENTS)
def test_an_event_of_several_lines_counts_once_and_shows_its_exception(event, shown):
    calm, traced = templates(around(event))
    height = event.count("\n") + 1
    assert (calm.count, traced.count, traced.text) == (4, 2, event)
    assert (traced.line, traced.end_line, traced.last_line) == (2, 1 + height, 4 + height)
    assert shown in traced.template


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("name", ["Java", "Python, chained", "Go", "Node", ".NET"])
def test_a_trace_stays_whole_when_a_collector_marks_each_of_its_lines(name, wrapping):
    event, shown = EVENTS[name]
    calm, traced = templates("\n".join(wrapping + line for line in around(event).splitlines()))
    assert (calm.count, traced.count, shown in traced.template) == (4, 2, True)


@pytest.mark.parametrize("name", ["Java", "Python", "Go"])
def test_a_trace_in_rows_of_json(name):
    event, shown = EVENTS[name]
    by_line = "\n".join(json.dumps({"log": line + "\n"}) for line in around(event).splitlines())
    first, _, trace = event.partition("\n")
    in_a_field = "\n".join(map(json.dumps, [{"log": INFO}, *[{"log": first, "err": {"stack": trace}}] * 2]))
    in_the_message = "\n".join(json.dumps({"log": message}) for message in (INFO, event, event))
    for content in (by_line, in_a_field, in_the_message):
        traced = templates(content, "app.jsonl", "log")[1]
        assert (traced.count, shown in traced.template) == (2, True)


@pytest.mark.parametrize(
    "lines",
    [
        [INFO, "Segmentation fault (core dumped)"],
        [INFO, "WARNING the disk is slow"],
        [INFO, "[main] DEBUG another logger"],
        [ERROR, "panic: nil map"],
        [INFO, "KeyError: 'zip'"],
        ["Error: no such file", "Error: no such host"],
        ["ERROR lost", "starting again"],
        ["  first point", "  second point"],
        [INFO, " 9:10:00 INFO an hour of one digit"],
        [WRAPPINGS[1] + "memory:", WRAPPINGS[1] + "  low zone"],
        [WRAPPINGS[0] + "ERROR lost", WRAPPINGS[0] + "ValueError: a line of its own"],
    ],
)
def test_lines_that_are_events_of_their_own(lines):
    assert [item.text for item in templates("\n".join(lines))] == [line.strip() for line in lines]


def test_where_an_event_ends(monkeypatch):
    def first_lines(*lines):
        return [item.line for item in templates("\n".join(lines))]

    frame = "\tat com.example.Basket.add(Basket.java:41)"
    assert first_lines(ERROR, "java.io.IOException: full", frame, "java.lang.Error: other", frame) == [1, 4]
    assert first_lines(INFO, "  KeyError: 'zip'") == [1]
    assert first_lines("Traceback (most recent call last):", *["cut off here"] * 9) == [1, 8]
    assert first_lines(INFO, "a second line", ERROR, *["copied a file"] * 60) == [1, 3, 4]
    monkeypatch.setattr(events, "MOST_EVENT_LINES", 3)
    assert first_lines(ERROR, *[frame] * 4) == [1, 4]


def test_zstd_is_read_or_named():
    # A frame with one block that is stored as it is.
    document = read("a.log.zst", b"\x28\xb5\x2f\xfd\x20\x04\x21\x00\x00done")
    if sys.version_info >= (3, 14):
        assert document.texts == ["done"]
    else:
        assert document.notes == ["is packed with zstd, which needs Python 3.14; unpack it"]


def test_much_output_without_times_is_not_the_message_of_one_event():
    items = templates("\n".join([INFO, *["copied file 7"] * 200, INFO]))
    assert [(item.line, item.count) for item in items] == [(1, 2), (2, 200)]


def test_two_exceptions_under_one_message_are_two_templates_and_two_traces_are_two_events():
    traced = [f"{ERROR}\n{TRACEBACK}KeyError: 'zip'", f"{ERROR}\n{TRACEBACK}OSError: full", f"{TRACEBACK}OSError: full"]
    assert [item.text for item in templates("\n".join(traced))] == traced


def test_a_trace_is_one_passage_and_a_condition_chooses_it_whole(tmp_path):
    event = EVENTS["Java"][0] + "\n\tat com.example.Router.handle(Router.java:130)" * 40
    assert read("app.log.2026-12-01", around(event)).texts == [INFO, event, f"{INFO}\n{INFO}", event, INFO]
    file = on_disk(tmp_path / "app.log", around(event))
    [item] = read_file(file, split="templates", where="text LIKE '%read-only%'").items
    assert (item.text, item.count) == (event, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_where_a_log_is_cut_into_parts_changes_nothing(tmp_path, monkeypatch, encoding):
    text = "".join(around(event) for event, _ in EVENTS.values()).replace("\n", "\r\n")
    whole = templates(text)
    monkeypatch.setattr(decoding, "_PART_BYTES", 101)
    assert read_file(on_disk(tmp_path / "app.log", text.encode(encoding)), split="templates").items == whole


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("\x1b[1;31mERROR\x1b[0m\x1b(B disk \x1b]8;;file:///a\x07full\x1b]8;;\x07\x1b[K", "ERROR disk full"),
        ("copying  4%\rcopying 96%\rERROR disk full\r", "ERROR disk full"),
        ("copying 4%\x1b[1GERROR disk full", "ERROR disk full"),
        ("copying 4%\x1b[2KERROR disk full", "ERROR disk full"),
        ("\x1b[0mERROR disk 4%\b\bfull", "ERROR disk full"),
    ],
)
@pytest.mark.parametrize("split", ["lines", "templates"])
def test_a_line_reads_as_a_terminal_shows_it(written, seen, split):
    document = read("app.log", f"started\n{written}\nended\n", split=split)
    assert [(item.text, item.line) for item in document.items] == [("started", 1), (seen, 2), ("ended", 3)]
    assert bool(document.notes) == written.startswith("copying")


def test_only_a_programs_output_is_taken_for_a_terminals():
    assert read("build.txt", "\x1b[31mfailed\x1b[0m\n").texts == ["failed"]
    assert read("notes.txt", "one\rtwo\nthree\n").texts == ["one\rtwo\nthree"]


@pytest.mark.parametrize("trouble", ["ERROR no space left", "upload failed"])
@pytest.mark.parametrize("words_after", [0, 300])
def test_trouble_far_down_a_long_line_is_not_merged_away(trouble, words_after):
    endings = ["done", "done", trouble, "done"]
    lines = [
        f"{INFO} {'column ' * 400}took {10**n} ms: {ending}{' row' * words_after}" for n, ending in enumerate(endings)
    ]
    calm, troubled = templates("\n".join(lines))
    assert (calm.count, troubled.line) == (3, 3)
    assert trouble in troubled.template
    assert len(troubled.template) < 1000


LOG = around(ERROR).encode()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("app.log.1.gz", gzip.compress(LOG[:50]) + gzip.compress(LOG[50:])),
        ("app.log-20261201.bz2", bz2.compress(LOG)),
        ("syslog.2.xz", lzma.compress(LOG)),
        ("app.LZMA", lzma.compress(LOG, lzma.FORMAT_ALONE)),
        ("unpacked.log.gz", LOG),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("split", ["templates", "lines"])
def test_a_compressed_log_is_the_log_inside(tmp_path, name, data, split):
    document = read_file(on_disk(tmp_path / name, data, named=False), split=split)
    assert (document.items, document.notes) == (read("app.log", LOG, split=split).items, [])


@pytest.mark.parametrize("split", ["templates", "auto"])
def test_what_else_a_compressed_file_may_be(tmp_path, monkeypatch, split):
    def document_of(name, data, named=True):
        return read_file(on_disk(tmp_path / name, data, named), split=split)

    assert document_of("t.csv.gz", gzip.compress(b"id,text\n1,late parcel\n")).texts == ["late parcel"]
    cut = document_of("cut.log.gz", gzip.compress(LOG)[:-9])
    assert (INFO in cut.texts[0], "is cut short" in cut.notes[0]) == (True, True)
    assert document_of("bad.log.gz", b"\x1f\x8b" + bytes(30)).notes == ["is damaged, and cannot be unpacked"]
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("app.log"))
    for name, data in (("logs.gz", archive.getvalue()), ("paper.pdf.gz", gzip.compress(b"%PDF"))):
        assert document_of(name, data).notes == ["is an archive; unpack it"]
        assert document_of(name, data, named=False).skipped == "binary"
    assert document_of("app.js.gz", gzip.compress(b"run()"), named=False).skipped == "binary"
    monkeypatch.setattr(limits, "ITEMS", 5)
    assert bool(document_of("long.log.gz", gzip.compress(LOG), named=False).texts) == (split == "templates")
    monkeypatch.setattr(limits, "FILE_BYTES", 2 << 20)
    large = document_of("large.log.gz", gzip.compress((b"word " * 2000 + b"\n") * 300))
    assert (large.texts, large.notes) == ([], ["unpacks to more than 2 MB; unpack it and split it"])


async def test_a_folder_of_rotated_logs_and_a_trace_as_one_item(caller):
    caller.write("rotated/app.log", INFO)
    caller.write("rotated/app.log.1.gz", gzip.compress(LOG))
    answer = await caller.search("order", paths=["rotated"], split="templates")
    assert sorted(hit["count"] for hit in answer["result"]) == [2, 5]
    path = caller.write("traced.log", around(EVENTS["Java"][0]))
    assert (await caller.call("classify_texts", paths=[path], labels=["a"]))["total"] == 6
    assert (await caller.call("classify_texts", paths=[path], labels=["a"], split="lines"))["total"] == 18


LINES = sorted({line for event, _ in EVENTS.values() for line in event.split("\n")})


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(["", "", "", *WRAPPINGS]), st.sampled_from(LINES)).map("".join), max_size=25))
def test_whatever_the_order_of_lines_passages_lose_no_word_and_templates_have_true_lines(lines):
    text = "\n".join(lines)
    assert " ".join(read("app.log", text).texts).split() == text.split()
    for item in templates(text):
        assert item.text == "\n".join(lines[item.line - 1 : item.end_line]).strip()
