"""PDF, Office, mail, web pages and notebooks. Every file here is built by the test."""

import csv
import datetime
import io
import json
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pyarrow
import pyarrow.parquet
import pytest
from reportlab.pdfgen.canvas import Canvas

from mcp_local_semantics.server.readers import read_content
from mcp_local_semantics.server.readers.content import ReadOptions, Source


def saved(save):
    save(data := io.BytesIO())
    return data.getvalue()


def zipped(members):
    def save(data):
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(save)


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
    message["Subject"], message["From"] = subject, "billing@example.org"
    message.set_content(body, cte="base64", charset="latin-1")
    message.add_attachment(b"\0" * 500, "application", "pdf", filename="bill.pdf")
    return message.as_bytes()


def opendocument(kind, body, before=""):
    spaces = " ".join(
        f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"' for own in ("office", "text", "table")
    )
    content = f"{before}<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    members = {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "META-INF/manifest.xml": "<manifest/>"}
    return zipped(members | {"content.xml": content})


def epub():
    package = (
        '<package><manifest><item id="a" href="a%20b.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>'
    )
    container = '<container><rootfiles><rootfile full-path="book/p.opf"/></rootfiles></container>'
    return zipped(
        {"META-INF/container.xml": container, "book/p.opf": package, "book/a b.xhtml": "<h1>One</h1><p>epub needle"}
    )


ODT = '<office:text><text:h text:outline-level="1">Top</text:h><text:p>odt<text:s/>needle</text:p></office:text>'
ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
ODS_ROWS = "".join(f"<table:table-row>{ODS_CELL.format(own)}</table:table-row>" for own in ("body", "ods needle"))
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
    b"From a@example.org Thu Jan  1 00:00:00 2026\n" + mail(own, f"{own} needle") + b"\n" for own in ("x", "mbox")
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
    "scan.pdf": (pdf([]), "with no text; make it searchable"),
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


def test_a_merged_label_is_in_each_of_its_rows_and_a_duration_is_in_hours():
    book = openpyxl.Workbook()
    for row in (["Title"], [], ["team", "took"], ["cards", datetime.timedelta(hours=30)], [None, "1"], [None, "2"]):
        book.active.append(row)
    for cells in ("A1:B2", "A4:A5"):
        book.active.merge_cells(cells)
    content = read_content(Source(saved(book.save), ".xlsx", True, ReadOptions()))
    assert content.grids["Sheet"][1:] == [["", ""], ["team", "took"], ["cards", "30:00:00"], ["cards", "1"], ["", "2"]]
    assert content.notes == ["each row of 1 merged cell has its value (sheet Sheet)"]


async def test_a_table_from_several_sheets_names_the_sheet_of_a_row_without_text_too(caller):
    sheets = {"May": [["id", "body"], [1, "apple pie"], [2, None]], "June": [["id", "body"], [3, None], [4, "drill"]]}
    path = caller.write("months.xlsx", workbook(**sheets))
    answer = await caller.call("classify_texts", paths=[path], field="body", labels=["apple"], brief=True)
    with open(answer["table"], encoding="utf-8", newline="") as file:
        rows = [(row["id"], row["sheet"]) for row in csv.DictReader(file)]
    assert rows == [("1", "May"), ("2", "May"), ("3", "June"), ("4", "June")]
    arguments = {"where": "sheet = 'June'", "by": "sheet", "columns": ["sheet"], "labels": ["drill"]}
    answer = await caller.call("classify_texts", paths=[path], field="body", **arguments)
    assert (answer["counts_by"], answer["result"][0]["columns"]) == ({"June": {"drill": 1}}, {"sheet": "June"})


async def test_a_sheet_and_its_csv_give_the_same_answer_from_every_tool(caller):
    rows = [
        [n, datetime.date(2026, 1, n), n / 2, f"{own} and more"]
        for n, own in enumerate(["apple pie", "apple tart", "drill bit"], 1)
    ]
    caller.write(
        "same.xlsx",
        workbook(Other=[["x"], ["y"]], Data=[["Export"], ["id", "day", "sum", "body"], rows[0], [], *rows[1:]]),
    )
    lines = [f"{n},{day},{half:g},{body}" for n, day, half, body in rows]
    caller.write("same.csv", "\n".join(["Export,,,", "id,day,sum,body", lines[0], ",,,", *lines[1:]]))
    jobs = {
        "semantic_search": {"query": "apple"},
        "compare_texts": {},
        "cluster_texts": {"groups": 2},
        "classify_texts": {"labels": ["apple", "drill"]},
    }
    for tool, more in jobs.items():
        answers = [
            await caller.call(tool, paths=[path], field="body", columns=["day", "sum"], **more) | {"note": ""}
            for path in ("same.xlsx#data", "same.csv")
        ]
        assert json.dumps(answers[0]).replace("same.xlsx", "same.csv").replace(', "sheet": "Data"', "") == json.dumps(
            answers[1]
        )
