"""Reading a mailbox, against the standard library's parse of it, and at ten times the size. Times are CPU seconds."""

import argparse
import mailbox
import random
import tempfile
import textwrap
import time
from collections.abc import Callable
from email.message import Message
from pathlib import Path

from mcp_local_semantics.server.files.file import File, stamp_of
from mcp_local_semantics.server.items.reading import read_document
from mcp_local_semantics.server.readers.content import ReadOptions

from .harness import Texts, report

_ROUNDS = 3
_HEADERS = """From ana@example.org Tue Dec  1 09:01:00 2026
From: "Ana Silva" <ana@example.org>
To: Ben Okafor <ben@example.org>
Subject: {subject}
Date: Tue, 01 Dec 2026 09:01:00 +0000
Message-ID: <{number}@example.org>
MIME-Version: 1.0
"""
_PLAIN = "Content-Type: text/plain; charset=utf-8\n\n{body}\n\n"
_ALTERNATIVE = """Content-Type: multipart/alternative; boundary="part"

--part
Content-Type: text/plain; charset=utf-8

{body}
--part
Content-Type: text/html; charset=utf-8

<div dir="ltr">{page}</div>
--part--

"""
_SIGNATURE = "\n\nBest regards,\nAna Silva\n+44 20 7946 0000"
_GMAIL = "\n\nOn Tue, 1 Dec 2026 at 09:00, Ben Okafor <ben@example.org> wrote:\n"
_OUTLOOK = "\n\nFrom: Ben Okafor <ben@example.org>\nSent: 1 December 2026 09:00\nTo: Ana Silva\nSubject: Plans\n\n"


def make_mailbox(count: int) -> str:
    """A third each of new mail, replies from Gmail and replies from Outlook. Every fourth also comes as HTML."""
    lines = Texts().take(2000, 9, 12, 76)
    draw = random.Random(0)
    messages: list[str] = []
    for number in range(count):
        subject = draw.choice(lines)[:40]
        body = "\n".join(draw.sample(lines, draw.randint(2, 8))) + _SIGNATURE
        earlier = "\n".join(draw.sample(lines, 8))
        if number % 3 == 1:
            body += _GMAIL + textwrap.indent(earlier, "> ")
        elif number % 3 == 2:
            body += _OUTLOOK + earlier
        headers = _HEADERS.format(subject=f"Re: {subject}" if number % 3 else subject, number=number)
        layout = _PLAIN if number % 4 else _ALTERNATIVE
        messages.append(headers + layout.format(body=body, page=body.replace("\n", "<br>\n")))
    return "".join(messages)


def library_parse(path: Path) -> list[Message]:
    """The library's quickest way: no header and no body is decoded."""
    box = mailbox.mbox(path)
    try:
        return list(box)
    finally:
        box.close()


def cpu_seconds(work: Callable[[], object], rounds: int) -> float:
    times: list[float] = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(folder: Path, count: int, rounds: int) -> dict[str, object]:
    path = folder / f"{count}.mbox"
    path.write_text(make_mailbox(count), encoding="utf-8")
    file = File(str(path), path.name, str(folder), stamp_of(path.stat()), named=True)
    library = cpu_seconds(lambda: library_parse(path), rounds)
    items = cpu_seconds(lambda: read_document(file, ReadOptions()), rounds)
    with_terms = cpu_seconds(lambda: read_document(file, ReadOptions(searching=True)), rounds)
    return {
        "messages": count,
        "MB": file.size / 1e6,
        "library s": library,
        "items s": items,
        "items / library": items / library,
        "with keywords / library": with_terms / library,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also 100,000 messages, which takes a minute")
    is_large = parser.parse_args().large
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(Path(scratch), count, _ROUNDS) for count in (1_000, 10_000)]
        if is_large:
            rows.append(measure(Path(scratch), 100_000, rounds=1))
    report("mail", rows)
