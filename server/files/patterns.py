"""Lines of a .gitignore, matched against one entry of a walk at a time."""

import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

import pathspec

from ...workers.memo import WordMemo
from .file import File
from .real_paths import composed

_POSIX_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:upper:]": "A-Z",
}


class _Rule(NamedTuple):
    regex: re.Pattern[str]
    leaves_out: bool
    is_for_folders: bool


class Patterns:
    """A list of patterns. Verdicts are remembered, since matching costs far more than listing a folder."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules = [rule for rule in map(_rule_of, lines) if rule]
        self._verdicts = WordMemo(self._judge)

    def verdict(self, relative: str, is_folder: bool) -> bool | None:
        """Whether the last line that names this very entry leaves it out. None if no line names it."""
        return self._verdicts[relative + "/" if is_folder else relative]

    def covers(self, relative: str) -> bool:
        """Whether a file, or any folder above it, is left out."""
        for slash in re.finditer("/", relative):
            folder = relative[: slash.start()]
            if folder and self.verdict(folder, is_folder=True):
                return True
        return bool(self.verdict(relative, is_folder=False))

    def _judge(self, entry: str) -> bool | None:
        is_folder = entry.endswith("/")
        for rule in reversed(self._rules):
            if rule.is_for_folders and not is_folder:
                continue
            match = rule.regex.search(entry.removesuffix("/"))
            # pathspec also matches what lies inside a match, and marks that with a group. Git does not.
            if match and match.lastgroup is None:
                return rule.leaves_out
        return None


def _rule_of(line: str) -> _Rule | None:
    """The rule of one line. None for a comment, and for a line that cannot be parsed, which git passes over too."""
    for name, letters in _POSIX_CLASSES.items():
        line = line.replace(name, letters)
    is_for_folders = line.rstrip(" ").endswith("/")
    if is_for_folders:
        line = line.rstrip(" ").removesuffix("/")
    try:
        patterns = pathspec.GitIgnoreSpec.from_lines([line]).patterns
    except (ValueError, re.error):
        return None
    for pattern in patterns:
        if pattern.include is not None and pattern.regex:
            return _Rule(pattern.regex, pattern.include, is_for_folders)  # pyright: ignore
    return None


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
