"""A table that is large once the limit of a call is lowered."""

import csv
import random

TOPICS = {
    "fruit": "apple pear plum cherry grape melon fruit",
    "tools": "drill hammer saw chisel wrench pliers tools",
    "boats": "sail anchor mast harbour rudder keel boats",
}
LABELS = list(TOPICS)
ROWS = 600


EMPTY_ROW = 7
LIMIT = 200


def make_rows():
    draw = random.Random(0)
    rows = []
    for number in range(1, ROWS + 1):
        topic = draw.choice(LABELS)
        text = " ".join([topic, *draw.sample(TOPICS[topic].split(), 3), f"w{draw.randrange(5000)}"])
        rows.append({"id": str(number), "topic": topic, "day": f"2026-{number % 3 + 1:02}-05", "text": text})
    rows[EMPTY_ROW - 1]["text"] = ""
    rows[20] |= {"topic": "fruit", "text": "=fruit apple pear\nin two lines"}
    rows[555] |= {"topic": "boats", "text": "boats sail keel zebra"}
    return rows


TABLE = make_rows()
ITEMS = [row for row in TABLE if row["text"]]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)
