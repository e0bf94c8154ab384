"""What git ignores. Inside a repository git itself says so; elsewhere the .gitignore files do."""

import os
import subprocess
from collections.abc import Callable
from functools import lru_cache

from .file import Stamp, read_bytes, stamp_of
from .globs import composed
from .patterns import Patterns

_MAX_FILE_BYTES = 1 << 20
_GIT_SECONDS = 30
# A repository's config can name commands: a file monitor, and a transport to fetch what a partial clone lacks.
_GIT = ("git", "-c", "core.fsmonitor=", "-c", "safe.directory=*", "--no-pager")
_GIT_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}

Judge = Callable[[str, bool], bool]
"""Takes the path of a folder's entry, and whether that is a folder."""


class IgnoreRules:
    """For everything below `base`. If `base` is itself ignored, the caller asked for it all the same."""

    def __init__(self, base: str, root: str, problems: list[str]) -> None:
        self._base = base
        self._problems = problems
        self._judges = {base: self._first_judge(base, root)}

    def judge(self, folder: str) -> Judge:
        if folder not in self._judges:
            own = self._ask_git(folder, folder) if _is_repository(folder) else None
            self._judges[folder] = own or _with_own_file(self.judge(os.path.dirname(folder)), folder)
        return self._judges[folder]

    def covers(self, path: str, is_folder: bool) -> bool:
        """Whether `path`, or any folder between it and the base, is ignored."""
        folder = os.path.dirname(path)
        return path != self._base and (self.covers(folder, True) or self.judge(folder)(path, is_folder))

    def _first_judge(self, base: str, root: str) -> Judge:
        chain = [base]
        while not _is_repository(chain[-1]) and os.path.dirname(chain[-1]) != chain[-1]:
            chain.append(os.path.dirname(chain[-1]))
        if not _is_repository(chain[-1]):
            chain = chain[: chain.index(root) + 1] if root in chain else [base]
        elif own := self._ask_git(chain[-1], base):
            return own
        judge: Judge = _FromFiles()
        for folder in reversed(chain):
            judge = _with_own_file(_FromFiles() if judge(folder, True) else judge, folder)
        return judge

    def _ask_git(self, top: str, folder: str) -> Judge | None:
        """None if git cannot say."""
        outer = {key: value for key, value in os.environ.items() if key.startswith("GIT_CONFIG") or key[:4] != "GIT_"}

        def git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
            line = [*_GIT, "-C", folder, f"--work-tree={top}", *arguments]
            return subprocess.run(
                line, input=b"", capture_output=True, env=outer | _GIT_ENVIRONMENT, timeout=_GIT_SECONDS
            )

        try:
            listing = git("ls-files", "-coz", "--exclude-standard")
            listing.check_returncode()
            if not listing.stdout and folder != top and git("check-ignore", "-q", "--no-index", folder).returncode == 0:
                return _with_own_file(_FromFiles(), folder)
        except (OSError, subprocess.SubprocessError):
            self._problems.append(f"git could not list {os.path.basename(top)}, so only .gitignore files were applied.")
            return None
        shown: set[str] = set()
        # On macOS git composes the accents that the disk keeps apart.
        for name in composed(os.fsdecode(listing.stdout)).split("\0"):
            name = name.removesuffix("/")
            while name and name not in shown:
                shown.add(name)
                name = name.rpartition("/")[0]
        start = len(os.path.join(folder, ""))
        return lambda path, is_folder: composed(path[start:]).replace(os.sep, "/") not in shown


class _FromFiles:
    def __init__(self, *files: tuple[int, Patterns]) -> None:
        self.files = files
        """Innermost first: where the paths below each .gitignore begin, and its patterns."""

    def __call__(self, path: str, is_folder: bool) -> bool:
        for start, patterns in self.files:
            if (verdict := patterns.verdict(path[start:].replace(os.sep, "/"), is_folder)) is not None:
                return verdict
        return False


def _with_own_file(judge: Judge, folder: str) -> Judge:
    path = os.path.join(folder, ".gitignore")
    try:
        if isinstance(judge, _FromFiles):
            return _FromFiles((len(os.path.join(folder, "")), _patterns(path, stamp_of(os.lstat(path)))), *judge.files)
    except OSError:
        pass
    return judge


@lru_cache(maxsize=256)
def _patterns(path: str, _stamp: Stamp) -> Patterns:
    return Patterns(read_bytes(path, _MAX_FILE_BYTES).decode("utf-8-sig", "replace").splitlines())


def _is_repository(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))
