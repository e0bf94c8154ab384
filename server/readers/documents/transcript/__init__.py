"""Transcripts and subtitles: whole sentences with their speaker and time, however the captions cut them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ....text.wording import without_colours
from ... import text
from ...content import Block, Content, Source
from ...decoding import decode
from ...passages import PROSE_CUTS, pack
from ...passages.prose import PASSAGE_BYTES
from .. import markdown
from .cues import Cue, cues_of
from .phrases import Phrase, phrases_of

_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[.!?][\"')\]])\s+(?![a-z])|(?<=[。！？؟।])\s*")
_SENTENCE_END = re.compile(r"[.!?。！？؟।♪][\"')\]”»]?$")
_TITLE_END = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|[A-Z])\.$")
_UNSPACED_SCRIPT = re.compile(r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_MAX_SENTENCE_BYTES = 2 * PASSAGE_BYTES
_PAUSE_SECONDS = 5.0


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


@dataclass
class _Sentence:
    text: str
    speaker: str
    first: Cue
    last: Cue


def speech_blocks(cues: list[Cue]) -> Iterator[Block]:
    """A block for each passage, with a sentence on each line."""
    passage: list[_Sentence] = []
    size = 0
    for sentence in _sentences(phrases_of(cues)):
        sentence_size = len(sentence.text.encode()) + 1
        if passage and (size + sentence_size > PASSAGE_BYTES or _is_apart(passage[-1], sentence)):
            yield _block(passage)
            passage = []
            size = 0
        passage.append(sentence)
        size += sentence_size
    if passage:
        yield _block(passage)


def _sentences(phrases: list[Phrase]) -> list[_Sentence]:
    # Automatic captions have no full stops, so only their length can end a sentence.
    is_punctuated = 20 * sum(bool(_SENTENCE_END.search(phrase.words)) for phrase in phrases) >= len(phrases)
    most_bytes = _MAX_SENTENCE_BYTES if is_punctuated else PASSAGE_BYTES
    sentences: list[_Sentence] = []
    for phrase in phrases:
        for words in _pieces(phrase.words, most_bytes):
            piece = _Sentence(words, phrase.speaker, phrase.cue, phrase.cue)
            if sentences and _goes_on(sentences[-1], piece, most_bytes):
                sentences[-1].text = _joined(sentences[-1].text, words)
                sentences[-1].last = phrase.cue
            else:
                sentences.append(piece)
    return [sentence for sentence in sentences if any(map(str.isalnum, sentence.text))]


def _pieces(words: str, most_bytes: int) -> Iterator[str]:
    for sentence in _SENTENCE_GAP.split(words):
        for start, end in pack(sentence, (0, len(sentence)), most_bytes, PROSE_CUTS):
            yield sentence[start:end]


def _goes_on(sentence: _Sentence, piece: _Sentence, most_bytes: int) -> bool:
    if sentence.speaker != piece.speaker or len((sentence.text + piece.text).encode()) >= most_bytes:
        return False
    ending = sentence.text[-8:]
    if _TITLE_END.search(ending) or (ending.endswith("...") and not piece.text[0].isupper()):
        return True
    if _SENTENCE_END.search(ending):
        return False
    return piece.text[0].islower() or not _is_apart(sentence, piece)


def _is_apart(earlier: _Sentence, later: _Sentence) -> bool:
    """Whether another speaker or a pause comes between them."""
    if earlier.speaker != later.speaker:
        return True
    if earlier.last.end is None:
        # Teams and Zoom start a new paragraph after a pause, and say no more of it.
        return bool(later.speaker) and later.first is not earlier.last
    return later.first.start - earlier.last.end > _PAUSE_SECONDS


def _joined(left: str, right: str) -> str:
    if _UNSPACED_SCRIPT.match(left[-1]) and _UNSPACED_SCRIPT.match(right):
        return left + right
    return f"{left} {right}"


def _block(sentences: list[_Sentence]) -> Block:
    return Block(
        "\n".join(sentence.text for sentence in sentences),
        "speech",
        lines=[(sentence.first.first_line, sentence.last.last_line) for sentence in sentences],
        speaker=sentences[0].speaker,
        times=[_clock(sentence.first.start) for sentence in sentences],
    )


def _clock(time: float) -> str:
    minutes, seconds = divmod(int(time), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}"
