"""sentence-transformers on PyTorch, for the architectures that our own forward passes do not cover."""

import hashlib
import itertools
import logging
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from sentence_transformers import CrossEncoder, SentenceTransformer

from ..cache_dir import make_folders
from ..models.built import built_once
from ..models.centres import centre_of
from ..models.pairs import split_pair
from ..models.spec import Model

# Padding moves the last bits of a vector, so each text runs alone.
_BATCH_SIZE = 1
_HALF_PRECISIONS = (torch.float16, torch.bfloat16)
_ALIGNMENT = 64
"""In bytes, as torch's own memory is aligned, so that its sums run in the same order."""


class Encoder:
    def __init__(self, model: Model, cache_dir: Path) -> None:
        torch.set_num_threads(1)
        # It warns that bfloat16 is slow, though the weights become float32 at once.
        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        self._scores_pairs = model.scores_pairs
        kind = CrossEncoder if model.scores_pairs else SentenceTransformer
        self._network: Any = kind(model.folder, device="cpu", local_files_only=True)
        _widen_in_shared_memory(self._network, cache_dir / "graphs", model.fingerprint)
        self._network.float()
        if model.centred:
            last_norm = self._network[0].auto_model.encoder.layer[-1].output.LayerNorm
            last_norm.bias.data = last_norm.bias.data - torch.tensor(centre_of(model.name))

    def encode(self, texts: list[str]) -> np.ndarray:
        if self._scores_pairs:
            return self._score(texts)
        # Texts arrive with their prefix.
        vectors = self._network.encode(
            texts, prompt="", batch_size=_BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)

    def _score(self, texts: list[str]) -> np.ndarray:
        pairs = [split_pair(text) for text in texts]
        logits = self._network.predict(
            pairs, batch_size=_BATCH_SIZE, activation_fn=torch.nn.Identity(), show_progress_bar=False
        )
        return np.asarray(logits, np.float32).reshape(-1, 1)


def _widen_in_shared_memory(network: torch.nn.Module, folder: Path, fingerprint: str) -> None:
    """Give half-precision weights their float32 values from a mapped file. Float32 ones are mapped as they are."""
    by_name = {name: weights for name, weights in network.named_parameters() if weights.dtype in _HALF_PRECISIONS}
    if not by_name:
        return
    narrow = list(by_name.values())
    # Another version of the library may have other weights, or have them in another order.
    layout = repr([(name, weights.shape) for name, weights in by_name.items()])
    path = folder / f"{fingerprint}-{hashlib.sha256(layout.encode()).hexdigest()[:16]}.float32"
    rooms = [-(-4 * weights.numel() // _ALIGNMENT) * _ALIGNMENT for weights in narrow]

    def build() -> bytes:
        widened = (weights.detach().float().numpy().tobytes() for weights in narrow)
        return b"".join(data.ljust(room, b"\0") for data, room in zip(widened, rooms, strict=True))

    with ExitStack() as held:
        # Workers start together, and each would hold all of it while it builds.
        with suppress(OSError):
            make_folders(folder.parent, folder)
            held.enter_context(FileLock(path.with_suffix(".lock"), mode=0o600))
        stored = built_once(path, build)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given buffer is not writable")
        for weights, start in zip(narrow, itertools.accumulate(rooms, initial=0), strict=False):
            values = torch.frombuffer(stored, dtype=torch.float32, count=weights.numel(), offset=start)
            weights.data = values.view(weights.shape)
