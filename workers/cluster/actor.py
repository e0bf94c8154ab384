"""One encoder on a node."""

import os
import platform
import socket
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from ...errors import ModelError, first_line
from .. import VERSION
from ..backends import BACKENDS, Encoder, as_bytes, describe, load_encoder
from ..cores import cpu_features
from ..frames import Frame
from ..models.spec import Model, Wanted

_LIBRARIES = {"onnx": "onnxruntime", "torch": "torch"}


def peculiarity(encoder: str) -> str:
    """What decides the last bits of a back end's vectors. The native one gives the same on every CPU."""
    if BACKENDS[encoder].kernel:
        return ""
    return " ".join([platform.machine(), version(_LIBRARIES.get(encoder, "numpy")), *sorted(cpu_features())])


class Actor:
    def __init__(self, model: dict[str, Any], release: str) -> None:
        self._encoder: Encoder | None = None
        self._failure = ""
        try:
            self._encoder = _load(Model(**model), release)
            self._encoder.encode(["ready"])
        except Exception as error:
            cause = str(error) if isinstance(error, ModelError) else first_line(error)
            self._failure = f"on the node {socket.gethostname()}: {cause}"

    def ready(self) -> Frame:
        return {"error": self._failure} if self._failure else {"pid": os.getpid(), "node": socket.gethostname()}, b""

    def encode(self, texts: list[str]) -> Frame:
        if self._failure or not self._encoder:
            # Ray has moved it to a node that is not fit.
            return {"lost": self._failure}, b""
        try:
            return {}, as_bytes(self._encoder.encode(texts))
        except Exception as error:
            return {"error": first_line(error)}, b""


def _load(wanted: Model, release: str) -> Encoder:
    """Refuses unless this node's vectors are those that the fingerprint stands for."""
    if release != VERSION:
        raise ModelError(f"It has release {VERSION}, not {release}. Install the same one everywhere.")
    own = describe(Wanted(wanted.name, wanted.runs_on, wanted.precision))
    assert own
    if own.digest != wanted.digest:
        raise ModelError(f"Its files of {wanted.name} differ from the server's. Give every node the same.")
    if replace(own, peculiar_to=peculiarity(own.encoder)).fingerprint != wanted.fingerprint:
        raise ModelError(
            f"Its CPU or its {own.encoder} differs from the server's, so its vectors would too. Use nodes like the "
            "server, or a model that the native encoder runs."
        )
    folder = os.environ.get("MCP_SEMANTICS_CACHE_DIR") or platformdirs.user_cache_dir("mcp-local-semantics", False)
    return load_encoder(own, Path(folder))
