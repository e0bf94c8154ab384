"""Start the shared engine, unless it is running."""

import socket
from dataclasses import asdict

from ...workers import frames
from ...workers.interpreter import child_environment
from ..engine import EngineConfig
from . import address
from .launch import Program


def connect_or_start(config: EngineConfig) -> socket.socket:
    """A connection to the one engine for these settings. Raises OSError where none can run."""
    path = address.socket_path(config.cache_dir, config.model.engine_name)
    engine = Program(__package__ or "", child_environment(), asdict(config))
    return address.connect_or_launch(config.cache_dir, path, engine)


def warm_up(config: EngineConfig) -> None:
    """Start the engine and its workers ahead of the first call. It blocks, and may raise OSError."""
    with connect_or_start(config) as connection:
        connection.sendall(frames.pack({"op": "warm", "id": 0}))
        connection.shutdown(socket.SHUT_WR)
        # On Windows, closing with anything unread would discard the request.
        while connection.recv(4096):
            pass
