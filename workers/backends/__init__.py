"""The back ends. A new one is a module with a class `Encoder(model, cache_dir)`, and an entry in `BACKENDS`."""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ...errors import ModelError, how_to_add
from ..instructions import int8_is_faster
from ..models.centres import centre_digest
from ..models.description import read_model
from ..models.download import locate
from ..models.folder import digest, stamp
from ..models.spec import HASH_MODEL, Model, Wanted
from . import native, onnx

if TYPE_CHECKING:
    import numpy as np


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> "np.ndarray | bytes":
        """A float32 row for each text, as an array or as checked bytes. No row depends on the other texts.

        A row is a unit vector, or one logit if the model scores pairs.
        """
        ...


def _no_obstacle(model: Model) -> None:
    return None


class Backend(NamedTuple):
    """One way to run a model."""

    module: str
    version: int = 1
    """Raise it whenever the vectors change, so that nothing stored is reused."""
    precisions: tuple[str, ...] = ("float32",)
    """The precisions that it has, the fastest first."""
    obstacle: Callable[[Model], str | None] = _no_obstacle
    """Says why it cannot run a model here."""
    kernel: Callable[[], str] | None = None
    """Names the instructions that it uses here."""
    batch_tokens: int = 384
    batch_texts: int = 1024
    reads_weights: bool = True
    """Whether it runs a model's files on this computer. `auto` takes the first such back end that can."""
    is_elsewhere: bool = False
    """Whether its module has `describe(wanted, fetch)` and an `Executor`, which takes the pool's place."""
    is_light: bool = False
    """Whether its workers cost so little that they may start before a call needs them."""
    extra: str = ""
    """The extra that installs its libraries, if an install may lack them."""
    libraries: tuple[str, ...] = ()

    def load(self) -> Any:
        return importlib.import_module(self.module, __name__)

    def is_installed(self) -> bool:
        return all(importlib.util.find_spec(library) for library in self.libraries)


BACKENDS = {
    "native": Backend(
        ".native.encoder",
        precisions=("int8",),
        obstacle=native.obstacle,
        kernel=native.best_kernel,
        batch_tokens=768,
        is_light=True,
    ),
    "onnx": Backend(
        ".onnx.encoder",
        precisions=("int8", "float32"),
        obstacle=onnx.obstacle,
        extra="onnx",
        libraries=("onnx", "onnxruntime"),
    ),
    "torch": Backend(".pytorch", extra="torch", libraries=("sentence_transformers",)),
    "hash": Backend(".hashed", reads_weights=False),
    # 32 texts is the most that Text Embeddings Inference takes by default.
    "remote": Backend("..remote", batch_tokens=8192, batch_texts=32, reads_weights=False, is_elsewhere=True),
    "ray": Backend("..cluster", batch_tokens=1536, reads_weights=False, is_elsewhere=True),
}


def describe(wanted: Wanted, *, fetch: bool = True) -> Model | None:
    """Read the model's settings and settle `auto` choices. None if it is not on disk and `fetch` is off."""
    if wanted.encoder == "hash":
        return HASH_MODEL
    if wanted.encoder != "auto" and BACKENDS[wanted.encoder].is_elsewhere:
        return BACKENDS[wanted.encoder].load().describe(wanted, fetch=fetch)
    located = locate(wanted.name, fetch=fetch, cache_dir=wanted.cache_dir)
    if located is None:
        return None
    model = read_model(wanted.name, located.folder, located.digest)
    if wanted.centred:
        model = replace(model, centre=centre_digest(wanted.name))
    return _with_backend(model, wanted)


def _with_backend(model: Model, wanted: Wanted) -> Model:
    """The model on the first of the wanted back ends that can run it."""
    passed_over: list[str] = []
    not_installed: list[str] = []
    for encoder in _candidates(wanted):
        backend = BACKENDS[encoder]
        obstacle = _obstacle(backend, model, wanted.precision)
        if obstacle:
            passed_over.append(f"The {encoder} encoder cannot run {model.name}: {obstacle}.")
        elif not backend.is_installed():
            not_installed.append(_advice_to_install(encoder, model, passed_over))
            passed_over.append(f"The {encoder} encoder is not installed.")
        else:
            return replace(
                model,
                encoder=encoder,
                version=backend.version,
                precision=_precision(backend, wanted.precision),
                passed_over=" ".join(passed_over),
            )
    if not_installed:
        raise ModelError(not_installed[0])
    if wanted.encoder == "auto":
        raise ModelError(f"{passed_over[-1]} Set MCP_SEMANTICS_PRECISION to auto or float32.")
    raise ModelError(f"{passed_over[-1]} Set MCP_SEMANTICS_ENCODER to auto or torch.")


def _candidates(wanted: Wanted) -> list[str]:
    if wanted.encoder != "auto":
        return [wanted.encoder]
    return [encoder for encoder, backend in BACKENDS.items() if backend.reads_weights]


def _obstacle(backend: Backend, model: Model, precision: str) -> str | None:
    if precision != "auto" and precision not in backend.precisions:
        return f"it has no {precision}"
    return backend.obstacle(model)


def _precision(backend: Backend, precision: str) -> str:
    if precision != "auto":
        return precision
    if "float32" in backend.precisions and not int8_is_faster():
        return "float32"
    return backend.precisions[0]


def _advice_to_install(encoder: str, model: Model, passed_over: list[str]) -> str:
    """Why the encoder is needed, by the fastest one that was passed over, and how to get it."""
    extra = BACKENDS[encoder].extra
    advice = f"The {encoder} encoder is not installed, and {model.name} is to run on it: {how_to_add(extra)}."
    return " ".join([*passed_over[:1], advice])


def load_encoder(model: Model, cache_dir: Path) -> Encoder:
    backend = BACKENDS[model.encoder]
    # Vectors are stored under the fingerprint, so they must come from the files that it was taken of.
    if backend.reads_weights and _has_changed(model):
        raise ModelError(f"The files of {model.name} changed after the start. Restore them, or restart the server.")
    return backend.load().Encoder(model, cache_dir)


def _has_changed(model: Model) -> bool:
    folder = Path(model.folder)
    return stamp(folder) != model.stamp and digest(folder) != model.digest


def as_bytes(vectors: "np.ndarray | bytes") -> bytes:
    """An encoder's rows as little-endian float32. Raises ValueError unless all are finite."""
    if isinstance(vectors, bytes):
        return vectors
    is_finite = abs(vectors) < float("inf")
    if not is_finite.all():
        raise ValueError("the model returned NaN")
    return vectors.astype("<f4").tobytes()
