"""Print the answer of cluster."""

from collections.abc import Iterator

from ...answers.report import Report
from ...answers.types.cluster import ClusterAnswer, ShownGroup, ShownTheme
from ...answers.view import View
from ...wording import counted
from ..terminal import printable
from .items import block, counts_line


def as_text(answer: ClusterAnswer, report: Report) -> Iterator[str]:
    view = report.view
    if "problems" in answer:
        yield from block(view, "Problems", answer["problems"])
    if "themes" in answer:
        yield from _themes(view, answer["themes"])
    for group in answer["result"]:
        yield from _group(view, group)
    outliers = answer.get("outliers")
    if outliers:
        yield from block(view, "Outliers", outliers)


def as_csv(answer: ClusterAnswer, report: Report, notes: list[str]) -> Iterator[str]:
    return report.table(notes) or iter(())


def _themes(view: View, themes: list[ShownTheme]) -> Iterator[str]:
    for theme in themes:
        groups = ", ".join(map(str, theme["groups"]))
        yield f"Theme {theme['theme']}, {_summary(view, theme['size'], theme['keywords'])}  (groups {groups})"
    yield ""


def _group(view: View, group: ShownGroup) -> Iterator[str]:
    title = f"Group {group['group']}, {_summary(view, group['size'], group['keywords'])}"
    if "counts_by" in group:
        title += f"  ({counts_line(group['counts_by'])})"
    examples = group["examples"]
    others = [index for index in group.get("indices", []) if index not in examples]
    return block(view, title, [*examples, *others])


def _summary(view: View, size: int, keywords: list[str]) -> str:
    noun = "text" if view.corpus.counts is None else "line"
    return f"{counted(size, noun)}: {printable(', '.join(keywords))}"
