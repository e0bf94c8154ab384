"""What each ranking signal gains: the marks without it. The model reads whole corpora, so that no shortlist varies."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import mean

from mcp_local_semantics import Semantics
from mcp_local_semantics.server.tools.search.signals import SIGNALS

from .harness import cache_folder, report
from .search_sets import SearchSet, add_set_options, chosen_sets

_ALL = "(with all)"


@contextmanager
def without(name: str) -> Iterator[None]:
    kept = dict(SIGNALS)
    if name != _ALL:
        SIGNALS[name] = SIGNALS[name]._replace(weight=0)
    try:
        yield
    finally:
        SIGNALS.update(kept)


def mean_mark(semantics: Semantics, search_set: SearchSet) -> float:
    marks: list[float] = []
    with chdir(search_set.root):
        for question in search_set.questions:
            answer = semantics.search(question.text, k=10, match="hybrid", **question.arguments)
            marks.append(question.mark(answer["result"]))
    return mean(marks)


def main(options: argparse.Namespace) -> None:
    marks: dict[str, dict[str, list[float]]] = {name: {} for name in (_ALL, *SIGNALS)}
    with (
        cache_folder(options.cache) as cache,
        tempfile.TemporaryDirectory() as scratch,
        Semantics(cache_dir=cache) as semantics,
    ):
        for search_set in chosen_sets(options, Path(scratch)):
            family = search_set.name.partition(": ")[0]
            for name, families in marks.items():
                with without(name):
                    families.setdefault(family, []).append(mean_mark(semantics, search_set))
    rows = [
        {"without": name} | {family: mean(values) for family, values in families.items()}
        for name, families in marks.items()
    ]
    report("signals", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    main(parser.parse_args())
