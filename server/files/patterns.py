"""Lines of a .gitignore, matched against one entry of a walk at a time."""

import re
from collections.abc import Iterable
from contextlib import suppress

import pathspec

from ...workers.memo import WordMemo

_POSIX_CLASSES = {"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "digit": "0-9", "lower": "a-z", "upper": "A-Z"}


class Patterns:
    """Verdicts are remembered, since matching costs far more than listing a folder."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules: list[tuple[re.Pattern[str], bool, bool]] = []
        for line in lines:
            line = re.sub(r"\[:(\w+):\]", lambda name: _POSIX_CLASSES.get(name[1], name[0]), line)
            folders_only = line.rstrip(" ").endswith("/")
            # Git passes over a line that it cannot parse.
            with suppress(ValueError, re.error):
                for pattern in pathspec.GitIgnoreSpec.from_lines(
                    [line.rstrip(" ")[:-1] if folders_only else line]
                ).patterns:
                    if pattern.include is not None and pattern.regex:
                        self._rules.insert(0, (pattern.regex, pattern.include, folders_only))  # pyright: ignore
        self._verdicts = WordMemo(self._judge)

    def verdict(self, relative: str, is_folder: bool) -> bool | None:
        """Whether the last line that names this very entry leaves it out. None if no line names it."""
        return self._verdicts[relative + "/" * is_folder]

    def covers(self, relative: str, is_folder: bool) -> bool:
        """Whether the entry, or any folder above it, is left out."""
        above = (relative[: slash.start()] for slash in re.finditer("/", relative))
        return any(self.verdict(folder, True) for folder in above if folder) or bool(self.verdict(relative, is_folder))

    def _judge(self, entry: str) -> bool | None:
        for regex, leaves_out, folders_only in self._rules:
            found = (entry.endswith("/") or not folders_only) and regex.search(entry.removesuffix("/"))
            # pathspec also matches what lies inside a match, and marks that with a group. Git does not.
            if found and found.lastgroup is None:
                return leaves_out
        return None
