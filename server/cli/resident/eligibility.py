"""When the resident would do just what the command itself does."""

import os
import site
import sys
from contextlib import suppress

from ... import limits
from ...files.file import most_lines
from ..job_options import JOBS
from .rights import SELF, may_be_confined_unseen

_SETTINGS = (
    "MCP_SEMANTICS_",
    "HF_",
    "HUGGINGFACE_",
    "XDG_CACHE_",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG",
    "SSL_",
    "PYTHONPATH",
)
"""What the names of variables begin with that may change an answer, and may hold a path."""
_OTHER_VARIABLES = ("HOME", "PATH", "TZ", "LANG", "LC_ALL", "LC_CTYPE", "PYTHONUTF8")
_LOCAL_ENCODERS = ("", "auto", "native", "onnx", "torch", "hash")
_OWN_OPTIONS = ("--help", "--html", "--format=xlsx", "xlsx")
"""These do more than print an answer as text."""


def may_hand_over(argv: list[str]) -> bool:
    """Only on Linux, since only there can the resident see whether a command is in a sandbox."""
    if sys.platform != "linux" or not argv or argv[0] not in JOBS:
        return False
    if setting("SHARE") not in ("", "1") or setting("ENCODER").lower() not in _LOCAL_ENCODERS:
        return False
    if any(word.startswith(_OWN_OPTIONS) or _names_a_stream(word) or _names_a_long_file(word) for word in argv):
        return False
    return not _has_a_relative_setting() and not may_be_confined_unseen(SELF)


def to_agree_on() -> dict[str, list[str]]:
    """The fields of a request that must be the resident's own."""
    return {"installation": installation(), "circumstances": _circumstances()}


def installation() -> list[str]:
    """An upgrade gives each of our files a new time, and any new package gives one to the folder that holds it."""
    folders = [*site.getsitepackages(), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return [f"{path} {os.stat(path).st_ctime_ns}" for path in (__file__, *folders) if os.path.exists(path)]


def _circumstances() -> list[str]:
    """The variables that count, and the priority, cores and limits that a process inherits."""
    assert sys.platform == "linux"
    variables = [f"{name}={value}" for name, value in sorted(os.environ.items()) if _counts(name)]
    cores = sorted(os.sched_getaffinity(0))
    return [*variables, str(os.getpriority(os.PRIO_PROCESS, 0)), str(cores), (SELF / "limits").read_text()]


def setting(name: str) -> str:
    """The value of one of our variables, whose name may be in any letter case."""
    values = {variable.upper(): value for variable, value in os.environ.items()}
    return values.get(f"MCP_SEMANTICS_{name}", "").strip()


def _counts(name: str) -> bool:
    upper = name.upper()
    if upper == "MCP_SEMANTICS_SHARE":
        # Where there is a resident, it is on.
        return False
    return upper.startswith(_SETTINGS) or upper.endswith("_PROXY") or name in _OTHER_VARIABLES


def _names_a_stream(word: str) -> bool:
    """Whether a word, or the place in it, may be a file that only this process can read."""
    path = word.partition("=")[2] if word.startswith("--") else word
    if path.startswith("file:"):
        from ...files.roots import path_of_uri

        path = path_of_uri(path) or path
    return any(map(_is_a_stream, {path, path.partition(":")[0], path.partition("#")[0]}))


def _is_a_stream(path: str) -> bool:
    if path == "-":
        return True
    path = os.path.expanduser(path)
    if not os.path.exists(path):
        return False
    if not (os.path.isfile(path) or os.path.isdir(path)) or os.path.realpath(path).startswith("/proc/"):
        return True
    # It may lead there through /dev/stdin or /dev/fd.
    return any(descriptor.exists() and descriptor.samefile(path) for descriptor in list((SELF / "fd").iterdir()))


def _names_a_long_file(word: str) -> bool:
    """Its job may be streamed, and the resident would take seconds to find that out."""
    with suppress(OSError):
        size = os.path.getsize(word)
        if size > limits.ITEMS and os.path.isfile(word):
            return size > limits.FILE_BYTES or most_lines(os.path.realpath(word)) > limits.ITEMS
    return False


def _has_a_relative_setting() -> bool:
    """The resident serves every working folder, and is in none of them."""
    for name, value in os.environ.items():
        if not name.upper().startswith(_SETTINGS):
            continue
        paths = [os.path.expanduser(path.strip()) for path in value.split(os.pathsep) if path.strip()]
        relative = [path for path in paths if not os.path.isabs(path)]
        is_made_if_absent = name.upper().endswith(("_DIR", "_HOME", "_CACHE"))
        if any(is_made_if_absent or os.path.exists(path) for path in relative):
            return True
    return False
