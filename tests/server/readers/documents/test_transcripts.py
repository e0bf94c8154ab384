"""Transcripts: whole sentences, each with its speaker and time."""

import pytest
from made_files import document_of_bytes


def sentences(name, text):
    document = document_of_bytes(name, text, split="lines", text_split="lines")
    places = map(document.place, range(len(document.texts)))
    return [(place.get("time"), place.get("section"), text) for place, text in zip(places, document.texts, strict=True)]


def captions(*texts, seconds=2):
    """SRT, with a cue for each text."""
    cues = []
    for number, text in enumerate(texts):
        minute, second = divmod(number * seconds, 60)
        cues.append(f"{number + 1}\n00:{minute:02}:{second:02},000 --> 00:{minute:02}:{second + 1:02},900\n{text}\n\n")
    return "".join(cues)


EXPORTS = {
    "teams.vtt": """WEBVTT

NOTE made by a program

7f3a/12-0
00:00:01.000 --> 00:00:02.000 align:start
<v Ana Silva>We prune in winter,</v>

NOTE checked

7f3a/12-1
00:02.000 --> 00:04.000
<v Ana Silva>before the
<i>sap</i> rises.</v>

01:00:05.000 --> 01:00:06.000
<v.loud Ben Okafor>Pears &amp; plums too?
""",
    "zoom.vtt": """WEBVTT

1
00:00:01.000 --> 00:00:02.000
Ana Silva: We prune in winter,

2
00:00:02.000 --> 00:00:04.000
Ana Silva: before the sap rises.

3
01:00:05.000 --> 01:00:06.000
Ben Okafor: Pears & plums too?
""",
    "zoom.txt": """[Ana Silva] 00:00:01
We prune in winter,

[Ana Silva] 00:00:02
before the sap rises.

[Ben Okafor] 01:00:05
Pears & plums too?
""",
    "teams.txt": """Ana Silva   0:01
We prune in winter, before the sap rises.
Ben Okafor   1:00:05
Pears & plums too?
""",
    "older teams.txt": """0:0:1.0 --> 0:0:2.0
Ana Silva
We prune in winter,
0:0:2.0 --> 0:0:4.0
Ana Silva
before the sap rises.
1:0:5.0 --> 1:0:6.0
Ben Okafor
Pears & plums too?
""",
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_export_gives_the_same_sentences(name, encoding):
    assert sentences(name, EXPORTS[name].replace("\n", "\r\n").encode(encoding)) == [
        ("00:00:01", "Ana Silva", "We prune in winter, before the sap rises."),
        ("01:00:05", "Ben Okafor", "Pears & plums too?"),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "0:00\nAsk Dr.\n0:02\nSilva. She knows\n0:04\nit all.\n"),
        ("a.sbv", "0:00:00.000,0:00:02.000\nAsk Dr.\n\n0:00:02.000,0:00:04.000\nSilva. She knows it all.\n"),
        ("a.txt", "[00:00.000 --> 00:02.000]  Ask Dr.\n[00:02.000 --> 00:04.000]  Silva. She knows it all.\n"),
        ("a.srt", captions("{\\an8}Ask Dr.", "Silva. She knows", "♪", "<b>it all.</b>").replace("♪", "")),
    ],
)
def test_a_sentence_starts_at_the_cue_of_its_first_word(name, text):
    assert sentences(name, text) == [("00:00:00", None, "Ask Dr. Silva."), ("00:00:02", None, "She knows it all.")]


@pytest.mark.parametrize(
    "cues",
    [
        (" \nso<00:00:01.000><c> today</c>", "so today\n ", "so today\nwe prune", "we prune\n ", "we prune\nthe trees"),
        ("so today", "so today we prune", "so today we prune the trees"),
    ],
    ids=["rolling", "growing"],
)
def test_captions_that_repeat_are_read_once(cues):
    assert document_of_bytes("a.srt", captions(*cues)).texts == ["so today we prune the trees"]


def test_what_was_said_twice_stays_and_so_do_a_number_and_a_colon():
    said = ("Come here now.", "Come here now.", "Remember: it was", "1984", "when we met.", "So it was.")
    assert document_of_bytes("a.srt", captions(*said)).texts == [" ".join(said)]


def test_a_passage_is_whole_sentences_and_ends_at_a_pause():
    cues = [half for n in range(20) for half in (f"Tree {n} is pruned", "late in the winter.")]
    document = document_of_bytes("a.srt", captions(*cues))
    assert " ".join(document.texts) == " ".join(cues)
    assert [text[-7:] for text in document.texts] == ["winter."] * 3
    assert document.place(1) == {"line": 66, "end_line": 127, "time": "00:00:32"}
    assert len(document_of_bytes("a.srt", captions("One.", "Two.", seconds=10)).texts) == 2


def test_speech_without_full_stops_is_cut_between_cues():
    cues = [f"and then we prune tree {n}" for n in range(40)]
    texts = document_of_bytes("a.srt", captions(*cues)).texts
    assert " ".join(texts) == " ".join(cues)
    assert all(text.startswith("and then") and len(text) <= 320 for text in texts)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            captions("ANA: Yes.", ">> Who knows?", "Nobody."),
            [("ANA", "Yes."), (None, ">> Who knows?"), (None, "Nobody.")],
        ),
        (
            captions("Come here.\nNow.", "Come here.\nPlease.", seconds=9),
            [(None, "Come here."), (None, "Now."), (None, "Come here."), (None, "Please.")],
        ),
        (captions("We go home.", "We go home.", seconds=9), [(None, "We go home.")] * 2),
        (captions("冬に枝を", "切ります。"), [(None, "冬に枝を切ります。")]),
        ("[Ana] 10:00:01\nYes.\n[Ben] 10:00:05\nNo.", [("Ana", "Yes."), ("Ben", "No.")]),
        ("0:00\nIt was\n1984\n0:02\nthen.", [(None, "It was 1984 then.")]),
    ],
    ids=["new voice", "no names", "after a pause", "Japanese", "clock times", "a number"],
)
def test_who_says_what(text, said):
    assert [(speaker, words) for _, speaker, words in sentences("a.txt", text)] == said


def test_a_passage_has_one_speaker_and_two_lines_of_a_cue_roll_together():
    assert document_of_bytes("a.srt", captions("Ana: Yes.", "Ben: No.")).texts == ["Yes.", "No."]
    rolling = captions("a b\nc d", "a b\nc d\ne f", "c d\ne f\ng h")
    assert document_of_bytes("a.srt", rolling).texts == ["a b c d e f g h"]


def test_a_speaker_is_in_the_text_only_for_a_search():
    assert document_of_bytes("a.vtt", EXPORTS["zoom.vtt"], searching=True).texts[1] == "Ben Okafor: Pears & plums too?"
    assert document_of_bytes("a.vtt", EXPORTS["zoom.vtt"]).texts[1] == "Pears & plums too?"


@pytest.mark.parametrize(
    "text",
    [
        "Welcome 9:00\nIn the hall.\nLunch 12:00\nIn the yard.\nTalks 14:00\nUpstairs.",
        "0:30\nfast\n0:20\nfaster\n0:10\nfastest",
        "0:10\n0:20\n0:30\n0:40\nwere the laps",
        "00:00:01 started\n00:00:02 stopped",
        "we meet at 0:10\nor so\nwe meet at 0:20\nor so",
    ],
    ids=["agenda", "results", "laps", "log", "prose"],
)
def test_other_text_with_times_is_no_transcript(text):
    assert document_of_bytes("a.txt", text).texts == [text]
