"""Read the small elements in which Word keeps a setting."""

from ..archive import Element, attribute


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
