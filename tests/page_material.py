"""Tables for the page's tests, and ways to read what a page holds and saves."""

import csv
import json
import random
import re
from pathlib import Path

TOPICS = {
    "fruit": "apple pear plum cherry grape melon",
    "tools": "drill hammer saw chisel wrench pliers",
    "boats": "sail anchor mast harbour rudder keel",
}
LABELS = list(TOPICS)
HOSTILE = [
    "</script><script>window.wasRun = true</script>",
    '<img src="missing.png" onerror="window.wasRun = true"> <b>bold</b>',
    "<!-- <script> $script $data ${policy} &amp; \\u003c",
    "=SUM(A1:A9) apple",
    '+1;=2 "quoted", and\nin two lines',
    "@name \u2028 \u202e reversed",
    "__proto__",
    "مرحبا بالعالم 12",
    "我的银行卡还没有到 😀",
]


def tickets(count=120):
    draw = random.Random(0)
    rows = []
    for number in range(count):
        topic = draw.choice(LABELS)
        words = draw.sample(TOPICS[topic].split(), 3)
        text = " ".join([topic, *words, f"n{number}x"])
        rows.append(
            {"text": text, "topic": topic, "day": f"2026-{number % 3 + 1:02}-05", "price": str(number * 7 % 200)}
        )
    return rows


def write_table(caller, name, rows):
    with (caller.root / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def read_table(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def data_of(answer):
    text = Path(answer["html"]).read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text, re.DOTALL)[1])


async def save(page, selector, folder):
    """Click a button, and put the file that it saves into the folder."""
    async with page.expect_download() as waiting:
        await page.click(selector)
    download = await waiting.value
    path = folder / download.suggested_filename
    await download.save_as(path)
    return path


async def texts_of(page, selector):
    return await page.locator(selector).all_text_contents()
