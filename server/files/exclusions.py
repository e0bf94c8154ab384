"""The entries of `paths` that begin with `!`, and leave files out as lines of a .gitignore do."""

import os
from pathlib import PurePath

from .file import File
from .patterns import Patterns
from .real_paths import composed


class Exclusions:
    """The patterns. A relative one sees the path that an answer shows, and an absolute one the full path."""

    def __init__(self, entries: list[str]) -> None:
        relative: list[str] = []
        absolute: list[str] = []
        for entry in entries:
            pattern = os.path.expanduser(entry.removeprefix("!"))
            if os.path.isabs(pattern):
                # It may be spelled through a link.
                absolute.append("/" + _from_the_top(os.path.realpath(pattern)))
            else:
                relative.append(_as_line(pattern))
        self._relative = Patterns(relative)
        self._absolute = Patterns(absolute) if absolute else None

    def has_folder(self, shown: str, real: str) -> bool:
        if self._relative.verdict(composed(shown), is_folder=True):
            return True
        return bool(self._absolute and self._absolute.verdict(_from_the_top(real), is_folder=True))

    def has_file(self, file: File) -> bool:
        if self._relative.covers(composed(file.shown)):
            return True
        if self._absolute is None:
            return False
        # These two differ for a link.
        full_paths = (file.real, os.path.join(file.root, file.shown))
        return any(self._absolute.covers(_from_the_top(path)) for path in full_paths)


def _as_line(pattern: str) -> str:
    line = composed(pattern).replace(os.sep, "/")
    # A leading slash anchors a line, as ./ does a path.
    return line.removeprefix(".") if line.startswith("./") else line


def _from_the_top(path: str) -> str:
    return composed(PurePath(path).as_posix()).lstrip("/")
