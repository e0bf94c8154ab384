"""What is stored and remembered of a file that could not be read, and which version of a reader a file gets."""

import errno
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_files import document_of_bytes, file_of

from mcp_local_semantics.server.files.file import File, stamp_of
from mcp_local_semantics.server.items import file_formats, reading
from mcp_local_semantics.server.items.file_formats import reader_version
from mcp_local_semantics.server.items.reader_pool import watch
from mcp_local_semantics.server.readers import read_content
from mcp_local_semantics.server.readers.content import NotNowError, ReadOptions, Source, UnreadableError
from mcp_local_semantics.server.readers.documents import webpage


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


async def test_a_reader_that_only_waited_for_its_file_is_tried_again():
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as idle:
        failure = await watch(idle.pid, 0.3)
        idle.kill()
    assert failure.may_heal


MAIL = b"From: ana@example.org\nMessage-ID: <1@example.org>\nSubject: Keys\n\nUnder the mat.\n"


def test_a_file_whose_first_bytes_cannot_be_had_is_not_taken_for_plain_text(tmp_path, monkeypatch):
    path = tmp_path / "1"
    path.write_bytes(MAIL)
    file = File(str(path), "1", "", stamp_of(os.stat(path)))
    for failure in (locked, hollow):
        with monkeypatch.context() as patch:
            patch.setattr(file_formats, "read_bytes", failure)
            assert reading.read_document(file, ReadOptions()).may_heal
    assert reading.read_document(file, ReadOptions()).texts == ["Keys\nUnder the mat."]


@pytest.mark.parametrize(
    ("name", "data", "is_as_released"),
    [
        ("a.md", b"# Title", True),
        ("a.py", b"x = 1", True),
        ("a.txt", b"From: Ana\nTo: Ben\nDate: Monday\nSubject: a memo\n\nText", True),
        ("a.txt", b"9:00\nBreakfast\n9:30\nA walk\n", True),
        ("README", b"Read me.", True),
        ("fix", b"From 1f2e Mon Sep 17 00:00:00 2001\n" + MAIL, True),
        ("a.txt", MAIL, False),
        ("Inbox", b"From - Tue Dec  1 09:03:00 2026\n" + MAIL, False),
        ("a.txt", b"0:00\nhello\n0:03\nand welcome\n", False),
        *[(f"a.{ending}", b"x", False) for ending in "vtt srt adoc rtf msg mht eml docx pdf html csv log 1".split()],
    ],
)
def test_only_a_file_that_is_read_as_before_has_the_released_version(name, data, is_as_released):
    assert (reader_version(file_of(name, data), ReadOptions()) == 1) == is_as_released


def test_plain_text_that_is_read_as_a_log_or_a_table_has_a_later_version():
    file = file_of("a.txt", b"x")
    assert reader_version(file, ReadOptions(split="templates")) > 1
    assert reader_version(file, ReadOptions(field="body")) > 1


def test_a_named_archive_is_refused_with_advice():
    assert document_of_bytes("a.zip", b"plain text").notes == ["is an archive; unpack it"]


FRAGMENTS = {
    "a.rtf": (
        rb"{\rtf1",
        rb"{|}|\*|\par |\u-10179?|\u55|\uc9 |\'e9|\'|\bin3 |\bin-1 |\cell |\row |\intbl |\footnote |\fonttbl |\f1 "
        rb"|\fcharset128 |\ansicpg0 |\ansicpg65001 |\stylesheet |\s1 |\outlinelevel-5 |\v |\upr |word |" + b"\x83|\\",
    ),
    "a.vtt": (
        b"",
        b"WEBVTT|\n|\n\n|00:01.000 --> 00:02.000\n|1|Ana Silva: |<v Ana>|<v >|</v>|a b c |Done. |&gt;|NOTE |0:03\n"
        b"|Ana  0:05\n|[Ana] 10:00:00\n|...|<c>|\xe3\x80\x82|>> ",
    ),
    "a.adoc": (b"", b"\n|\n\n|====|----|== Title|Word|```|[x]|// |---|a: b"),
    "a.mbox": (
        b"From: a@b.c\n",
        b"\n|\n\n|Subject: Re: x|Subject: Fwd:|=?utf-8?b?w6?=|=?x?q?=e9?=|\xe9|Date: 1 Jan 99999 0:0 +9999|> |-- |--"
        b"|Content-Type: multipart/mixed; boundary=b\n|--b\n|Content-Type: message/rfc822\n|Content-Type: text/html"
        b"|; charset=hex|; name*=x''%e9|Content-Disposition: attachment|<blockquote type=cite>|Regards,|Ana|From: |To: "
        b"|On 1 May 2026 at 9:00 a@b.c wrote:|From - Tue Dec  1 09:03:00 2026\n|intended recipient delete |(|<![",
    ),
}


@pytest.mark.parametrize("name", FRAGMENTS)
@given(data=st.data())
def test_any_mix_of_a_formats_pieces_is_read_without_a_fault(name, data):
    start, pieces = FRAGMENTS[name]
    chosen = data.draw(st.lists(st.sampled_from(pieces.split(b"|")), max_size=40))
    document = document_of_bytes(name, start + b"".join(chosen), searching=True)
    assert not any("damaged, or not" in note for note in document.notes)
    assert all(text.strip() and text.encode() for text in document.texts)
