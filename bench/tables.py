"""Tables of short messages with true labels.

Those of `--public` are not in DATA. That folder holds `Tweets.csv` (Twitter US Airline Sentiment, by CrowdFlower),
`data_full.json` (CLINC150, from clinc/oos-eval), and some `*-tweets_labeled.csv` of CrisisLexT26 (sajao/CrisisLex).
"""

import csv
import json
import random
from pathlib import Path

from .harness import read_jsonl

Rows = list[dict[str, str]]


def tables(data: Path, public: Path) -> dict[str, Rows]:
    """Each row has `text` and `label`, and some have `by`."""
    with (public / "Tweets.csv").open(encoding="utf-8") as file:
        tweets = list(csv.DictReader(file))
    crises: Rows = []
    for path in sorted(public.glob("*-tweets_labeled.csv")):
        with path.open(encoding="utf-8") as file:
            rows = list(csv.reader(file))[1:]
        crises += [{"text": row[1], "label": row[3], "by": path.name[:20]} for row in rows if row[3] != "Not labeled"]
    requests = json.loads((public / "data_full.json").read_text(encoding="utf-8"))
    return {
        "sentiment": read_jsonl(data / "sentiment/test.jsonl"),
        "banking": read_jsonl(data / "banking77/train.jsonl"),
        "stackoverflow": read_jsonl(data / "stackoverflow/test.jsonl"),
        "airlines": [{"text": row["text"], "label": row["airline_sentiment"], "by": row["airline"]} for row in tweets],
        "complaints": [
            {"text": row["text"], "label": row["negativereason"] or row["airline_sentiment"], "by": row["airline"]}
            for row in tweets
        ],
        "crises": crises,
        "clinc": [{"text": text, "label": label} for text, label in requests["test"] + requests["val"]],
    }


def drawn(rows: Rows, size: int, seed: int, labels: int | None = None) -> Rows:
    """Some rows in a random order, perhaps of only so many of the labels."""
    draw = random.Random(seed)
    if labels:
        kept = draw.sample(sorted({row["label"] for row in rows}), labels)
        rows = [row for row in rows if row["label"] in kept]
    return draw.sample(rows, min(size, len(rows)))


def saved(rows: Rows, path: Path) -> dict[str, object]:
    """Write the rows without their labels, and give the arguments that read them."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "by"), *((row["text"], row.get("by", "")) for row in rows)])
    return {"paths": [str(path)], "field": "text"}
