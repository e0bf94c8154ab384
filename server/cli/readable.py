"""Answers as lines for a person, each text behind its `path:line`."""

from collections.abc import Iterator

from ..answers.matches import Matched
from ..answers.report import WHOLE, Record, Report, View
from ..wording import counted, excerpt
from .terminal import printable, without_controls

_WIDTH = 200


def readable_lines(command: str, answer: Record, report: Report) -> Iterator[str]:
    if isinstance(report, Matched):
        yield from _matches(answer, report.view, report.other)
    else:
        yield from {"search": _hits, "compare": _comparison, "cluster": _groups, "classify": _labels}[command](
            answer, report.view
        )
    if "table" in answer:
        yield f"Table: {printable(answer['table'])}"


def _item(view: View, item: int | Record, between: str = "") -> str:
    """A brief answer has items where another has their indices."""
    index = item if isinstance(item, int) else item["index"]
    text = excerpt(printable(view.corpus.texts[index][: 8 * _WIDTH]), _WIDTH)
    parts = (printable(view.corpus.address(index)), _details(view.place(index, WHOLE)), between, text)
    return "  ".join(filter(None, parts))


def _details(place: Record) -> str:
    parts = [f"{name} {place[name]}" for name in ("page", "slide", "sheet", "cell", "count") if name in place]
    return printable(", ".join([*parts, *(f"{name}={value}" for name, value in place.get("columns", {}).items())]))


def _counts(counts: dict[str, int]) -> str:
    return printable(", ".join(f"{name} {count:,}" for name, count in counts.items()))


def _hits(answer: Record, view: View) -> Iterator[str]:
    for hit in answer["result"]:
        parts = (
            f"{hit['path']}:{hit.get('text_line', hit['line'])}",
            f"{hit['score']:.4f}",
            _details(hit),
            hit.get("section"),
        )
        yield "  ".join(map(printable, filter(None, parts)))
        yield from ("    " + line for line in without_controls(hit["text"]).split("\n") if line.strip())
        yield from [f"    also at {printable(', '.join(hit['also_at']))}"] if "also_at" in hit else []
        yield from [] if view.brief else [""]


def _block(view: View, title: str, differs: list[str], items: list[int | Record]) -> Iterator[str]:
    yield title + (f"  (differs in {printable('; '.join(differs))})" if differs else "")
    yield from ("    " + _item(view, item) for item in items)


def _comparison(answer: Record, view: View) -> Iterator[str]:
    if "duplicates" in answer:
        yield f"Duplicates: {counted(len(answer['duplicates']), 'group')}"
        for group, details in zip(answer["duplicates"], answer["duplicate_details"], strict=True):
            yield from _block(view, f"  {len(group)} texts", details["differs"], group)
    parts = {
        f"At {own['duplicates_above']}, {own['would_go']:,} would go; the weakest pair": [own["weakest"]]
        for own in answer.get("cut_offs", ())
        if own["would_go"]
    }
    parts |= {f"{answer['would_go']:,} would go; the weakest pairs": answer["weakest"]} if "weakest" in answer else {}
    parts |= {"Closest pairs": answer["pairs"]} if "pairs" in answer else {}
    parts |= {"Furthest pair": [answer["least_similar"]]} if "least_similar" in answer else {}
    for title, pairs in parts.items():
        yield title
        for pair in pairs:
            yield from _block(view, f"  {pair['score']:.4f}", pair.get("differs", []), [pair["a"], pair["b"]])
    if "odd_one_out" in answer:
        yield from _block(view, "Odd one out", [], [answer["odd_one_out"]])


def _matches(answer: Record, view: View, other: View) -> Iterator[str]:
    for pair in answer.get("result", answer.get("examples", ())):
        yield from _block(view, f"{pair['score']:.4f}", pair["differs"], [pair["a"]])
        yield "    " + ("no match" if pair["b"] is None else _item(other, pair["b"]))
    yield f"{answer['matched']:,} matched, {answer['unmatched']:,} unmatched"


def _groups(answer: Record, view: View) -> Iterator[str]:
    if "problems" in answer:
        yield from _block(view, "Problems", [], answer["problems"])
    noun = "text" if view.corpus.counts is None else "line"
    for group in answer["result"]:
        title = f"Group {group['group']}, {counted(group['size'], noun)}: {printable(', '.join(group['keywords']))}"
        typical_first = (
            group["examples"] if view.brief else list(dict.fromkeys([*group["examples"], *group["indices"]]))
        )
        yield from _block(view, title + (f"  ({_counts(group['counts_by'])})" if view.by else ""), [], typical_first)
    if answer.get("outliers"):
        yield from _block(view, "Outliers", [], answer["outliers"])


def _labels(answer: Record, view: View) -> Iterator[str]:
    for row in answer.get("result", ()):
        yield _item(
            view, row["index"], f"{printable(row['label'] or '(none)')}  {row['score']:.4f} (+{row['margin']:.4f})"
        )
    if view.brief:
        yield "Misfits"
        yield from ("    " + _item(view, item, f"{item['score']:.4f}") for item in answer["misfits"])
    yield ""
    unmatched = {"(none)": answer["unmatched"]} if "unmatched" in answer else {}
    yield from (f"{count:7,}  {printable(label)}" for label, count in (answer["counts"] | unmatched).items())
    yield from (f"{printable(value)}: {_counts(counts)}" for value, counts in answer.get("counts_by", {}).items())
