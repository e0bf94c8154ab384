"""Answer quality through the tools, on public evaluation sets. `--data` is the folder that holds them."""

import argparse
import sys
import tempfile
from pathlib import Path

import anyio
from scipy.stats import spearmanr

from mcp_local_semantics.workers.models.spec import MULTILINGUAL_MODEL

from .harness import cache_folder, call, report, server
from .known import known, tags
from .labels import classify, misfits, skew
from .themes import cluster, themes
from .trial import Figures, Rows, Trial

_PAIRS_A_CALL = 25
_WHOLE_ANSWER = 80_000
_STS_SETS = {"English": "stsb", "German": "stsb-de", "Chinese": "stsb-zh"}


async def similarity(trial: Trial, model: str = "default") -> Figures:
    figures: Figures = {}
    for language, folder in _STS_SETS.items():
        pairs = trial.read(f"{folder}/pairs.jsonl")
        cosines: list[float] = []
        for start in range(0, len(pairs), _PAIRS_A_CALL):
            cosines += await _cosines(trial, pairs[start : start + _PAIRS_A_CALL])
        correlation = spearmanr(cosines, [pair["score"] for pair in pairs])
        figures[f"STS Spearman, {language}, {model} model"] = float(correlation[0])
    return figures


async def _cosines(trial: Trial, pairs: Rows) -> list[float]:
    texts = [pair[side] for pair in pairs for side in "ab"]
    answer = await call(trial.client, "compare_texts", texts=texts, max_chars=_WHOLE_ANSWER)
    return [answer["matrix"][n][n + 1] for n in range(0, len(texts), 2)]


PARTS = {part.__name__: part for part in (classify, misfits, skew, known, tags, cluster, themes, similarity)}


async def main(options: argparse.Namespace) -> None:
    figures: Figures = {}
    with cache_folder(options.cache) as cache, tempfile.TemporaryDirectory() as scratch:
        async with server(cache, python=options.python, roots=scratch) as client:
            trial = Trial(client, options.data, Path(scratch), options.table)
            for part in options.only:
                figures |= await PARTS[part](trial)
        if "similarity" in options.only:
            async with server(cache, python=options.python, model=MULTILINGUAL_MODEL) as client:
                trial = Trial(client, options.data, Path(scratch), options.table)
                figures |= await similarity(trial, "multilingual")
    report("quality", [{"measure": name, "value": value} for name, value in figures.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    parser.add_argument("--python", default=sys.executable, help="the Python of another release, to measure that")
    parser.add_argument(
        "--table", type=Path, nargs="+", default=[], help="more JSON Lines files with `text` and `label`, for `themes`"
    )
    anyio.run(main, parser.parse_args())
