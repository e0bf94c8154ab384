"""The page of classify_texts, in a browser: correct, reload, save, and run the command that it shows."""

import csv
import io
import os
import shlex

import anyio.to_thread
import pytest
from page_material import HOSTILE, LABELS, read_table, save, texts_of, tickets, write_table
from playwright.async_api import expect

import rig
from mcp_local_semantics.server.html_page import listing

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

ROWS = tickets()


@pytest.fixture(scope="module")
async def table(caller):
    return write_table(caller, "to label.csv", ROWS)


@pytest.fixture(scope="module")
async def answer(caller, table):
    arguments = {"field": "text", "labels": LABELS, "by": "topic", "brief": True}
    return await caller.call("classify_texts", paths=[table], html=True, **arguments)


async def label_of(page, line):
    return "; ".join(await texts_of(page, f"#rows tr:nth-child({line}) .label-controls .name"))


async def sizes_of(page):
    sizes = map(int, await texts_of(page, "#legend .size"))
    return dict(zip(await texts_of(page, "#legend .name"), sizes, strict=True))


async def run_the_command(page, folder):
    """The rows that the page's command gives, in the folder where its files were saved."""
    program, *words = shlex.split(await page.text_content("#command"), posix=os.name != "nt")
    assert program == "local-semantics"
    words = [word.strip('"') for word in words]
    done = await anyio.to_thread.run_sync(lambda: rig.command(folder, *words, "--format", "csv", workers=1))
    assert done.returncode == 0, done.stderr
    assert (folder / "root" / "corrected.html").exists()
    return list(csv.DictReader(io.StringIO(done.stdout)))


async def test_corrections_outlive_a_reload_and_go_back_to_classify(answer, open_page, folder):
    page = await open_page(answer)
    assert "Unchecked" in await page.text_content("#figures")
    assert "sample" not in await page.text_content("#notes")
    margins = sorted(float(row["margin"]) for row in read_table(answer["table"]))
    shown_margins = list(map(float, await texts_of(page, '#rows [data-title="Margin"]')))
    assert shown_margins == pytest.approx(margins[:50], abs=0.00051)
    texts = await texts_of(page, "#rows td.text")
    before = [await label_of(page, line) for line in range(1, 6)]
    others = [LABELS[LABELS.index(label) - 1] for label in before]

    await page.locator("#rows .label-controls .label").first.click()
    await page.fill("#picker-search", others[0][:3])
    await page.keyboard.press("Enter")
    await expect(page.locator("#rows tr").first).to_be_focused()
    runner_up = await page.text_content("#rows tr:nth-child(3) .alternative")
    for key in ("j", str(LABELS.index(others[1]) + 1), "r", "y", "r", "u"):
        await page.keyboard.press(key)
    after = [others[0], others[1], runner_up, before[3], before[4]]
    assert [await label_of(page, line) for line in range(1, 6)] == after

    await page.reload()
    assert [await label_of(page, line) for line in range(1, 6)] == after
    sizes = {label: count - before.count(label) + after.count(label) for label, count in answer["counts"].items()}
    assert await sizes_of(page) == sizes
    await page.locator("#legend button", has=page.locator(f".name:text-is('{others[0]}')")).click()
    assert sum(map(int, await texts_of(page, "#chart .size"))) == sizes[others[0]]
    await page.locator("#filters button").click()
    await page.click("#undo-correction")
    await page.click("text=3 reviewed")
    assert await texts_of(page, "#rows td.text") == texts[:3]

    (folder / "root").mkdir()
    corrected = dict(zip(texts[:3], after, strict=False))
    saved = read_table(await save(page, "#save-corrections", folder / "root"))
    assert {row["text"]: row["label"] for row in saved} == corrected
    labels = {row["text"]: row["label"] for row in await run_the_command(page, folder)}
    assert len(labels) == len(ROWS)
    assert {text: labels[text] for text in corrected} == corrected


async def test_the_accuracy_is_shown_and_known_labels_are_saved_too(caller, table, open_page, tmp_path):
    arguments = {"paths": [table], "field": "text", "brief": True}
    sample = (await caller.call("classify_texts", sample=60, **arguments))["sample"]
    known = {str(item["index"]): ROWS[item["index"]]["topic"] for item in sample}
    answer = await caller.call("classify_texts", known=known, html=True, **arguments)
    page = await open_page(answer)
    accuracy = answer["accuracy"]
    figures = await page.text_content("#figures")
    assert f"{accuracy['estimate']:.0%}right (95% range: {accuracy['low']:.0%} to {accuracy['high']:.0%})" in figures
    assert "on 60 checked rows" in figures
    assert "given" not in await texts_of(page, '#rows [data-title="Margin"]')

    await page.fill("#row-search", sample[0]["text"])
    await page.click(".alternative")
    wanted = {item["text"]: known[str(item["index"])] for item in sample}
    wanted[sample[0]["text"]] = await label_of(page, 1)
    first_path = await save(page, "#save-corrections", tmp_path)
    assert sorted((row["text"], row["label"]) for row in read_table(first_path)) == sorted(wanted.items())
    assert "--known" not in await page.text_content("#command")
    await page.click("#saved-close")
    await page.click(".review")
    await page.click(".confirm")
    second_path = await save(page, "#save-corrections", tmp_path)
    assert second_path != first_path
    assert second_path.name in await page.text_content("#command")

    (caller.root / "taught.csv").write_bytes(second_path.read_bytes())
    teaching = {"examples_path": "taught.csv", "examples_field": "text", "label_field": "label"}
    page = await open_page(await caller.call("classify_texts", html=True, **teaching, **arguments))
    assert "on 60 checked rows" in await page.text_content("#figures")


async def test_hostile_inline_texts_and_labels_go_back_too(caller, open_page, folder):
    labels = ["=<b>it's</b> $HOME; `x`", "-other", "__proto__"]
    texts = [*HOSTILE, HOSTILE[3]]
    page = await open_page(await caller.call("classify_texts", texts=texts, labels=labels, html=True))
    await page.get_by_role("button", name="Place").click()
    await page.keyboard.press("j")
    for number in range(len(HOSTILE)):
        await page.keyboard.press(str(number % 3 + 1))
    assert await page.text_content("#only-corrected") == f"{len(texts)} reviewed"
    assert await page.locator("img, b").count() == 0

    (folder / "root").mkdir()
    await save(page, "#save-corrections", folder / "root")
    await save(page, "#save-texts", folder / "root")
    given = [row["label"].removeprefix("'") for row in await run_the_command(page, folder)]
    assert given == [*labels, *labels, *labels, labels[0]]


async def test_tags_are_added_and_taken_away(caller, open_page):
    texts = ["fruit apple", "tools saw", "boats keel"]
    arguments = {"texts": texts, "labels": [*LABELS, "old; new"], "multi_label": True}
    page = await open_page(await caller.call("classify_texts", html=True, **arguments))
    await page.get_by_role("button", name="Place").click()
    for key in ("j", "4", "y", "2", "j", "Enter", "1", "Escape"):
        await page.keyboard.press(key)
    assert await sizes_of(page) == {"fruit": 2, "tools": 0, "boats": 1, "old; new": 1, "No label": 1}
    path = await save(page, "#save-corrections", caller.root)
    teaching = {"examples_path": path.name, "examples_field": "text", "label_field": "label"}
    again = await caller.call("classify_texts", **arguments, **teaching)
    assert [entry["labels"] for entry in again["result"]] == [["fruit", "old; new"], [], ["fruit", "boats"]]


async def test_one_row_below_min_score_gets_a_label(caller, open_page):
    arguments = {"texts": ["unlike anything"], "labels": ["fruit"], "min_score": 0.5}
    page = await open_page(await caller.call("classify_texts", html=True, **arguments))
    await page.keyboard.press("j")
    await page.keyboard.press("y")
    assert await page.is_enabled("#save-corrections")
    await page.keyboard.press("1")
    assert await sizes_of(page) == {"fruit": 1}
    path = await save(page, "#save-corrections", caller.root)
    teaching = {"examples_path": path.name, "examples_field": "text", "label_field": "label"}
    assert (await caller.call("classify_texts", **arguments, **teaching))["result"][0]["label"] == "fruit"


async def test_two_tabs_share_their_corrections_and_another_page_does_not(caller, answer, open_page):
    first = await open_page(answer)
    second = await open_page(answer)
    await first.click("#rows tr:nth-child(1) .confirm")
    await expect(second.locator("#only-corrected")).to_have_text("1 reviewed")
    await second.click("#rows tr:nth-child(2) .confirm")
    await expect(first.locator("#only-corrected")).to_have_text("2 reviewed")
    other = await open_page(await caller.call("classify_texts", texts=["fruit", "saw"], labels=LABELS, html=True))
    assert await other.text_content("#only-corrected") == "0 reviewed"


async def test_a_browser_that_keeps_nothing_is_said_to(answer, open_page, context):
    await context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); };")
    page = await open_page(answer)
    await page.click("#rows tr:nth-child(1) .confirm")
    assert "Save it before you reload" in await page.text_content("#warnings")
    assert await page.is_enabled("#save-corrections")


async def test_a_sample_has_the_counts_of_all(caller, table, answer, open_page, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ROWS", 30)
    arguments = {"field": "text", "labels": LABELS, "by": "month(day)", "brief": True}
    sampled = await caller.call("classify_texts", paths=[table], html=True, **arguments)
    assert "a sample of 30 of the 120 items" in sampled["note"]
    page = await open_page(sampled)
    assert "a sample of 30 of the 120 items" in await page.text_content("#notes")
    assert await page.text_content("#row-count") == "30 rows in the sample"
    assert await sizes_of(page) == answer["counts"]
    assert await texts_of(page, "#chart .size") == ["40", "40", "40"]
    margins = sorted(float(row["margin"]) for row in read_table(answer["table"]))
    shown_margins = list(map(float, await texts_of(page, '#rows [data-title="Margin"]')))
    assert shown_margins[0] == pytest.approx(margins[0], abs=0.00051)
    assert shown_margins == sorted(shown_margins)


async def test_only_a_random_sample_tells_the_accuracy(caller, table, answer, open_page):
    arguments = {"paths": [table], "field": "text", "labels": LABELS, "examples_field": "text", "label_field": "label"}
    page = await open_page(answer)
    for key in "j" + "y" * 25:
        await page.keyboard.press(key)
    path = await save(page, "#save-corrections", caller.root)
    assert not any(row["id"] for row in read_table(path))

    await page.click("#saved-close")
    await page.click("#only-sample")
    for key in "j" + "y" * 30:
        await page.keyboard.press(key)
    path = await save(page, "#save-corrections", caller.root)
    checked = sum(bool(row["id"]) for row in read_table(path))
    assert 30 <= checked < 36
    again = await caller.call("classify_texts", examples_path=path.name, **arguments)
    assert again["accuracy"]["checked"] == checked


async def test_no_slip_confirms_a_rejected_label(caller, open_page):
    texts = ["rate card", "rate card", "fee", "tools saw"]
    labels = ["card exchange_rate", "exchange_rate", "fee"]
    page = await open_page(await caller.call("classify_texts", texts=texts, labels=labels, html=True))
    await page.get_by_role("button", name="Place").click()
    runner_up = await page.text_content("#rows tr:nth-child(1) .alternative")
    for key in "jrkrj":
        await page.keyboard.press(key)
    assert [await label_of(page, line) for line in (1, 2)] == [runner_up, runner_up]

    await page.keyboard.press("Enter")
    await page.fill("#picker-search", "exchange_rate")
    await page.keyboard.press("Enter")
    assert await label_of(page, 3) == "exchange_rate"
    await expect(page.locator("#rows tr").nth(2)).to_be_focused()
    for key in "j0":
        await page.keyboard.press(key)
    assert read_table(await save(page, "#save-corrections", caller.root))[-1]["label"] == "(none)"
