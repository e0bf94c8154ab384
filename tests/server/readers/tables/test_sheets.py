"""Workbooks in each of their formats, and Parquet. Those in `workbooks` were saved by LibreOffice."""

import csv
import datetime
import io
import json
import random
import struct
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from table_files import members_of, read, workbook, zipped

from mcp_local_semantics.server import limits
from mcp_local_semantics.server.readers.extract import Extract
from mcp_local_semantics.server.readers.tables.sheets import ods, tables, xlsx_cells

SHOP = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("workbooks").glob("shop.*"))}
CAN = {
    "Article": "00042",
    "Name": "Watering can",
    "Price / Discount": "15%",
    "Price / Net": "-10.00 €",
    "Delivery / Day": "24 Dec 2026",
    "Delivery / Takes": "12:00",
}
STORED_CAN = {
    "Article": "42",
    "Price / Discount": "0.15",
    "Price / Net": "-9.999",
    "Delivery / Day": "2026-12-24",
    "Delivery / Takes": "12:00:00",
}
SHEET_PART = "xl/worksheets/sheet1.xml"
SPREADSHEET_ML = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def search(name, content, **options):
    return read(name, content, searching=True, **options)


def with_sheet_xml(xml, encoding="utf-8"):
    return zipped(members_of(workbook(S=[["shared"]])) | {SHEET_PART: xml.encode(encoding)})


def with_rows(rows):
    header = '<row><c t="inlineStr"><is><t>text</t></is></c></row>'
    return f'<worksheet xmlns="{SPREADSHEET_ML}"><sheetData>{header}{rows}</sheetData></worksheet>'


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_each_format_reads_as_it_is_shown_whatever_its_name(ending):
    extract = Extract()
    document = search("shop.xls", SHOP[f"shop.{ending}"], extract=extract)
    assert (document.records[1], document.stored_records[1]) == (CAN, STORED_CAN)
    assert document.records[2]["Name"] == "Rake,  two\nlines"
    assert document.records[3:6] == [
        {"Team": "Boats", "Name": "Canoe", "Open": "TRUE", "column 4": ""},
        {"Team": "Boats", "Name": "Kayak", "Open": "#N/A", "column 4": ""},
        {"Team": "", "Name": "", "Open": "", "column 4": "stray"},
    ]
    assert document.stored_records[4] == {"Open": ""}
    assert document.texts[6:] == ["Name: Ann\nTown: Leeds", "Firm: Acme\nTrade: Anvils"]
    assert [item.line for item in document.items] == [3, 4, 5, 2, 3, 60000, 2, 5]
    assert [item.hidden for item in document.items] == [None, "row", None, "sheet", "sheet", "sheet", None, None]
    assert document.notes == [
        "read 1 hidden row, at line 4; each has `hidden` (sheet Offers)",
        "read 1 hidden column: Price / Net (sheet Offers)",
        "lines 1 to 2 were taken for one header (sheet Offers)",
        "read a hidden sheet, whose rows have `hidden` (sheet Draft)",
        "each row of 1 merged cell has its value (sheet Draft)",
        "read as 2 tables, with headers at line 1, 4 (sheet People)",
    ]
    assert search("shop.xls", b"not parsed again", extract=extract).pack() == document.pack()


def test_a_merged_label_is_in_each_of_its_rows_and_a_duration_is_in_hours():
    book = openpyxl.Workbook()
    for row in (["Title"], [], ["team", "took"], [7, datetime.timedelta(hours=30)], [None, "1"], [None, "2"]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.active["C3"] = "sum"
    book.active["C4"] = "=1+1"
    for cells in ("A1:B2", "A4:A5"):
        book.active.merge_cells(cells)
    book.save(data := io.BytesIO())
    document = search("t.xlsx", data.getvalue())
    assert [(row["team"], row["took"]) for row in document.records] == [("007", "30:00:00"), ("007", "1"), ("", "2")]
    assert document.stored_records[1] == {"team": "7"}
    assert document.notes[0] == "1 formula had no saved result, and read as empty; open the file and save it again"
    assert document.notes[-1] == "each row of 1 merged cell has its value (sheet Sheet)"


def test_dates_that_count_from_1904_and_those_in_the_form_of_the_country():
    def finish(book, sheet):
        sheet.write_datetime("A2", datetime.date(2026, 11, 3), book.add_format({"num_format": 14}))
        sheet.write_comment("A2", "late")

    document = search("t.xlsx", workbook(finish, {"date_1904": True}, S=[["day"]]))
    assert document.texts == ["2026-11-03"]
    assert document.notes == ["only cells were read, and not its comments or text boxes"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="s" r="A2"><v>0</v></c>', "shared"),
        ("<c r='A2' t='s'>\n <v>0</v>\n</c>", "shared"),
        ('<c r="A2" t="str"><f t="shared" si="0"/><v>a &amp; b_x000D_\nc</v></c>', "a & b\nc"),
        ('<c t="inlineStr"><is><r><t>in </t></r><r><t a="b">runs</t></r><rPh><t>sound</t></rPh></is></c>', "in runs"),
        ('<c t="inlineStr"><is><t><![CDATA[a <c> b]]></t></is></c><!-- <c><v>1</v></c> -->', "a <c> b"),
        ('<c r="A2" t="d"><v>2026-11-03T09:30:00Z</v></c>', "2026-11-03 09:30:00"),
        ('<c r="A2"><f>A1&lt;2</f><v>1.50</v></c>', "1.5"),
        ('<c r="A2" s="99"><v>0.30000000000000004</v></c>', "0.3"),
        ('<c r="A2"><v>not a number</v></c>', "not a number"),
        ('<c><v>7</v></c><c s="0"/><c><v></v></c>', "7"),
    ],
)
def test_cells_as_other_programs_write_them(cell, text):
    [item] = search("t.xlsx", with_sheet_xml(with_rows(f"<row>{cell}</row>"))).items
    assert (item.text, item.line) == (text, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_sheet_with_prefixes_that_is_read_in_many_parts(monkeypatch, encoding):
    monkeypatch.setattr(xlsx_cells, "_PART_CHARS", 100)
    xml = with_rows("".join(f'<row ht="9" r="{2 * n}"><c><v>{n}</v></c></row>' for n in range(1, 40)))
    xml = xml.replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x")
    items = search("t.xlsx", with_sheet_xml(xml, encoding)).items
    assert [(item.text, item.line) for item in items] == [(str(n), 2 * n) for n in range(1, 40)]
    assert "is damaged" in search("t.xlsx", with_sheet_xml(xml[:-50], encoding)).notes[0]


def entry(number, body=b""):
    kind = bytes([number]) if number < 128 else bytes([number & 127 | 128, number >> 7])
    return kind + bytes([len(body)]) + body


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def binary_workbook():
    def row(index, flags=0):
        return entry(0, struct.pack("<I7xB", index, flags))

    def cell(kind, column, value, style=0):
        return entry(kind, struct.pack("<II", column, style) + value)

    link = '<Relationships><Relationship Id="r1" Type="a/worksheet" Target="worksheets/one.bin"/></Relationships>'
    plain, percent = (entry(47, struct.pack("<3H", 0, number, 0)) for number in (0, 164))
    formats = entry(615, struct.pack("<I", 1)) + entry(44, struct.pack("<H", 164) + wide("0%"))
    sheet = [
        entry(148, struct.pack("<4I", 0, 4, 0, 1)),
        entry(60, struct.pack("<II8xB", 1, 1, 1)),
        entry(145),
        row(0) + cell(7, 0, bytes(4)) + cell(6, 1, wide("share")),
        row(1) + cell(4, 0, b"\1") + cell(2, 1, struct.pack("<i", 15 << 2 | 3), style=1),
        row(2, 0x10) + cell(2, 1, struct.pack("<d", 2.5)[4:]),
        row(3) + cell(3, 0, b"\x2a") + cell(9, 1, struct.pack("<d", 0.1)),
        # Its second cell does not say which column it is in.
        row(4) + cell(6, 0, wide("short")) + entry(16, struct.pack("<Id", 1, 0.5)),
        entry(146),
        entry(176, struct.pack("<4I", 1, 2, 0, 0)),
        entry(130),
    ]
    return zipped(
        {
            "xl/workbook.bin": entry(156, bytes(8) + wide("r1") + wide("One")) + entry(144) + entry(132),
            "xl/_rels/workbook.bin.rels": link,
            "xl/styles.bin": formats + percent + entry(617, struct.pack("<I", 2)) + plain + percent,
            "xl/sharedStrings.bin": entry(159, struct.pack("<II", 1, 1)) + entry(19, b"\0" + wide("name")),
            "xl/worksheets/one.bin": b"".join(sheet),
        }
    )


def test_a_binary_workbook():
    document = search("t.xlsb", binary_workbook())
    assert [(row["name"], row["share"]) for row in document.records] == [
        ("TRUE", "15%"),
        ("TRUE", "2.5"),
        ("#N/A", "0.1"),
        ("short", "50%"),
    ]
    assert [item.hidden for item in document.items] == [None, "row", None, None]
    assert "read 1 hidden column: share (sheet One)" in document.notes


PAGE = """<meta charset="windows-1252"><style>td {}</style><table><tr><td><h1>Complaints</h1>
<table><thead><tr><th rowspan=2>Order<th colspan=2>Case<tr><th>Product<th>Complaint</thead>
<tr><td>101<td rowspan=2>Chair<td>One leg<br>was cracked
<tr style="display: none"><td>102<td>Café &amp;
<b>cr</b>ème</table></table>"""
XML_2003 = """
<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
<Worksheet ss:Name="S"><Table><Column ss:Index="2" ss:Hidden="1"/>
<Row><Cell><Data ss:Type="String">date</Data></Cell><Cell><Data ss:Type="String">share</Data></Cell></Row>
<Row ss:Index="4"><Cell ss:MergeDown="1"><Data ss:Type="DateTime">2026-11-03T00:00:00.000</Data></Cell></Row>
<Row ss:Hidden="1"><Cell ss:Index="2" ss:StyleID="p"><Data ss:Type="Number">0.15</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def test_a_web_page_under_a_workbooks_name_is_its_table():
    document = read("t.xls", PAGE.encode("cp1252"), "Complaint")
    assert [(item.text, item.hidden) for item in document.items] == [
        ("One leg\nwas cracked", None),
        ("Café & crème", "row"),
    ]
    assert document.records[1] == {"Order": "102", "Case / Product": "Chair", "Case / Complaint": "Café & crème"}
    assert search("t.xls", "<html><p>No orders today</p>").texts == ["No orders today"]


def test_xml_and_separated_text_under_a_workbooks_name_are_their_tables():
    document = search("t.xls", XML_2003)
    assert document.records == [{"date": "2026-11-03", "share": ""}, {"date": "2026-11-03", "share": "15.00%"}]
    assert [(item.line, item.hidden) for item in document.items] == [(4, None), (5, "row")]
    assert "read 1 hidden column: share (sheet S)" in document.notes
    for name in ("t.xls", "t.xlsx"):
        assert read(name, "id\ttext\n1\tlate parcel\n".encode("utf-16"), "text").texts == ["late parcel"]
    assert "is damaged" in search("t.xlsx", "Access denied").notes[0]


def test_an_xls_with_a_wrong_count_of_strings_still_gives_its_values():
    data = SHOP["shop.xls"]
    count = data.index(b"\x07\x00\x00Article") - 4
    document = search("t.xls", data[:count] + struct.pack("<I", 900) + data[count + 4 :])
    assert "number formats and hidden rows were not seen" in document.notes[0]
    assert "Watering can" in document.texts[1]


def test_what_is_past_a_limit_is_named(monkeypatch):
    members = members_of(SHOP["shop.ods"])
    repeated = b'<table:table-row table:number-rows-repeated="9999999" '
    members["content.xml"] = members["content.xml"].replace(b"<table:table-row ", repeated, 1)
    assert "has a sheet of over" in search("t.ods", zipped(members)).notes[0]
    for module in (ods, tables):
        with monkeypatch.context() as patch:
            patch.setattr(module, "MOST_CELLS", 20)
            assert "has a sheet of over" in search("t.ods", SHOP["shop.ods"]).notes[0]
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10)
    assert "unpacks to more than" in search("t.xlsx", SHOP["shop.xlsx"]).notes[0]
    assert "unpacks to more than" in search("t.parquet", parquet({"text": ["a"]})).notes[0]


def damaged(data, draw):
    start = draw.randrange(len(data))
    other = draw.randrange(len(data))
    filling = draw.choice([b"", draw.randbytes(2), b"99999", data[other : other + 60]])
    return data[:start] + filling + data[start + draw.randrange(12) :]


@pytest.mark.parametrize("name", ["shop.xlsx", "shop.ods", "t.xlsb", "page.xls", "2003.xls"])
def test_damage_inside_a_file_gives_rows_or_a_note(name):
    draw = random.Random(0)
    sound = SHOP | {"t.xlsb": binary_workbook(), "page.xls": PAGE.encode(), "2003.xls": XML_2003.encode()}
    for _ in range(60):
        if name.endswith(".xls"):
            data = damaged(sound[name], draw)
        else:
            members = members_of(sound[name])
            part = draw.choice([part for part in members if part.startswith(("xl/", "content"))])
            data = zipped(members | {part: damaged(members[part], draw)})
        document = search(name, data)
        assert document.texts or document.notes


def parquet(columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), data := io.BytesIO())
    return data.getvalue()


def test_parquet_has_its_names_whatever_they_look_like():
    at = pyarrow.array([1793698200_000000001, None, None], pyarrow.timestamp("ns"))
    data = parquet({"2025": [1, None, 3], "at": at, "is it so.": [" a b ", None, None], "n": [0.5, None, 2.0]})
    document = search("t.parquet", data)
    assert document.records[0] == {"2025": "1", "at": "2026-11-03 09:30:00", "is it so.": "a b", "n": "0.5"}
    assert ([(item.row, item.line) for item in document.items], document.notes) == ([(1, 2), (2, 4)], [])
    for broken in (data[:100], data[:4] + bytes(60) + data[64:]):
        assert "is damaged" in search("t.parquet", broken).notes[0]


async def test_a_condition_compares_stored_values_and_an_answer_says_what_is_hidden(caller):
    path = caller.write("shop.xlsx", SHOP["shop.xlsx"])
    where = "discount > 0.1 AND net < -9.99 AND day >= '2026-12-24' AND article = 42"
    answer = await caller.search("can", paths=[path], where=where, columns=["Price Discount"])
    [hit] = answer["result"]
    assert (hit["hidden"], hit["columns"]) == ("row", {"Price / Discount": "15%"})
    assert "hidden row" in answer["note"]
    answer = await caller.search("can", paths=[path], where="hidden IS NULL", k=20)
    assert sorted(hit["line"] for hit in answer["result"]) == [2, 3, 5, 5]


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
    texts = ["apple pie", "apple tart", "drill bit"]
    rows = [[n, datetime.date(2026, 1, n), n / 2, f"{text} and more"] for n, text in enumerate(texts, 1)]
    data = [["Export"], ["id", "day", "sum", "body"], rows[0], [], *rows[1:]]
    caller.write("same.xlsx", workbook(Other=[["x"], ["y"]], Data=data))
    lines = [f"{n},{day},{half:g},{body}" for n, day, half, body in rows]
    caller.write("same.csv", "\n".join(["Export,,,", "id,day,sum,body", lines[0], ",,,", *lines[1:]]))
    jobs = {
        "semantic_search": {"query": "apple"},
        "compare_texts": {},
        "cluster_texts": {"groups": 2},
        "classify_texts": {"labels": ["apple", "drill"]},
    }
    for tool, more in jobs.items():
        answers = []
        for path in ("same.xlsx#data", "same.csv"):
            answer = await caller.call(tool, paths=[path], field="body", columns=["day", "sum"], **more)
            answers.append(json.dumps(answer | {"note": ""}))
        assert answers[0].replace("same.xlsx", "same.csv").replace(', "sheet": "Data"', "") == answers[1]
