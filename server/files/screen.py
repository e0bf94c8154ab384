"""What a walk leaves out. Each such entry is counted under its reason."""

import os
import stat
from collections import Counter

from . import machine_made, secrets
from .globs import Glob
from .ignore import IgnoreRules
from .roots import Roots, is_inside

_BINARY_ENDINGS = tuple(
    ".pyc .so .o .a .dll .dylib .exe .class .jar .png .jpg .jpeg .gif .webp .ico .zip .gz .xz .whl .woff2".split()
)


class Screen:
    def __init__(
        self, base: str, root: str, roots: Roots, glob: Glob, skipped: Counter[str], problems: list[str]
    ) -> None:
        self._base, self._root, self._roots, self._glob = base, root, roots, glob
        self._skipped, self._problems = skipped, problems
        self._rules: dict[str, IgnoreRules] = {}

    def admit(
        self, entry: os.DirEntry[str], states: frozenset[int], honours_ignore: bool
    ) -> tuple[str, os.stat_result] | None:
        """The real path of a file or folder that belongs in the walk. A link is judged by its target too."""
        try:
            is_folder = entry.is_dir()
            if not is_folder and not self._glob.accepts(states):
                return None
            is_link = entry.is_symlink() or _is_junction(entry)
            # strict, since a loop would leave the rest of the path unresolved.
            real = os.path.realpath(entry.path, strict=True) if is_link else entry.path
            reason = self._objection(entry.path, is_folder, honours_ignore, whole_way=False)
            if is_link and not reason:
                is_allowed = self._roots.root_of(real)
                reason = self._objection(real, is_folder, honours_ignore) if is_allowed else "linked outside the roots"
            if not reason and (stat.S_ISREG((found := entry.stat()).st_mode) or is_folder):
                return real, found
        except OSError:
            reason = "broken or looping link" if entry.is_symlink() else "unreadable"
        self._skipped[reason or "pipe or device"] += 1
        return None

    def _objection(self, path: str, is_folder: bool, honours_ignore: bool, whole_way: bool = True) -> str | None:
        folder, name = os.path.split(path)
        top = self._base if is_inside(path, self._base) else _shared_folder(path, self._base)
        names = path[len(top) :].split(os.sep) if whole_way else [name]
        if any(part.startswith(".") and not self._glob.names_hidden(part) for part in names):
            return "hidden"
        if self._roots.cache_dir and is_inside(path, self._roots.cache_dir):
            return "our own cache"
        if top not in self._rules:
            self._rules[top] = IgnoreRules(top, self._root, self._problems)
        rules = self._rules[top]
        if (rules.covers if whole_way else rules.judge(folder))(path, is_folder):
            if honours_ignore:
                return "ignored by .gitignore"
            self._problems.append("A glob matched what .gitignore covers, so that was not skipped. With ** it is.")
        if not is_folder and secrets.is_secret_name(name):
            return secrets.REASON
        if machine_made.is_machine_name(name, is_folder) and not self._glob.spells_out(name):
            return machine_made.REASON
        return "binary" if not is_folder and name.lower().endswith(_BINARY_ENDINGS) else None


def _shared_folder(path: str, other: str) -> str:
    try:
        return os.path.commonpath([path, other])
    except ValueError:
        # They are on two drives.
        return os.path.splitdrive(path)[0] + os.sep


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and bool(getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0))
