"""sentence-transformers on PyTorch, for the architectures that our own forward passes do not cover."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from ..models.centres import centre_of
from ..models.pairs import split_pair
from ..models.spec import Model

# Padding moves the last bits of a vector, so each text runs alone.
_BATCH_SIZE = 1


class Encoder:
    def __init__(self, model: Model, cache_dir: Path) -> None:
        torch.set_num_threads(1)
        # It warns that bfloat16 is slow, though the weights become float32 at once.
        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        self._scores_pairs = model.scores_pairs
        kind = CrossEncoder if model.scores_pairs else SentenceTransformer
        self._network: Any = kind(model.folder, device="cpu", local_files_only=True).float()
        if model.centred:
            last_norm = self._network[0].auto_model.encoder.layer[-1].output.LayerNorm
            last_norm.bias.data -= torch.tensor(centre_of(model.name))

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
