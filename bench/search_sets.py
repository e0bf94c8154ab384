"""The evaluation sets for search, each as a folder of files and the questions to ask of it."""

import argparse
import ast
import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import click

from mcp_local_semantics.server.text.terms import query_terms, terms

from .harness import read_jsonl, write_jsonl

Hits = list[dict[str, Any]]

_ARTICLES_LEFT_OUT = 2
_LEAST_QUESTION_WORDS = 4
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass
class Question:
    """A query, and how to mark its first ten hits."""

    text: str
    mark: Callable[[Hits], float]
    arguments: dict[str, Any] = field(default_factory=lambda: {"paths": ["."]})


@dataclass
class SearchSet:
    """Constants are chosen on a set's even questions, and its odd ones are reported too."""

    name: str
    root: Path
    questions: list[Question]


def ndcg_at_10(ranked: list[str], grades: dict[str, int]) -> float:
    def gain(in_order: list[int]) -> float:
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(in_order[:10]))

    best = gain(sorted(grades.values(), reverse=True))
    return gain([grades.get(name, 0) for name in ranked]) / best


def squad(data: Path, folder: Path) -> Iterator[SearchSet]:
    """Articles as files, without every second paragraph. Also the questions on what was left out."""
    articles = read_jsonl(data / "squad/articles.jsonl")
    asked: dict[str, list[Question]] = {"squad": [], "squad, paragraph gone": [], "squad, subject nowhere": []}
    for number, article in enumerate(articles):
        is_kept = number < len(articles) - _ARTICLES_LEFT_OUT
        if is_kept:
            kept_texts = [paragraph["text"] for paragraph in article["paragraphs"][::2]]
            _write(folder / f"{article['title']}.md", "\n\n".join(kept_texts))
        for position, paragraph in enumerate(article["paragraphs"]):
            name = "squad, paragraph gone" if position % 2 else "squad"
            if not is_kept:
                name = "squad, subject nowhere"
            for question in paragraph["questions"]:
                asked[name].append(Question(question["text"], partial(_first_holds, question["answers"])))
    for name, questions in asked.items():
        yield SearchSet(name, folder, questions)


def faq(data: Path, folder: Path) -> Iterator[SearchSet]:
    """Python's FAQ without its questions. The answer must be among five hits."""
    questions: list[Question] = []
    for file in read_jsonl(data / "python-faq/files.jsonl"):
        _write(folder / file["name"], file["text"])
        for question in file["questions"]:
            lines = range(question["line"], question["end_line"] + 1)
            questions.append(Question(question["text"], partial(_is_among_five, file["name"], lines)))
    yield SearchSet("faq", folder, questions)


def xquad(data: Path, folder: Path) -> Iterator[SearchSet]:
    """A table of paragraphs in each language, asked in that language and in English."""
    english = read_jsonl(data / "xquad/en.jsonl")
    folder.mkdir(parents=True, exist_ok=True)
    for language in ("de", "es", "ar"):
        rows = read_jsonl(data / f"xquad/{language}.jsonl")
        path = write_jsonl(folder / f"{language}.jsonl", ({"text": row["text"]} for row in rows))
        for name, asking in ((f"xquad {language}", rows), (f"xquad {language}, in English", english)):
            questions = [
                Question(row["question"], partial(_first_is, index), {"paths": [path]})
                for index, row in enumerate(asking)
            ]
            yield SearchSet(name, folder, questions)


def scifact(data: Path, folder: Path) -> Iterator[SearchSet]:
    """Claims against a table of abstracts."""
    ids = [row["id"] for row in read_jsonl(data / "scifact/corpus.jsonl")]
    arguments = {"paths": ["corpus.jsonl"], "field": "title,text"}
    questions = [
        Question(query["text"], partial(_rows_ndcg, ids, query["relevant"]), arguments)
        for query in read_jsonl(data / "scifact/queries.jsonl")
    ]
    yield SearchSet("scifact", data / "scifact", questions)


def other_words(data: Path, folder: Path) -> Iterator[SearchSet]:
    """Three texts of each Banking77 intent among 12,000 StackOverflow titles. No answer has a word of its query."""
    draw = random.Random(0)
    train = read_jsonl(data / "banking77/train.jsonl")
    rows: list[dict[str, str]] = []
    for label in sorted({row["label"] for row in train}):
        rows += draw.sample([row for row in train if row["label"] == label], 3)
    rows += draw.sample(read_jsonl(data / "stackoverflow/test.jsonl"), 12_000)
    draw.shuffle(rows)
    folder.mkdir(parents=True, exist_ok=True)
    arguments = {"paths": [write_jsonl(folder / "rows.jsonl", ({"text": row["text"]} for row in rows))]}

    with_label: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        with_label.setdefault(row["label"], []).append(index)
    questions: list[Question] = []
    for asked in read_jsonl(data / "banking77/test.jsonl"):
        words = set(query_terms(asked["text"]))
        answers = {index for index in with_label[asked["label"]] if words.isdisjoint(terms(rows[index]["text"]))}
        if answers:
            questions.append(Question(asked["text"], partial(_count_among, answers), arguments))
    yield SearchSet("other words", folder, draw.sample(questions, 300))


def right_file(data: Path, repositories: Path) -> Iterator[SearchSet]:
    """Each repository's questions, on the folder that they name and on the whole."""
    for repository in read_jsonl(data / "code/repositories.jsonl"):
        name = repository["name"]
        in_folder: list[Question] = []
        in_whole: list[Question] = []
        for question in read_jsonl(data / f"code/{name}.jsonl"):
            mark = partial(_files_ndcg, question["relevant"])
            in_folder.append(Question(question["text"], mark, {"paths": [question["folder"]]}))
            in_whole.append(Question(question["text"], mark))
        yield SearchSet(f"right file: {name}", repositories / name, in_folder)
        yield SearchSet(f"whole repository: {name}", repositories / name, in_whole)


def right_lines(name: str, package: Path, folder: Path) -> SearchSet:
    """A Python package without its docstrings. Each function's first sentence asks for that function."""
    questions: list[Question] = []
    for path in sorted(package.rglob("*.py")):
        shown = path.relative_to(package).as_posix()
        source = path.read_text(encoding="utf-8")
        nodes = ast.walk(ast.parse(source))
        documented = [node for node in nodes if isinstance(node, (ast.Module, ast.ClassDef, *_FUNCTIONS))]
        documented = [node for node in documented if ast.get_docstring(node)]
        removed: set[int] = set()
        for node in documented:
            removed.update(range(node.body[0].lineno, node.body[0].end_lineno + 1))
        kept_lines = [line for number, line in enumerate(source.split("\n"), 1) if number not in removed]
        _write(folder / shown, "\n".join(kept_lines))
        for node in documented:
            words = re.split(r"(?<=\.)\s|\n\n", ast.get_docstring(node))[0].split()
            if isinstance(node, _FUNCTIONS) and len(words) >= _LEAST_QUESTION_WORDS:
                lines = range(_moved(node.lineno, removed), _moved(node.end_lineno, removed) + 1)
                questions.append(Question(" ".join(words), partial(_reciprocal_rank, shown, lines)))
    return SearchSet(f"right lines: {name}", folder, questions)


def _moved(line: int, removed: set[int]) -> int:
    return line - sum(other <= line for other in removed)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _overlaps(hit: dict[str, Any], path: str, lines: range) -> bool:
    return hit["path"] == path and hit["line"] < lines.stop and hit["end_line"] >= lines.start


def _first_holds(answers: list[str], hits: Hits) -> float:
    return float(any(answer in hits[0]["text"] for answer in answers))


def _first_is(index: int, hits: Hits) -> float:
    return float(hits[0]["index"] == index)


def _is_among_five(path: str, lines: range, hits: Hits) -> float:
    return float(any(_overlaps(hit, path, lines) for hit in hits[:5]))


def _count_among(answers: set[int], hits: Hits) -> float:
    return sum(hit["index"] in answers for hit in hits)


def _reciprocal_rank(path: str, lines: range, hits: Hits) -> float:
    for rank, hit in enumerate(hits, 1):
        if _overlaps(hit, path, lines):
            return 1 / rank
    return 0


def _rows_ndcg(ids: list[str], grades: dict[str, int], hits: Hits) -> float:
    return ndcg_at_10([ids[hit["index"]] for hit in hits], grades)


def _files_ndcg(relevant: list[str], hits: Hits) -> float:
    """A file counts only at its first hit."""
    paths = [hit["path"] for hit in hits]
    firsts = ["" if path in paths[:rank] else path for rank, path in enumerate(paths)]
    return ndcg_at_10(firsts, dict.fromkeys(relevant, 1))


def add_set_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--repositories", type=Path, help="needed for right_file and right_lines")
    names = [*_FROM_DATA, "right_file", "right_lines"]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--cache", type=Path, help="a cache folder to keep, so that the next run encodes nothing")


def chosen_sets(options: argparse.Namespace, scratch: Path) -> Iterator[SearchSet]:
    data = options.data.resolve()
    for name in options.only:
        if name == "right_file":
            yield from right_file(data, options.repositories.resolve())
        elif name == "right_lines":
            yield right_lines("flask", options.repositories / "flask/src/flask", scratch / "flask")
            yield right_lines("click", Path(click.__file__).parent, scratch / "click")
        else:
            yield from _FROM_DATA[name](data, scratch / name)


_FROM_DATA = {make.__name__: make for make in (squad, faq, xquad, scifact, other_words)}
