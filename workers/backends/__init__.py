"""The back ends. A new one is a module with a class `Encoder(model, cache_dir)`, and a line in `BACKENDS`."""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ...errors import ModelError
from ..cores import int8_is_faster
from ..models import download
from ..models.spec import HASH_MODEL, Model, Wanted, bert_obstacle, read_model
from . import native

if TYPE_CHECKING:
    import numpy as np


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> "np.ndarray | bytes":
        """A unit float32 row for each text, as an array or as checked bytes. No row depends on the other texts."""
        ...


class Backend(NamedTuple):
    module: str
    version: int = 1
    """Raise it whenever the vectors change, so that nothing stored is reused."""
    precisions: tuple[str, ...] = ("float32",)
    """The fastest first."""
    obstacle: Callable[[Model], str | None] = lambda model: None
    """Why it cannot run a model here."""
    kernel: Callable[[], str] | None = None
    """The instructions that it uses here."""
    batch_tokens: int = 384
    batch_texts: int = 1024
    reads_weights: bool = True
    """`auto` takes the first of these that can run the model."""
    is_elsewhere: bool = False
    """Its module has `describe(wanted, fetch)` and a `Taker`, which takes the pool's place."""
    is_light: bool = False
    """Its workers cost so little that they may start before a call needs them."""

    def load(self) -> Any:
        return importlib.import_module(self.module, __name__)


def _torch_obstacle(model: Model) -> None:
    if importlib.util.find_spec("sentence_transformers") is None:
        raise ModelError(
            f"The torch encoder is not installed, and {model.name} is to run on it. Install the extra in the server's "
            'environment: pip install "mcp-local-semantics[torch]" (in a clone: pip install ".[torch]").'
        )


BACKENDS = {
    "native": Backend(
        ".native.encoder", 1, ("int8",), native.obstacle, native.best_kernel, batch_tokens=768, is_light=True
    ),
    "onnx": Backend(".onnx.encoder", 1, ("int8", "float32"), bert_obstacle),
    "torch": Backend(".pytorch", obstacle=_torch_obstacle),
    "hash": Backend(".hashed", reads_weights=False),
    # 32 texts is the most that Text Embeddings Inference takes by default.
    "remote": Backend("..remote", batch_tokens=8192, batch_texts=32, reads_weights=False, is_elsewhere=True),
    "ray": Backend("..cluster", batch_tokens=1536, reads_weights=False, is_elsewhere=True),
}


def describe(wanted: Wanted, *, fetch: bool = True) -> Model | None:
    """Settle `auto` choices and read the model's settings. None if it is not on disk and `fetch` is off."""
    name, encoder, precision = wanted.name, wanted.encoder, wanted.precision
    if encoder == "hash":
        return HASH_MODEL
    if encoder != "auto" and BACKENDS[encoder].is_elsewhere:
        return BACKENDS[encoder].load().describe(wanted, fetch=fetch)
    located = download.locate(name, fetch=fetch)
    if located is None:
        return None
    model, obstacles = read_model(name, *located), list[str]()
    for own in [encoder] if encoder != "auto" else [own for own in BACKENDS if BACKENDS[own].reads_weights]:
        backend = BACKENDS[own]
        obstacle = backend.obstacle(model) if precision in ("auto", *backend.precisions) else f"it has no {precision}"
        if not obstacle:
            is_slow = len(backend.precisions) > 1 and not int8_is_faster()
            chosen = backend.precisions[is_slow] if precision == "auto" else precision
            return replace(
                model, encoder=own, version=backend.version, precision=chosen, passed_over=" ".join(obstacles)
            )
        obstacles.append(f"The {own} encoder cannot run {name}: {obstacle}.")
    advice = (
        "MCP_SEMANTICS_PRECISION to auto or float32" if encoder == "auto" else "MCP_SEMANTICS_ENCODER to auto or torch"
    )
    raise ModelError(f"{obstacles[-1]} Set {advice}.")


def load_encoder(model: Model, cache_dir: Path) -> Encoder:
    folder, backend = Path(model.folder), BACKENDS[model.encoder]
    # Vectors are stored under the fingerprint, so they must come from the files that it was taken of.
    if backend.reads_weights and download.stamp(folder) != model.stamp and download.digest(folder) != model.digest:
        raise ModelError(f"The files of {model.name} changed after the start. Restore them, or restart the server.")
    return backend.load().Encoder(model, cache_dir)


def as_bytes(vectors: "np.ndarray | bytes") -> bytes:
    """Raises ValueError unless all are finite."""
    if isinstance(vectors, bytes):
        return vectors
    if not (abs(vectors) <= 2).all():
        raise ValueError("the model returned NaN")
    return vectors.astype("<f4").tobytes()
