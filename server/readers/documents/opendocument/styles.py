"""What an OpenDocument's styles say of its text: whether it is hidden, how it looks, and how it is numbered."""

from collections.abc import Iterator

from ..archive import Element, attribute

_MAX_PARENTS = 20


class Styles:
    def __init__(self, roots: list[Element]) -> None:
        self.lists: dict[str, Element] = {}
        self.outline = ""
        """The name of the list style that numbers the headings."""
        self._styles: dict[str, Element] = {}
        self._properties: dict[tuple[str, str], str] = {}
        for root in roots:
            for style in root.iter("{*}style"):
                self._styles[attribute(style, "name")] = style
            for style in root.iter("{*}list-style"):
                self.lists[attribute(style, "name")] = style
            for style in root.iter("{*}outline-style"):
                self.outline = attribute(style, "name") or "Outline"
                self.lists[self.outline] = style

    def hides(self, name: str) -> bool:
        return self.text_property(name, "display") == "none"

    def text_property(self, name: str, wanted: str) -> str:
        """Empty if neither the style nor its parents set it."""
        if (name, wanted) not in self._properties:
            properties = (style.find("{*}text-properties") for style in self._lineage(name))
            values = (attribute(element, wanted) for element in properties if element is not None)
            self._properties[name, wanted] = next(filter(None, values), "")
        return self._properties[name, wanted]

    def list_style_of(self, name: str) -> str | None:
        """The list style that a paragraph style names. Empty if it turns numbering off, None if it says nothing."""
        for style in self._lineage(name):
            for key, value in style.items():
                if key.endswith("}list-style-name"):
                    return value
        return None

    def _lineage(self, name: str) -> Iterator[Element]:
        for _ in range(_MAX_PARENTS):
            if name not in self._styles:
                return
            yield self._styles[name]
            name = attribute(self._styles[name], "parent-style-name")
