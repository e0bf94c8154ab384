"""One worker on a node of the cluster."""

import os
import platform
import socket
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...errors import ModelError, first_line
from .. import VERSION
from ..backends import BACKENDS, Encoder, as_bytes, describe, load_encoder
from ..cache_dir import default_cache_dir
from ..frames import Frame
from ..instructions import cpu_features
from ..models.spec import Model, Wanted

_LIBRARIES = {"onnx": "onnxruntime", "torch": "torch"}


def peculiarity(encoder: str) -> str:
    """What decides the last bits of a back end's vectors. The native one gives the same on every CPU."""
    if BACKENDS[encoder].kernel:
        return ""
    library_version = version(_LIBRARIES.get(encoder, "numpy"))
    features = sorted(cpu_features())
    return " ".join([platform.machine(), library_version, *features])


class Actor:
    """Loads each model with its first batch. It needs no setup, since Ray may restart it at any time."""

    def __init__(self, release: str) -> None:
        self._release = release
        self._encoders: dict[str, Encoder] = {}

    def ready(self) -> Frame:
        try:
            self._check_release()
        except ModelError as error:
            return _unfit(error)
        return {"pid": os.getpid(), "node": socket.gethostname()}, b""

    def encode(self, model_fields: dict[str, Any], texts: list[str]) -> Frame:
        try:
            self._check_release()
            encoder = self._encoder_of(Model(**model_fields))
        except Exception as error:
            return _unfit(error)
        try:
            return {}, as_bytes(encoder.encode(texts))
        except Exception as error:
            return {"error": first_line(error)}, b""

    def _check_release(self) -> None:
        if self._release != VERSION:
            raise ModelError(f"It has release {VERSION}, not {self._release}. Install the same one everywhere.")

    def _encoder_of(self, model: Model) -> Encoder:
        if model.fingerprint not in self._encoders:
            encoder = _load(model)
            # An encoder that fails on any text must fail here, or a caller's text would take the blame.
            encoder.encode(["ready"])
            self._encoders[model.fingerprint] = encoder
        return self._encoders[model.fingerprint]


def _unfit(error: Exception) -> Frame:
    """The reply of a node that cannot run a model."""
    cause = str(error) if isinstance(error, ModelError) else first_line(error)
    return {"unfit": f"on the node {socket.gethostname()}: {cause}"}, b""


def _load(servers_model: Model) -> Encoder:
    """This node's encoder. It refuses unless its vectors are those that the server's fingerprint stands for."""
    wanted = Wanted(servers_model.name, servers_model.runs_on, servers_model.precision, centred=servers_model.centred)
    model = describe(wanted)
    assert model
    if model.digest != servers_model.digest:
        raise ModelError(f"Its files of {model.name} differ from the server's. Give every node the same.")
    on_this_cpu = replace(model, peculiar_to=peculiarity(model.encoder))
    if on_this_cpu.fingerprint != servers_model.fingerprint:
        raise ModelError(
            f"Its CPU or its {model.encoder} differs from the server's, so its vectors would too. Use nodes like the "
            "server, or a model that the native encoder runs."
        )
    folder = os.environ.get("MCP_SEMANTICS_CACHE_DIR") or default_cache_dir()
    return load_encoder(model, Path(folder))
