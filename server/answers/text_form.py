"""Items as lines to read, each text behind its `path:line`."""

from collections.abc import Iterable, Iterator, Mapping

from ..items.document import ItemKind
from ..items.places import PARTS_OF_A_FILE, Place
from ..text.terminal import printable
from ..text.wording import excerpt
from .answer import Accuracy, Answer, ShownItem
from .detail import Detail
from .view import View

INDENT = "    "

_WIDTH = 200
_READ_CHARS = 8 * _WIDTH


def item_line(view: View, item: int | ShownItem, before_text: str = "") -> str:
    """One item on one line. A brief answer has items where another has their indices."""
    index = item if isinstance(item, int) else item["index"]
    address = printable(view.address(index))
    return side_by_side(address, place_details(view.place(index)), before_text, _text(view, index))


def block(view: View, title: str, items: Iterable[int | ShownItem]) -> Iterator[str]:
    """A title, and its items below it."""
    yield title
    for item in items:
        yield INDENT + item_line(view, item)


def place_details(place: Place) -> str:
    """What `path:line` does not say of a place, and the columns that were asked for."""
    parts = [f"{name} {place.get(name)}" for name in (*PARTS_OF_A_FILE, "count") if name in place]
    parts += [f"{name}={cell}" for name, cell in place.get("columns", {}).items()]
    return printable(", ".join(parts))


def counts_line(counts: Mapping[str, int]) -> str:
    return printable(", ".join(f"{name} {count:,}" for name, count in counts.items()))


def side_by_side(*parts: str) -> str:
    return "  ".join(part for part in parts if part)


def _text(view: View, index: int) -> str:
    text = view.text(index)
    if "\n" in text and view.kind(index) is ItemKind.TEMPLATE:
        # The first lines of a stack trace do not have its cause, and its template does.
        return printable(view.example(index, Detail(_WIDTH))["text"])
    return excerpt(printable(text[:_READ_CHARS]), _WIDTH)


def precision_line(accuracy: Accuracy) -> str:
    precision = _share(accuracy.get("precision", 0), accuracy.get("precision_range", [0, 1]))
    recall = _share(accuracy.get("recall", 0), accuracy.get("recall_range", [0, 1]))
    return f"By {accuracy['checked']:,} that were judged: precision {precision}, recall {recall}"


def _share(share: float, ends: list[float]) -> str:
    return f"{share:.0%} ({ends[0]:.0%} to {ends[1]:.0%})"


def page_of(answer: Answer, length: int) -> slice:
    """Which of the `length` entries of `result` an answer has."""
    end = answer.get("next_offset", length)
    return slice(end - len(answer.get("result", ())), end)
