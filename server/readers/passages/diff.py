"""Passages of a diff or a saved `git log`. None crosses a hunk, and each knows its commit and its file."""

import re
from collections.abc import Iterator

from ...text.wording import excerpt
from . import LINE_CUTS, Passage, pack
from .code import PASSAGE_BYTES

_COMMIT = r"(?:commit|From) (?P<hash>[0-9a-f]{7,64})\b[^\n]*\n(?=(?:Merge|Author|From):)"
_FILE = r"diff --(?:git|cc) [^\n]*\n|--- [^\n]+\n\+\+\+ [^\n]+\n(?=@@)"
_START = re.compile(rf"\s*(?:{_COMMIT}|{_FILE}|(?:diff -|Index: )[^\n]*\n(?:=+\n)?--- )")
PIECE = re.compile(rf"^(?:{_COMMIT}|(?P<file>{_FILE})|(?P<hunk>@@+ -\d))", re.MULTILINE)
"""Where a commit's message, a file's header or a hunk begins."""
_SUBJECT = re.compile(r"^(?:Subject: (?:\[[^\]\n]*\] )?|    )(\S[^\n]*)", re.MULTILINE)
_PATHS = re.compile(r'^(?:diff --git .* "?b/|diff --cc |--- (?:a/)?|\+\+\+ (?:b/)?)([^\t\n"]+)', re.MULTILINE)
_SHORT_HASH = 10
_SUBJECT_CHARS = 72


def is_diff(text: str) -> bool:
    return _START.match(text) is not None


def piece_starts(text: str) -> list[int]:
    """Where each message and each hunk begins. A file's header stays with its first hunk."""
    starts = [0]
    is_in_header = False
    for piece in PIECE.finditer(text):
        goes_on = is_in_header and not piece["hash"] and not piece[0].startswith("diff")
        if piece.start() and not goes_on:
            starts.append(piece.start())
        is_in_header = bool(piece["file"])
    return starts


def passages(text: str) -> Iterator[Passage]:
    starts = piece_starts(text)
    commit = ""
    path = ""
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        piece = PIECE.match(text, start)
        if piece and piece["hash"]:
            subject = _SUBJECT.search(text, start, end)
            commit = f"{piece['hash'][:_SHORT_HASH]} {excerpt(subject[1], _SUBJECT_CHARS) if subject else ''}".strip()
            path = ""
        elif piece and piece["file"]:
            path = _path_in(text[start:end].partition("\n@@")[0])
        section = " > ".join(filter(None, (commit, path))) or None
        for first, last in pack(text, (start, end), PASSAGE_BYTES, LINE_CUTS):
            yield Passage(first, last, section)


def _path_in(header: str) -> str:
    paths = [path for path in _PATHS.findall(header) if path != "/dev/null"]
    return paths[-1] if paths else ""
