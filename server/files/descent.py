"""Go down a folder, and collect the files that a glob matches and the screen admits."""

import itertools
import operator
import os
from typing import NamedTuple

from .. import limits
from ..text.wording import well_formed
from .file import File, name_behind_stub, stamp_of
from .globs import Glob, States
from .real_paths import composed, is_inside
from .roots import Roots
from .scope import EXCLUDED, PLACEHOLDER, Scope
from .screen import HIDDEN, LeftOutError, Screen, leads_to_folder


class _Folder(NamedTuple):
    """A folder that waits to be listed."""

    real: str
    prefix: str
    """What the shown paths of its entries begin with."""
    states: States
    is_behind_link: bool


class Descent:
    """One pass over the folder `base`, which answers show as `shown`."""

    def __init__(self, scope: Scope, root: str, base: str, shown: str, glob: Glob) -> None:
        self._scope = scope
        self._root = root
        self._glob = glob
        self._screen = Screen(scope, root, base, glob)
        prefix = "" if shown == "." else shown.rstrip("/") + "/"
        self._waiting = [_Folder(base, prefix, glob.start, is_behind_link=False)]
        self._link_targets = {base}
        self._direct: dict[str, File] = {}
        self._behind_links: dict[str, File] = {}

    def files(self) -> list[File]:
        while self._waiting:
            self._scope.check_cancelled()
            self._visit(self._waiting.pop())
            if len(self._direct) + len(self._behind_links) > limits.ITEMS:
                raise limits.too_many_items("files")
        # A file that is also reached through a link keeps its own name.
        files = self._behind_links | self._direct
        return list(files.values())

    def _visit(self, folder: _Folder) -> None:
        glob = self._glob
        rules = self._screen.rules_in(folder.real, honours_ignore=glob.honours_ignore(folder.states))
        for entry in self._entries(folder):
            states = glob.step(folder.states, entry.name)
            is_folder = leads_to_folder(entry)
            if not (states if is_folder else glob.accepts(states)):
                self._note_stub(folder, entry.name)
                continue
            shown = folder.prefix + well_formed(entry.name)
            try:
                real, status = self._screen.admit(entry, is_folder, rules)
            except LeftOutError as reason:
                if not (str(reason) == HIDDEN and self._note_stub(folder, entry.name)):
                    self._scope.omissions.skip(shown, str(reason), entry.path)
                continue
            is_link = real != entry.path
            is_behind_link = is_link or folder.is_behind_link
            if is_folder:
                self._enter_later(_Folder(real, shown + "/", states, is_behind_link), is_link)
            else:
                files = self._behind_links if is_behind_link else self._direct
                files[real] = File(real, shown, self._root, stamp_of(status))

    def _note_stub(self, folder: _Folder, name: str) -> bool:
        """Name the file that an entry stands for, if it is iCloud's stub for one that is wanted."""
        absent = name_behind_stub(name)
        if not absent or not self._glob.accepts(self._glob.step(folder.states, absent)):
            return False
        self._scope.omissions.skip(folder.prefix + well_formed(absent), PLACEHOLDER)
        return True

    def _enter_later(self, folder: _Folder, is_link: bool) -> None:
        exclusions = self._scope.exclusions
        if exclusions and exclusions.has_folder(folder.prefix.removesuffix("/"), folder.real):
            self._scope.omissions.skipped[EXCLUDED] += 1
            return
        if is_link:
            if folder.real in self._link_targets:
                return
            self._link_targets.add(folder.real)
        self._waiting.append(folder)

    def _entries(self, folder: _Folder) -> list[os.DirEntry[str]]:
        entries: list[os.DirEntry[str]] = []
        try:
            with os.scandir(folder.real) as listing:
                entries.extend(itertools.islice(listing, self._scope.entries_left + 1))
        except OSError as error:
            self._scope.omissions.problems.append(f"{folder.prefix or '.'} could not be read: {error.strerror}.")
        self._scope.entries_left -= len(entries)
        if self._scope.entries_left < 0:
            raise limits.too_many_items("files")
        return sorted(entries, key=operator.attrgetter("name"))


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
