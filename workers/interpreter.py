"""How a further Python process of ours is started. This loads no event loop, so a command can use it at no cost."""

import os
import sys

from .cores import ONE_MATH_THREAD

_QUIET_AND_OFFLINE = {
    "TOKENIZERS_PARALLELISM": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}


def child_environment() -> dict[str, str]:
    """The variables for any of our processes, which may start in another folder."""
    environment = os.environ | ONE_MATH_THREAD | _QUIET_AND_OFFLINE
    entries = environment.get("PYTHONPATH", "").split(os.pathsep)
    folders = [os.path.abspath(entry) for entry in entries if entry]
    if folders:
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment


def module_command(module: str) -> list[str]:
    """The command that runs a module in a fresh interpreter. -P keeps the working folder off its import path."""
    return [sys.executable, "-P", "-m", module]
