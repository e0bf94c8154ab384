"""Find a program without looking in the working folder, which may hold anybody's files.

Windows looks there first, in `subprocess` and in `shutil.which`. Other systems do for an empty or relative PATH entry.
"""

import os
from collections.abc import Sequence

from .real_paths import is_inside

_WINDOWS_ENDINGS = ".COM;.EXE;.BAT;.CMD"


def find_program(name: str, folders: Sequence[str] | None = None, *, outside: Sequence[str] = ()) -> str | None:
    """The absolute path of a program in `folders`, or else on PATH. None below the real paths `outside` counts."""
    if folders is None:
        folders = os.get_exec_path()
    for entry in folders:
        # On Windows an entry may stand in quotes.
        folder = entry.strip('"')
        if not os.path.isabs(folder):
            continue
        for file_name in _file_names(name):
            path = os.path.join(folder, file_name)
            if _is_program(path) and not _is_inside_any(path, outside):
                return path
    return None


def _file_names(name: str) -> list[str]:
    if os.name != "nt":
        return [name]
    endings = os.environ.get("PATHEXT") or _WINDOWS_ENDINGS
    endings = [ending.lower() for ending in endings.split(";") if ending]
    if name.lower().endswith(tuple(endings)):
        return [name]
    return [name + ending for ending in endings]


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _is_inside_any(path: str, folders: Sequence[str]) -> bool:
    """Whether the program, or the folder that offers it, lies in one of the folders."""
    places = [os.path.realpath(path), os.path.realpath(os.path.dirname(path))]
    return any(is_inside(place, folder) for place in places for folder in folders)
