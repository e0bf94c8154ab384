"""What a caller should know of what counted as the same, and of what lies outside the rows."""

from collections import Counter

from ....items.corpus import Corpus
from ....text.wording import counted, excerpt, listed
from .alignment import Alignment
from .version import Version, Versions

_SHOWN_LINES = 4
_SHOWN_CHARS = 100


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


def notes_on_the_outside(new: Corpus, old: Corpus) -> list[str]:
    new_lines = _lines_of(new)
    old_lines = _lines_of(old)
    if new_lines == old_lines:
        return []
    only_old = _quoted(old_lines - new_lines)
    only_new = _quoted(new_lines - old_lines)
    note = f"Text outside the rows differs too, and is not in the counts: {only_old} → {only_new}."
    if any(file.ending == ".json" for file in new.files):
        note += " To compare JSON as text, set `split` to lines."
    return [note]


def _lines_of(corpus: Corpus) -> Counter[str]:
    return Counter(" ".join(line.split()) for document in corpus.documents for line in document.outside_rows)


def _quoted(lines: Counter[str]) -> str:
    return listed([repr(excerpt(line, _SHOWN_CHARS)) for line in lines], _SHOWN_LINES) or "(none)"
