"""The folders that tools may read."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...errors import InputError
from ..wording import excerpt, listed
from .globs import composed

_HOW_TO_ALLOW = f"add its folder to MCP_SEMANTICS_ROOTS (separated by '{os.pathsep}') in the server's settings"


@dataclass(frozen=True)
class Roots:
    folders: tuple[str, ...]
    """Real paths. Relative paths start at these."""
    confined: bool = True
    """False for the command line and Python, which read whatever their user names."""
    cache_dir: str = ""
    """No walk enters it, since it holds text from other folders."""
    handed_out: Callable[[str], str | None] | None = field(default=None, compare=False)
    """The real path of a result file that an answer named, which may be read wherever it is."""
    pipes: dict[str, bytes | None] = field(default_factory=dict[str, bytes | None], compare=False)
    """What each pipe held. One call may read a path twice, and a pipe gives its bytes only once."""

    @classmethod
    def choose(cls, configured: tuple[Path, ...], offered: list[str]) -> "Roots":
        """The setting, else the client's roots, else the host's project folder, else the working folder."""
        project = os.environ.get("CLAUDE_PROJECT_DIR", "")
        folders = configured or offered or ([project] if os.path.isdir(project) else _working_folder())
        return cls(tuple(dict.fromkeys(os.path.realpath(folder) for folder in folders)))

    def root_of(self, real: str) -> str | None:
        """The root that holds a path whose links are resolved."""
        found = next((root for root in self.folders if is_inside(real, root)), None)
        return found or (None if self.confined else self.folders[0])

    def candidates(self, named: str) -> list[str]:
        """What a named path may mean: one real path for each root, or one if it is absolute. All are allowed."""
        if not self.folders:
            raise InputError(f"This server has no folder that it may read. To read a path, {_HOW_TO_ALLOW}.")
        reals = dict.fromkeys(
            resolve(as_on_disk(os.path.join(root, os.path.expanduser(named)))) for root in self.folders
        )
        allowed = [real for real in reals if self.root_of(real)]
        if not allowed:
            raise InputError(
                f"{excerpt(named, 200)} leads outside the folders that this server may read "
                f"({listed(self.folders)}). To allow it, {_HOW_TO_ALLOW}."
            )
        return allowed


def as_on_disk(path: str) -> str:
    """The path with each accent in the Unicode form that the disk has."""
    if path.isascii() or os.path.lexists(path):
        return path
    folder, name = os.path.split(path)
    if folder == path:
        return path
    folder = as_on_disk(folder)
    with suppress(OSError, ValueError):
        name = next((entry for entry in sorted(os.listdir(folder)) if composed(entry) == composed(name)), name)
    return os.path.join(folder, name)


def resolve(path: str) -> str:
    """At a link loop realpath gives up and only tidies the rest, links included. So go on until nothing changes."""
    for _ in range(40):
        path, before = os.path.realpath(path), path
        if path == before:
            return path
    raise InputError(f"{excerpt(path, 200)} is a loop of links. Name a real file or folder.")


def is_inside(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _working_folder() -> list[str]:
    try:
        folder = os.getcwd()
    except OSError:
        return []
    # Some hosts start their servers in /, which nobody chose.
    return [] if os.path.dirname(folder) == folder else [folder]


def path_of_uri(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """The path that a file URI or a bare absolute path means here. None for anything else."""
    if not uri.lower().startswith("file:"):
        return uri if (re.match(r"[A-Za-z]:[\\/]|\\\\", uri) if windows else uri.startswith("/")) else None
    parts = urlsplit(uri.replace("#", "%23").replace("?", "%3F"))
    host, path = unquote(parts.netloc), unquote(parts.path, errors="surrogateescape")
    host = "" if host.lower() == "localhost" else host
    if not windows:
        return None if host else path
    path = host + path if re.fullmatch("[A-Za-z]:", host) else f"//{host}{path}" if host else path
    return re.sub(r"^/(?=[A-Za-z]:)", "", path).replace("/", "\\")
