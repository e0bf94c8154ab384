"""Word's automatic numbers and hidden text, and RTF."""

import pytest
from made_files import content_of_bytes, document_of_bytes, printed, zipped

from mcp_local_semantics.server.readers.documents.numerals import numeral

SPACE = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def word_file(body, numbering="", styles="", **parts):
    relation = '<Relationships><Relationship Type="x/officeDocument" Target="/word/main.xml"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": relation,
            "word/main.xml": f"<document {SPACE}><body>{body}</body></document>",
            "word/numbering.xml": f"<numbering {SPACE}>{numbering}</numbering>",
            "word/styles.xml": f"<styles {SPACE}>{styles}</styles>",
        }
        | {f"word/{name}.xml": f"<part {SPACE}>{xml}</part>" for name, xml in parts.items()}
    )


def level(depth, style, template, more=""):
    return f'<lvl ilvl="{depth}"><start val="1"/><numFmt val="{style}"/><lvlText val="{template}"/>{more}</lvl>'


def in_list(number, depth):
    return f'<numPr><ilvl val="{depth}"/><numId val="{number}"/></numPr>'


def paragraph(properties, text="x"):
    return f"<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>"


def instance(number, definition, more=""):
    return f'<num numId="{number}"><abstractNumId val="{definition}"/>{more}</num>'


RESTART = '<lvlOverride ilvl="0"><startOverride val="7"/></lvlOverride>'
NUMBERING = "".join(
    [
        '<abstractNum abstractNumId="0">',
        level(0, "decimal", "%1.", '<pStyle val="Article"/>'),
        level(1, "decimal", "%1.%2", '<pStyle val="Clause"/>'),
        level(2, "lowerLetter", "(%3)"),
        level(3, "lowerRoman", "%4", '<lvlRestart val="1"/>'),
        '</abstractNum><abstractNum abstractNumId="1">',
        level(0, "upperRoman", "Part %1"),
        level(1, "decimal", "%1.%2", "<isLgl/>"),
        level(2, "bullet", "o"),
        level(3, "koreanLegal", "%4"),
        '</abstractNum><abstractNum abstractNumId="2"><numStyleLink val="Legal"/></abstractNum>',
        instance(1, 0),
        instance(2, 0),
        instance(3, 0, RESTART),
        instance(4, 1),
        instance(5, 2),
        instance(6, 0, f'<lvlOverride ilvl="0">{level(0, "upperLetter", "%1)")}</lvlOverride>'),
    ]
)
STYLES = """
    <style styleId="Legal"><pPr><numPr><numId val="1"/></numPr></pPr></style>
    <style styleId="Article"><name val="heading 1"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
    <style styleId="Clause"><pPr><numPr><numId val="1"/></numPr></pPr></style>
    <style styleId="Derived"><basedOn val="Clause"/></style>
    <style styleId="Loop"><basedOn val="Loop"/></style>
    <style styleId="Unseen"><rPr><vanish/></rPr></style>
"""


@pytest.mark.parametrize(
    ("entries", "labels"),
    [
        ("10 11 12 12 11 12 10 11", "1. 1.1 (a) (b) 1.2 (a) 2. 2.1"),
        ("10 20 40 10", "1. 2. Part I 3."),
        ("10 30 31 30", "1. 7. 7.1 8."),
        ("11 10", "1.1 2."),
        ("10 13 11 13 10 13", "1. i 1.2 ii 2. i"),
        ("40 40 41 42", "Part I Part II 2.1"),
        ("10 50 60", "1. 2. C)"),
        ("00 90 18", ""),
    ],
    ids=["levels", "continued", "restarted", "passed over", "own restart", "legal", "linked", "no list"],
)
def test_numbers_are_counted_as_word_counts_them(entries, labels):
    """Each entry is a list and a level."""
    body = "".join(paragraph(in_list(*entry)) for entry in entries.split())
    assert printed(".docx", word_file(body, NUMBERING, STYLES)).replace("x", "").split() == labels.split()


def test_words_that_are_struck_through_are_marked():
    struck = "<r><rPr><strike/></rPr><t>no</t></r><r><rPr><dstrike/></rPr><t>t</t></r>"
    body = f'<p><r><t>It is </t></r>{struck}<r><rPr><strike val="0"/></rPr><t> liable</t></r></p>'
    assert printed(".docx", word_file(body)).strip() == "It is ~~not~~ liable"


def test_numbers_come_through_styles_and_tables_but_not_from_what_is_deleted():
    body = "".join(
        [
            paragraph('<pStyle val="Article"/>', "Rent"),
            paragraph('<pStyle val="Derived"/>', "It is due monthly."),
            '<p><pPr><pStyle val="Clause"/><rPr><del/></rPr></pPr><del><r><delText>Gone.</delText></r></del></p>',
            paragraph('<pStyle val="Clause"/><numPr><numId val="0"/></numPr>', "An aside."),
            paragraph('<pStyle val="Loop"/>', "Another."),
            "<tbl><tr><tc>" + paragraph('<pStyle val="Clause"/>', "Heating.") + "</tc></tr></tbl>",
        ]
    )
    wanted = ["# 1. Rent", "1.1 It is due monthly.", "An aside.", "Another.", "| 1.2 Heating. |"]
    assert printed(".docx", word_file(body, NUMBERING, STYLES)).split("\n\n") == wanted


def test_an_unknown_style_of_number_is_given_in_digits_with_a_note():
    content = content_of_bytes(".docx", word_file(paragraph(in_list(4, 3)), NUMBERING))
    assert content.printed() == "1 x"
    assert "in digits" in content.notes[0]


@pytest.mark.parametrize(
    ("number", "style", "text"),
    [
        (28, "lowerLetter", "bb"),
        (1994, "upperRoman", "MCMXCIV"),
        (7, "decimalZero", "07"),
        (112, "ordinal", "112th"),
        (22, "ordinalText", "Twenty-second"),
        (40, "ordinalText", "Fortieth"),
        (13, "cardinalText", "Thirteen"),
        (21, "chineseCounting", "二十一"),
        (3, "decimalEnclosedCircle", "③"),
        (10**9, "lowerLetter", "1000000000"),
    ],
)
def test_each_style_of_number(number, style, text):
    assert numeral(number, style) == text


def test_a_paragraph_may_set_its_own_level_of_heading():
    body = paragraph('<outlineLvl val="1"/>', "Rent") + paragraph(
        '<pStyle val="Article"/><outlineLvl val="9"/>', "Text"
    )
    assert printed(".docx", word_file(body, styles=STYLES)) == "## Rent\n\nText"


def test_hidden_text_is_left_out_with_a_note():
    body = (
        "<p><r><t>one </t></r><r><rPr><vanish/></rPr><t>secret </t></r>"
        '<r><rPr><rStyle val="Unseen"/></rPr><t>secret </t></r><r><rPr><vanish val="0"/></rPr><t>two</t></r></p>'
    )
    body += paragraph('<pStyle val="Unseen"/>', "secret")
    content = content_of_bytes(".docx", word_file(body, styles=STYLES))
    assert content.printed() == "one two"
    assert "hidden" in content.notes[0]


def test_text_boxes_equations_notes_and_headers_are_read_once():
    box = f"<txbxContent>{paragraph('', 'boxed')}</txbxContent>"
    fraction = "<f><num><r><t>a</t></r></num><den><r><t>b</t></r></den></f>"
    body = f"<p><r><t>see</t><tab/><Choice>{box}</Choice><Fallback>{box}</Fallback></r>{fraction}</p><altChunk/>"
    top = paragraph("", "top")
    content = content_of_bytes(".docx", word_file(body, footnotes=paragraph("", "note"), header1=top, header2=top))
    assert content.printed().split("\n\n") == ["see a/b", "boxed", "# Footnotes", "note", "# Page header", "top"]
    assert "inserted" in content.notes[0]


def test_a_transcript_that_teams_saved_as_a_document_has_speakers_and_times():
    turn = "<p><r><br/><t>{}   </t></r><r><t>{}</t><br/><t>{}</t></r></p>".format
    body = paragraph("", "Weekly meeting") + turn("Ana Silva", "0:03", "Shall we?") + turn("Ben", "1:02:03", "Yes.")
    document = document_of_bytes("a.docx", word_file(body), searching=True)
    assert document.texts == ["Weekly meeting", "Ana Silva: Shall we?", "Ben: Yes."]
    assert document.places["time"] == [None, "00:00:03", "01:02:03"]
    assert printed(".docx", word_file(body)).split("\n")[document.places["line"][2] - 1] == "Ben: Yes."


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (r"caf\'e9 \u8364?5 \{a\}\\ \ldblquote b\rdblquote", "café €5 {a}\\ “b”"),
        (r"\uc2\u26085\'93\'fa\uc0\u26412 \uc1\u-10179?\u-8704?", "日本😀"),
        (r"\ansicpg1252 Да {\'e9}", "Да é"),
        (r"\ansicpg1251 \'c4\'e0", "Да"),
        (r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset128 Gothic;}}{\f1 \'93\'fa\'96\'7b} \'e9", "日本 é"),
        ("one\\\ntwo wo\r\nrds", "one\n\ntwo words"),
        (r"{\info{\title No}}{\*\unknown no}{\pict\bin3 }}}00ff}yes{\deleted  no}", "yes"),
        (r"{\field{\*\fldinst HYPERLINK x}{\fldrslt link}} {\upr{no}{\*\ud{yes}}}", "link yes"),
        (r"{\stylesheet{\s2 heading 2;}}\s2 Top\par\pard text\par\outlinelevel0 Next", "## Top\n\ntext\n\n# Next"),
        (r"{\listtext 4.2\tab}Clause", "4.2 Clause"),
        (r"\intbl a\par b\cell c\cell\row\intbl d\cell\row\pard after", "| a b | c |\n| d |\n\nafter"),
        (r"a{\*\footnote\pard note} b{\header top}", "a b\n\n# Footnotes\n\nnote\n\n# Page header\n\ntop"),
        (r"{\shp{\*\shpinst{\sp no}{\shptxt boxed}}{\shprslt again}}", "# Text boxes\n\nboxed"),
    ],
    ids=range(13),
)
def test_rtf_reads_as_it_is_shown(rtf, text):
    content = content_of_bytes(".rtf", rf"{{\rtf1 {rtf}}}")
    assert (content.printed(), content.notes) == (text, [])


@pytest.mark.parametrize(
    ("rtf", "texts", "note"),
    [
        (r"{\rtf1 shown{\v  secret}}", ["shown"], "hidden"),
        (r"{\rtf1 the first half", ["the first half"], "ends too early"),
        (r"{\rtf1\ansicpg65001 a\'ff}", ["a\ufffd"], "could not be decoded"),
        (r"{\rtf1{\pict 00}}", [], "OCR"),
        (r"{\rtf1" + "{" * 3000, [], "nested too deeply"),
    ],
    ids=range(5),
)
def test_rtf_says_what_is_missing_under_any_ending(rtf, texts, note):
    document = document_of_bytes("a.doc", rtf)
    assert document.texts == texts
    assert note in document.notes[0]
