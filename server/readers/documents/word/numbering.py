"""Word's automatic numbers. A file holds only the rules, so they are counted here as Word counts them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..archive import Element, attribute
from ..numerals import numeral
from .styles import Style, Styles, number_at, switch_at, value_at

_PLACEHOLDER = re.compile(r"%([1-9])")
_MAX_TEMPLATE_CHARS = 200


class _Level(NamedTuple):
    """How one level of a list is numbered."""

    start: int = 0
    number_style: str = "decimal"
    template: str = ""
    """Such as "%1.%2", in which each placeholder is the number of a level."""
    restarted_by: int | None = None
    """How many of the top levels restart it. None means all that are above it."""
    is_legal: bool = False
    """Every level is shown in digits."""
    paragraph_style: str | None = None
    separator: str = " "


@dataclass
class _List:
    levels: dict[int, _Level]
    counts: dict[int, int]
    """The last number of each level. Lists with one definition share it, and so continue each other."""
    restarts: dict[int, int] = field(default_factory=dict[int, int])
    """The number at which a level starts anew when this list first uses it."""


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        self.has_unknown_style = False
        self._styles = styles
        self._definitions = _by_id(root, "abstractNum", "abstractNumId")
        self._instances = _by_id(root, "num", "numId")
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = {}

    def next_label(self, style: Style) -> str:
        """Count a paragraph, and give what stands in front of its text. Empty for a bullet, and outside a list."""
        list_id = str(style.list_id)
        if list_id not in self._instances:
            return ""
        if list_id not in self._lists:
            self._lists[list_id] = self._list(self._instances[list_id])
        numbered = self._lists[list_id]
        depth = _depth_of(style, numbered)
        if depth not in numbered.levels:
            return ""
        _count(numbered, depth)
        return self._label(numbered, numbered.levels[depth])

    def _list(self, instance: Element) -> _List:
        definition_id = self._definition_id(instance)
        numbered = _List(_levels(self._definitions.get(definition_id)), self._counts.setdefault(definition_id, {}))
        for override in instance.iterfind("{*}lvlOverride"):
            numbered.levels |= _levels(override)
            depth = _depth_attribute(override)
            start = number_at(override, "startOverride")
            if start is not None and depth in numbered.levels:
                numbered.levels[depth] = numbered.levels[depth]._replace(start=start)
                numbered.restarts[depth] = start
        return numbered

    def _definition_id(self, instance: Element) -> str:
        """A definition may only name a list style, which leads to the real one."""
        definition_id = value_at(instance, "abstractNumId") or ""
        list_style = self._styles.get(value_at(self._definitions.get(definition_id), "numStyleLink"))
        linked = self._instances.get(str(list_style.list_id))
        return value_at(linked, "abstractNumId") or definition_id

    def _label(self, numbered: _List, level: _Level) -> str:
        def shown(placeholder: re.Match[str]) -> str:
            depth = int(placeholder[1]) - 1
            if depth not in numbered.counts or depth not in numbered.levels:
                return ""
            number_style = numbered.levels[depth].number_style
            if level.is_legal and number_style != "decimalZero":
                number_style = "decimal"
            return self._numeral(numbered.counts[depth], number_style)

        if level.number_style == "bullet":
            return ""
        label = _PLACEHOLDER.sub(shown, level.template).strip()
        return label + level.separator if label else ""

    def _numeral(self, number: int, number_style: str) -> str:
        text = "" if number_style == "bullet" else numeral(number, number_style)
        if text is None:
            self.has_unknown_style = True
            return str(number)
        return text


def _by_id(root: Element | None, tag: str, id_name: str) -> dict[str, Element]:
    if root is None:
        return {}
    return {attribute(element, id_name): element for element in root.iterfind("{*}" + tag)}


def _levels(parent: Element | None) -> dict[int, _Level]:
    if parent is None:
        return {}
    return {_depth_attribute(element): _level(element) for element in parent.iterfind("{*}lvl")}


def _depth_attribute(element: Element) -> int:
    depth = attribute(element, "ilvl")
    return int(depth) if depth.isdecimal() else 0


def _level(element: Element) -> _Level:
    # The fallback is for programs that lack a custom style of number.
    number_style = value_at(element, "numFmt") or value_at(element, "AlternateContent/Fallback/numFmt")
    template = (value_at(element, "lvlText") or "")[:_MAX_TEMPLATE_CHARS]
    # A number that touches its text would make one word with it.
    touches_text = value_at(element, "suff") == "nothing" and not template.isascii()
    return _Level(
        start=number_at(element, "start") or 0,
        number_style=number_style or "decimal",
        template=template,
        restarted_by=number_at(element, "lvlRestart"),
        is_legal=bool(switch_at(element, "isLgl")),
        paragraph_style=value_at(element, "pStyle"),
        separator="" if touches_text else " ",
    )


def _depth_of(style: Style, numbered: _List) -> int:
    """A paragraph's level in a list. The level may name the paragraph's style, instead of the other way round."""
    if style.list_level is not None:
        return style.list_level
    for style_id in style.lineage:
        for depth, level in numbered.levels.items():
            if level.paragraph_style == style_id:
                return depth
    return 0


def _count(numbered: _List, depth: int) -> None:
    counts = numbered.counts
    for other, level in numbered.levels.items():
        if other < depth:
            # A level that was passed over counts as begun.
            counts.setdefault(other, level.start)
        elif other > depth and (level.restarted_by is None or depth < level.restarted_by):
            counts.pop(other, None)
    if depth in numbered.restarts:
        counts[depth] = numbered.restarts.pop(depth)
    elif depth in counts:
        counts[depth] += 1
    else:
        counts[depth] = numbered.levels[depth].start
