"""Go down a folder, and collect the files that a glob matches and the screen admits."""

import itertools
import operator
import os
from typing import NamedTuple

from .. import limits
from ..wording import well_formed
from .file import File, stamp_of
from .globs import Glob, States
from .omissions import EXCLUDED, PLACEHOLDER
from .placeholders import name_behind_stub
from .scope import Scope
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
            self._scope.checkpoint()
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
                    self._scope.omissions.skip(shown, str(reason))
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
