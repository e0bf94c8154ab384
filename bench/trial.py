"""What the measures of quality share: a server, the evaluation sets, and tables made from them."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import Client

from .harness import complete, read_jsonl, write_jsonl

Rows = list[dict[str, Any]]
"""Rows of an evaluation set. Each has `text`, and `label` or `labels`."""
Figures = dict[str, float | str]
"""What was measured, by its title."""


@dataclass(frozen=True)
class Trial:
    """A server whose root is `scratch`, and the folder of the evaluation sets."""

    client: Client
    data: Path
    scratch: Path
    more_tables: list[Path]
    """Further sets on which to measure themes."""

    def read(self, name: str) -> Rows:
        return read_jsonl(self.data / name)

    async def ask(self, tool: str, rows: Rows, **arguments: Any) -> dict[str, Any]:
        """The answer for a table of the rows' texts, without their labels."""
        path = write_jsonl(self.scratch / "rows.jsonl", ({"text": row["text"]} for row in rows))
        return await complete(self.client, tool, paths=[path], field="text", **arguments)


def labels_of(rows: Rows) -> list[str]:
    return sorted({row["label"] for row in rows})


def with_labels(rows: Rows, labels: list[str]) -> Rows:
    return [row for row in rows if row["label"] in labels]


def shuffled(rows: Rows, seed: int) -> Rows:
    return random.Random(seed).sample(rows, len(rows))
