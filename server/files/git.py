"""Ask git which files of a repository it does not ignore."""

import os
import subprocess
from functools import lru_cache

from .placeholders import is_placeholder_at
from .programs import find_program
from .real_paths import composed
from .working_folder import why_unchosen

_SECONDS = 30
# On Windows, a git.cmd would hand the folder's name to a shell.
_PROGRAM = "git.exe" if os.name == "nt" else "git"
# A repository's config can name commands: a file monitor, and a transport to fetch what a partial clone lacks.
_OPTIONS = ("-c", "core.fsmonitor=", "-c", "safe.directory=*", "--no-pager")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_READ_BY_GIT = (".git", ".git/HEAD", ".git/config", ".git/index", ".gitignore")


class GitError(Exception):
    """Git is missing, or cannot list the repository."""


def is_repository(folder: str) -> bool:
    return os.path.lexists(folder + os.sep + ".git")


class GitListing:
    """What git lists below one folder of the repository at `top`. Raises GitError."""

    def __init__(self, top: str, folder: str, root: str) -> None:
        if any(is_placeholder_at(os.path.join(top, name)) for name in _READ_BY_GIT):
            raise GitError
        # A home folder or a disk that is searched also holds the programs that its owner installed.
        searched = [place for place in (top, root) if not why_unchosen(place)]
        program = find_program(_PROGRAM, outside=searched)
        if program is None:
            raise GitError
        self._command = [program, *_OPTIONS, "-C", folder, f"--work-tree={top}"]
        self._start = len(os.path.join(folder, ""))
        listing = self._run("ls-files", "-coz", "--exclude-standard")
        if listing.returncode:
            raise GitError
        self._listed = _files_and_folders(listing.stdout)
        self.is_all_ignored = False
        """The folder itself is ignored, so git says nothing of what is in it."""
        if not listing.stdout and folder != top:
            check = self._run("check-ignore", "-q", "--no-index", folder)
            self.is_all_ignored = check.returncode == 0

    def ignores(self, path: str, is_folder: bool) -> bool:
        return composed(path[self._start :]) not in self._listed

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = [*self._command, *arguments]
        try:
            return subprocess.run(command, input=b"", capture_output=True, env=_environment(), timeout=_SECONDS)
        except (OSError, subprocess.SubprocessError):
            raise GitError from None


def _environment() -> dict[str, str]:
    """The environment without variables such as GIT_DIR, which would point git at another repository."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("GIT_CONFIG") or not name.startswith("GIT_")
    }
    return inherited | _ENVIRONMENT


@lru_cache(maxsize=8)
def _files_and_folders(listing: bytes) -> frozenset[str]:
    """Each listed path, and every folder above one. From one call to the next, the listing is mostly the same."""
    # On macOS git composes the accents that the disk keeps apart.
    text = composed(os.fsdecode(listing)).replace("/", os.sep)
    paths: set[str] = set()
    for line in text.split("\0"):
        path = line.removesuffix(os.sep)
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition(os.sep)[0]
    return frozenset(paths)
