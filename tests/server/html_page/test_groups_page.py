"""The page of cluster_texts, in a browser."""

from collections import Counter

import pytest
from page_material import HOSTILE, data_of, read_table, save, texts_of, tickets, write_table
from playwright.async_api import expect

from mcp_local_semantics.server.html_page import page_text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

ROWS = tickets()
PICTURE = """async () => {
  await new Promise(requestAnimationFrame);
  return document.getElementById("map").toDataURL();
}"""


@pytest.fixture(scope="module")
async def answer(caller):
    path = write_table(caller, "grouped.csv", ROWS)
    arguments = {"field": "text", "groups": 3, "by": "month(day)", "columns": ["price"], "brief": True}
    return await caller.call("cluster_texts", paths=[path], html=True, **arguments)


async def test_a_group_a_bar_and_a_search_filter_the_rows_that_are_saved(answer, open_page, tmp_path):
    page = await open_page(answer)
    assert await page.title() == "Groups in grouped.csv"
    assert "Read grouped.csv on" in await page.text_content("#origin")
    assert await texts_of(page, "#legend .size") == [str(group["size"]) for group in answer["result"]]
    assert await texts_of(page, "#chart .name") == ["2026-01", "2026-02", "2026-03"]
    assert await texts_of(page, "#chart .size") == ["40", "40", "40"]

    group = answer["result"][1]
    await page.locator("#legend button").nth(1).click()
    assert await page.text_content("#row-count") == f"{group['size']} of 120 rows"
    assert await texts_of(page, "#chart .size") == [str(count) for count in group["counts_by"].values()]
    await page.locator("#chart button").nth(2).click()
    wanted = [row for row in read_table(answer["table"]) if row["group"] == "1" and row["day"] == "2026-03-05"]
    word = wanted[0]["text"].split()[1]
    await page.fill("#row-search", word.upper())
    matching = [row for row in wanted if word in row["text"]]
    assert 0 < len(matching) < len(wanted)
    saved = read_table(await save(page, "#save-rows", tmp_path))
    for name in ("text", "price", "group", "group_name", "keywords"):
        assert [row[name] for row in saved] == [row[name] for row in matching]
    assert saved[0]["place"] == f"row {int(saved[0]['index']) + 2}"

    await page.fill("#row-search", "nothing has this")
    assert await texts_of(page, "#rows td") == ["No row passes these filters."]
    await page.fill("#row-search", "")
    await page.locator("#filters button").first.click()
    assert await page.text_content("#row-count") == "40 of 120 rows"


async def test_numbers_sort_by_value_and_the_keys_go_on_to_the_next_page(answer, open_page):
    page = await open_page(answer)
    prices = sorted((row["price"] for row in ROWS), key=int)
    await page.get_by_role("button", name="price").click()
    assert await texts_of(page, "#rows td:nth-child(3)") == prices[:50]
    await page.keyboard.press("Enter")
    assert await texts_of(page, "#rows td:nth-child(3)") == prices[::-1][:50]
    await page.locator("#rows tr").last.click()
    await page.keyboard.press("ArrowDown")
    assert await texts_of(page, "#rows tr:focus td:nth-child(3)") == [prices[-51]]
    await page.click("text=Next >> nth=-1")
    assert await page.text_content("#row-pager span") == "101–120 of 120"


async def test_the_map_previews_zooms_and_filters(answer, open_page, tmp_path):
    page = await open_page(answer)
    whole = await page.evaluate(PICTURE)
    box = await page.locator("#map").bounding_box()
    # Groups this far apart each have a dot at an edge of the map, so the left third has some and not all.
    await page.mouse.move(box["x"] + 2, box["y"] + 2)
    await page.mouse.down()
    await page.mouse.move(box["x"] + box["width"] / 3, box["y"] + box["height"] - 2, steps=2)
    await page.mouse.up()
    topic_of = {row["text"]: row["topic"] for row in ROWS}
    saved = read_table(await save(page, "#save-rows", tmp_path))
    assert 0 < len(Counter(topic_of[row["text"]] for row in saved)) < 3
    assert await page.evaluate(PICTURE) != whole
    await page.press("#map", "Escape")
    assert await page.evaluate(PICTURE) == whole

    # The highest dot is at the map's margin.
    for across in range(0, int(box["width"]), 15):
        await page.mouse.move(box["x"] + across, box["y"] + 28)
        if await page.is_visible("#preview"):
            break
    name, text, _ = await texts_of(page, "#preview > span")
    assert text in topic_of
    await page.mouse.click(box["x"] + across, box["y"] + 28)
    assert await texts_of(page, '#legend [aria-pressed="true"] .name') == [name]
    await page.locator("#filters button").click()

    await page.click("#zoom-in")
    await page.press("#map", "+")
    await page.press("#map", "Enter")
    assert " of 120 rows" in await page.text_content("#row-count")
    await page.click("#zoom-reset")
    await page.press("#map", "Enter")
    assert await page.text_content("#row-count") == "120 rows"
    await page.emulate_media(color_scheme="dark")
    await expect(page.locator("html")).to_have_attribute("data-scheme", "dark")
    assert await page.evaluate(PICTURE) != whole


async def test_hostile_text_stays_text(caller, open_page, tmp_path):
    rows = [{"text": text, "=<i>kind": text} for text in HOSTILE]
    path = write_table(caller, "hostile & $data.csv", rows)
    arguments = {"field": "text", "groups": 2, "by": "=<i>kind", "columns": ["=<i>kind"]}
    page = await open_page(await caller.call("cluster_texts", paths=[path], html=True, **arguments))
    assert await texts_of(page, "#rows td.text") == HOSTILE
    assert await texts_of(page, "#rows td.cell") == HOSTILE
    assert await page.locator("img, b, i").count() == 0
    assert await page.evaluate("window.wasRun") is None
    await expect(page.locator("#rows td.text span", has_text="مرحبا")).to_have_css("direction", "rtl")

    saved = read_table(await save(page, "#save-rows", tmp_path))
    guarded = ["'" + text if text[0] in "=+@" else text for text in HOSTILE]
    assert [row["text"] for row in saved] == guarded
    assert [row["'=<i>kind"] for row in saved] == guarded

    await page.set_viewport_size({"width": 360, "height": 700})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_the_policy_stops_what_the_page_itself_never_tries(answer, open_page, context):
    page = await open_page(answer)
    # With no policy, this request would succeed without leaving the browser.
    assert await page.evaluate("fetch('data:,x').then(() => 'loaded', () => 'stopped')") == "stopped"
    assert await page.evaluate("() => { try { document.body.innerHTML = '<b>'; } catch { return true; } }")
    assert any("Content Security Policy" in fault for fault in context.faults)
    await page.close()
    context.faults.clear()


@pytest.mark.parametrize(("count", "groups"), [(1, 1), (30, 1), (400, 200)])
async def test_one_row_one_group_and_200_groups(caller, open_page, count, groups):
    texts = [row["text"] for row in tickets(count)]
    answer = await caller.call("cluster_texts", texts=texts, groups=groups, brief=True, html=True)
    page = await open_page(answer)
    sizes = await texts_of(page, "#legend .size")
    assert len(sizes) == groups
    assert sum(map(int, sizes)) == count
    await page.locator("#legend button").last.click()
    assert await page.locator("#rows tr").count() == int(sizes[-1])
    await page.press("#map", "Enter")
    assert await page.locator("#rows tr").count() == int(sizes[-1])


async def test_an_incomplete_result_is_said_to_be(answer, open_page, tmp_path):
    data = data_of(answer)
    path = tmp_path / "incomplete.html"
    path.write_bytes(page_text(data["about"] | {"complete": False}, data["content"]).encode())
    page = await open_page({"html": path})
    assert "incomplete" in await page.text_content("#warnings")
    page = await open_page(answer)
    assert await page.text_content("#warnings") == ""


async def test_a_theme_opens_into_its_groups(caller, open_page):
    texts = [f"s{n % 4}a s{n % 4}b t{n % 24}a t{n % 24}b t{n % 24}c n{n}x" for n in range(480)]
    answer = await caller.call("cluster_texts", texts=texts, brief=True, html=True)
    page = await open_page(answer)
    themes = answer["themes"]
    assert await texts_of(page, "#legend .size") == [str(theme["size"]) for theme in themes]
    await page.locator("#legend button").first.click()
    assert await page.text_content("#row-count") == f"{themes[0]['size']} of 480 rows"
    assert await page.locator("#legend .inner").count() == len(themes[0]["groups"])
    await page.click("#level-groups")
    assert await page.locator("#legend li").count() == sum(len(theme["groups"]) for theme in themes)


async def test_the_page_says_what_it_covers_and_what_a_selection_is_about(caller, open_page):
    rows = [row | {"day": f"{9 + number % 3} Mar 2026"} for number, row in enumerate(ROWS)]
    arguments = {"field": "text", "groups": 3, "by": "day", "where": "price < 150", "names": {"0": "The largest"}}
    answer = await caller.call("cluster_texts", paths=[write_table(caller, "some.csv", rows)], html=True, **arguments)
    page = await open_page(answer)
    assert await page.text_content("#scope") == "Only the rows where price < 150"
    assert (await texts_of(page, "#legend .name"))[0] == "The largest"
    assert await texts_of(page, "#chart .name") == ["9 Mar 2026", "10 Mar 2026", "11 Mar 2026"]

    await page.locator("#chart button").first.click()
    sizes = sorted((group["counts_by"]["9 Mar 2026"] for group in answer["result"]), reverse=True)
    assert await texts_of(page, "#legend .size") == list(map(str, sizes))
    assert (await page.text_content("#selection")).startswith(f"{sum(sizes)} rows chosen. The commonest is")
    await page.locator("#chart button").first.click()
    await page.fill("#row-search", "some.csv")
    assert (await page.text_content("#row-count")).startswith("0 of")
    await page.fill("#row-search", "mar")
    assert " of " not in await page.text_content("#row-count")


async def test_the_wheel_scrolls_unless_ctrl_is_held(answer, open_page):
    page = await open_page(answer)
    whole = await page.evaluate(PICTURE)
    turn = "ctrlKey => document.getElementById('map').dispatchEvent(new WheelEvent('wheel', {deltaY: -200, ctrlKey}))"
    await page.evaluate(turn, False)
    assert await page.evaluate(PICTURE) == whole
    await page.evaluate(turn, True)
    assert await page.evaluate(PICTURE) != whole
