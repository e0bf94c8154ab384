"""The pages of compare_texts, in a browser."""

import json

import pytest
from page_material import HOSTILE, read_table, save, texts_of, write_table

from mcp_local_semantics.server.html_page import listing

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

ORDERS = ["red drill D10", "green saw S20 large", "blue hammer", "steel wrench W4 set", "giraffe"]
CATALOGUE = ["red drill D10", "green saw S25 large", "hammer blue small", "wrench set", "anchor"]
OLD = """1. The tenant 😀 must pay the rent on the first day of each month.

2. The garden is shared with the flat upstairs.

3. Pets are not allowed in the building.
"""
NEW = """1. The tenant 😀 may pay the rent on the first day of each month.

2. The garden is shared with the flat upstairs.

3. Either party can end this lease by giving notice in writing.
"""


@pytest.fixture(scope="module")
async def matching(caller):
    orders = write_table(caller, "orders.csv", [{"name": name} for name in ORDERS])
    catalogue = write_table(caller, "stock.csv", [{"name": name, "sku": f"K{n}"} for n, name in enumerate(CATALOGUE)])
    return {
        "paths": [orders],
        "against": [catalogue],
        "field": "name",
        "against_columns": ["sku"],
        "min_score": 0.3,
        "min_confidence": 0,
    }


async def test_matches_are_cut_rejected_and_saved(caller, matching, open_page):
    answer = await caller.call("compare_texts", html=True, **matching)
    pairs = sorted((pair for pair in answer["result"] if pair["b"] is not None), key=lambda pair: pair["confidence"])
    page = await open_page(answer)
    assert await texts_of(page, ".left .users-text") == [ORDERS[pair["a"]] for pair in pairs]
    assert await texts_of(page, ".pair:has-text('S20') mark") == ["S20", "S25"]
    assert await texts_of(page, ".pair:has-text('hammer') mark") == ["small"]
    assert await page.text_content("#kept") == "Keeps 4 pairs"

    cut_off = int(100 * pairs[0]["confidence"] + 1) / 100
    kept = [pair for pair in pairs if pair["confidence"] >= cut_off]
    await page.fill("#cut-off", f"{cut_off:g}")
    assert await page.text_content("#kept") == f"Keeps {len(kept)} pairs"
    await page.locator(".reject").first.click()
    for key in ("j", "x", "u"):
        await page.keyboard.press(key)
    await page.reload()
    assert await texts_of(page, "#figures strong") == ["5", str(len(kept) - 1), str(6 - len(kept))]

    path = await save(page, "#save-pairs", caller.root)
    wanted = [(ORDERS[pair["a"]], f"K{pair['b']}", pair["confidence"]) for pair in kept[1:]]
    saved = [(row["text"], row["match_sku"], float(row["confidence"])) for row in read_table(path)]
    assert saved
    assert sorted(saved) == sorted(wanted)
    hits = await caller.search(wanted[0][0], paths=[path.name], field="text", columns=["match_sku"])
    assert hits["result"][0]["columns"] == {"match_sku": wanted[0][1]}

    views = {
        "Rejected": ORDERS[kept[0]["a"]],
        "Below the cut-off": ORDERS[pairs[0]["a"]],
    }
    for view, text in views.items():
        await page.select_option("#pair-view", view)
        assert (await texts_of(page, ".left .users-text"))[0] == text


async def test_a_sample_of_pairs_has_the_counts_of_all(caller, matching, open_page, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ROWS", 2)
    page = await open_page(await caller.call("compare_texts", html=True, **matching))
    assert "a sample of 2 of the 5 pairs" in await page.text_content("#notes")
    assert await page.text_content("#kept") == "Keeps 4 pairs"
    assert "of the sample" in await page.text_content("#save-pairs")


async def test_duplicates_mark_order_and_chinese_and_keep_text_as_text(caller, open_page, tmp_path):
    texts = [
        "Ann owes Bob money",
        "Bob owes Ann money",
        "我们 明天 上午 开会",
        "我们 明天 下午 开会",
        *HOSTILE,
        *HOSTILE,
    ]
    page = await open_page(await caller.call("compare_texts", texts=texts, duplicates_above=0.6, html=True))
    assert await texts_of(page, ".pair:has-text('owes') mark") == ["Ann", "Bob", "Bob", "Ann"]
    assert await texts_of(page, ".pair:has-text('开会') mark") == ["上午", "下午"]
    assert set(HOSTILE) < set(await texts_of(page, ".right .users-text"))
    assert await page.locator("img, b").count() == 0
    await page.fill("#pair-search", "下午")
    assert await page.locator("#pairs .pair").count() == 1
    await page.click(".reject")
    saved = read_table(await save(page, "#save-pairs", tmp_path))
    assert [row["b_index"] for row in saved if "开会" in row["b_text"]] == []
    assert "'=SUM(A1:A9) apple" in [row["b_text"] for row in saved]
    await page.set_viewport_size({"width": 360, "height": 700})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_changes_show_the_edited_words(caller, open_page, tmp_path):
    arguments = {"paths": [caller.write("new.md", NEW)], "against": [caller.write("old.md", OLD)], "changes": True}
    page = await open_page(await caller.call("compare_texts", html=True, **arguments))
    assert await page.title() == "Changes in new.md"
    assert await texts_of(page, ".left mark") == ["must"]
    assert await texts_of(page, ".right mark") == ["may"]
    assert await page.is_hidden("#cut-off")
    saved = read_table(await save(page, "#save-pairs", tmp_path))
    assert [row["change"] for row in saved] == ["changed", "removed", "added"]


async def test_changed_cells_and_no_change_at_all(caller, open_page):
    old_rows = [{"id": f"A{n}", "name": name, "price": "10.50"} for n, name in enumerate(CATALOGUE)]
    old = write_table(caller, "old.csv", old_rows)
    new = write_table(caller, "new.csv", [old_rows[0] | {"price": "12.50"}, *old_rows[1:]])
    page = await open_page(await caller.call("compare_texts", paths=[new], against=[old], changes=True, html=True))
    assert await texts_of(page, ".changed-cell") == ["price10.50", "price12.50"]

    same = write_table(caller, "same.csv", old_rows)
    page = await open_page(await caller.call("compare_texts", paths=[same], against=[old], changes=True, html=True))
    assert await texts_of(page, "#pairs li") == ["None was found."]
    assert "No model was needed" in await page.text_content("#origin")


async def test_a_long_text_is_folded_around_its_marks(caller, open_page):
    filler = " ".join(f"word{number}" for number in range(150))
    texts = [f"{filler} {word} {filler}" for word in ("early", "late")]
    page = await open_page(await caller.call("compare_texts", texts=texts, html=True))
    assert await texts_of(page, "mark") == ["early", "late"]
    assert "word75" not in await page.text_content("#pairs")
    await page.keyboard.press("j")
    await page.keyboard.press("Space")
    assert await texts_of(page, ".users-text") == texts


async def test_the_table_is_saved_without_its_repeats_and_copies_go_at_any_cut_off(caller, open_page, tmp_path):
    notes = ["red drill big", "green saw", "red drill big", "", "red drill big now", "green saw too"]
    rows = [{"id": f"R{number}", "note": note} for number, note in enumerate(notes)]
    arguments = {"paths": [write_table(caller, "notes.csv", rows)], "field": "note", "duplicates_above": 0.7}
    page = await open_page(await caller.call("compare_texts", html=True, **arguments))
    assert await texts_of(page, "#figures strong") == ["6", "3", "3"]
    await page.locator(".pair:has-text('too') .reject").click()
    path = await save(page, "#save-table", tmp_path)
    assert path.name == "notes-without-repeats.csv"
    assert read_table(path) == [rows[0], rows[1], rows[3], rows[5]]
    await page.fill("#cut-off", "1")
    assert await texts_of(page, "#figures strong") == ["6", "1", "5"]
    assert await texts_of(page, ".facts > span:first-child") == ["row 2", "row 4"]


async def test_rejections_outlive_a_rerun_and_go_back_as_known(caller, matching, open_page, tmp_path):
    page = await open_page(await caller.call("compare_texts", html=True, **matching))
    await page.locator(".pair:has-text('S20') .reject").click()
    page = await open_page(await caller.call("compare_texts", html=True, **matching | {"against_columns": []}))
    saved = read_table(await save(page, "#save-table", tmp_path))
    assert [(row["name"], row["match_sku"]) for row in saved] == list(
        zip(ORDERS, ["K0", "", "K2", "K3", ""], strict=True)
    )
    known = json.loads((await save(page, "#save-rejections", tmp_path)).read_text(encoding="utf-8"))
    answer = await caller.call("compare_texts", known=known, **matching)
    assert [pair["b"] for pair in answer["result"]] == [0, None, 2, 3, None]
