"""PDF, Office, mail, web pages and notebooks. Every file here is built by the test."""

import io
import json
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pyarrow
import pyarrow.parquet
import pypdfium2
import pytest
from docx.enum.style import WD_STYLE_TYPE
from lxml import etree
from made_files import content_of_bytes, document_of_bytes, printed, saved, zipped
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from mcp_local_semantics.server import limits
from mcp_local_semantics.server.items import index
from rig import command, in_memory, over_stdio, sabotaged


def pdf(*pages, **options):
    def save(data):
        canvas = Canvas(data, **options)
        for page in pages:
            for x, y, text in page:
                canvas.drawString(x, y, text)
            canvas.rect(5, 5, 5, 5)
            canvas.showPage()
        canvas.save()

    return saved(save)


def word():
    document = docx.Document()
    document.add_heading("Leave", 1)
    document.add_heading("Parents", 2)
    document.add_table(1, 2).cell(0, 1).text = "docx needle"
    return saved(document.save)


def slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Opening"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Plan"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "pptx needle"
    slide.notes_slide.notes_text_frame.text = "said aloud"
    return saved(deck.save)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def mail(subject, body):
    message = EmailMessage()
    message["Subject"] = subject
    message["From"] = "billing@example.org"
    message.set_content(body, cte="base64", charset="latin-1")
    message.add_attachment(b"\0" * 500, "application", "pdf", filename="bill.pdf")
    return message.as_bytes()


def opendocument(kind, body, before=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
    )
    content = f"{before}<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    members = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "META-INF/manifest.xml": "<manifest/>"}
    return zipped(members | {"content.xml": content})


def epub(**more):
    package = (
        '<package><manifest><item id="a" href="a%20b.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>'
    )
    container = '<container><rootfiles><rootfile full-path="book/p.opf"/></rootfiles></container>'
    return zipped(
        {"META-INF/container.xml": container, "book/p.opf": package, "book/a b.xhtml": "<h1>One</h1><p>epub needle"}
        | more
    )


ODT = '<office:text><text:h text:outline-level="1">Top</text:h><text:p>odt<text:s/>needle</text:p></office:text>'
ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
ODS_ROWS = "".join(f"<table:table-row>{ODS_CELL.format(name)}</table:table-row>" for name in ("body", "ods needle"))
ODS = f'<office:spreadsheet><table:table table:name="S">{ODS_ROWS}</table:table></office:spreadsheet>'
CELLS = [
    {"cell_type": "markdown", "source": ["# Churn"]},
    {
        "cell_type": "code",
        "source": ["plot()"],
        "outputs": [{"data": {"image/png": "QUJD" * 900}}, {"text": ["ipynb needle"]}],
    },
]
MBOX = b"".join(
    b"From a@example.org Thu Jan  1 00:00:00 2026\n" + mail(name, f"{name} needle") + b"\n" for name in ("x", "mbox")
)
FILES = {
    "pdf": (pdf([(70, 700, "first page")], [(70, 700, "pdf nee-"), (70, 686, "dle")]), {"page": 2}),
    "docx": (word(), {"section": "Leave > Parents"}),
    "odt": (opendocument("text", ODT), {"section": "Top"}),
    "epub": (epub(), {"section": "One"}),
    "PPTX": (slides(), {"slide": 2, "section": "Plan"}),
    "xlsx": (
        workbook(A=[["body"], ["x"]], B=[["Title"], [], ["id", "body"], [1, "xlsx needle"]]),
        {"sheet": "B", "row": 1, "line": 4},
    ),
    "ods": (opendocument("spreadsheet", ODS), {"sheet": "S", "line": 2}),
    "parquet": (
        saved(lambda data: pyarrow.parquet.write_table(pyarrow.table({"body": ["x", "parquet needle"]}), data)),
        {"row": 2},
    ),
    "eml": (mail("Größe", "eml needle é"), {"section": "Größe (from billing@example.org)"}),
    "mbox": (MBOX, {"row": 2, "section": "mbox (from billing@example.org)"}),
    "html": (
        b"<script>html needle html</script>\n<h1>Help &amp; more</h1>\n<p>html <b>nee</b>dle",
        {"section": "Help & more", "end_line": 3},
    ),
    "ipynb": (json.dumps({"cells": CELLS}, indent=1).encode(), {"cell": 2}),
    "json": (b'{"a": {"b": "json\\u0020needle"}}', {"line": 1}),
}
UNREADABLE = {
    "scan.pdf": (pdf([]), "to read it by OCR, install"),
    "locked.pdf": (pdf([(70, 700, "secret")], encrypt="sesame"), "has a password"),
    "cut.docx": (word()[:900], "is damaged"),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(900), "save it as DOCX or PDF"),
}


@pytest.fixture(scope="module")
def office(caller):
    for ending, (content, _) in FILES.items():
        caller.write(f"office/file.{ending}", content)
    for name, (content, _) in UNREADABLE.items():
        caller.write(f"office/{name}", content)
    return caller


@pytest.mark.parametrize("ending", FILES)
async def test_each_format_gives_its_text_at_its_place(office, ending):
    hit = (await office.search(f"{ending} needle", paths=["office"]))["result"][0]
    assert f"{ending.lower()} needle" in hit["text"]
    assert (FILES[ending][1] | {"path": f"office/file.{ending}"}).items() <= hit.items()


async def test_what_cannot_be_read_is_named_with_its_cause(office):
    answer = await office.search("said aloud", paths=["office"], k=50, max_chars=80_000)
    for name, (_, cause) in UNREADABLE.items():
        assert cause in answer["note"].partition(name)[2].partition("office/")[0]
    assert answer["result"][0]["slide"] == 2
    assert "bill.pdf" in answer["note"]
    assert "QUJD" not in str(answer)


def test_columns_come_in_reading_order_and_a_template_stays_code():
    rows = [
        (x, 700 - 14 * n, f"{side} line {n} of a column of prose")
        for n in range(9)
        for x, side in ((60, "left"), (320, "right"))
    ]
    text = printed(".pdf", pdf(rows))
    assert text.index("left line 8") < text.index("right line 0")
    assert printed(".html", b"<p>{% if user %}Hello{% endif %}</p>") == "<p>{% if user %}Hello{% endif %}</p>"


def test_a_mail_keeps_the_text_after_a_picture():
    message = EmailMessage()
    message.set_content("before")
    message.add_attachment(b"\0", "image", "png", disposition="inline")
    message.add_attachment("after", disposition="inline")
    assert printed(".eml", message.as_bytes()).endswith("before after")


def test_a_mail_whose_plain_part_is_a_stub_is_read_from_its_page():
    for plain, wanted in (
        ("View this in a browser.", "The page says"),
        ("The plain part says all of it, too.", "plain"),
    ):
        message = EmailMessage()
        message["Cc"] = "copy@example.org"
        message.set_content(plain)
        message.add_alternative("<p>The page says that your order has left our warehouse.", subtype="html")
        text = printed(".eml", message.as_bytes())
        assert wanted in text
        assert text.count("says") == 1
        assert "copy@example.org" in text


@pytest.mark.parametrize(
    ("left", "right", "whole"),
    [
        ("informa-", "tion", "information"),
        ("INTER-", "NATIONAL", "INTERNATIONAL"),
        ("AB-", "1234", "AB-1234"),
        ("2020-", "2024", "2020-2024"),
        ("anti-", "Irish", "anti-Irish"),
        ("self-", "employed", "self-employed"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_where_it_belongs_to_the_word(left, right, whole):
    lines = [(60, 700, f"The self-employed read about {left}"), (60, 686, f"{right} in the morning.")]
    assert f"about {whole} in" in printed(".pdf", pdf(lines))


def test_a_chart_gives_its_title_series_and_categories():
    deck = pptx.Presentation()
    data = CategoryChartData()
    data.categories = ["Norway", "Chile"]
    data.add_series("Salmon", [1, 2])
    chart = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data).chart
    chart.chart_title.text_frame.text = "Exports"
    assert printed(".pptx", saved(deck.save)).split() == "Exports | Salmon | Norway 1 | Chile 2 |".split()


def test_a_turned_page_is_whole_and_a_ruled_table_stays_in_rows():
    def page(turn, is_ruled):
        def save(data):
            canvas = Canvas(data, pagesize=(842, 595))
            for n in range(9):
                canvas.drawString(40, 500 - 20 * n, f"problem {n} is told in a sentence of some length")
                canvas.drawString(480, 500 - 20 * n, f"remedy {n} is told in a sentence that runs to its end{n}")
                canvas.line(30, 495 - 20 * n, 800 if is_ruled else 31, 495 - 20 * n)
            canvas.save()

        document = pypdfium2.PdfDocument(saved(save))
        document[0].set_rotation(turn)
        return printed(".pdf", saved(document.save))

    turned = page(90, is_ruled=False)
    ruled = page(0, is_ruled=True)
    assert turned.index("problem 8") < turned.index("remedy 0")
    assert "end8" in turned
    assert ruled.index("remedy 0") < ruled.index("problem 1")


def test_a_filled_form_is_read_and_a_stamped_scan_is_named():
    def save(data):
        canvas = Canvas(data)
        canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 595, 842)
        canvas.drawString(60, 20, "Scanned with a phone")
        canvas.acroForm.textfield(name="reason", value="Burst pipe", x=60, y=700)
        canvas.save()

    content = content_of_bytes(".pdf", saved(save))
    assert "reason: Burst pipe" in content.printed()
    assert "OCR" in content.notes[0]


def test_word_knows_derived_headings_powers_and_text_that_only_looks_like_a_heading():
    document = docx.Document()
    document.styles.add_style("Clause", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Heading 2"]
    document.add_paragraph("Payment", "Clause")
    paragraph = document.add_paragraph("# of seats: 10")
    for text, is_raised in (("6", True), (" on the 1", False), ("st", True)):
        paragraph.add_run(text).font.superscript = is_raised
    assert printed(".docx", saved(document.save)) == "## Payment\n\n # of seats: 10^6 on the 1st"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p hidden>old</p><p>new</p><div hidden=until-found>more</div>", "new\n\nmore"),
        ("<p hidden>left open<p>new", "left open\n\nnew"),
        ("<table><tr><td><p>Gold</p></td><td><div>30</div></td></tr></table>", "| Gold | 30"),
        ("<a>Home</a><a>Prices</a> of <b>ship</b>&shy;ping", "Home Prices of shipping"),
        ("<p>one <![odd]>two <a <b", "one two <a <b"),
        ("<pre># a\n  b</pre>", " # a\n   b"),
    ],
)
def test_a_page_as_a_reader_sees_it(html, text):
    assert printed(".html", html.encode()) == text


def test_a_mail_names_every_part_that_is_not_read_and_reads_windows_signs():
    message = EmailMessage()
    message.set_content("€5".encode("cp1252"), "text", "plain", params={"charset": "iso-8859-1"})
    message.add_attachment(b"%PDF", "application", "pdf", disposition="inline", filename="bill.pdf")
    content = content_of_bytes(".eml", message.as_bytes())
    assert "€5" in content.printed()
    assert "bill.pdf" in content.notes[0]


def test_a_slide_gives_the_shapes_that_are_wrapped_for_newer_programs():
    deck = pptx.Presentation()
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9)
    box.text = "wrapped words"
    kind = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    wrapper = etree.SubElement(box.element.getparent(), kind + "AlternateContent")
    etree.SubElement(wrapper, kind + "Choice").append(box.element)
    assert printed(".pptx", saved(deck.save)) == "wrapped words"


def test_no_entity_is_resolved(tmp_path):
    (tmp_path / "private").write_text("private words")
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert printed(".odt", opendocument("text", "<office:text><text:p>a &e;</text:p></office:text>", entity)) == "a"


@pytest.mark.slow
async def test_a_document_is_parsed_once_and_text_prints_its_lines(folder, monkeypatch):
    async with in_memory(folder) as caller:
        paths = [caller.write("a.pdf", FILES["pdf"][0])]
        hit = (await caller.search("needle", paths=paths, match="keywords"))["result"][0]
    assert command(folder, "text", "a.pdf").stdout.split("\n")[hit["line"] - 1] == hit["text"]
    monkeypatch.setattr(index, "read_in_processes", None)
    async with in_memory(folder) as caller:
        assert (await caller.search("needle", paths=["a.pdf"], match="keywords"))["result"][0] == hit


@pytest.mark.slow
async def test_a_parser_that_crashes_or_swells_costs_that_file_alone(folder):
    (folder / "strict-parsers").touch()
    async with over_stdio(folder, **sabotaged(folder)) as caller:
        for name in ("crash", "swell"):
            caller.write(f"{name}.html", f"<p>!{name}")
        bomb = bytearray(zipped({"word/document.xml": "x"}))
        size = bomb.rindex(b"PK\x01\x02") + 24
        bomb[size : size + 4] = (limits.UNPACKED_BYTES + 1).to_bytes(4, "little")
        caller.write("bomb.docx", bytes(bomb))
        caller.write("fine.txt", "fine")
        caller.write("fine.ipynb", json.dumps({"cells": [{"source": "fine too"}]}))
        message = EmailMessage()
        message.set_content("fine as a mail")
        message.add_attachment("<p>!crash", "html", filename="bad.html")
        caller.write("fine.eml", message.as_bytes())
        answer = await caller.search("fine", paths=["."], match="keywords")
    assert sorted(hit["path"] for hit in answer["result"]) == ["fine.eml", "fine.ipynb", "fine.txt"]
    assert "fine.eml: skipped 1 attachment (bad.html)" in answer["note"]
    causes = ("crash.html: could not be read: it stopped", "MB of memory", "bomb.docx: unpacks to more")
    assert [cause for cause in causes if cause not in answer["note"]] == []


@pytest.mark.slow
async def test_a_parser_that_hangs_costs_that_file_alone(folder):
    for switch in ("strict-parsers", "no-time-to-parse"):
        (folder / switch).touch()
    async with over_stdio(folder, **sabotaged(folder)) as caller:
        paths = [caller.write("hang.html", "<p>!hang"), caller.write("fine.txt", "fine")]
        answer = await caller.search("fine", paths=paths, match="keywords")
    assert [hit["path"] for hit in answer["result"]] == ["fine.txt"]
    assert "hang.html: could not be read: it takes over 1 s to parse" in answer["note"]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("<meta charset=koi8-r>", "koi8-r", "Да"),
        ('<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=ISO-8859-15">', "iso8859-15", "€5 œuf"),
        ("<meta charset=latin1>", "cp1252", "€5 “café”"),
        ("<meta charset=latin1>", "utf-8", "café"),
        ("<meta charset=utf-16>", "utf-8", "café"),
        ("<meta charset=shift_jis>", "cp932", "①日本"),
        ("<meta charset=windows-1251>", "utf-8-sig", "Да"),
        ("<?xml version='1.0' encoding='windows-1250'?>", "cp1250", "Příliš"),
        (f"<!-- <meta charset=koi8-r> {'x ' * 3000}--><meta charset=windows-1253>", "cp1253", "Ναι"),
    ],
    ids=range(9),
)
def test_a_page_is_read_in_the_encoding_that_it_declares(declaration, encoding, text):
    content = content_of_bytes(".html", f"{declaration}<p>{text}".encode(encoding))
    assert (content.printed(), content.guessed_encoding) == (text, None)


def test_a_page_whose_declaration_does_not_fit_says_what_was_guessed():
    content = content_of_bytes(".html", "<meta charset=utf-8><p>Un café au lait, très chaud".encode("cp1252"))
    assert "café" in content.printed()
    assert content.guessed_encoding


WEB_ARCHIVE = b"""From: <Saved by Blink>\r
Subject: Bees\r
MIME-Version: 1.0\r
Content-Type: multipart/related;\r
\tboundary="b"\r
\r
--b\r
Content-Type: text/html\r
Content-Transfer-Encoding: quoted-printable\r
\r
<meta charset=3D"koi8-r"><h1>Bees</h1><p>A swa=\r
rm says =E4=C1.</p>\r
--b\r
Content-Type: text/css\r
\r
p { color: red }\r
--b--\r
"""


@pytest.mark.parametrize("name", ["a.mht", "a.doc", "a.html", "a.txt", "a.eml", "a.bak", "page"])
def test_a_web_archive_is_its_page_under_any_name(name):
    assert printed(name, WEB_ARCHIVE) == "# Bees\n\nA swarm says Да."


def test_padding_breaks_no_word_of_a_web_archive():
    padded = WEB_ARCHIVE.replace(b"=\r", b"= \r").replace(b"printable", b"printable ")
    assert printed("a.mht", padded) == printed("a.mht", WEB_ARCHIVE)


def test_a_spreadsheet_saved_as_a_web_archive_is_its_table():
    table = b"<table><tr><th>id<th>remark<tr><td>1<td>late swarm</table>"
    document = document_of_bytes("a.xls", WEB_ARCHIVE.replace(b"<h1>Bees</h1>", table), field="remark")
    assert document.texts == ["late swarm"]


def test_a_page_saved_as_a_word_file_is_read_as_a_page():
    assert printed("a.doc", b"<html><p>Dear <b>Sir</b>") == "Dear Sir"


def test_a_pdf_gives_the_printed_number_of_a_page_where_it_differs():
    def save(data):
        canvas = Canvas(data)
        canvas.addPageLabel(0, style="ROMAN_LOWER")
        canvas.addPageLabel(1, style="ARABIC", start=2)
        canvas.addPageLabel(2, style="ARABIC", prefix="A-")
        for text in ("preface", "chapter", "appendix"):
            canvas.drawString(60, 700, text)
            canvas.showPage()
        canvas.save()

    assert document_of_bytes("a.pdf", saved(save)).places["page_label"] == ["i", None, "A-1"]


def pdf_with_glyphs(*glyphs):
    """One line, in which each glyph stands for some letters. PDFium rebuilds the table of objects that it lacks."""
    codes = bytes(range(65, 65 + len(glyphs)))
    pairs = " ".join(f"<{code:x}> <{text.encode('utf-16-be').hex()}>" for code, text in zip(codes, glyphs, strict=True))
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>> endobj
4 0 obj <<>> stream
BT /F 12 Tf 20 100 Td ({codes.decode()}) Tj ET
endstream endobj
5 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R>> endobj
6 0 obj <<>> stream
{len(glyphs)} beginbfchar {pairs} endbfchar
endstream endobj
trailer <</Root 1 0 R>>""".encode()


@pytest.mark.parametrize("word", [("ש", "ל", "ו", "ם"), ("ا", "ل", "س", "لا", "م")], ids=["Hebrew", "Arabic"])
def test_right_to_left_text_comes_in_reading_order_and_with_a_note(word):
    content = content_of_bytes(".pdf", pdf_with_glyphs(*reversed(word)))
    assert content.printed() == "".join(word)
    assert "reading order" in content.notes[0]


def test_a_hidden_slide_is_named_as_hidden():
    deck = pptx.Presentation(io.BytesIO(FILES["PPTX"][0]))
    deck.slides[1].element.set("show", "0")
    document = document_of_bytes("a.pptx", saved(deck.save))
    assert dict(zip(document.places["slide"], document.places["hidden"], strict=True)) == {1: None, 2: "slide"}


def test_opendocument_has_its_numbers_and_not_its_hidden_text():
    level = '<text:list-level-style-number text:level="{}" num-format="{}" num-suffix="{}" display-levels="{}"/>'
    hidden = '<text:style name="H"><text:text-properties display="none"/></text:style>'
    outline = '<outline-style><outline-level-style level="1" num-format="I" num-suffix="."/></outline-style>'
    levels = level.format(1, 1, ".", 1) + level.format(2, "a", ")", 2)
    styles = f'{hidden}{outline}<text:list-style name="L">{levels}</text:list-style>'
    entry = "<text:list-item><text:p>{}</text:p>{}</text:list-item>".format
    inner = f"<text:list>{entry('inner', '')}</text:list>"
    body = (
        f"<office:text>{styles}<text:h>Terms</text:h>"
        f'<text:list style-name="L">{entry("first", "")}{entry("second", inner)}</text:list>'
        '<text:p>shown<text:span style-name="H"> secret</text:span></text:p>'
        f'<text:list style-name="L" continue-numbering="true">{entry("third", "")}</text:list>'
        f'<text:list style-name="L">{entry("anew", "")}</text:list></office:text>'
    )
    content = content_of_bytes(".odt", opendocument("text", body))
    wanted = ["# I. Terms", "1. first", "2. second", "2.a) inner", "shown", "3. third", "1. anew"]
    assert content.printed().split("\n\n") == wanted
    assert "hidden" in content.notes[0]


def test_opendocument_has_its_tables_and_notes():
    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>why</text:p></text:note-body>"
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    table = f"<table:table><table:table-row>{cell('a')}{cell('b')}</table:table-row></table:table>"
    body = f"<office:text><text:p>see{note}</text:note> this</text:p>{table}</office:text>"
    assert printed(".odt", opendocument("text", body)) == "see this\n\nwhy\n\n| a | b |"


def test_a_pdf_has_its_bookmarks_as_headings_and_its_comments():
    def save(data):
        canvas = Canvas(data)
        canvas.bookmarkPage("start")
        canvas.addOutlineEntry("Rent", "start")
        canvas.drawString(60, 700, "2 Rent")
        canvas.drawString(60, 680, "It is due monthly.")
        canvas.textAnnotation("Ask for less.", (60, 600, 90, 630))
        canvas.save()

    assert printed(".pdf", saved(save)) == "# 2 Rent\n\nIt is due monthly.\n\nAsk for less."


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.epub", epub(**{"META-INF/encryption.xml": "book/a b.xhtml"}), "DRM"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        ("a.ipynb", b'{"nbformat": 3, "worksheets": []}', "old format"),
        ("a.mht", b"MIME-Version: 1.0\n\ntext", "no web page"),
    ],
    ids=["epub", "docx", "odt", "ipynb", "mht"],
)
def test_a_file_that_gives_no_text_says_why(name, data, cause):
    assert cause in document_of_bytes(name, data).notes[0]
