"""Whether a walk of its root would admit one given file."""

import os

from ..wording import well_formed
from .file import File
from .globs import Glob
from .real_paths import composed, is_inside
from .roots import Roots
from .scope import Scope
from .screen import LeftOutError, Screen, leads_to_folder


def why_left_out(file: File, roots: Roots) -> str | None:
    """The reason, such as "hidden", for which a walk would skip a file that was named. None if it would not.

    This judges names and places. What a file holds is screened when it is read, unless it counts as `named`.
    """
    if file.is_result or file.content is not None:
        return None
    path = os.path.normpath(os.path.join(file.root, file.shown))
    folder = file.root
    if not is_inside(path, folder):
        # Where any file may be read, one outside the root is judged as by a walk of its own folder.
        path = file.real
        folder = os.path.dirname(path)
    names = os.path.relpath(path, folder).split(os.sep)
    # A binary file is refused by its reader, with advice.
    scope = Scope(roots, is_binary=lambda name: False)
    screen = Screen(scope, file.root, folder, Glob(()))
    try:
        for name in names:
            entry = _entry(folder, name)
            folder, _ = screen.admit(entry, leads_to_folder(entry), screen.rules_in(folder))
    except LeftOutError as reason:
        return str(reason)
    return None


def _entry(folder: str, name: str) -> os.DirEntry[str]:
    """The folder's entry of that name. On macOS and Windows, the name may have been typed in other letters."""
    try:
        with os.scandir(folder) as listing:
            alike = {entry.name: entry for entry in listing if _folded(entry.name) == _folded(name)}
    except OSError:
        raise LeftOutError("unreadable") from None
    if not alike:
        raise LeftOutError("unreadable")
    return alike.get(name) or alike[min(alike)]


def _folded(name: str) -> str:
    return composed(well_formed(name)).casefold()
