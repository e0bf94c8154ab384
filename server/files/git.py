"""Ask git which files of a repository it tracks, and where its further rules are."""

import os
import subprocess
import sys
from functools import lru_cache, partial
from typing import NamedTuple

from .file import is_placeholder_at
from .programs import find_program
from .real_paths import composed
from .working_folder import why_unchosen

_SECONDS = 30
# On Windows, a git.cmd would hand the folder's name to a shell.
_PROGRAM = "git.exe" if os.name == "nt" else "git"
# A repository's config can name commands: a file monitor, and a transport to fetch what a partial clone lacks.
_OPTIONS = ("-c", "core.fsmonitor=", "-c", "safe.directory=*", "--no-pager")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_APPLES_TOOLS = (
    "/var/db/xcode_select_link",
    "/Library/Developer/CommandLineTools",
    "/Applications/Xcode.app/Contents/Developer",
)
_READ_BY_GIT = (".git", ".git/HEAD", ".git/config", ".git/index")


class GitError(Exception):
    """Git is missing, or cannot list the repository."""


def is_repository(folder: str) -> bool:
    return os.path.lexists(folder + os.sep + ".git")


class Repository(NamedTuple):
    """What a repository adds to its .gitignore files."""

    rule_files: list[str]
    """The further files of rules, the one that counts most first."""
    tracked: frozenset[str] = frozenset()
    """Each file that git tracks, and every folder above one, from the top. No rule leaves these out.
    In lower case if it ignores case."""
    ignores_case: bool = False


def without_git(top: str) -> Repository:
    """What can be known of the repository at `top` when git cannot be asked."""
    return Repository([os.path.join(top, ".git", "info", "exclude"), _usual_global_rules()])


def ask_git(top: str, folder: str, root: str) -> Repository:
    """Of the repository at `top`, with what it tracks in one folder. Raises GitError."""
    if any(is_placeholder_at(os.path.join(top, name)) for name in _READ_BY_GIT):
        raise GitError
    # A home folder or a disk that is searched also holds the programs that its owner installed.
    program = find_program(_PROGRAM, outside=[place for place in (top, root) if not why_unchosen(place)])
    if program is None or _is_apples_stub(program):
        raise GitError
    run = partial(_run, [program, *_OPTIONS, "-C", folder, f"--work-tree={top}"])
    entries = os.fsdecode(run("config", "-z", "--list")).split("\0")
    config = {name: value for name, _, value in (entry.partition("\n") for entry in entries)}
    own_rules = os.path.join(top, ".git", "info", "exclude")
    if not os.path.isdir(os.path.join(top, ".git")):
        own_rules = os.path.join(folder, os.fsdecode(run("rev-parse", "--git-path", "info/exclude")).rstrip("\n"))
    global_rules = os.path.join(top, os.path.expanduser(config.get("core.excludesfile") or _usual_global_rules()))
    ignores_case = config.get("core.ignorecase") == "true"
    # Git lists the spelling of its index, which the disk may no longer have.
    place = [f":(icase,literal,top){os.path.relpath(folder, top)}"] if ignores_case and folder != top else []
    listing = run("ls-files", "-z", "--full-name", "--", *place)
    return Repository([own_rules, global_rules], _files_and_folders(listing, ignores_case), ignores_case)


def _is_apples_stub(program: str) -> bool:
    """Without the developer tools, macOS has a git that only opens a dialog which offers them."""
    if sys.platform != "darwin" or program != "/usr/bin/git":
        return False
    folders = [os.environ.get("DEVELOPER_DIR", ""), *_APPLES_TOOLS]
    return not any(os.path.isfile(os.path.join(folder, "usr/bin/git")) for folder in folders if folder)


def _usual_global_rules() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")


def _run(command: list[str], *arguments: str) -> bytes:
    try:
        line = [*command, *arguments]
        return subprocess.check_output(line, input=b"", stderr=subprocess.DEVNULL, env=_environment(), timeout=_SECONDS)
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
def _files_and_folders(listing: bytes, ignores_case: bool) -> frozenset[str]:
    """Each listed path, and every folder above one. From one call to the next, the listing is mostly the same."""
    # On macOS git composes the accents that the disk keeps apart.
    text = composed(os.fsdecode(listing)).replace("/", os.sep)
    text = text.lower() if ignores_case else text
    paths: set[str] = set()
    for line in text.split("\0"):
        path = line.removesuffix(os.sep)
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition(os.sep)[0]
    return frozenset(paths)
