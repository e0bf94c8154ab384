"""What one entry of `paths` stands for: a result file, a pipe, a file, a sheet, a folder or a glob."""

import difflib
import os
import stat
from pathlib import PurePath

from ..text.wording import excerpt, listed, well_formed
from .descent import Descent
from .file import File, read_stream, stamp_of
from .globs import Glob, expand_braces, is_glob, split_glob
from .real_paths import is_inside, names_in, resolve
from .roots import path_of_uri
from .scope import Scope

_MAX_NAMES_TO_COMPARE = 2000


class Lookup:
    """Finds the files of each entry, and notes a problem for one that has none."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._roots = scope.roots
        self._problems = scope.omissions.problems

    def files_of(self, named: str) -> list[File]:
        if named.startswith("file://"):
            named = path_of_uri(named) or named
        special = self._result_file(named) or self._pipe(named)
        if special:
            return [special]
        existing = self._roots.existing(named)
        if len(existing) > 1:
            self._problems.append(f"{named} is in several roots; {existing[0]} was read. Name another in full.")
        if existing:
            return self._file_or_folder(named, existing[0])
        sheet = self._sheet(named)
        if sheet is not None:
            return sheet
        if is_glob(named):
            return self._matches(named)
        self._problems.append(f"{excerpt(named, 200)} does not exist{self._where(named)}.{self._suggestion(named)}")
        return []

    @property
    def _first_root(self) -> str:
        return self._roots.folders[0] if self._roots.folders else ""

    def _result_file(self, named: str) -> File | None:
        real = self._roots.handed_out(named) if self._roots.handed_out else None
        if not real:
            return None
        return File(real, named, self._first_root, stamp_of(os.stat(real)), named=True, is_result=True)

    def _pipe(self, named: str) -> File | None:
        pipes = self._roots.pipes
        if not self._roots.confined and named not in pipes:
            pipes[named] = read_stream(named)
        content = pipes.get(named)
        if content is None:
            return None
        shown = "stdin" if named == "-" else named
        stamp = (len(content), 0, 1, 0)
        return File(named, shown, self._first_root, stamp, named=True, content=content)

    def _sheet(self, named: str) -> list[File] | None:
        """The workbook of `book.xlsx#Sheet`. Either name may hold a # too. None if there is no such file."""
        for place in range(1, len(named)):
            if named[place] != "#":
                continue
            book = named[:place]
            sheet = named[place + 1 :]
            for real in filter(os.path.isfile, self._roots.existing(book)):
                return [file._replace(sheet=sheet) for file in self._file_or_folder(book, real)]
        return None

    def _file_or_folder(self, named: str, real: str) -> list[File]:
        try:
            status = os.stat(real)
        except OSError as error:
            self._problems.append(f"{named} could not be read: {error.strerror}.")
            return []
        if stat.S_ISDIR(status.st_mode):
            return self._descend(named, real, Glob(()))
        if not stat.S_ISREG(status.st_mode):
            self._problems.append(f"{named} is a pipe or a device, not a file. Save its text to a file first.")
            return []
        # A link keeps the name that it was called by, which also says what kind of file it is.
        path = self._link_at(named, real) or real
        root = self._root_of(path)
        return [File(real, _shown(path, root, named), root, stamp_of(status), named=True)]

    def _link_at(self, named: str, real: str) -> str | None:
        """The path of the link that was named, if it is one and lies where tools may read."""
        path = os.path.join(self._root_of(real), os.path.expanduser(named))
        if not os.path.islink(path):
            return None
        folder = resolve(os.path.dirname(path))
        if not self._roots.root_of(folder):
            return None
        return os.path.join(folder, os.path.basename(path))

    def _matches(self, named: str) -> list[File]:
        files: list[File] = []
        for pattern in expand_braces(named):
            start, parts = split_glob(pattern, self._is_folder)
            for real in filter(os.path.isdir, self._roots.existing(start)):
                files += self._descend(start, real, Glob(parts))
        if not files:
            hint = "" if "**" in named else "; only ** goes into subfolders"
            self._problems.append(f"No file matches {excerpt(named, 200)}{self._where(named)}{hint}.")
        return files

    def _is_folder(self, named: str) -> bool:
        return any(map(os.path.isdir, self._roots.candidates(named)))

    def _descend(self, named: str, real: str, glob: Glob) -> list[File]:
        root = self._root_of(real)
        return Descent(self._scope, root, real, _shown(real, root, named), glob).files()

    def _root_of(self, real: str) -> str:
        return self._roots.root_of(real) or ""

    def _where(self, named: str) -> str:
        if os.path.isabs(os.path.expanduser(named)):
            return ""
        return f" in {listed(self._roots.folders)}"

    def _suggestion(self, named: str) -> str:
        folder, name = os.path.split(self._roots.candidates(named)[0])
        if not self._roots.root_of(folder):
            return ""
        neighbours = names_in(folder)[:_MAX_NAMES_TO_COMPARE]
        closest = difflib.get_close_matches(name, neighbours, n=1)
        if not closest:
            return ""
        return f" Did you mean {well_formed(named.removesuffix(name) + closest[0])}?"


def _shown(real: str, root: str, named: str) -> str:
    """The path as answers give it: from the root, or as it was named if it lies outside."""
    path = os.path.relpath(real, root) if is_inside(real, root) else os.path.expanduser(named)
    return well_formed(PurePath(path).as_posix())
