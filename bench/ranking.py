"""Search quality through MCP, with default arguments: the right file, the right lines, and answers in other words.

`--repositories` is a folder with a checkout of each repository in `DATA/code/repositories.jsonl`, under its name.
"""

import argparse
import ast
import random
import re
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import anyio
from mcp import Client

from mcp_local_semantics.server.semantics.terms import query_terms, terms

from .harness import cache_folder, complete, read_jsonl, report, server, write_jsonl
from .quality import ndcg_at_10

Question = tuple[str, str, int, int]
"""Its text, and the file and lines that answer it."""


def file_ndcg(paths: list[str], relevant: list[str]) -> float:
    firsts = [path if path not in paths[:rank] else "" for rank, path in enumerate(paths)]
    return ndcg_at_10(firsts, dict.fromkeys(relevant, 1))


def without_docstrings(source: Path, target: Path) -> list[Question]:
    """Copy a Python package without its docstrings. Each function's first sentence becomes a question."""
    questions: list[Question] = []
    for path in sorted(source.rglob("*.py")):
        text, name = path.read_text(encoding="utf-8"), path.relative_to(source).as_posix()
        lines, nodes = text.split("\n"), ast.walk(ast.parse(text))
        kinds = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
        documented = [node for node in nodes if isinstance(node, kinds) and ast.get_docstring(node)]
        gone = {line for node in documented for line in range(node.body[0].lineno, node.body[0].end_lineno + 1)}
        for node in documented:
            sentence = re.split(r"(?<=\.)\s|\n\n", ast.get_docstring(node))[0]
            if isinstance(node, kinds[2:]) and len(sentence.split()) >= 4:
                first, last = (line - sum(other <= line for other in gone) for line in (node.lineno, node.end_lineno))
                questions.append((" ".join(sentence.split()), name, first, last))
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(
            "\n".join(line for n, line in enumerate(lines, 1) if n not in gone), encoding="utf-8"
        )
    return questions


def line_mrr(hits: list[dict[str, Any]], question: Question) -> float:
    _, path, first, last = question
    right = (
        rank
        for rank, hit in enumerate(hits, 1)
        if hit["path"] == path and hit["line"] <= last and hit["end_line"] >= first
    )
    return 1 / next(right, float("inf"))


def without_shared_words(data: Path) -> tuple[list[str], list[tuple[str, set[int]]]]:
    """Three texts of each Banking77 intent among 12,000 StackOverflow titles, and questions with no word of theirs."""
    draw, train = random.Random(0), read_jsonl(data / "banking77/train.jsonl")
    labels = sorted({row["label"] for row in train})
    rows = [own for label in labels for own in draw.sample([row for row in train if row["label"] == label], 3)]
    rows += draw.sample(read_jsonl(data / "stackoverflow/test.jsonl"), 12_000)
    draw.shuffle(rows)
    answers = {label: [n for n, row in enumerate(rows) if row["label"] == label] for label in labels}
    questions = [
        (
            row["text"],
            {n for n in answers[row["label"]] if not set(query_terms(row["text"])) & set(terms(rows[n]["text"]))},
        )
        for row in read_jsonl(data / "banking77/test.jsonl")
    ]
    return [row["text"] for row in rows], draw.sample([question for question in questions if question[1]], 300)


async def search(client: Client, query: str, **arguments: Any) -> list[dict[str, Any]]:
    return (await complete(client, "semantic_search", query=query, k=10, max_chars=80_000, **arguments))["result"]


async def right_file(cache: Path, data: Path, repositories: Path) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for repository in read_jsonl(data / "code/repositories.jsonl"):
        name, row = repository["name"], {"repository": repository["name"], "semble": repository["semble"]}
        async with server(cache, roots=repositories / name) as client:
            for title, folder in (("its folder", None), ("the whole repository", ".")):
                found = [
                    (await search(client, q["text"], paths=[folder or q["folder"]]), q)
                    for q in read_jsonl(data / f"code/{name}.jsonl")
                ]
                row[title] = mean(file_ndcg([hit["path"] for hit in hits], q["relevant"]) for hits, q in found)
        rows.append(row)
    return [*rows, {"repository": "mean"} | {name: mean(row[name] for row in rows) for name in list(rows[0])[1:]}]


async def right_lines(cache: Path, data: Path, repositories: Path) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        questions = without_docstrings(repositories / "flask/src/flask", Path(scratch))
        async with server(cache, roots=scratch) as client:
            scores = [line_mrr(await search(client, question[0], paths=["."]), question) for question in questions]
    return [{"questions": len(scores), "MRR@10": mean(scores)}]


async def no_shared_word(cache: Path, data: Path, repositories: Path) -> list[dict[str, Any]]:
    (texts, questions), row = without_shared_words(data), {}
    with tempfile.TemporaryDirectory() as scratch:
        path = write_jsonl(Path(scratch, "rows.jsonl"), ({"text": text} for text in texts))
        async with server(cache, roots=scratch) as client:
            for match in ("auto", "hybrid"):
                found = [
                    ({hit["index"] for hit in await search(client, text, paths=[path], match=match)}, own)
                    for text, own in questions
                ]
                row[f"found by {match}"] = sum(len(hits & own) for hits, own in found)
    return [row | {"answers": sum(len(own) for _, own in questions)}]


PARTS = {part.__name__: part for part in (right_file, right_lines, no_shared_word)}


async def main(options: argparse.Namespace) -> None:
    with cache_folder(options.cache) as cache:
        for part in options.only:
            report(part, await PARTS[part](cache, options.data, options.repositories.resolve()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repositories", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")
    anyio.run(main, parser.parse_args())
