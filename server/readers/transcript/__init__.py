"""Transcripts and subtitles: whole sentences with their speaker and time, however the captions cut them."""

from ...wording import without_colours
from .. import markdown, text
from ..content import Block, Content, Source
from ..decode import decode
from .cues import cues_of
from .sentences import speech_blocks


def read(source: Source) -> Content:
    file_text, guess = decode(source.data)
    blocks = transcript_blocks(without_colours(file_text).split("\n"), is_certain=source.ending not in ("", ".txt"))
    if not blocks:
        return text.read(source)
    return Content(blocks, guessed_encoding=guess)


def transcript_blocks(lines: list[str], *, is_certain: bool) -> list[Block]:
    """The title and the speech of a transcript, or nothing if the lines are none."""
    cues = cues_of(lines, is_certain=is_certain)
    if not cues:
        return []
    return [*_title(lines[: cues[0].first_line - 1]), *speech_blocks(cues)]


def _title(lines: list[str]) -> list[Block]:
    """What stands above the first cue, such as a meeting's name. In WebVTT that is only for programs."""
    numbered = [(number, line) for number, line in enumerate(lines, 1) if any(map(str.isalpha, line))]
    if not numbered or numbered[0][1].startswith("WEBVTT"):
        return []
    title = markdown.lines(line.strip() for _, line in numbered)
    return [Block(title, lines=[(number, number) for number, _ in numbered])]
