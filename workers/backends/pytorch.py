"""sentence-transformers on PyTorch, for the architectures that the ONNX graph does not cover."""

from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from ..models.spec import Model


class Encoder:
    def __init__(self, model: Model, cache_dir: Path) -> None:
        torch.set_num_threads(1)
        self._model = SentenceTransformer(model.folder, device="cpu", local_files_only=True).float()

    def encode(self, texts: list[str]) -> np.ndarray:
        # Padding moves the last bits of a vector, so each text runs alone. Texts arrive with their prefix.
        vectors = self._model.encode(texts, prompt="", batch_size=1, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)
