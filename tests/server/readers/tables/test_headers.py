"""Headers of several rows, and several tables on one sheet."""

import pytest
from table_files import Bold, read, workbook

VISITS = "Harbour,410,Torn awning,380,New shelves\nStation,920,Roadworks,990,No heating\n"
SEASONS = ["Shop", "Spring / Visitors", "Spring / Remark", "Autumn / Visitors", "Autumn / Remark"]
TASKS = [["Id", "Task"], [1, "Oil the gate"], [2, "Paint the fence"]]


def sheet(rows, merged=(), field=None):
    def finish(book, first):
        for area in merged:
            first.merge.append(area)

    return read("t.xlsx", workbook(finish, S=rows), field, searching=True)


def headers(document):
    """The names of each table, and how many rows it has."""
    names = [", ".join(record) for record in document.records]
    return {header: names.count(header) for header in names}


@pytest.mark.parametrize(
    "header",
    [
        "Shop,Spring,,Autumn,\n,Visitors,Remark,Visitors,Remark\n",
        ",Spring,,Autumn,\nShop,Visitors,Remark,Visitors,Remark\n",
        "Shop,Spring,Spring,Autumn,Autumn\nShop,Visitors,Remark,Visitors,Remark\n",
        "Visits by shop,,,,\nShop,Spring,,Autumn,\n,Visitors,Remark,Visitors,Remark\n",
    ],
)
def test_a_header_of_two_rows_in_csv(header):
    document = read("t.csv", header + VISITS, searching=True)
    assert [list(record) for record in document.records] == [SEASONS, SEASONS]
    assert ("title" in document.notes[0]) == header.startswith("Visits")


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("Autumn / Remark", "New shelves"),
        ("autumn remark", "New shelves"),
        ("Remark (2)", "New shelves"),
        ("column 5", "New shelves"),
        ("Remark", "Torn awning\nNew shelves"),
        ("Autumn", "380\nNew shelves"),
    ],
)
def test_the_names_of_a_column_under_two_rows(field, text):
    content = "Shop,Spring,,Autumn,\n,Visitors,Remark,Visitors,Remark\n" + VISITS
    assert read("t.csv", content, field).texts[0] == text


def test_merged_cells_make_a_header_of_three_rows_or_of_years():
    rows = [["Shop", "Sales"], ["", "North", "", "South"], ["", 2025, 2026, 2025, 2026], ["Quay", 1, 2, 3, 4]]
    rows[1][0] = rows[2][0] = None
    document = sheet(rows, merged=[(0, 0, 2, 0), (0, 1, 0, 4), (1, 1, 1, 2), (1, 3, 1, 4)])
    assert document.records[0]["Sales / South / 2025"] == "3"


def test_a_merged_name_reaches_only_as_far_as_its_cells():
    rows = [["Id", "Name"], [None, "First", "Last", "Town"], [1, "Ann", "Lee", "York"]]
    assert headers(sheet(rows, merged=[(0, 1, 0, 2)])) == {"Id, Name / First, Name / Last, Town": 1}


@pytest.mark.parametrize(
    ("rows", "merged", "expected"),
    [
        ([["Tasks"], *TASKS], [(0, 0, 0, 1)], {"Id, Task": 2}),
        (
            [["Name", None, "Remark"], ["Ann", "Lee", "Fine"], ["Bo", "Ek", "Late"]],
            [(0, 0, 0, 1)],
            {"Name, column 2, Remark": 2},
        ),
        (
            [["Key", "Tag", "Tag", "Note", "Note"], ["a", "ui", "db", "ui", "db"], ["b", "x", "y", "z", "w"]],
            [],
            {"Key, Tag (1), Tag (2), Note (1), Note (2)": 2},
        ),
        ([["Id", "Task", None], [None, "Oil", "Paint"]], [], {"Id, Task, column 3": 1}),
        (
            [["Id", "Name", None, "Town"], [None, "Ann", "Lee " * 40, None], [2, "Bo", "Ek", "York"]],
            [(0, 1, 0, 2)],
            {"Id, Name, column 3, Town": 2},
        ),
    ],
    ids=["a merged title", "a merged name", "repeated names", "nothing below", "a long text"],
)
def test_what_is_no_header_of_two_rows(rows, merged, expected):
    assert headers(sheet(rows, merged)) == expected


ANSWERS = "2026-11-03,5,Too slow\n2026-11-04,3,Fine\n"
QUESTIONS = "Start Date,How likely are you to return?,Tell us why.\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ("startDate", "QID1", "QID2_TEXT")) + "\n"


@pytest.mark.parametrize(
    ("header", "field"),
    [
        ("StartDate,Q1,Q2\n" + QUESTIONS + IMPORT_IDS, "Q2"),
        ("StartDate,Q1,Q2\n" + QUESTIONS + IMPORT_IDS, "Tell us why."),
        ("When,Score,Why\n" + QUESTIONS + IMPORT_IDS, "Why"),
        ("When,Score,Why\n" + IMPORT_IDS, "Why"),
        ("StartDate,Score,Why\n" + QUESTIONS, "Why"),
        ("When,Q1,Q2\n" + QUESTIONS, "Q2"),
        (QUESTIONS + ",Response,Open-Ended Response\n", "Tell us why."),
        ("Start Date,How was it?,\n,Score,Other (please specify)\n", "How was it? / Other (please specify)"),
        ("Start Date,How was it?,\n,Response,Other\n", "How was it? / Other"),
    ],
)
def test_the_further_rows_of_a_surveys_header_are_no_answers(header, field):
    document = read("t.csv", header + ANSWERS, field)
    assert [(item.text, item.row) for item in document.items] == [("Too slow", 1), ("Fine", 2)]
    assert len(document.records) == 2
    assert document.notes[0].startswith(f"lines 1 to {header.count(chr(10))} were taken for")


def test_a_first_answer_that_asks_something_is_an_answer():
    assert read("t.csv", "id,Q1\n1,Why so slow?\n2,Fine\n", "Q1").texts == ["Why so slow?", "Fine"]
    assert read("t.csv", "name,Q1\n,Why so slow?\nBo,Fine\n", "Q1").texts == ["Why so slow?", "Fine"]


PEOPLE = [["Name", "Town"], ["Ann", "Leeds"], ["Bo", "York"]]
COMPLAINTS = [["Name", "Complaint"], ["Ann", "The parcel came late"], ["Bo", "One leg was cracked"]]
RISKS = [["Risk", "Cost", "Owner"], ["Flood", 900, "Ann"], ["Theft", 50, "Bo"], ["Fire", 70, "Bo"]]


def beside(left, right):
    width = len(left[0]) + 1
    left = left + [[]] * (len(right) - len(left))
    right = right + [[]] * (len(left) - len(right))
    return [[*one, *[None] * (width - len(one)), *other] for one, other in zip(left, right, strict=True)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*TASKS, [], *RISKS], {"Id, Task": 2, "Risk, Cost, Owner": 3}),
        ([*RISKS, [], ["People"], *PEOPLE], {"Risk, Cost, Owner": 3, "Name, Town": 2}),
        ([*PEOPLE, [], ["Firm", "Staff"], ["Acme", 9]], {"Name, Town": 2, "Firm, Staff": 1}),
        ([*PEOPLE, [], ["Name", "Trade"], ["Cy", "Smith"]], {"Name, Town": 2, "Name, Trade": 1}),
        ([*PEOPLE, [], Bold(["Firm", "Trade"]), ["Acme", "Anvils"]], {"Name, Town": 2, "Firm, Trade": 1}),
        (
            [*COMPLAINTS, [], ["Firm", "Remark"], ["Acme", "It pays too late"]],
            {"Name, Complaint": 2, "Firm, Remark": 1},
        ),
        (beside(TASKS, RISKS), {"Id, Task": 2, "Risk, Cost, Owner": 3}),
        (beside(TASKS, [[], *RISKS[:2]]), {"Id, Task": 2, "Risk, Cost, Owner": 1}),
        (beside(TASKS, [[], *RISKS[:3]]), {"Id, Task": 2, "Risk, Cost, Owner": 2}),
        ([["Boat", "Port", "Flag"], ["Swan", "Hull", "Red"], [], *TASKS], {"Boat, Port, Flag": 1, "Id, Task": 2}),
        (
            [["Firm", "Staff", "Town"], ["Acme", 9], [], [None, None, "Boat", "Crew"], [None, None, "Swan", 4]],
            {"Firm, Staff, Town": 1, "Boat, Crew": 1},
        ),
        (
            [*PEOPLE, [], ["Firm", "Staff"], ["Acme", 9], [], ["Total", "unknown"]],
            {"Name, Town": 2, "Firm, Staff": 2},
        ),
        (beside(PEOPLE, COMPLAINTS), {"Name, Town": 2, "Name, Complaint": 2}),
    ],
)
def test_each_table_on_a_sheet_has_its_own_header(rows, expected):
    document = sheet(rows)
    assert headers(document) == expected
    assert [item.row for item in document.items] == list(range(1, sum(expected.values()) + 1))
    assert document.notes[0].startswith("read as 2 tables")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*PEOPLE, [], ["Cy", "Hull"], ["Di", "Bath"]], {"Name, Town": 4}),
        ([*COMPLAINTS, [], ["Cy", "Fine"], ["Di", "It was far too dear"]], {"Name, Complaint": 4}),
        ([*TASKS, [], ["TBD", "Sweep"], [4, "Rake"]], {"Id, Task": 4}),
        ([*TASKS, [], ["Garden"], [3, "Sweep"], [4, "Rake"]], {"Id, Task": 5}),
        ([*TASKS, *TASKS], {"Id, Task": 4}),
        ([["Author:", "Ann"], ["Team:", "Sales"], ["Year:", 2026], [], *RISKS], {"Risk, Cost, Owner": 3}),
        ([["Report:", "Risks", "Draft"], ["Year:", 2026, "Final"], [], *RISKS], {"Risk, Cost, Owner": 3}),
        ([*TASKS, [], [3, "Sweep"], ["Later", "Rake"], [5, "Mow"]], {"Id, Task": 5}),
        (beside(TASKS, [[], ["Ann", "Leeds"], ["Bo", "York"]]), {"Id, Task, column 3, column 4, column 5": 2}),
        ([["Report", "Risks"], ["Year", 2026], [], *RISKS], {"Risk, Cost, Owner": 3}),
        (beside(TASKS, RISKS[:3]), {"Id, Task, column 3, Risk, Cost, Owner": 2}),
        (beside(RISKS, [TASKS[0], [], TASKS[1]]), {"Risk, Cost, Owner, column 4, Id, Task": 3}),
    ],
)
def test_an_empty_row_or_column_inside_a_table_does_not_cut_it(rows, expected):
    assert headers(sheet(rows)) == expected


def test_tables_that_the_file_declares_need_no_other_sign():
    def finish(book, first):
        for area, names in (("A1:B3", PEOPLE[0]), ("D1:E3", ["Firm", "Trade"]), ("A4:B5", ["Boat", "Port"])):
            first.add_table(area, {"columns": [{"header": name} for name in names]})

    rows = [*beside(PEOPLE, [[], ["Acme", "Anvils"], ["Bolt", "Nuts"]]), [], ["Swan", "Hull"]]
    document = read("t.xlsx", workbook(finish, S=rows), searching=True)
    assert headers(document) == {"Name, Town": 2, "Boat, Port": 1, "Firm, Trade": 2}


def test_a_title_is_its_rows_section_and_a_table_without_the_field_is_named():
    document = sheet([*TASKS, [], ["Open risks"], [], *RISKS], field="Risk")
    assert (document.items[0].section, document.items[0].line) == ("Open risks", 8)
    assert document.notes[-1].startswith("skipped 1 table.")


def test_a_stray_cell_is_not_taken_for_the_text():
    def finish(book, first):
        first.write("XFD1048576", "do not touch")

    assert read("t.xlsx", workbook(finish, S=TASKS)).texts == ["Oil the gate", "Paint the fence"]
