"""Find the cues of a transcript: WebVTT, SRT, SBV, and the text that Teams, Zoom and YouTube export."""

import itertools
import re
from typing import NamedTuple

_TIME = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,3})?"
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?"
# 00:01.000 --> 00:04.000, perhaps with settings behind it; in SBV, 0:00:01.000,0:00:04.000
_RANGE = re.compile(rf"(?P<start>{_TIME})(?: *--> *|,(?=\d+:))(?P<end>{_TIME})(?:\s.*)?")
# Whisper: [00:01.000 --> 00:04.000] words
_BRACKETED_RANGE = re.compile(rf"\[(?P<start>{_TIME}) --> (?P<end>{_TIME})\](?P<words>.*)")
# Zoom: [Ana Silva] 10:01:02
_BRACKETED_SPEAKER = re.compile(rf"\[(?P<speaker>[^\[\]]{{1,60}})\] (?P<start>{_CLOCK})")
# Teams: Ana Silva   0:03
_SPEAKER_AND_TIME = re.compile(rf"(?P<speaker>[^\W\d_][^:!?]{{0,59}}?)\s{{1,8}}[(\[]?(?P<start>{_CLOCK})[)\]]?:?")
# YouTube: 0:03
_BARE_TIME = re.compile(rf"(?P<start>{_CLOCK})")
_STYLES = (_RANGE, _BRACKETED_RANGE, _BRACKETED_SPEAKER, _SPEAKER_AND_TIME, _BARE_TIME)

_ANY_TIME = re.compile(r"\d:\d")
_TITLE_LINES = 12
_LEAST_CUES = 2
_MAX_OPENING_SECONDS = 60
_MAX_SPEAKER_WORDS = 6
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")


class Cue(NamedTuple):
    """What is said from one time on. Lines are counted from 1."""

    start: float
    end: float | None
    speaker: str
    lines: list[str]
    """As they are written, with any markup."""
    first_line: int
    last_line: int


class _Mark(NamedTuple):
    """The line that starts a cue."""

    position: int
    fields: dict[str, str]

    @property
    def start(self) -> float:
        return _seconds(self.fields["start"])


def cues_of(lines: list[str], *, is_certain: bool) -> list[Cue]:
    """The cues in a text's lines. Unless it is certain to be a transcript, the text must prove to be one."""
    lines = [line.strip() for line in lines]
    is_webvtt = next(filter(None, lines), "").startswith("WEBVTT")
    is_certain = is_certain or is_webvtt
    opening = lines if is_certain else list(itertools.islice(filter(None, lines), _TITLE_LINES))
    with_times = list(filter(_ANY_TIME.search, opening))
    for style in _STYLES:
        if not any(map(style.fullmatch, with_times)):
            continue
        cues = _cues(lines, _marks(lines, style), is_webvtt=is_webvtt)
        if is_certain or _is_speech(cues, style):
            return cues
    return []


def _marks(lines: list[str], style: re.Pattern[str]) -> list[_Mark]:
    marks: list[_Mark] = []
    for position, line in enumerate(lines):
        match = style.fullmatch(line)
        if not match:
            continue
        mark = _Mark(position, match.groupdict())
        # Or "see you at 10:30" on a line of its own would be a speaker.
        if style is not _SPEAKER_AND_TIME or _is_speaker(mark.fields["speaker"]):
            marks.append(mark)
    return marks


def _is_speaker(name: str) -> bool:
    words = name.split()
    return len(words) <= _MAX_SPEAKER_WORDS and not words[0].islower() and not words[-1].islower()


def _cues(lines: list[str], marks: list[_Mark], *, is_webvtt: bool) -> list[Cue]:
    cues: list[Cue] = []
    stops = [mark.position for mark in marks[1:]] + [len(lines)]
    for mark, stop in zip(marks, stops, strict=False):
        positions = _spoken_positions(lines, mark, stop, is_webvtt=is_webvtt)
        spoken = [lines[position] for position in positions]
        if mark.fields.get("words"):
            spoken.insert(0, mark.fields["words"])
        end = _seconds(mark.fields["end"]) if "end" in mark.fields else None
        last = max(positions, default=mark.position)
        cues.append(Cue(mark.start, end, mark.fields.get("speaker", ""), spoken, mark.position + 1, last + 1))
    return cues


def _spoken_positions(lines: list[str], mark: _Mark, stop: int, *, is_webvtt: bool) -> list[int]:
    """The lines between two marks that are speech, and not a comment or the next cue's number or name."""
    positions = [position for position in range(mark.position + 1, stop) if lines[position]]
    if "end" not in mark.fields:
        return positions
    if positions and positions[-1] == stop - 1 and stop < len(lines):
        label = lines[stop - 1]
        is_apart = not lines[stop - 2]
        if (is_apart and is_webvtt) or (label.isdigit() and (is_apart or len(positions) > 1)):
            positions.pop()
    if is_webvtt:
        for count, position in enumerate(positions):
            if not lines[position - 1] and _VTT_BLOCK.match(lines[position]):
                return positions[:count]
    return positions


def _is_speech(cues: list[Cue], style: re.Pattern[str]) -> bool:
    """Whether cues are those of a recording. An agenda or a diary has times too."""
    with_words = [cue for cue in cues if cue.lines]
    if len(with_words) < max(_LEAST_CUES, len(cues) / 2):
        return False
    if style in (_RANGE, _BRACKETED_RANGE, _BRACKETED_SPEAKER):
        return True
    backward_steps = sum(later.start < earlier.start for earlier, later in itertools.pairwise(cues))
    if backward_steps > len(cues) // 10:
        return False
    speakers = {cue.speaker for cue in cues}
    take_turns = style is _SPEAKER_AND_TIME and len(speakers) <= len(cues) * 2 / 3
    return take_turns or cues[0].start < _MAX_OPENING_SECONDS


def _seconds(time: str) -> float:
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return seconds
