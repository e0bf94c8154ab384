"""What git ignores. Inside a repository git itself says so; elsewhere the .gitignore files do."""

import os
from functools import lru_cache
from typing import NamedTuple

from .file import Stamp, read_bytes, stamp_of
from .git import GitError, GitListing, is_repository
from .patterns import Patterns
from .placeholders import is_placeholder

_MAX_FILE_BYTES = 1 << 20


class _IgnoreFile(NamedTuple):
    start: int
    """Where, in a path below the file's folder, the part begins that the patterns see."""
    patterns: Patterns


class _IgnoreFiles(NamedTuple):
    """The .gitignore files that apply in one folder, innermost first."""

    files: tuple[_IgnoreFile, ...] = ()

    def ignores(self, path: str, is_folder: bool) -> bool:
        for start, patterns in self.files:
            relative = path[start:].replace(os.sep, "/")
            verdict = patterns.verdict(relative, is_folder)
            if verdict is not None:
                return verdict
        return False


Judge = GitListing | _IgnoreFiles
"""Says which entries of one folder are ignored."""


class IgnoreRules:
    """The rules for everything below `base`. If `base` is itself ignored, the caller asked for it all the same."""

    def __init__(self, base: str, root: str, problems: list[str]) -> None:
        self._base = base
        self._root = root
        self._problems = problems
        self._judges = {base: self._judge_of_base()}

    def judge(self, folder: str) -> Judge:
        if folder not in self._judges:
            self._judges[folder] = self._judge_below_base(folder)
        return self._judges[folder]

    def covers(self, path: str, is_folder: bool) -> bool:
        """Whether `path`, or any folder between it and the base, is ignored."""
        if path == self._base:
            return False
        folder = os.path.dirname(path)
        return self.covers(folder, is_folder=True) or self.judge(folder).ignores(path, is_folder)

    def _judge_of_base(self) -> Judge:
        folders = _up_to_a_repository(self._base)
        if is_repository(folders[-1]):
            from_git = self._ask_git(folders[-1], self._base)
            if from_git is not None:
                return from_git
        elif self._root in folders:
            folders = folders[: folders.index(self._root) + 1]
        else:
            folders = [self._base]
        judge = _IgnoreFiles()
        for folder in reversed(folders):
            if judge.ignores(folder, is_folder=True):
                judge = _IgnoreFiles()
            judge = self._with_file_in(folder, judge)
        return judge

    def _judge_below_base(self, folder: str) -> Judge:
        if is_repository(folder):
            from_git = self._ask_git(folder, folder)
            if from_git is not None:
                return from_git
        outer = self.judge(os.path.dirname(folder))
        if isinstance(outer, GitListing):
            return outer
        return self._with_file_in(folder, outer)

    def _ask_git(self, top: str, folder: str) -> Judge | None:
        """Git's judge of a folder in the repository at `top`. None if git cannot say."""
        try:
            listing = GitListing(top, folder, self._root)
        except GitError:
            self._problems.append(f"git could not list {os.path.basename(top)}, so only .gitignore files were applied.")
            return None
        if listing.is_all_ignored:
            return self._with_file_in(folder, _IgnoreFiles())
        return listing

    def _with_file_in(self, folder: str, outer: _IgnoreFiles) -> _IgnoreFiles:
        prefix = os.path.join(folder, "")
        path = prefix + ".gitignore"
        try:
            status = os.lstat(path)
        except OSError:
            return outer
        if is_placeholder(status):
            self._problems.append(f"{path} is only in the cloud, so its rules were not applied.")
            return outer
        try:
            patterns = _read_patterns(path, stamp_of(status))
        except OSError as error:
            self._problems.append(f"{path} could not be read ({error.strerror}), so its rules were not applied.")
            return outer
        return _IgnoreFiles((_IgnoreFile(len(prefix), patterns), *outer.files))


def _up_to_a_repository(folder: str) -> list[str]:
    """The folder and those above it, up to the first that is a repository, or else to the top."""
    folders = [folder]
    while not is_repository(folder) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        folders.append(folder)
    return folders


@lru_cache(maxsize=256)
def _read_patterns(path: str, _stamp: Stamp) -> Patterns:
    text = read_bytes(path, _MAX_FILE_BYTES).decode("utf-8-sig", "replace")
    return Patterns(text.splitlines())
