"""Turn files, folders and globs into a list of files, in a stable order."""

import difflib
import os
import stat
from collections import Counter
from pathlib import PurePath

from ...errors import InputError
from .. import limits
from ..wording import counted, excerpt, listed, well_formed
from . import ignore
from .files import File, read_stream, stamp_of
from .globs import Glob, expand_braces, is_glob, split_glob
from .roots import Roots, is_inside, path_of_uri, resolve

_MAX_ENTRIES = 5 * limits.ITEMS
_BINARY_ENDINGS = tuple(
    ".pyc .so .o .a .dll .dylib .exe .class .jar .png .jpg .jpeg .gif .webp .ico .pdf .zip .gz .xz .whl .woff2".split()
)


class Walk:
    def __init__(self, paths: list[str], roots: Roots) -> None:
        self.key = tuple(paths), roots
        self.files: list[File] = []
        self.skipped: Counter[str] = Counter()
        self.problems: list[str] = []
        self._roots = roots
        self._seen: set[str] = set()
        self._entries = 0
        for named in paths:
            start = len(self.files)
            self._add(named)
            self.files[start:] = sorted(self.files[start:], key=lambda file: file.shown.split("/"))
        self.is_one_file = len(self.files) == 1 and self.files[0].named and len(set(paths)) == 1

    def found_the_same(self, other: "Walk") -> bool:
        return (self.files, self.skipped, self.problems) == (other.files, other.skipped, other.problems)

    def notes(self, also_skipped: Counter[str]) -> list[str]:
        reasons = [f"{count:,} {reason}" for reason, count in sorted((self.skipped + also_skipped).items())]
        skipped = [f"Skipped files or folders: {', '.join(reasons)}."] if reasons else []
        more = [f"{counted(len(self.problems) - 5, 'more path')} gave nothing."] if len(self.problems) > 5 else []
        return [*self.problems[:5], *more, *skipped]

    def _add(self, named: str) -> None:
        if "\0" in named or not named.strip():
            raise InputError("`paths` holds a blank or invalid path. Give files, folders or globs; '.' is the root.")
        if named.startswith("file://"):
            named = path_of_uri(named)
        if not self._roots.confined and (content := read_stream(named)) is not None:
            stamp = (len(content), 0, 1, 0)
            self._keep(
                File(
                    named,
                    "stdin" if named == "-" else named,
                    self._roots.folders[0],
                    stamp,
                    named=True,
                    content=content,
                )
            )
        elif existing := self._existing(named):
            self._add_named(named, existing[0])
            if len(existing) > 1:
                self.problems.append(f"{named} is in several roots; {existing[0]} was read. Name another in full.")
        elif is_glob(named):
            hint = "" if "**" in named else "; only ** goes into subfolders"
            if not sum(self._add_glob(pattern) for pattern in expand_braces(named)):
                self.problems.append(f"No file matches {excerpt(named, 200)}{self._where(named)}{hint}.")
        else:
            self.problems.append(f"{excerpt(named, 200)} does not exist{self._where(named)}.{self._suggest(named)}")

    def _existing(self, named: str) -> list[str]:
        return [real for real in self._roots.candidates(named) if os.path.lexists(real)]

    def _add_named(self, named: str, real: str) -> None:
        try:
            found = os.stat(real)
        except OSError as error:
            self.problems.append(f"{named} could not be read: {error.strerror}.")
            return
        if stat.S_ISDIR(found.st_mode):
            self._walk(real, (), named)
        elif stat.S_ISREG(found.st_mode):
            root, shown = self._show(real, named)
            # A link keeps the name that it was called by, which also says what kind of file it is.
            folder, name = os.path.split(os.path.join(root, os.path.expanduser(named)))
            if os.path.islink(os.path.join(folder, name)) and self._roots.root_of(resolve(folder)):
                root, shown = self._show(os.path.join(resolve(folder), name), named)
            self._keep(File(real, shown, root, stamp_of(found), named=True))
        else:
            self.problems.append(f"{named} is a pipe or a device, not a file. Save its text to a file first.")

    def _add_glob(self, pattern: str) -> int:
        base, parts = split_glob(pattern, lambda folder: any(map(os.path.isdir, self._roots.candidates(folder))))
        return sum(self._walk(real, parts, base) for real in self._existing(base) if os.path.isdir(real))

    def _walk(self, base: str, pattern: tuple[str, ...], named: str) -> int:
        """Add the files below `base` that match. Returns how many did, counting those that were added before."""
        root, shown = self._show(base, named)
        glob = Glob(pattern)
        rules = ignore.above(base, root if is_inside(base, root) else None)
        pending = [(base, "" if shown == "." else shown.rstrip("/") + "/", glob.start, rules, False)]
        entered, matches = {base}, list[tuple[bool, File]]()
        while pending:
            folder, prefix, states, rules, linked = pending.pop()
            entries = self._list(folder, prefix)
            if any(entry.name == ".gitignore" for entry in entries):
                rules = ignore.with_folder(rules, folder)
            for entry in entries:
                after = glob.step(states, entry.name)
                target = (
                    self._follow(entry, glob, after, rules if glob.honours_ignore(states) else ()) if after else None
                )
                if target is None:
                    continue
                real, found = target
                name, is_link = prefix + well_formed(entry.name), real != entry.path
                if stat.S_ISREG(found.st_mode):
                    matches.append((linked or is_link, File(real, name, root, stamp_of(found))))
                elif not is_link:
                    pending.append((real, name + "/", after, rules, linked))
                elif real not in entered:
                    entered.add(real)
                    pending.append((real, name + "/", after, (), True))
            if len(matches) + len(self.files) > limits.ITEMS:
                raise limits.too_many_items("files")
        # A file that is also reached through a link keeps its own name.
        for _, file in sorted(matches, key=lambda match: match[0]):
            self._keep(file)
        return len(matches)

    def _list(self, folder: str, shown: str) -> list[os.DirEntry[str]]:
        entries: list[os.DirEntry[str]] = []
        try:
            with os.scandir(folder) as listing:
                for entry in listing:
                    entries.append(entry)
                    if self._entries + len(entries) > _MAX_ENTRIES:
                        raise limits.too_many_items("files")
        except OSError as error:
            self.problems.append(f"{shown or '.'} could not be read: {error.strerror}.")
        self._entries += len(entries)
        return sorted(entries, key=lambda entry: entry.name)

    def _follow(
        self, entry: os.DirEntry[str], glob: Glob, states: frozenset[int], rules: ignore.Rules
    ) -> tuple[str, os.stat_result] | None:
        """The real path of a file or folder that belongs in the walk. Whatever is left out is counted."""
        try:
            is_folder = entry.is_dir()
            if not is_folder and not glob.accepts(states):
                return None
            # strict, since a loop would leave the rest of the path unresolved.
            real = (
                os.path.realpath(entry.path, strict=True) if entry.is_symlink() or _is_junction(entry) else entry.path
            )
            if entry.name.startswith(".") and not glob.names_hidden(entry.name):
                reason = "hidden"
            elif rules and ignore.is_ignored(rules, entry.path + os.sep * is_folder):
                reason = "ignored by .gitignore"
            elif real is not entry.path and not self._roots.root_of(real):
                reason = "linked outside the roots"
            elif not is_folder and entry.name.lower().endswith(_BINARY_ENDINGS):
                reason = "binary"
            elif stat.S_ISREG((found := entry.stat()).st_mode) or is_folder:
                return real, found
            else:
                reason = "pipe or device"
        except OSError:
            reason = "broken or looping link" if entry.is_symlink() else "unreadable"
        self.skipped[reason] += 1
        return None

    def _keep(self, file: File) -> None:
        if file.real not in self._seen:
            self._seen.add(file.real)
            self.files.append(file)

    def _show(self, real: str, named: str) -> tuple[str, str]:
        root = self._roots.root_of(real) or ""
        shown = os.path.relpath(real, root) if is_inside(real, root) else os.path.expanduser(named)
        return root, well_formed(PurePath(shown).as_posix())

    def _where(self, named: str) -> str:
        return "" if os.path.isabs(os.path.expanduser(named)) else f" in {listed(self._roots.folders)}"

    def _suggest(self, named: str) -> str:
        folder, name = os.path.split(self._roots.candidates(named)[0])
        try:
            near = difflib.get_close_matches(name, os.listdir(folder)[:2000], 1) if self._roots.root_of(folder) else []
        except OSError:
            near = []
        return f" Did you mean {well_formed(named.removesuffix(name) + near[0])}?" if near else ""


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and bool(getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0))
