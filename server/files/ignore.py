"""What git would ignore: by the rules of .gitignore and the like, apart from the files that it tracks."""

import os
import stat
from functools import lru_cache
from typing import NamedTuple

from .file import Stamp, is_placeholder, read_bytes, stamp_of
from .git import GitError, Repository, ask_git, is_repository, without_git
from .patterns import Patterns
from .real_paths import composed

_MAX_FILE_BYTES = 1 << 20


class _RuleFile(NamedTuple):
    start: int
    """Where, in a path below the folder that the rules are for, the part begins that they see."""
    patterns: Patterns


class Judge(NamedTuple):
    """Says which entries of one folder are ignored."""

    rule_files: tuple[_RuleFile, ...] = ()
    """Innermost first."""
    repository: Repository = Repository([])
    start: int = 0
    """Where, in a path, the part below the repository's top begins."""
    is_in_ignored_folder: bool = False
    """It was entered only for the files that git tracks in it."""

    def tracks(self, path: str) -> bool:
        name = composed(path[self.start :])
        return (name.lower() if self.repository.ignores_case else name) in self.repository.tracked

    def ignores(self, path: str, is_folder: bool) -> bool:
        return not self.tracks(path) and self.has_rule_against(path, is_folder)

    def has_rule_against(self, path: str, is_folder: bool) -> bool:
        if self.is_in_ignored_folder:
            return True
        for start, patterns in self.rule_files:
            relative = path[start:].replace(os.sep, "/")
            verdict = patterns.verdict(relative.lower() if self.repository.ignores_case else relative, is_folder)
            if verdict is not None:
                return verdict
        return False


class IgnoreRules:
    """The rules for everything below `base`. If `base` is itself ignored, the caller asked for it all the same."""

    def __init__(self, base: str, root: str, problems: list[str]) -> None:
        self._base = base
        self._root = root
        self._problems = problems
        self._judges = {base: self._judge_of_base()}

    def judge(self, folder: str) -> Judge:
        if folder not in self._judges:
            self._judges[folder] = self._entering(folder, self.judge(os.path.dirname(folder)), folder)
        return self._judges[folder]

    def covers(self, path: str, is_folder: bool) -> bool:
        """Whether `path`, or any folder between it and the base, is ignored."""
        if path == self._base:
            return False
        folder = os.path.dirname(path)
        return self.covers(folder, is_folder=True) or self.judge(folder).ignores(path, is_folder)

    def _judge_of_base(self) -> Judge:
        folders = _up_to_a_repository(self._base)
        if not is_repository(folders[-1]):
            folders = folders[: folders.index(self._root) + 1] if self._root in folders else [self._base]
        judge = Judge()
        for folder in reversed(folders):
            judge = self._entering(folder, Judge() if judge.ignores(folder, is_folder=True) else judge, self._base)
        return judge

    def _entering(self, folder: str, outer: Judge, wanted: str) -> Judge:
        """The judge of a folder, from that of the one above. Only what lies in `wanted` will be judged."""
        if is_repository(folder):
            outer = Judge(repository=self._repository(folder, wanted), start=len(os.path.join(folder, "")))
            for path in reversed(outer.repository.rule_files):
                outer = self._with_rules(os.path.realpath(path), folder, outer)
        elif outer.has_rule_against(folder, is_folder=True):
            return outer._replace(is_in_ignored_folder=True)
        return self._with_rules(os.path.join(folder, ".gitignore"), folder, outer)

    def _repository(self, top: str, wanted: str) -> Repository:
        try:
            return ask_git(top, wanted, self._root)
        except GitError:
            self._problems.append(f"git could not list {os.path.basename(top)}, so only .gitignore files were applied.")
            return without_git(top)

    def _with_rules(self, path: str, folder: str, outer: Judge) -> Judge:
        try:
            status = os.lstat(path)
        except OSError:
            return outer
        if stat.S_ISCHR(status.st_mode):
            # As in core.excludesFile=/dev/null.
            return outer
        if is_placeholder(status):
            self._problems.append(f"{path} is only in the cloud, so its rules were not applied.")
            return outer
        try:
            patterns = _read_patterns(path, stamp_of(status), outer.repository.ignores_case)
        except OSError as error:
            self._problems.append(f"{path} could not be read ({error.strerror}), so its rules were not applied.")
            return outer
        return outer._replace(rule_files=(_RuleFile(len(os.path.join(folder, "")), patterns), *outer.rule_files))


def _up_to_a_repository(folder: str) -> list[str]:
    """The folder and those above it, up to the first that is a repository, or else to the top."""
    folders = [folder]
    while not is_repository(folder) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        folders.append(folder)
    return folders


@lru_cache(maxsize=256)
def _read_patterns(path: str, _stamp: Stamp, ignores_case: bool) -> Patterns:
    text = read_bytes(path, _MAX_FILE_BYTES).decode("utf-8-sig", "replace")
    return Patterns((text.lower() if ignores_case else text).splitlines())
