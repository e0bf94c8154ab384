"""What a Word document's styles say of a paragraph or a run: its heading level, its list, whether it is hidden."""

import re
from typing import NamedTuple

from ..archive import Element, attribute

_MAX_BASES = 20
_BODY_TEXT_LEVEL = 9
# Built-in styles have English names in every language.
_HEADING_NAME = re.compile(r"heading (\d)|title", re.IGNORECASE)


class Style(NamedTuple):
    """A style, with all that it inherits."""

    heading_level: int = 0
    list_id: int | None = None
    list_level: int | None = None
    is_hidden: bool = False
    lineage: tuple[str, ...] = ()
    """Its own id, and those of its bases."""


class Styles:
    def __init__(self, root: Element | None) -> None:
        elements = [] if root is None else root.findall("{*}style")
        self._elements = {attribute(element, "styleId"): element for element in elements}
        self._resolved: dict[str, Style] = {}

    def get(self, style_id: str | None, depth: int = 0) -> Style:
        if style_id is None or style_id not in self._elements or depth > _MAX_BASES:
            return Style()
        if style_id not in self._resolved:
            element = self._elements[style_id]
            base = self.get(value_at(element, "basedOn"), depth + 1)
            self._resolved[style_id] = _derived(base, style_id, element)
        return self._resolved[style_id]


def with_properties(style: Style, properties: Element | None) -> Style:
    """A style as some paragraph properties change it."""
    outline_level = number_at(properties, "outlineLvl")
    if outline_level is not None:
        style = style._replace(heading_level=outline_level + 1 if outline_level < _BODY_TEXT_LEVEL else 0)
    list_id = number_at(properties, "numPr/numId")
    if list_id is not None:
        style = style._replace(list_id=list_id)
    list_level = number_at(properties, "numPr/ilvl")
    if list_level is not None:
        style = style._replace(list_level=list_level)
    return style


def _derived(base: Style, style_id: str, element: Element) -> Style:
    style = with_properties(base, element.find("{*}pPr"))
    style = style._replace(lineage=(style_id, *base.lineage))
    built_in = _HEADING_NAME.fullmatch(value_at(element, "name") or "")
    if built_in:
        style = style._replace(heading_level=int(built_in[1] or 1))
    is_hidden = switch_at(element, "rPr/vanish")
    if is_hidden is not None:
        style = style._replace(is_hidden=is_hidden)
    return style


def value_at(parent: Element | None, path: str) -> str | None:
    """The `val` of the element at a path such as "numPr/numId". None if there is no such element."""
    if parent is None:
        return None
    element = parent.find("{*}" + path.replace("/", "/{*}"))
    return None if element is None else attribute(element, "val")


def number_at(parent: Element | None, path: str) -> int | None:
    try:
        return int(value_at(parent, path) or "")
    except ValueError:
        return None


def switch_at(parent: Element | None, path: str) -> bool | None:
    """Whether a setting such as "vanish" is on. None if it is not set here."""
    value = value_at(parent, path)
    return None if value is None else value not in ("0", "false", "off")
