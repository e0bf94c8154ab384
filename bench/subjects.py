"""The default groups of untidy tables against the best number of groups, and how templates grow with a log."""

import argparse
import random
import string
import tempfile
from pathlib import Path
from typing import Any

from sklearn.metrics import v_measure_score

from mcp_local_semantics import Semantics

from .harness import report
from .tables import Rows, drawn, saved, tables

_COUNTS = (2, 4, 8, 12, 16, 24, 40)


def v_measure(semantics: Semantics, rows: Rows, path: Path, groups: int | None) -> tuple[int, float]:
    result = semantics.cluster(groups=groups, **saved(rows, path))["result"]
    group_of = {index: group["group"] for group in result for index in group["indices"]}
    return len(result), v_measure_score([row["label"] for row in rows], [group_of[n] for n in range(len(rows))])


def made_log(lines: int, kinds: int) -> str:
    """Each kind of event has a user, and most have a second name too."""
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase[6:], k=7)) for _ in range(1000)]
    users, places, verbs = words[:500], words[500:540], words[540:]
    forms = [
        "INFO user {user} {verb} the item",
        "INFO {verb} for {user} in {place} was done",
        "WARN {user} {verb} at {place}",
    ]
    made: list[str] = []
    for number in range(lines):
        kind = draw.randrange(kinds)
        form = forms[kind % len(forms) if kinds > 10 else 0]
        made.append(
            f"10:{number % 60:02}:00 "
            + form.format(user=draw.choice(users), verb=verbs[kind], place=draw.choice(places))
        )
    return "\n".join(made)


def main(options: argparse.Namespace) -> None:
    every_table = tables(options.data, options.public)
    untidy = {"complaints": drawn(every_table["complaints"], 5000, 1), "crises": every_table["crises"]}
    for crisis in sorted({row["by"] for row in every_table["crises"]}):
        untidy[crisis] = [row for row in every_table["crises"] if row["by"] == crisis]
    figures: list[dict[str, Any]] = []
    growth: list[dict[str, Any]] = []
    with Semantics(cache_dir=options.cache) as semantics, tempfile.TemporaryDirectory() as scratch:
        for name, rows in untidy.items():
            count, chosen = v_measure(semantics, rows, Path(scratch, "rows.csv"), None)
            best = max(v_measure(semantics, rows, Path(scratch, "rows.csv"), groups)[1] for groups in _COUNTS)
            figures.append({"table": name, "groups": count, "V-measure": chosen, "best": best, "share": chosen / best})
        for kinds in (8, 60):
            growth.append({"kinds": kinds})
            for lines in (3000, 300_000):
                Path(scratch, "app.log").write_text(made_log(lines, kinds))
                answer = semantics.cluster(paths=[f"{scratch}/app.log"], split="templates", groups=1, brief=True)
                growth[-1][f"templates of {lines:,} lines"] = answer["total"]
    report("subjects", figures)
    report("growth", growth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--data", "--public", "--cache"):
        parser.add_argument(option, type=Path, required=True)
    main(parser.parse_args())
