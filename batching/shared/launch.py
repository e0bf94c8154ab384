"""What both platforms share in starting an engine and listening for its clients."""

import json
import socket
import subprocess
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ...workers.interpreter import module_command

Serve = Callable[[socket.socket], Coroutine[Any, Any, None]]


class Program(NamedTuple):
    """What is to listen at an address."""

    module: str
    environment: dict[str, str]
    config: dict[str, Any]


def launch(program: Program, address: dict[str, Any], **options: Any) -> subprocess.Popen[bytes]:
    """Start the program's process and give it its setup. `options` are Popen's."""
    process: subprocess.Popen[Any] = subprocess.Popen(
        module_command(program.module),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=program.environment,
        **options,
    )
    assert process.stdin
    setup = json.dumps({"config": program.config, "address": address})
    # If it has died already, that shows when a client connects.
    with suppress(OSError), process.stdin:
        process.stdin.write(setup.encode())
    return process


class Listener:
    """The engine's end of its address. The address is a file, so that engines can be listed and sent away."""

    def __init__(self, path: Path, inode: int) -> None:
        self._path = path
        self._inode = inode

    async def accept_all(self, serve: Serve) -> None:
        """Serve each client that comes in a task of its own, until cancelled."""
        raise NotImplementedError

    def owns_address(self) -> bool:
        try:
            return self._path.stat().st_ino == self._inode
        except OSError:
            return False

    def give_up_address(self) -> None:
        if self.owns_address():
            self._path.unlink(missing_ok=True)
