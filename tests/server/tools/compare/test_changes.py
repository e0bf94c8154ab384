"""compare_texts with `changes`: two versions of a document or a table."""

import csv
import random
import textwrap

import docx
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from mcp_local_semantics.server.tools.compare.changes.alignment import align
from mcp_local_semantics.server.tools.compare.changes.clauses import cut_alike
from mcp_local_semantics.server.tools.compare.changes.revisions import Rarity, Unpaired, find_revisions
from mcp_local_semantics.server.tools.compare.changes.whole_text import Line, WholeText
from mcp_local_semantics.server.tools.compare.changes.words import WordReader
from rig import command

WORDS = "goods notice tenant supplier deposit third-party keep deliver insure repair office depot within month".split()


def clauses(count, seed=0):
    draw = random.Random(seed)
    return [f"Party{seed}x{n} must {' '.join(draw.choices(WORDS, k=draw.randint(8, 60)))}." for n in range(count)]


def write(path, paragraphs, width):
    numbered = [f"{number}. {text}" for number, text in enumerate(paragraphs, 1)]
    if path.suffix == ".md":
        path.write_text("\n\n".join(textwrap.fill(text, width) for text in numbered))
    elif path.suffix == ".txt":
        path.write_text("\n".join(textwrap.fill(text, width) for text in numbered))
    elif path.suffix == ".docx":
        document = docx.Document()
        document.sections[0].header.paragraphs[0].text = "WholeText for review"
        for text in paragraphs:
            document.add_paragraph(text, "List Number")
        document.save(path)
    else:
        story = [Paragraph(text, getSampleStyleSheet()["BodyText"]) for text in numbered]
        SimpleDocTemplate(str(path), rightMargin=width).build(story, onFirstPage=margins, onLaterPages=margins)


def margins(canvas, document):
    canvas.drawString(72, 800, "WholeText for review")
    canvas.drawString(72, 30, f"Page {document.page}")


async def changes(caller, new, old, ending=".md", **arguments):
    paths = [caller.write(f"versions/new{ending}", new)]
    against = [caller.write(f"versions/old{ending}", old)]
    return await caller.call("compare_texts", paths=paths, against=against, changes=True, **arguments)


def listed(answer):
    return [(entry["change"], entry["a"], entry["b"], *entry["differs"]) for entry in answer["result"]]


@pytest.mark.parametrize(
    ("new_name", "old_name"), [("n.md", "o.md"), ("n.txt", "o.docx"), ("n.pdf", "o.docx"), ("n.md", "o.pdf")]
)
async def test_only_the_edits_are_listed_whatever_the_formats(caller, new_name, old_name):
    old = clauses(50)
    new = list(old)
    new[3] = new[3].replace("must", "may")
    new.insert(10, clauses(1, seed=1)[0])
    del new[21]
    new.insert(45, new.pop(30))
    write(caller.root / new_name, new, width=60)
    write(caller.root / old_name, old, width=100)
    answer = await caller.call("compare_texts", paths=[new_name], against=[old_name], changes=True)
    assert listed(answer) == [
        ("changed", 3, 3, "must → may"),
        ("added", 10, None),
        ("removed", None, 20),
        ("moved", 45, 30),
    ]
    assert (answer["same"], answer["total"]) == (47, 50)
    assert answer["counts"] == {"changed": 1, "added": 1, "removed": 1, "moved": 1}
    assert "Party0x20 must" in answer["against_items"][1]["text"]
    assert ("WholeText for review" in answer.get("note", "")) == (old_name != "o.md")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1. Pay it.\n2. Sign it.", "(a) Pay it.\n(b) Sign it."),
        ("## 4.1 Fees\n\n## 4.2 Term", "## 5.1 Fees\n\n## 5.2 Term"),
        ("Article 3: Fees\n\nArticle 4: Term", "Article 7: Fees\n\nArticle 8: Term"),
        ("1. Pay it.\n\n3. Sign it.", "Pay it.\n\nSign it."),
        ("- **Pay** the “fee”;\n- Sign it.", '* Pay the "fee".\n* Sign it.'),
        ("Pay the fee. Sign it at once.", "Pay the fee.\n\nSign it at once."),
        ("Fees\n====\n\nPay it.", "# Fees\n\nPay it."),
        ("They pay on deliv-\nery of the goods.", "They pay on delivery of the goods."),
        (
            "You must do both of these things: (a) pay it; (b) sign it.",
            "You must do both of these things:\n(a) pay it; (b) sign it.",
        ),
    ],
)
async def test_numbering_markup_and_wrapping_are_not_wording(caller, old, new):
    assert listed(await changes(caller, new, old)) == []
    assert listed(await changes(caller, old, new)) == []


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("30 days after the sale it ends.", "60 days after the sale it ends.", "30 → 60"),
        ("3. März ist der letzte Tag.", "4. März ist der letzte Tag.", "3 → 4"),
        ("5 Bolts go in each box.", "6 Bolts go in each box.", "5 → 6"),
        ("1. The seats number: 2. That is all.", "1. The seats number: 3. That is all.", "2 → 3"),
        ("It is set out in clause 4.2 of this deed.", "It is set out in clause 4.3 of this deed.", "4.2 → 4.3"),
        ("It is kept at -5 degrees all day.", "It is kept at 5 degrees all day.", "-5 → 5"),
        ("The fee is $1,000 for each seat.", "The fee is $1.000 for each seat.", "$1,000 → $1.000"),
        ("They will re-sign the deed today.", "They will resign the deed today.", "re-sign → resign"),
        ("Only the Supplier is bound by it.", "Only the supplier is bound by it.", "Supplier → supplier"),
        ("They are liable for the loss.", "They are not liable for the loss.", "(none) → not"),
        ("It covers packing, or sending them.", "It covers packing or sending them.", ", → (none)"),
        ("1. March 2027 is the day it starts.", "2. March 2027 is the day it starts.", "1 → 2"),
        ("- 500 EUR is brought forward.", "500 EUR is brought forward.", "- 500 → 500"),
        ("> 100 units get the discount.", "100 units get the discount.", "> → (none)"),
        ("30", "60", "30 → 60"),
        ("| Roof | X | |", "| Roof | | X |", "| Roof | X | | → | Roof | | X |"),
        ("租户必须在三十天内付款。", "租户必须在六十天内付款。", "三 → 六"),
    ],
)
async def test_no_changed_word_counts_as_the_same(caller, old, new, differs):
    assert listed(await changes(caller, new, old)) == [("changed", 0, 0, differs)]


async def test_the_edits_of_a_very_long_item_are_single_words(caller):
    old = " ".join(clauses(30))
    new = old.replace("Party0x2 must", "Party0x2 may").replace("Party0x28 must", "Party0x28 must not")
    assert listed(await changes(caller, new, old)) == [("changed", 0, 0, "must → may", "(none) → not")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("They are not liable for the loss.", "They are ~~not~~ liable for the loss."),
        ("| Rent for May | 500 | - |", "| Rent for May | - | 500 |"),
    ],
)
async def test_a_struck_word_and_a_value_in_another_column_are_changes(caller, old, new):
    assert [entry["change"] for entry in (await changes(caller, new, old))["result"]] == ["changed"]


async def test_the_note_counts_what_was_taken_for_renumbering(caller):
    answer = await changes(caller, "1. Pay it.\n3. Sign it.\n4. Keep it.", "1. Pay it.\n2. Sign it.\n3. Keep it.")
    assert answer["same"] == 3
    assert "2 items got one, such as 2. → 3. at versions/new.md:2" in answer["note"]


async def test_the_note_counts_hyphens_that_were_taken_for_wrapping(caller):
    answer = await changes(caller, "They pay on deliv-\nery.", "They pay on delivery.")
    assert "taken for wrapping in 1 item, as at versions/new.md:1" in answer["note"]


async def test_a_line_of_code_that_leaves_its_block_is_changed(caller):
    old = "if ready:\n  start()\n\n  report()\n"
    answer = await changes(caller, "if ready:\n    start()\n\nreport()\n", old, ".py")
    assert listed(answer) == [("changed", 2, 2, "depth: 1 → 0")]
    assert answer["items"][0]["line"] == 4


async def test_a_value_that_the_format_of_its_cell_hides_is_compared(caller):
    for name, price in (("old.xlsx", 10.2), ("new.xlsx", 10.4)):
        book = openpyxl.Workbook()
        book.active.append(["name", "price"])
        book.active.append(["desk lamp with a long arm", price])
        book.active["B2"].number_format = "0"
        book.save(caller.root / name)
    answer = await caller.call("compare_texts", paths=["new.xlsx"], against=["old.xlsx"], changes=True)
    assert listed(answer) == [("changed", 0, 0, "price: 10.2 → 10.4")]
    exported = caller.write("exported.csv", "name,price\ndesk lamp with a long arm,10\n")
    answer = await caller.call("compare_texts", paths=["new.xlsx"], against=[exported], changes=True)
    assert answer["same"] == 1
    assert "as they are shown" in answer["note"]


async def test_a_revision_may_move_and_a_replacement_is_none(caller):
    old = [*clauses(6), "Cats sleep on warm roofs."]
    new = [*old[1:6], "Invoices go by post.", old[0].replace("must", "may")]
    answer = await changes(caller, "\n\n".join(new), "\n\n".join(old))
    assert listed(answer) == [("removed", None, 6), ("added", 5, None), ("changed", 6, 0, "must → may")]
    assert answer["result"][2]["moved"]
    assert 0.5 < answer["result"][2]["score"] < 1


async def test_lists_and_code_are_compared_by_their_lines(caller):
    answer = await changes(caller, "apple pie\nplum tart\nfig roll\n", "apple pie\nfig roll\n", ".txt")
    assert listed(answer) == [("added", 1, None)]
    assert "note" not in answer
    answer = await changes(caller, "x = a * b + c\ny = 1\n", "x = a - b + c\ny = 1\n", ".py")
    assert listed(answer) == [("changed", 0, 0, "- → *")]
    inline = await caller.call(
        "compare_texts", texts=["1. fig roll", "2. apple pie"], against=["versions/old.txt"], changes=True
    )
    assert inline["counts"] == {"changed": 0, "added": 0, "removed": 0, "moved": 1}


def table(rows, header="sku,name,price"):
    return "\n".join([header, *rows]) + "\n"


STOCK = [f"A-{n},part of kind{n},{n}.50" for n in range(20)]


async def test_a_table_sorted_anew_lists_its_changed_cells(caller):
    new = [*STOCK[::-1][1:], "A-99,part of kind19,19.50"]
    new[0] = "A-18,something else,7"
    answer = await changes(caller, table(new), table(STOCK), ".csv", columns=["sku"], against_columns=["price"])
    assert sorted(listed(answer)) == [
        ("added", 19, None),
        ("changed", 0, 18, "name: part of kind18 → something else", "price: 18.50 → 7"),
        ("removed", None, 19),
    ]
    assert answer["same"] == 18
    assert "another order" in answer["note"]
    with open(answer["table"], encoding="utf-8", newline="") as file:
        rows = {row["change"]: row for row in csv.DictReader(file)}
    assert (rows["removed"]["old_line"], rows["removed"]["new_text"]) == ("21", "")
    assert (rows["changed"]["new_sku"], rows["changed"]["old_price"]) == ("A-18", "18.50")


async def test_a_table_without_ids_and_with_other_columns(caller):
    def counted(rows):
        return [f"{number},{row}" for number, row in enumerate(rows, 1)]

    old = [f"part of kind{n},{n}" for n in range(8)]
    new = ["zebra,1", *old[1:4], old[0], "part of kind4,44", *old[5:]]
    new_table = table([row + ",x" for row in counted(new)], "No,Name,price,colour")
    answer = await changes(caller, new_table, table(counted(old), "no,name,price"), ".csv")
    assert listed(answer) == [("added", 0, None), ("moved", 4, 0), ("changed", 5, 4, "price: 4 → 44")]
    assert "added, and so not compared: colour" in answer["note"]
    assert "No only counts the rows" in answer["note"]


async def test_field_and_where_hold_for_both_tables(caller):
    new = [row.replace(".50", ".75").replace("kind3", "sort3") for row in STOCK]
    answer = await changes(caller, table(new), table(STOCK), ".csv", field="name", where="price < 10")
    assert listed(answer) == [("changed", 3, 3, "kind3 → sort3")]
    assert answer["same"] == 9
    assert "Only `field` was compared" in answer["note"]


async def test_one_number_in_two_formats_is_the_same(caller):
    new = caller.write("versions/n.jsonl", '{"name": "bolt", "price": 2.5}\n{"name": "nut", "price": 100}\n')
    old = caller.write("versions/o.csv", "name,price\nbolt,2.50\nnut,100.00\n")
    assert (await caller.call("compare_texts", paths=[new], against=[old], changes=True))["same"] == 2


async def test_many_changes_are_paged_and_a_brief_answer_has_their_texts(caller):
    old = "\n\n".join(clauses(80))
    first = await changes(caller, old.replace("must", "may"), old)
    assert len(first["items"]) == len(first["against_items"]) == first["next_offset"]
    brief = await changes(caller, old.replace("must", "may"), old, brief=True)
    assert brief["counts"]["changed"] == 80
    assert brief["result"][0]["b"]["text"].startswith("Party0x0 must")


async def test_what_cannot_be_compared_is_refused(caller):
    assert "needs two versions" in await caller.error("compare_texts", texts=["a", "b"], changes=True)
    tables = {
        "paths": [caller.write("versions/a.csv", "a,b\nx,y\n")],
        "against": [caller.write("versions/c.csv", "c,d\nv,w\n")],
    }
    assert "no column to compare" in await caller.error("compare_texts", changes=True, **tables)
    rules = {"paths": [caller.write("versions/rule.md", "---\n")], "against": ["versions/a.csv"]}
    assert "has no words" in await caller.error("compare_texts", changes=True, **rules)
    assert "does not use `min_score`" in (await changes(caller, "a", "a", min_score=0.5))["note"]


def test_the_command_prints_a_readable_comparison(folder):
    (folder / "root").mkdir()
    (folder / "root" / "old.md").write_text("1. They must keep a copy.\n2. Sign it.\n3. Cats sleep.\n")
    (folder / "root" / "new.md").write_text("1. Dogs bark.\n2. They may keep a copy.\n3. Sign it.\n")
    printed = command(folder, "compare", "new.md", "--against", "old.md", "--changes", workers=1).stdout
    assert printed.splitlines()[:7] == [
        "added  new.md:1",
        "    {+1. Dogs bark.+}",
        "changed  new.md:2  (was old.md:1)",
        "    2. They [-must-]{+may+} keep a copy.",
        "removed  old.md:3",
        "    [-3. Cats sleep.-]",
        "changed 1, added 1, removed 1, moved 0, same 1",
    ]


@given(st.text("abcd", max_size=12), st.text("abcd", max_size=12))
def test_the_alignment_keeps_the_most_in_place_and_loses_no_item(new, old):
    longest = [[0 for _ in range(len(old) + 1)] for _ in range(len(new) + 1)]
    for i, letter in enumerate(new):
        for j, other in enumerate(old):
            longest[i + 1][j + 1] = longest[i][j] + 1 if letter == other else max(longest[i][j + 1], longest[i + 1][j])
    alignment = align(new, old)
    same = alignment.in_place | alignment.moved
    assert len(alignment.in_place) == longest[-1][-1]
    assert list(alignment.in_place.values()) == sorted(alignment.in_place.values())
    assert all(new[i] == old[j] for i, j in same.items())
    assert sorted([*same, *alignment.only_new]) == list(range(len(new)))
    assert sorted([*same.values(), *alignment.only_old]) == list(range(len(old)))
    assert {new[i] for i in alignment.only_new}.isdisjoint(old[j] for j in alignment.only_old)


async def test_the_target_of_a_link_counts_only_within_one_format(caller):
    linked = "Pay at the [portal](https://a.example/pay) today."
    assert listed(await changes(caller, linked.replace("//a", "//b"), linked)) == [("changed", 0, 0, "a → b")]
    plain = caller.write("versions/plain.txt", "Pay at the portal today.")
    assert (await caller.call("compare_texts", paths=[plain], against=["versions/old.md"], changes=True))["same"] == 1


def run_together(text):
    """As the reader of a PDF may give several paragraphs."""
    return WholeText([[Line(text, follows_a_gap=True, page=1, item=0)]])


def test_paragraphs_that_ran_together_are_cut_beside_an_insertion_too():
    old = ["The rent is due on the first day.", "The keys go back on the last day."]
    new = [old[0], "Nobody may smoke in the house.", old[1]]
    old_whole_text = WholeText([[Line(text, follows_a_gap=True, page=None, item=0) for text in old]])
    new_clauses, _ = cut_alike(run_together(" ".join(new)), old_whole_text, WordReader())
    assert [clause.text for clause in new_clauses] == new


def test_the_count_of_clauses_goes_on_after_one_that_was_missed():
    wording = run_together("1. Pay it. 2. Sign it 3. Keep it. 4. Send it. 5. File it.").wording()
    assert [word for word in wording.split() if word[0].isdigit()] == ["3."]


def test_an_item_that_keeps_its_place_and_its_words_is_a_revision_whatever_the_model_says():
    wordings = [("fees", "are", "due", "monthly"), ("fees", "are", "due", "zebra")]
    gaps = np.zeros(1, int)
    new = Unpaired(wordings[:1], np.array([[1, 0]], np.float32), gaps)
    old = Unpaired(wordings[1:], np.array([[0, 1]], np.float32), gaps)
    assert find_revisions(new, old, Rarity(wordings), lambda: None) == [(0, 0, 0)]


@pytest.mark.parametrize(
    ("ending", "old", "edit", "said"),
    [
        (".csv", "Prices in EUR\n\nid,name\nA1,pear\nA2,plum\n", ("EUR", "USD"), "'Prices in EUR' → 'Prices in USD'."),
        (
            ".json",
            '{"licence": "MIT", "a": {"size": 1, "rows": [{"name": "pear"}, {"name": "plum"}]}}',
            ('"size": 1', '"size": 2'),
            "'a.size: 1' → 'a.size: 2'. To compare JSON as text",
        ),
    ],
)
async def test_a_change_outside_the_rows_of_a_table_is_said(caller, ending, old, edit, said):
    answer = await changes(caller, old.replace(*edit), old, ending)
    assert (answer["same"], answer["result"]) == (2, [])
    assert said in answer["note"]
    assert "outside the rows" not in (await changes(caller, old.replace("plum", "fig"), old, ending))["note"]


async def test_a_change_in_the_title_of_a_sheet_is_said(caller):
    for name, title in (("new", "Valid until June"), ("old", "Valid until March")):
        book = openpyxl.Workbook()
        for row in ([title], [], ["id", "name"], ["A1", "pear"], ["A2", "plum"]):
            book.active.append(row)
        book.save(caller.root / f"titled-{name}.xlsx")
    answer = await caller.call("compare_texts", paths=["titled-new.xlsx"], against=["titled-old.xlsx"], changes=True)
    assert "'Valid until March' → 'Valid until June'" in answer["note"]


async def test_two_formats_may_spell_truths_and_moments_differently(caller):
    new = caller.write(
        "spelt/t.jsonl", '{"id": "A", "paid": true, "at": "2026-11-30T22:57:00.000", "on": "2026-11-30"}'
    )
    same = caller.write("spelt/same.csv", "id,paid,at,on\nA,TRUE,2026-11-30 22:57:00,2026-11-30 00:00:00\n")
    other = caller.write("spelt/other.csv", "id,paid,at,on\nA,False,2026-11-30 22:57:10,2026-11-30 00:00:00.5\n")
    assert (await caller.call("compare_texts", paths=[new], against=[same], changes=True))["same"] == 1
    [entry] = (await caller.call("compare_texts", paths=[new], against=[other], changes=True))["result"]
    assert [edit.partition(":")[0] for edit in entry["differs"]] == ["paid", "at", "on"]


@pytest.mark.parametrize(
    ("old", "new"), [("10.0.0.1", "10.0.0.2"), ("10.0.0.1", "10.0.1.1"), ("192.168.1.1", "192.168.2.1"), ("3.1", "3.2")]
)
async def test_an_address_or_a_version_that_opens_a_line_is_shown_with_its_old_value(caller, old, new):
    answer = await changes(caller, f"Hosts\n\n{new} Gateway of the office\n", f"Hosts\n\n{old} Gateway of the office\n")
    assert listed(answer) == [("changed", 1, 1, f"{old} → {new}")]
