"""Matching and `dedupe` with default arguments, against true pairs. Splink can run beside it."""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from mcp_local_semantics import Semantics

from .harness import read_jsonl, report

Rows = list[dict[str, str]]
_SPLINK = """
import sys, pandas, splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
tables = [pandas.read_csv(path, dtype=str).assign(unique_id=lambda table: table.index) for path in sys.argv[1:]]
comparisons = [compare.NameComparison("given_name"), compare.NameComparison("surname")]
comparisons += [compare.DamerauLevenshteinAtThresholds(name, [1, 2]) for name in ("date_of_birth", "postcode")]
comparisons += [compare.JaroWinklerAtThresholds(name) for name in ("address_1", "address_2", "suburb")]
comparisons += [compare.ExactMatch(name) for name in ("street_number", "state")]
blocks = [block_on(name) for name in ("given_name", "surname", "date_of_birth", "postcode", "address_1", "suburb")]
kind = "link_only" if len(tables) > 1 else "dedupe_only"
settings = SettingsCreator(kind, comparisons, blocks, additional_columns_to_retain=["entity"])
database = DuckDBAPI()
linker = Linker([database.register(table, dataset_display_name=f"t{n}") for n, table in enumerate(tables)], settings)
linker.training.estimate_probability_two_random_records_match([block_on("given_name", "surname", "date_of_birth")], 0.5)
linker.training.estimate_u_using_random_sampling(1e6)
for name in ("date_of_birth", "postcode"):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(name))
pairs = linker.inference.predict(0.5).as_pandas_dataframe()
print((pairs.entity_l == pairs.entity_r).sum(), len(pairs))
"""


class Lists(NamedTuple):
    """Two rows are the same thing if their `entity` is."""

    first: Rows
    second: Rows | None = None

    def true_pairs(self) -> int:
        if self.second is None:
            return sum(size * (size - 1) // 2 for size in Counter(row["entity"] for row in self.first).values())
        entities = {row["entity"] for row in self.second}
        return sum(row["entity"] in entities for row in self.first)


def every_set(data: Path, seed: int = 0) -> dict[str, Lists]:
    def table(name: str) -> Rows:
        with (data / "records" / f"{name}.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return random.Random(seed).sample(rows, len(rows))

    def with_half_of_its_partners(name: str) -> Lists:
        first = read_jsonl(data / name / "first.jsonl")
        second = [
            {"entity": str(n), "text": row["text"]} for n, row in enumerate(read_jsonl(data / name / "second.jsonl"))
        ]
        rows = [
            {"entity": str(row["partners"][0]) if row["partners"] else f"own{n}", "text": row["text"]}
            for n, row in enumerate(first)
        ]
        return Lists(rows, random.Random(seed).sample(second, len(second) // 2))

    papers = with_half_of_its_partners("dblp-acm")
    products = with_half_of_its_partners("abt-buy")
    people = Lists(table("people-first"), table("people-second"))
    entities = {row["entity"] for row in people.second or []}
    with_partner = [row for row in people.first if row["entity"] in entities]
    without = [row for row in people.first if row["entity"] not in entities]
    return {
        "people": people,
        "people, a tenth with a partner": Lists(with_partner[:150] + without[:1350], people.second),
        "Abt-Buy, a tenth with a partner": Lists(products.first, (products.second or [])[:110]),
        "films": Lists(table("films-first"), table("films-second")),
        "Abt-Buy": products,
        "DBLP-ACM": papers,
        "people's repeats": Lists(table("people-repeats")),
        "papers' repeats": Lists([*papers.first, *(papers.second or [])]),
        "products' repeats": Lists([*products.first, *(products.second or [])]),
    }


def job_for(lists: Lists, scratch: Path) -> dict[str, Any]:
    paths: list[str] = []
    for name, rows in zip(("first", "second"), lists, strict=True):
        if rows:
            with (scratch / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, [name for name in rows[0] if name != "entity"], extrasaction="ignore")
                writer.writeheader()
                writer.writerows(rows)
            paths.append(file.name)
    return {"paths": paths[:1], "against": paths[1:]} if lists.second else {"paths": paths, "dedupe": True}


def outcome(answer: Any, lists: Lists) -> tuple[float, float]:
    """The precision and the recall."""
    if lists.second:
        pairs = [
            (lists.first[pair["a"]], lists.second[pair["b"]]) for pair in answer["result"] if pair["b"] is not None
        ]
    else:
        pairs = [
            (lists.first[a], lists.first[b]) for group in answer["duplicates"] for a in group for b in group if a < b
        ]
    right = sum(one["entity"] == other["entity"] for one, other in pairs)
    return right / len(pairs), right / lists.true_pairs()


def with_text(lists: Lists) -> Lists:
    """An empty row is no item."""
    return Lists(
        *(
            rows and [row for row in rows if any(cell for name, cell in row.items() if name != "entity")]
            for rows in lists
        )
    )


def quality(semantics: Semantics, lists: Lists, scratch: Path) -> dict[str, Any]:
    job = job_for(lists, scratch)
    semantics.compare(**job, brief=True)
    started = time.perf_counter()
    precision, recall = outcome(semantics.compare(**job), lists)
    seconds = time.perf_counter() - started
    sure_precision, _ = outcome(semantics.compare(**job, min_confidence=0.9), lists)
    f1 = 2 * precision * recall / (precision + recall)
    return {"F1": f1, "precision": precision, "recall": recall, "right from 0.9": sure_precision, "warm s": seconds}


def are_inside(semantics: Semantics, lists: Lists, scratch: Path) -> list[bool]:
    """With 60 judged pairs, whether the true precision and recall are inside their ranges."""
    job = job_for(lists, scratch)
    entities: dict[str, set[str]] = {}
    for row in (*lists.first, *(lists.second or [])):
        entities.setdefault(" | ".join(cell.strip() for name, cell in row.items() if name != "entity"), set()).add(
            row["entity"]
        )
    sample = semantics.compare(**job, sample=60)["sample"]
    known = {pair["id"]: "same" if entities[pair["a"]] & entities[pair["b"]] else "different" for pair in sample}
    answer: Any = semantics.compare(**job, known=known)
    ranges = (answer["accuracy"]["precision_range"], answer["accuracy"]["recall_range"])
    return [low <= share <= high for share, (low, high) in zip(outcome(answer, lists), ranges, strict=True)]


def splink_f1(python: str, data: Path, lists: Lists) -> float:
    names = ["people-first", "people-second"] if lists.second else ["people-repeats"]
    paths = [str(data / "records" / f"{name}.csv") for name in names]
    right, made = map(
        int, subprocess.check_output([python, "-c", _SPLINK, *paths], stderr=subprocess.DEVNULL).split()[-2:]
    )
    return 2 * right / (made + lists.true_pairs())


def main(options: argparse.Namespace) -> None:
    rows: list[dict[str, Any]] = []
    with Semantics(cache_dir=options.cache) as semantics, tempfile.TemporaryDirectory() as scratch:
        for name, lists in every_set(options.data).items():
            row = {"set": name, **quality(semantics, with_text(lists), Path(scratch))}
            draws = [
                are_inside(semantics, with_text(every_set(options.data, seed)[name]), Path(scratch))
                for seed in range(options.draws)
            ]
            if draws:
                row["precision inside"], row["recall inside"] = map(mean, zip(*draws, strict=True))
            if options.splink and name in ("people", "people's repeats"):
                row["Splink's F1"] = splink_f1(options.splink, options.data, lists)
            rows.append(row)
    report("records", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--draws", type=int, default=0, help="of 60 judged pairs")
    parser.add_argument("--splink", metavar="PYTHON", help="a Python that has splink and pandas")
    main(parser.parse_args())
