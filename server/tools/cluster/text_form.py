"""The answer of cluster_texts as lines to read."""

from collections.abc import Iterator

from ...answers.breakdown import contrast_line
from ...answers.text_form import block, counts_line
from ...answers.view import View
from ...text.terminal import printable
from ...text.wording import counted
from .answer import ClusterAnswer, ShownGroup, ShownTheme


def groups(answer: ClusterAnswer, view: View, names: list[str]) -> Iterator[str]:
    if "problems" in answer:
        yield from block(view, "Problems", answer["problems"])
    if "themes" in answer:
        yield from _themes(view, answer["themes"])
    for group in answer["result"]:
        yield from _group(view, group)
    if "totals_by" in answer:
        yield f"In all: {counts_line(answer['totals_by'])}"
    for pair in answer.get("stands_out", []):
        yield contrast_line(pair["value"], names[pair["group"]], pair["share"], pair["share_elsewhere"])
    outliers = answer.get("outliers")
    if outliers:
        yield from block(view, "Outliers", outliers)


def _themes(view: View, themes: list[ShownTheme]) -> Iterator[str]:
    for theme in themes:
        numbers = ", ".join(map(str, theme["groups"]))
        yield f"Theme {theme['theme']}, {_summary(view, theme)}  (groups {numbers})"
    yield ""


def _group(view: View, group: ShownGroup) -> Iterator[str]:
    title = f"Group {group['group']}, {_summary(view, group)}"
    if "counts_by" in group:
        title += f"  ({counts_line(group['counts_by'])})"
    examples = group["examples"]
    others = [index for index in group.get("indices", []) if index not in examples]
    return block(view, title, [*examples, *others])


def _summary(view: View, shown: ShownGroup | ShownTheme) -> str:
    noun = "text" if view.corpus.counts is None else "line"
    return printable(f"{counted(shown['size'], noun)}: {shown['name']} ({', '.join(shown['keywords'])})")
