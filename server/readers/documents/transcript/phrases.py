"""The words of a transcript's cues: without markup, with their speakers, and rolling captions only once."""

import html
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..markdown import single_spaced
from .cues import Cue

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,100})>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt|span)(?:[.\s][^<>]{0,200})?>|<[\d:.]+>|\{\\[^{}]{0,100}\}")
_NAMED = re.compile(r"(?:>> ?|- ?)?(?P<name>[^\W\d_][^:!?<>]{0,49})(?:: |：)(?P<words>.+)")
_NEW_VOICE = ">>"
_NAME_WORDS = 5
_ROLLING_GAP_SECONDS = 1.0
_LEAST_OVERLAP_WORDS = 3
_MAX_OVERLAP_WORDS = 200


class Phrase(NamedTuple):
    """Words that one speaker says within one cue."""

    words: str
    speaker: str
    cue: Cue


def phrases_of(cues: list[Cue]) -> list[Phrase]:
    phrases: list[Phrase] = []
    has_name_lines = _has_name_lines(cues)
    for cue in cues:
        if has_name_lines and len(cue.lines) > 1:
            cue = cue._replace(speaker=cue.lines[0], lines=cue.lines[1:])
        phrases += _voiced_lines(cue)
    if not any(phrase.speaker for phrase in phrases):
        phrases = _with_named_speakers(phrases)
    phrases = _joined_within_cues(phrases)
    return _without_repeats(phrases) if _is_rolling(phrases) else phrases


def _has_name_lines(cues: list[Cue]) -> bool:
    """Whether each cue's first line is its speaker, as in the older exports of Teams."""
    names = Counter(cue.lines[0] for cue in cues if len(cue.lines) > 1 and not cue.speaker)
    if names.total() < 0.9 * len(cues) or not all(map(_is_name, names)):
        return False
    return len(names) < names.total() or all(" " in name for name in names)


def _is_name(text: str) -> bool:
    words = text.split()
    if len(words) > _NAME_WORDS or not text[0].isalpha() or text[-1] in ".,!?" or ":" in text:
        return False
    return not words[0].islower() and not words[-1].islower()


def _voiced_lines(cue: Cue) -> Iterator[Phrase]:
    speaker = cue.speaker
    for line in cue.lines:
        # The split gives words and names in turn.
        for number, piece in enumerate(_VOICE.split(line)):
            plain = _plain(piece)
            if number % 2:
                speaker = plain
            elif plain:
                yield Phrase(plain, speaker, cue)


def _plain(markup: str) -> str:
    return single_spaced(html.unescape(_MARKUP.sub("", markup)))


def _with_named_speakers(phrases: list[Phrase]) -> list[Phrase]:
    """Take "Ana Silva: " in front of the words for the speaker, as Zoom and many subtitles mean it."""
    matches = [_NAMED.fullmatch(phrase.words) for phrase in phrases]
    names = Counter(match["name"] for match in matches if match)
    cue_count = len({phrase.cue.first_line for phrase in phrases})
    is_usual = names.total() > cue_count / 2
    speakers = {name for name, count in names.items() if _is_speaker(name, count, is_usual=is_usual)}
    named: list[Phrase] = []
    speaker = ""
    for phrase, match in zip(phrases, matches, strict=True):
        if match and match["name"] in speakers:
            speaker = match["name"].strip()
            phrase = phrase._replace(words=match["words"])
        elif phrase.words.startswith(_NEW_VOICE):
            speaker = ""
        named.append(phrase._replace(speaker=speaker))
    return named


def _is_speaker(name: str, count: int, *, is_usual: bool) -> bool:
    """A lone "Remember: " among unnamed cues is only a word with a colon."""
    if is_usual:
        return count > 1 or _is_name(name)
    return _is_name(name) and (count > 1 or name.isupper())


def _joined_within_cues(phrases: list[Phrase]) -> list[Phrase]:
    groups: list[list[Phrase]] = []
    for phrase in phrases:
        if groups and groups[-1][0].cue is phrase.cue and groups[-1][0].speaker == phrase.speaker:
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return [group[0]._replace(words=" ".join(phrase.words for phrase in group)) for group in groups]


def _is_rolling(phrases: list[Phrase]) -> bool:
    """Whether many cues begin with what the one before ended with. Elsewhere a repeat was really said twice."""
    overlaps = [_overlap(earlier, later) for earlier, later in itertools.pairwise(phrases)]
    repeats = [overlap for overlap in overlaps if overlap]
    has_several_words = any(" " in repeat or not repeat.isascii() for repeat in repeats)
    return has_several_words and len(repeats) >= len(overlaps) / 3


def _without_repeats(phrases: list[Phrase]) -> list[Phrase]:
    fresh = phrases[:1]
    for earlier, later in itertools.pairwise(phrases):
        words = later.words.removeprefix(_overlap(earlier, later)).strip()
        if words:
            fresh.append(later._replace(words=words))
    return fresh


def _overlap(earlier: Phrase, later: Phrase) -> str:
    """The start of a phrase that only repeats the end of the one before it."""
    if earlier.speaker != later.speaker or earlier.cue.end is None:
        return ""
    if later.cue.start - earlier.cue.end > _ROLLING_GAP_SECONDS:
        return ""
    words = later.words.split(" ", _MAX_OVERLAP_WORDS)
    first_line = _plain(later.cue.lines[0])
    for count in range(len(words), 0, -1):
        start = " ".join(words[:count])
        # A word or two may meet by chance, but not a whole line.
        is_enough = count >= _LEAST_OVERLAP_WORDS or start in (earlier.words, later.words, first_line)
        if is_enough and f" {earlier.words}".endswith(f" {start}"):
            return start
    return ""
