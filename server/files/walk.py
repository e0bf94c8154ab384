"""Turn files, folders and globs into a list of files, in a stable order."""

import difflib
import os
import stat
from collections import Counter
from collections.abc import Callable
from pathlib import PurePath

from ...errors import InputError
from .. import limits
from ..wording import counted, excerpt, listed, well_formed
from .file import File, read_stream, stamp_of
from .globs import Glob, composed, expand_braces, is_glob, split_glob
from .patterns import Patterns
from .roots import Roots, is_inside, path_of_uri, resolve
from .screen import Screen

_MAX_ENTRIES = 5 * limits.ITEMS
_MAX_PROBLEMS = 5


class Walk:
    def __init__(
        self, paths: list[str], roots: Roots, argument: str = "paths", checkpoint: Callable[[], None] = lambda: None
    ) -> None:
        self.paths, self.roots, self.argument = tuple(paths), roots, argument
        self.skipped: Counter[str] = Counter()
        self.problems: list[str] = []
        self._checkpoint = checkpoint
        self._found: dict[tuple[str, str | None], File] = {}
        self._entries = 0
        left_out = [named for named in paths if named.startswith("!") and not self._existing(named)]
        wanted = [named for named in paths if named not in left_out] or ["."]
        self._left_out = Patterns(map(self._as_pattern, left_out)) if left_out else None
        # An absolute path may be spelled through a link, or lie outside the working folder.
        absolute = [own for named in left_out if os.path.isabs(own := os.path.expanduser(named[1:]))]
        self._left_out_anywhere = Patterns("/" + _from_top(os.path.realpath(own)) for own in absolute)
        for named in dict.fromkeys(wanted):
            for file in sorted(self._files_of(named), key=lambda file: file.shown.split("/")):
                self._keep(file)
        if left_out and not self.skipped["left out by !"]:
            self.problems.append(f"Nothing matched {listed(left_out, 3)}.")
        self.files = list(self._found.values())
        self.is_one_file = len(self.files) == 1 and self.files[0].named

    def found_the_same(self, other: "Walk") -> bool:
        return (self.files, self.skipped, self.problems) == (other.files, other.skipped, other.problems)

    def is_current(self) -> bool:
        return self.found_the_same(Walk(list(self.paths), self.roots, self.argument))

    def notes(self, also_skipped: Counter[str]) -> list[str]:
        reasons = [f"{count:,} {reason}" for reason, count in sorted((self.skipped + also_skipped).items())]
        skipped = [f"Skipped files or folders: {', '.join(reasons)}."] if reasons else []
        problems = list(dict.fromkeys(self.problems))
        more = [f"{counted(len(problems) - _MAX_PROBLEMS, 'more path')} gave nothing."]
        return [*problems[:_MAX_PROBLEMS], *more * (len(problems) > _MAX_PROBLEMS), *skipped]

    def _as_pattern(self, named: str) -> str:
        pattern = composed(os.path.expanduser(named[1:])).replace(os.sep, "/")
        if os.path.isabs(pattern) and (root := self.roots.root_of(pattern)) and is_inside(pattern, root):
            return "/" + PurePath(os.path.relpath(pattern, root)).as_posix()
        return pattern[1:] if pattern.startswith("./") else pattern

    def _keep(self, file: File) -> None:
        """A file that is named is read as such, wherever in `paths` its name stands."""
        if self._left_out and (
            self._left_out.covers(composed(file.shown), is_folder=False)
            or self._left_out_anywhere.covers(_from_top(file.real), is_folder=False)
        ):
            self.skipped["left out by !"] += 1
        elif (kept := self._found.get((file.real, file.sheet))) is None or file.named > kept.named:
            self._found[file.real, file.sheet] = file

    def _files_of(self, named: str) -> list[File]:
        if "\0" in named or not named.strip():
            raise InputError(
                f"`{self.argument}` holds a blank or invalid path. Give files, folders or globs; '.' is the root."
            )
        if named.startswith("file://"):
            named = path_of_uri(named) or named
        home = self.roots.folders[0] if self.roots.folders else ""
        if real := self.roots.handed_out and self.roots.handed_out(named):
            return [File(real, named, home, stamp_of(os.stat(real)), named=True, is_result=True)]
        if not self.roots.confined and named not in self.roots.pipes:
            self.roots.pipes[named] = read_stream(named)
        if (content := self.roots.pipes.get(named)) is not None:
            shown = "stdin" if named == "-" else named
            return [File(named, shown, home, (len(content), 0, 1, 0), named=True, content=content)]
        if existing := self._existing(named):
            if len(existing) > 1:
                self.problems.append(f"{named} is in several roots; {existing[0]} was read. Name another in full.")
            return self._named(named, existing[0])
        for book in (named[:place] for place, sign in enumerate(named) if sign == "#" and place):
            if existing := list(filter(os.path.isfile, self._existing(book))):
                return [file._replace(sheet=named[len(book) + 1 :]) for file in self._named(book, existing[0])]
        if not is_glob(named):
            self.problems.append(f"{excerpt(named, 200)} does not exist{self._where(named)}.{self._suggest(named)}")
            return []
        files = [file for pattern in expand_braces(named) for file in self._matching(pattern)]
        if not files:
            hint = "" if "**" in named else "; only ** goes into subfolders"
            self.problems.append(f"No file matches {excerpt(named, 200)}{self._where(named)}{hint}.")
        return files

    def _existing(self, named: str) -> list[str]:
        return [] if "\0" in named else [real for real in self.roots.candidates(named) if os.path.lexists(real)]

    def _named(self, named: str, real: str) -> list[File]:
        try:
            found = os.stat(real)
        except OSError as error:
            self.problems.append(f"{named} could not be read: {error.strerror}.")
            return []
        if stat.S_ISDIR(found.st_mode):
            return self._walk(real, (), named)
        if not stat.S_ISREG(found.st_mode):
            self.problems.append(f"{named} is a pipe or a device, not a file. Save its text to a file first.")
            return []
        root, shown = self._show(real, named)
        # A link keeps the name that it was called by, which also says what kind of file it is.
        folder, name = os.path.split(os.path.join(root, os.path.expanduser(named)))
        if os.path.islink(os.path.join(folder, name)) and self.roots.root_of(resolve(folder)):
            root, shown = self._show(os.path.join(resolve(folder), name), named)
        return [File(real, shown, root, stamp_of(found), named=True)]

    def _matching(self, pattern: str) -> list[File]:
        base, parts = split_glob(pattern, lambda folder: any(map(os.path.isdir, self.roots.candidates(folder))))
        return [file for real in self._existing(base) if os.path.isdir(real) for file in self._walk(real, parts, base)]

    def _walk(self, base: str, pattern: tuple[str, ...], named: str) -> list[File]:
        root, shown = self._show(base, named)
        glob = Glob(pattern)
        screen = Screen(base, root, self.roots, glob, self.skipped, self.problems)
        pending = [(base, "" if shown == "." else shown.rstrip("/") + "/", glob.start, False)]
        entered, matches = {base}, list[tuple[bool, File]]()
        while pending:
            self._checkpoint()
            folder, prefix, states, linked = pending.pop()
            for entry in self._list(folder, prefix):
                after, name = glob.step(states, entry.name), prefix + well_formed(entry.name)
                target = screen.admit(entry, after, glob.honours_ignore(states)) if after else None
                if target is None:
                    continue
                real, found = target
                is_link = real != entry.path
                if stat.S_ISREG(found.st_mode):
                    matches.append((linked or is_link, File(real, name, root, stamp_of(found))))
                elif self._left_out and self._left_out.verdict(composed(name), is_folder=True):
                    self.skipped["left out by !"] += 1
                elif not (is_link and real in entered):
                    entered.update([real] * is_link)
                    pending.append((real, name + "/", after, linked or is_link))
            if len(matches) + len(self._found) > limits.ITEMS:
                raise limits.too_many_items("files")
        # A file that is also reached through a link keeps its own name.
        return list({file.real: file for _, file in sorted(matches, key=lambda match: not match[0])}.values())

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

    def _show(self, real: str, named: str) -> tuple[str, str]:
        root = self.roots.root_of(real) or ""
        shown = os.path.relpath(real, root) if is_inside(real, root) else os.path.expanduser(named)
        return root, well_formed(PurePath(shown).as_posix())

    def _where(self, named: str) -> str:
        return "" if os.path.isabs(os.path.expanduser(named)) else f" in {listed(self.roots.folders)}"

    def _suggest(self, named: str) -> str:
        folder, name = os.path.split(self.roots.candidates(named)[0])
        try:
            near = difflib.get_close_matches(name, os.listdir(folder)[:2000], 1) if self.roots.root_of(folder) else []
        except OSError:
            near = []
        return f" Did you mean {well_formed(named.removesuffix(name) + near[0])}?" if near else ""


def _from_top(real: str) -> str:
    return composed(PurePath(real).as_posix()).lstrip("/")
