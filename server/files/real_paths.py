"""Paths as the disk has them: links resolved, and accents in the disk's own Unicode form."""

import os
import unicodedata
from contextlib import suppress

from ...errors import InputError
from ..text.wording import excerpt

_MAX_LINKS = 40


def composed(name: str) -> str:
    """The name in one form for the letters that Unicode can write in two."""
    return unicodedata.normalize("NFC", name)


def as_on_disk(path: str) -> str:
    """The path with each accent in the Unicode form that the disk has."""
    if path.isascii() or os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    if folder == path:
        return path
    folder = as_on_disk(folder)
    for neighbour in names_in(folder):
        if composed(neighbour) == composed(name):
            return os.path.join(folder, neighbour)
    return os.path.join(folder, name)


def names_in(folder: str) -> list[str]:
    """The sorted names in a folder, or none if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def resolve(path: str) -> str:
    """The path without links.

    At a loop, realpath gives up and only tidies the rest, links included. So it is repeated until nothing changes.
    """
    for _ in range(_MAX_LINKS):
        resolved = os.path.realpath(path)
        if resolved == path:
            return path
        path = resolved
    raise InputError(f"{excerpt(path, 200)} is a loop of links. Name a real file or folder.")


def is_inside(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies below it."""
    path = os.path.normcase(path)
    folder = os.path.normcase(folder)
    if _begins_with(path, folder):
        return True
    # Some disks ignore case, as those of macOS do by default. Only the disk can tell.
    with suppress(OSError, ValueError):
        return _begins_with(path.lower(), folder.lower()) and os.path.samefile(path[: len(folder)], folder)
    return False


def _begins_with(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
