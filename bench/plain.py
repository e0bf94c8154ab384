"""The servers to measure against: one process, one library on all cores, and an LRU.

`python -m bench.plain torch` is the baseline. `fastembed` and `openvino` are the peers.
"""

import contextlib
import io
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from mcp.server.mcpserver import MCPServer

from mcp_local_semantics.workers.cores import allowed_cpus
from mcp_local_semantics.workers.models.catalogue import ENGLISH

Encode = Callable[[list[str]], Any]

_ONNX_EXPORT = "Xenova/all-MiniLM-L6-v2"
_OPENVINO_FILE = Path(__file__).parent / "out" / "openvino" / "int8.xml"
_LRU_ENTRIES = 70_000
_WINDOW = 256
_BATCH_SIZE = 32


def load_torch() -> Encode:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    model = SentenceTransformer(ENGLISH.name, revision=ENGLISH.revision, device="cpu", local_files_only=True)
    return lambda texts: model.encode(texts, normalize_embeddings=True, show_progress_bar=False)


def load_fastembed() -> Encode:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    source = ModelSource(hf=_ONNX_EXPORT)
    TextEmbedding.add_custom_model(_ONNX_EXPORT, PoolingType.MEAN, normalization=True, sources=source, dim=384)
    model = TextEmbedding(_ONNX_EXPORT, threads=len(allowed_cpus()))
    # The same window as everywhere else, and no padding beyond a batch's longest text.
    model.model.tokenizer.enable_truncation(_WINDOW)
    model.model.tokenizer.enable_padding()
    return lambda texts: list(model.embed(texts, batch_size=_BATCH_SIZE))


class OpenVino:
    """Static int8, as sentence-transformers exports it, but without that library's own overhead."""

    def __init__(self) -> None:
        import openvino
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        path = hf_hub_download(ENGLISH.name, "tokenizer.json", revision=ENGLISH.revision, local_files_only=True)
        self._tokenizer = Tokenizer.from_file(path)
        self._tokenizer.enable_truncation(_WINDOW)
        self._tokenizer.enable_padding()
        if not _OPENVINO_FILE.exists():
            self._quantise()
        self._model = openvino.Core().compile_model(_OPENVINO_FILE, "CPU")

    def __call__(self, texts: list[str]) -> np.ndarray:
        batches = [texts[start : start + _BATCH_SIZE] for start in range(0, len(texts), _BATCH_SIZE)]
        sums = np.vstack([self._sum_states(batch) for batch in batches])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def _sum_states(self, texts: list[str]) -> np.ndarray:
        inputs = self._inputs(texts)
        states = self._model(inputs)[0]
        mask = inputs["attention_mask"].astype(np.float32)
        return np.einsum("btw,bt->bw", states, mask)

    def _inputs(self, texts: list[str]) -> dict[str, np.ndarray]:
        encodings = self._tokenizer.encode_batch_fast(texts)
        ids = np.array([encoding.ids for encoding in encodings])
        mask = np.array([encoding.attention_mask for encoding in encodings])
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}

    def _quantise(self) -> None:
        import nncf
        import openvino
        from huggingface_hub import hf_hub_download

        from .harness import Texts

        samples = nncf.Dataset([self._inputs([text]) for text in Texts(7).short(300)])
        exact = openvino.Core().read_model(hf_hub_download(_ONNX_EXPORT, "onnx/model.onnx"))
        # Its progress bars would go into the stream of MCP messages.
        with contextlib.redirect_stdout(io.StringIO()):
            quantised = nncf.quantize(exact, samples, model_type=nncf.ModelType.TRANSFORMER)
        openvino.save_model(quantised, _OPENVINO_FILE)


class Embedder:
    """An encoder behind an LRU. It serves one call at a time."""

    def __init__(self, encode: Encode) -> None:
        self._encode = encode
        self._lock = threading.Lock()
        self._cache: OrderedDict[str, np.ndarray] = OrderedDict()

    def embed(self, texts: list[str]) -> np.ndarray:
        with self._lock:
            self._encode_misses(texts)
            for text in texts:
                self._cache.move_to_end(text)
            vectors = np.array([self._cache[text] for text in texts])
            while len(self._cache) > _LRU_ENTRIES:
                self._cache.popitem(last=False)
        return vectors

    def _encode_misses(self, texts: list[str]) -> None:
        # Sorted by length, so that the libraries pad as little as they can.
        misses = sorted({text for text in texts if text not in self._cache}, key=len)
        if misses:
            vectors = np.asarray(self._encode(misses), np.float32)
            self._cache.update(zip(misses, vectors, strict=True))


def serve(embedder: Embedder) -> None:
    app = MCPServer("plain", log_level="WARNING")

    @app.tool()
    def semantic_search(query: str, documents: list[str], k: int = 5) -> dict[str, Any]:
        vectors = embedder.embed([query, *documents])
        scores = vectors[1:] @ vectors[0]
        hits = []
        for index in np.argsort(-scores)[:k].tolist():
            score = round(float(scores[index]), 4)
            hits.append({"index": index, "score": score, "text": documents[index]})
        return {"result": hits}

    app.run()


LIBRARIES: dict[str, Callable[[], Encode]] = {"torch": load_torch, "fastembed": load_fastembed, "openvino": OpenVino}

if __name__ == "__main__":
    load = LIBRARIES[sys.argv[1]]
    serve(Embedder(load()))
