"""The three encoders, behind one interface."""

from pathlib import Path
from typing import Protocol

import numpy as np

from ...errors import ModelError
from ..models.download import digest, stamp
from ..models.spec import Model


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> np.ndarray:
        """One unit-length float32 row for each text. A row does not depend on the other texts."""
        ...


def load_encoder(model: Model, cache_dir: Path) -> Encoder:
    if model.encoder == "hash":
        from .hashed import HashEncoder

        return HashEncoder()
    # Vectors are stored under the fingerprint, so they must come from the files that it was taken of.
    if stamp(Path(model.folder)) != model.stamp and digest(Path(model.folder)) != model.digest:
        raise ModelError(f"The files of {model.name} changed after the start. Restore them, or restart the server.")
    if model.encoder == "torch":
        from .pytorch import TorchEncoder

        return TorchEncoder(model)
    from .onnx.encoder import OnnxEncoder

    return OnnxEncoder(model, cache_dir)
