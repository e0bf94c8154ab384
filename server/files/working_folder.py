"""Tell a folder that someone works in from one where a host merely happened to start the server."""

import os
import re
from pathlib import Path

from .real_paths import is_inside

# These themselves, and not what is below them: /opt/shop and /var/log are somebody's choice.
_SYSTEM_FOLDER = re.compile(
    r"(/private)?/(bin|boot|dev|etc|home|lib(32|64)?|media|mnt|opt|private|proc|root|run|sbin|snap|srv|sys|tmp|usr|var)"
    r"|/usr(/local)?(/bin|/sbin|/lib(32|64)?|/share)?"
    r"|/(users|volumes)"
    # A drive, its users and their home folders, also as WSL sees them.
    r"|([a-z]:|/mnt/[a-z])(/users(/[^/]+)?)?"
)
# These with all that is below them.
_PROGRAM_TREE = re.compile(
    r"/(applications|library|system(?!/volumes/data/)|snap)(/|$)"
    r"|([a-z]:|/mnt/[a-z])/(windows|program files|program files \(x86\)|programdata)(/|$)"
    r"|.*/windows/(system32|syswow64)(/|$)"
    r"|.*\.app/contents(/|$)"
)
_PROGRAM_TREE_VARIABLES = ("SYSTEMROOT", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMDATA")
# Most hosts are built on Electron, and keep one of these beside their program.
_PROGRAM_FILES = ("resources/app.asar", "resources/app/product.json")
_APP_DATA = re.compile(r".*/appdata(?!/local/temp/)(/|$)")
# From the home folder on. Cloud drives hold people's own files.
_HOME_SETTINGS = re.compile(r"\.|library(?!/cloudstorage/|/mobile documents/)(/|$)")


def working_folder() -> str | None:
    """The real path of the working folder, or None if it is gone."""
    try:
        return os.path.realpath(os.getcwd())
    except OSError:
        return None


def why_unchosen(folder: str) -> str | None:
    """What a real path is, such as "the home folder", if hosts start there unasked. None for any other folder."""
    home = os.path.realpath(os.path.expanduser("~"))
    if is_inside(home, folder) and is_inside(folder, home):
        return "the home folder"
    is_top_of_a_disk = os.path.dirname(folder) == folder
    if is_top_of_a_disk or is_inside(home, folder) or _SYSTEM_FOLDER.fullmatch(_plain(folder)):
        return "a system folder"
    if _is_installed(folder):
        return "a folder of the system or of a program"
    # Hosts keep their worktrees among their settings.
    if _holds_settings(folder, home) and not _is_in_a_checkout(folder, home):
        return "a program's own folder"
    return None


def _plain(path: str) -> str:
    return path.replace("\\", "/").lower()


def _is_installed(folder: str) -> bool:
    if _PROGRAM_TREE.match(_plain(folder)):
        return True
    for variable in _PROGRAM_TREE_VARIABLES:
        tree = os.environ.get(variable)
        if tree and is_inside(folder, os.path.realpath(tree)):
            return True
    return any(os.path.exists(os.path.join(folder, name)) for name in _PROGRAM_FILES)


def _holds_settings(folder: str, home: str) -> bool:
    if _APP_DATA.match(_plain(folder)):
        return True
    if not is_inside(folder, home):
        return False
    from_home = os.path.relpath(folder, home)
    return bool(_HOME_SETTINGS.match(_plain(from_home)))


def _is_in_a_checkout(folder: str, home: str) -> bool:
    for above in (Path(folder), *Path(folder).parents):
        if is_inside(home, str(above)):
            break
        if os.path.lexists(above / ".git"):
            return True
    return False
