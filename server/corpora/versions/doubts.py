"""What was taken for layout in items that count as the same. It could be content, so the caller hears of it."""

from ...semantics.changes.alignment import Alignment
from ...wording import counted
from .version import Version, Versions


def notes_on_the_same(versions: Versions, alignment: Alignment) -> list[str]:
    if versions.reader.is_verbatim:
        return []
    same = dict(sorted((alignment.in_place | alignment.moved).items()))
    return _on_markers(versions, same) + _on_hyphens(versions, same)


def _on_markers(versions: Versions, same: dict[int, int]) -> list[str]:
    renumbered = [new for new, old in same.items() if _marker(versions.new, new) != _marker(versions.old, old)]
    if not renumbered:
        return []
    first = renumbered[0]
    edit = f"{_marker(versions.old, same[first])} → {_marker(versions.new, first)}"
    how_many = counted(len(renumbered), "item")
    address = versions.new.corpus.address(first)
    return [f"Another number or bullet is no change: {how_many} got one, such as {edit} at {address}."]


def _marker(version: Version, position: int) -> str:
    """The number or the bullet before an item's wording."""
    [wording] = version.parts[position]
    length = len(wording) - len(wording.lstrip())
    return version.corpus.texts[position][:length].strip("#=*_ ") or "(none)"


def _on_hyphens(versions: Versions, same: dict[int, int]) -> list[str]:
    if not versions.reader.ignores_hyphens:
        return []
    reader = versions.reader._replace(ignores_hyphens=False)
    differing: list[int] = []
    for new, old in same.items():
        [new_wording] = versions.new.parts[new]
        [old_wording] = versions.old.parts[old]
        has_other_hyphens = new_wording.count("-") != old_wording.count("-")
        if has_other_hyphens and reader.identity(new_wording) != reader.identity(old_wording):
            differing.append(new)
    if not differing:
        return []
    address = versions.new.corpus.address(differing[0])
    return [f"A hyphen inside a word was taken for wrapping in {counted(len(differing), 'item')}, as at {address}."]
