"""Numbers, signs and tables read as they look, whatever the format."""

import io
import json
import sys
from pathlib import Path

import pytest
from made_files import content_of_bytes, printed, zipped
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

import rig

PROSE = "the orchard on the north slope was planted with four kinds of pear and"
OCR = Path(sys.prefix) / "ocr"


def pdf_of(draw):
    file = io.BytesIO()
    canvas = Canvas(file)
    draw(canvas)
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize("by_column", [False, True])
def test_a_sum_stays_in_its_column(by_column):
    rows = [["Item", "Paid in", "Paid out"], ["Fees", "300.00", ""], ["Hall hire", "", "120.00"], ["Tea", "", "8.50"]]
    cells = [(number, column, cell) for number, row in enumerate(rows) for column, cell in enumerate(row)]
    if by_column:
        cells.sort(key=lambda cell: cell[1] if cell[0] else -1)

    def draw(canvas):
        for number, column, cell in cells:
            (canvas.drawRightString if column else canvas.drawString)(72 + 150 * column, 700 - 18 * number, cell)

    assert printed("a.pdf", pdf_of(draw)).split("\n") == [f"| {' | '.join(row)} |" for row in rows]


def test_raised_and_lowered_digits_do_not_join_a_number():
    def draw(canvas):
        text = canvas.beginText(72, 700)
        for piece, rise in [("10", 0), ("4", 4), (" cost $250.", 0), ("1", 4), (" in base 7", 0), ("8", -3)]:
            text.setFont("Helvetica", 8 if rise else 12)
            text.setRise(rise)
            text.textOut(piece)
        canvas.drawText(text)

    assert printed("a.pdf", pdf_of(draw)) == "10^4 cost $250.^1 in base 7_8"


@pytest.mark.parametrize(("words", "are_kept"), [(PROSE, False), ("Pears", True)])
def test_numbers_in_the_margin_go_and_those_of_a_list_stay(words, are_kept):
    def draw(canvas):
        for number in range(1, 9):
            canvas.drawString(40, 700 - 16 * number, str(number))
            canvas.drawString(72, 700 - 16 * number, words)

    content = content_of_bytes("a.pdf", pdf_of(draw))
    assert ("7" in content.printed()) == are_kept
    assert bool(content.notes) != are_kept


def test_a_form_has_each_value_beside_its_label():
    def draw(canvas):
        canvas.drawString(72, 700, "Yearly rent")
        canvas.acroForm.textfield(name="f1", value="85", x=200, y=694, height=18)
        canvas.acroForm.textfield(name="pin", value="hunter2", x=200, y=500, fieldFlags="password")
        for height, label, is_ticked in [(660, "Bees", False), (630, "Water", True)]:
            canvas.acroForm.checkbox(name=label.lower(), checked=is_ticked, x=72, y=height - 3, size=14)
            canvas.drawString(92, height, label)

    assert list(filter(None, printed("a.pdf", pdf_of(draw)).split("\n"))) == ["Yearly rent 85", "☐ Bees", "☒ Water"]


def test_a_hyphen_that_belongs_to_its_word_stays():
    def draw(canvas):
        for number, line in enumerate([f"{PROSE} self-", f"employed {PROSE} gar-", "deners"]):
            canvas.drawString(72, 700 - 16 * number, line)

    assert printed("a.pdf", pdf_of(draw)) == f"{PROSE} self-employed {PROSE} gardeners"


def test_word_rtf_odt_and_html_agree():
    def run(text, properties=""):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"

    body = run("50 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g ")
    body += run("³", '<w:rFonts w:ascii="Symbol"/>') + run(" 10") + run("6", '<w:vertAlign w:val="superscript"/>')
    body += run(" ") + run("not", "<w:strike/>")
    docx = zipped({"officeDocument.xml": f'<w:document xmlns:w="w"><w:body><w:p>{body}</w:p></w:body></w:document>'})
    rtf = rb"{\rtf1{\fonttbl{\f3\fcharset2 Symbol;}}50 {\f3 m}g {\f3\'b3} 10{\super 6} \*\unknown {\strike not}}"
    html = "<p>50 µg ≥ 10<sup>6</sup> <s>not</s>".encode()
    looks = {"a": 'font-name="Symbol"', "b": 'text-position="super 58%"', "c": 'text-line-through-style="solid"'}
    styles = "".join(f'<style name="{name}"><text-properties {look}/></style>' for name, look in looks.items())
    spans = '50 <span style-name="a">m</span>g ≥ 10<span style-name="b">6</span> <span style-name="c">not</span>'
    odt = zipped({"content.xml": f"<document>{styles}<body><p>{spans}</p></body></document>"})
    for name, data in [("a.docx", docx), ("a.odt", odt), ("a.rtf", rtf), ("a.html", html)]:
        assert printed(name, data) == "50 µg ≥ 10^6 ~~not~~"


@pytest.mark.slow
@pytest.mark.skipif(not OCR.exists(), reason="`make test` installs the extra there")
def test_a_scan_is_named_without_the_extra_and_read_with_it(folder, monkeypatch):
    import pypdfium2

    page = pdf_of(lambda canvas: canvas.drawString(72, 700, "The pump costs 250 pounds"))
    (folder / "root").mkdir()
    pypdfium2.PdfDocument(page)[0].render(scale=2).to_pil().save(folder / "root" / "scan.pdf")
    arguments = ("search", "pump", "scan.pdf", "--format", "json")
    assert "mcp-local-semantics[ocr]" in rig.command(folder, *arguments).stderr
    monkeypatch.setenv("PYTHONPATH", str(OCR))
    [hit] = json.loads(rig.command(folder, *arguments).stdout)["result"]
    assert (hit["text"], hit["page"], hit["read_by"]) == ("The pump costs 250 pounds", 1, "OCR")


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_row_with_a_wrapped_cell_stays_one_row_under_centred_headings(alignment):
    rows = [["Day", "Item", "Out", "In"], ["2 Mar", PROSE, "4.10", ""], ["5 Mar", PROSE, "", "2.00"]]
    style = [("VALIGN", (0, 0), (-1, -1), alignment), ("ALIGN", (0, 0), (-1, 0), "CENTER")]
    style.append(("ALIGN", (2, 1), (-1, -1), "RIGHT"))
    cells = [[Paragraph(cell) if cell == PROSE else cell for cell in row] for row in rows]
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Table(cells, colWidths=[70, 140, 100, 100], style=style)])
    assert printed("a.pdf", file.getvalue()).split("\n") == [f"| {' | '.join(row)} |" for row in rows]
