"""How well the page's map keeps neighbours together, how large a page is, and how fast it opens and filters."""

import argparse
import itertools
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from mcp_local_semantics import Semantics
from mcp_local_semantics.server.maths.layout import lay_out
from mcp_local_semantics.server.maths.threads import one_math_thread

from .harness import cache_folder, read_jsonl, report, write_jsonl

Figures = dict[str, float | str]

_NEIGHBOURS = 10
_LARGE_ROWS = 50_000
_LABELS = ["card", "transfer", "top up", "cash", "exchange rate", "identity"]
_AFTER_PAINTING = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
_ACTIONS = {
    "a first search": "search.value = 'card'; search.dispatchEvent(new Event('input'));",
    "another search": "search.value = ''; search.dispatchEvent(new Event('input'));",
    "choosing a label": "document.querySelector('#legend button').click();",
    "choosing a bar": "document.querySelector('#chart button').click();",
    "a correction": "document.querySelector('.alternative').click();",
    "sorting by text": "document.querySelector('th button').click();",
    "zooming": "document.getElementById('zoom-in').click();",
}


def share_of_neighbours(points: np.ndarray, labels: np.ndarray) -> float:
    """How often one of a point's nearest neighbours has its label."""
    points = points.astype(np.float64)
    distances = (points * points).sum(axis=1) - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    return float((labels[nearest] == labels[:, None]).mean())


def map_of(vectors: np.ndarray, **options: int) -> np.ndarray:
    return one_math_thread(lambda: lay_out(vectors, lambda: None, **options))


def measure_the_map(vectors: np.ndarray, labels: np.ndarray) -> Figures:
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    spaces = {
        "the full vectors": vectors,
        "two principal components": centred @ axes.T,
        "the map": map_of(vectors),
        "a map laid out from 1,000 rows": map_of(vectors, sample_size=1000),
    }
    figures: Figures = {}
    for name, points in spaces.items():
        figures[f"Neighbours with the same intent: {name}"] = share_of_neighbours(points, labels)
    started = time.process_time()
    map_of(vectors[:2000])
    figures["The map of 2,000 rows, CPU seconds"] = time.process_time() - started
    return figures


def write_page(semantics: Semantics, folder: Path, texts: list[str]) -> Path:
    rows = [{"text": text, "month": f"2026-{number % 12 + 1:02}"} for number, text in enumerate(texts)]
    table = write_jsonl(folder / f"{len(texts)}.jsonl", rows)
    answer = semantics.classify(paths=[table], field="text", labels=_LABELS, by="month", brief=True, html=True)
    return Path(answer["html"])


def milliseconds_of(page: Page, action: str) -> float:
    """From an action until its result is painted."""
    script = f"""async () => {{
        const search = document.getElementById('row-search');
        const started = performance.now();
        {action}
        {_AFTER_PAINTING}
        return performance.now() - started;
    }}"""
    return page.evaluate(script)


def measure_in_a_browser(path: Path) -> Figures:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(path.as_uri())
        opened = page.evaluate(f"async () => {{ {_AFTER_PAINTING} return performance.now(); }}")
        figures: Figures = {f"{_LARGE_ROWS:,} rows: opening, ms": opened}
        for name, action in _ACTIONS.items():
            figures[f"{_LARGE_ROWS:,} rows: {name}, ms"] = milliseconds_of(page, action)
        browser.close()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with banking77/test.jsonl and train.jsonl")
    data = parser.parse_args().data
    test = read_jsonl(data / "banking77/test.jsonl")
    texts = [row["text"] for row in test]
    train = [row["text"] for row in read_jsonl(data / "banking77/train.jsonl")]
    many_texts = [f"{text} Ticket {number}" for number, text in zip(range(_LARGE_ROWS), itertools.cycle(train))]

    with cache_folder() as cache, tempfile.TemporaryDirectory() as scratch:
        with Semantics(cache_dir=cache) as semantics:
            figures = measure_the_map(semantics.embed(texts), np.array([row["label"] for row in test]))
            small = write_page(semantics, Path(scratch), texts[:2000])
        # What a page costs the browser does not depend on the model.
        with Semantics(cache_dir=cache, encoder="hash") as semantics:
            large = write_page(semantics, Path(scratch), many_texts)
        figures["A page of 2,000 rows, MB"] = os.path.getsize(small) / 1e6
        figures[f"A page of {_LARGE_ROWS:,} rows, MB"] = os.path.getsize(large) / 1e6
        figures |= measure_in_a_browser(large)
    report("page", [{"": name, "measured": value} for name, value in figures.items()])


if __name__ == "__main__":
    main()
