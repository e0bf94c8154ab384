"""The folders that tools may read."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...errors import InputError
from ..text.wording import excerpt, listed
from .real_paths import as_on_disk, is_inside, resolve
from .working_folder import why_unchosen, working_folder

_HOW_TO_ALLOW = f"add its folder to MCP_SEMANTICS_ROOTS (separated by '{os.pathsep}') in the server's settings"

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_DRIVE = re.compile("[A-Za-z]:")


@dataclass(frozen=True)
class Roots:
    """What one call may read, and where its relative paths start."""

    folders: tuple[str, ...]
    """Real paths."""
    confined: bool = True
    """False for the command line and Python, which read whatever their user names."""
    cache_dir: str = ""
    """No walk enters it, since it holds text from other folders."""
    handed_out: Callable[[str], str | None] | None = field(default=None, compare=False)
    """Gives the real path of a result file that an answer named, which may be read wherever it is."""
    pipes: dict[str, bytes | None] = field(default_factory=dict[str, bytes | None], compare=False)
    """What each pipe held. One call may read a path twice, and a pipe gives its bytes only once."""
    why_none: str = ""
    """Why the working folder did not become a root."""

    @classmethod
    def choose(cls, configured: tuple[Path, ...], offered: list[str]) -> "Roots":
        """The setting, else the client's roots, else the host's project folder, else a chosen working folder."""
        if configured or offered:
            return cls._of(configured or offered)
        project = os.environ.get("CLAUDE_PROJECT_DIR", "")
        if os.path.isdir(project):
            return cls._of([project])
        folder = working_folder()
        if folder is None:
            return cls(())
        kind = why_unchosen(folder)
        if kind:
            return cls((), why_none=f"it was started in {folder}, which is {kind}")
        return cls((folder,))

    @classmethod
    def _of(cls, folders: Iterable[str | Path]) -> "Roots":
        real_paths = [os.path.realpath(folder) for folder in folders]
        return cls(tuple(dict.fromkeys(real_paths)))

    def root_of(self, real: str) -> str | None:
        """The root that holds a path whose links are resolved. None if the path may not be read."""
        for root in self.folders:
            if is_inside(real, root):
                return root
        return None if self.confined else self.folders[0]

    def candidates(self, named: str) -> list[str]:
        """What a named path may mean: one real path for each root, or one if it is absolute. All may be read."""
        if not self.folders:
            cause = f": {self.why_none}" if self.why_none else ""
            raise InputError(
                f"This server has no folder that it may read{cause}. To read a path, {_HOW_TO_ALLOW}, "
                "or run `local-semantics install HOST --root FOLDER`."
            )
        allowed: list[str] = []
        for root in self.folders:
            path = os.path.join(root, os.path.expanduser(named))
            real = resolve(as_on_disk(path))
            if self.root_of(real) and real not in allowed:
                allowed.append(real)
        if not allowed:
            raise InputError(
                f"{excerpt(named, 200)} leads outside the folders that this server may read "
                f"({listed(self.folders)}). To allow it, {_HOW_TO_ALLOW}."
            )
        return allowed

    def existing(self, named: str) -> list[str]:
        """Those of a path's candidates that exist."""
        if "\0" in named:
            return []
        return [real for real in self.candidates(named) if os.path.lexists(real)]


def path_of_uri(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """The path that a file URI or a bare absolute path means here. None for anything else."""
    if not uri.lower().startswith("file:"):
        is_absolute = _WINDOWS_PATH.match(uri) if windows else uri.startswith("/")
        return uri if is_absolute else None
    # Some hosts leave these two signs as they stand in a name.
    parts = urlsplit(uri.replace("#", "%23").replace("?", "%3F"))
    path = unquote(parts.path, errors="surrogateescape")
    host = unquote(parts.netloc)
    if host.lower() == "localhost":
        host = ""
    if windows:
        return _windows_path(host, path)
    return None if host else path


def _windows_path(host: str, path: str) -> str:
    if _DRIVE.fullmatch(host):
        path = host + path
    elif host:
        path = f"//{host}{path}"
    elif _DRIVE.match(path, 1):
        path = path.removeprefix("/")
    return path.replace("/", "\\")
