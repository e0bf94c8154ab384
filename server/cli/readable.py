"""Answers as lines for a person, each text behind its `path:line`."""

from collections.abc import Iterator
from typing import Any

from ..index.corpus import Corpus
from ..wording import counted, excerpt
from .terminal import printable, without_controls

_WIDTH = 200


def place(corpus: Corpus, index: int) -> str:
    item = corpus.items[index]
    return f"{item.file.shown if item.file else ''}:{item.line}"


def readable_lines(command: str, answer: dict[str, Any], corpus: Corpus) -> Iterator[str]:
    return {"search": _hits, "compare": _comparison, "cluster": _groups, "classify": _labels}[command](answer, corpus)


def _item(corpus: Corpus, index: int, between: str = "") -> str:
    text = excerpt(printable(corpus.items[index].text[: 8 * _WIDTH]), _WIDTH)
    return "  ".join(part for part in (printable(place(corpus, index)), between, text) if part)


def _hits(answer: dict[str, Any], corpus: Corpus) -> Iterator[str]:
    for hit in answer["result"]:
        yield f"{printable(hit['path'])}:{hit.get('text_line', hit['line'])}  {hit['score']:.4f}"
        yield from ("    " + line for line in without_controls(hit["text"]).split("\n") if line.strip())
        yield ""


def _comparison(answer: dict[str, Any], corpus: Corpus) -> Iterator[str]:
    def block(title: str, differs: list[str], indices: list[int]) -> Iterator[str]:
        yield title + (f"  (differs in {printable('; '.join(differs))})" if differs else "")
        yield from ("    " + _item(corpus, index) for index in indices)

    if "duplicates" in answer:
        yield f"Duplicates: {counted(len(answer['duplicates']), 'group')}"
        for group, details in zip(answer["duplicates"], answer["duplicate_details"], strict=True):
            yield from block(f"  {len(group)} texts", details["differs"], group)
    for title, pairs in (("Closest pairs", answer["pairs"]), ("Furthest pair", [answer["least_similar"]])):
        yield title
        for pair in pairs:
            yield from block(f"  {pair['score']:.4f}", pair.get("differs", []), [pair["a"], pair["b"]])
    yield from block("Odd one out", [], [answer["odd_one_out"]])


def _groups(answer: dict[str, Any], corpus: Corpus) -> Iterator[str]:
    for group in answer["result"]:
        yield f"Group {group['group']}, {counted(group['size'], 'text')}: {printable(', '.join(group['keywords']))}"
        typical_first = dict.fromkeys([*group["examples"], *group["indices"]])
        yield from ("    " + _item(corpus, index) for index in typical_first)
    if answer["outliers"]:
        yield "Outliers"
        yield from ("    " + _item(corpus, index) for index in answer["outliers"])


def _labels(answer: dict[str, Any], corpus: Corpus) -> Iterator[str]:
    for row in answer["result"]:
        yield _item(corpus, row["index"], f"{printable(row['label'])}  {row['score']:.4f} (+{row['margin']:.4f})")
    yield ""
    yield from (f"{count:7,}  {printable(label)}" for label, count in answer["counts"].items())
